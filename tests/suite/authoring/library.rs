//! The Rust API.

use super::assert_has;
use puz::petgraph::algo::dijkstra;
use puz::petgraph::graph::NodeIndex;
use puz::{Algorithm, Case, Limit, Options, Outcome, Space, Spec};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

fn first_case(spec: &str, input: &str, options: &Options) -> Case {
    Spec::parse("spec.puz", spec).unwrap().cases(input.as_bytes(), options).next().unwrap().unwrap()
}

#[test]
fn petgraph_finds_the_same_cost_in_the_graph() {
    let case = first_case(include_str!("../../../puzzles/bridge.puz"), "4 2\n1 2 5 10", &Options::new());
    let (graph, answer) = (case.graph().unwrap(), case.solve().unwrap());
    let costs = dijkstra(&graph, NodeIndex::new(0), None, |edge| edge.weight().cost);
    assert_eq!(costs.iter().filter(|(node, _)| graph[**node].is_goal).map(|(_, cost)| *cost).min(), Some(17));
    let steps = answer.solution().unwrap().steps().unwrap();
    assert_eq!((steps.len(), steps.iter().map(|step| step.cost()).sum()), (6, 17));
    assert_eq!(steps[0].drawing(), graph[NodeIndex::new(0)].drawing);
}

#[test]
fn limits_and_mistakes_are_told_apart() {
    let hanoi = include_str!("../../../puzzles/hanoi.puz");
    let case = first_case(hanoi, "9 3", &Options::new().max_states(10));
    assert!(matches!(case.solve().unwrap().outcome(), Outcome::Stopped(Limit::States)));
    assert_eq!(case.graph().unwrap_err().limit(), Some(Limit::States));
    let error =
        Spec::parse("spec.puz", hanoi).unwrap().cases(&b"3 x"[..], &Options::new()).next().unwrap().unwrap_err();
    assert_eq!(error.limit(), None);
    assert_has(&error.to_string(), "<input>:1:3");
}

#[test]
fn the_deepest_spec_needs_no_deep_stack_from_the_caller() {
    let spec = format!(
        "puzzle deep\nstate n: 0..=190 = 0\nmove go {{ n = n * 0{} }}\ngoal n > 0\noutput \"{{n}}\"",
        " + 1".repeat(190)
    );
    let solve = move || first_case(&spec, "", &Options::new()).solve().unwrap().output().to_owned();
    assert_eq!(std::thread::Builder::new().stack_size(256 << 10).spawn(solve).unwrap().join().unwrap(), "190");
}

/// A random directed graph, whose states are names so that they are neither `Copy` nor small.
struct Roads(Vec<Vec<(usize, u64)>>);

impl Space for Roads {
    type State = String;

    fn starts(&self) -> impl IntoIterator<Item = String> {
        ["0", "1", "0"].map(str::to_owned)
    }

    fn moves(&self, town: &String) -> impl IntoIterator<Item = (String, u64)> {
        self.0[town.parse::<usize>().unwrap()].iter().map(|(to, toll)| (to.to_string(), *toll))
    }

    fn is_goal(&self, town: &String) -> bool {
        town == "19"
    }

    fn bound(&self, town: &String) -> u64 {
        if self.is_goal(town) {
            0
        } else {
            self.moves(town).into_iter().map(|(_, toll)| toll).min().unwrap_or(u64::MAX)
        }
    }
}

#[test]
fn a_callers_space_agrees_with_an_independent_search() {
    let mut solved = 0;
    for seed in 0..200 {
        let (mut random, is_even) = (fastrand::Rng::with_seed(seed), seed % 2 == 0);
        let mut road = || (random.usize(..20), if is_even { 1 } else { random.u64(..6) });
        let roads = Roads((0..20).map(|town| (0..town % 3 + 1).map(|_| road()).collect()).collect());
        let from =
            |start| pathfinding::prelude::dijkstra(&start, |&town: &usize| roads.0[town].clone(), |&town| town == 19);
        let expected = [0, 1].into_iter().filter_map(from).map(|(_, cost)| cost).min();
        let weighted = [Algorithm::Auto, Algorithm::Dijkstra, Algorithm::Iddfs, Algorithm::Idastar];
        for algorithm in weighted.into_iter().chain(is_even.then_some(Algorithm::Bfs)) {
            match puz::search(&roads, &Options::new().algorithm(algorithm)).unwrap() {
                Outcome::Solved(route) => {
                    let toll = |two: &[String]| {
                        roads.moves(&two[0]).into_iter().filter(|(to, _)| *to == two[1]).map(|(_, toll)| toll).min()
                    };
                    let walked: Option<u64> = route.states.windows(2).map(toll).sum();
                    assert_eq!((Some(route.cost), walked), (expected, expected), "seed {seed}, {algorithm:?}");
                    solved += 1;
                }
                other => assert_eq!((other, expected), (Outcome::Unsolvable, None), "seed {seed}, {algorithm:?}"),
            }
        }
    }
    assert!((100..800).contains(&solved), "{solved}");
}

struct Endless;

impl Space for Endless {
    type State = u64;

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        [0]
    }

    fn moves(&self, n: &u64) -> impl IntoIterator<Item = (u64, u64)> {
        [(n + 1, 2)]
    }

    fn is_goal(&self, _: &u64) -> bool {
        false
    }
}

#[test]
fn a_callers_space_keeps_to_limits_and_refuses_an_inexact_algorithm() {
    let search = |options| puz::search(&Endless, &options);
    assert_eq!(search(Options::new().max_states(100)).unwrap(), Outcome::Stopped(Limit::States));
    assert_eq!(
        search(Options::new().interrupt(Arc::new(AtomicBool::new(true)))).unwrap(),
        Outcome::Stopped(Limit::Interrupted)
    );
    assert_has(&search(Options::new().algorithm(Algorithm::Bfs)).unwrap_err().to_string(), "a move costs 2");
}

/// A line of states, where the second move costs all that a number can.
struct Toll;

impl Space for Toll {
    type State = u8;

    fn starts(&self) -> impl IntoIterator<Item = u8> {
        [0]
    }

    fn moves(&self, &at: &u8) -> impl IntoIterator<Item = (u8, u64)> {
        [(at + 1, if at == 0 { 2 } else { u64::MAX })]
    }

    fn is_goal(&self, &at: &u8) -> bool {
        at == 2
    }
}

#[test]
fn a_callers_cost_never_wraps() {
    for algorithm in [Algorithm::Astar, Algorithm::Dijkstra, Algorithm::Iddfs, Algorithm::Idastar] {
        let error = puz::search(&Toll, &Options::new().algorithm(algorithm)).unwrap_err();
        assert!(error.to_string().contains("the total cost passes"), "{algorithm:?}: {error}");
    }
}
