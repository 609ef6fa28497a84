//! Planning tasks, against a plain search over sets of facts.

use crate::harness::{Ran, engine, engine_in, root};
use fastrand::Rng;
use std::fs::{read_to_string, write};

const OBJECTS: usize = 3;
/// The last is derived: it holds of `?x` if `p` does and `q` does not, or if it holds of the object before and `r` of `?x`.
const PREDICATES: [&str; 4] = ["p", "q", "r", "d"];
const AXIOM: &str = "(:derived (d ?x) (or (and (p ?x) (not (q ?x))) (exists (?y) (and (next ?y ?x) (d ?y) (r ?x)))))";

/// A predicate, a parameter, and a truth.
#[derive(Clone, Copy)]
struct Literal(usize, usize, bool);

struct Action {
    needs: Vec<Literal>,
    /// With a condition, an effect is for every `?z`, which is the third parameter.
    effects: Vec<(Option<Literal>, Literal)>,
    cost: u64,
}

impl Literal {
    fn random(random: &mut Rng, predicates: usize, parameters: usize) -> Literal {
        Literal(random.usize(..predicates), random.usize(..parameters), random.u8(..4) > 0)
    }

    fn written(self, names: [&str; 3]) -> String {
        let atom = format!("({} {})", PREDICATES[self.0], names[self.1]);
        if self.2 { atom } else { format!("(NOT {atom})") }
    }

    fn holds(self, state: usize, binding: [usize; 3]) -> bool {
        fn fact(state: usize, predicate: usize, object: usize) -> bool {
            let has = |predicate| fact(state, predicate, object);
            match predicate {
                3 => has(0) && !has(1) || object > 0 && has(2) && fact(state, 3, object - 1),
                _ => state >> (OBJECTS * predicate + object) & 1 == 1,
            }
        }
        fact(state, self.0, binding[self.1]) == self.2
    }
}

impl Action {
    /// Most pass a fact on, so that there are exclusive groups.
    fn random(random: &mut Rng, is_plain: bool) -> Action {
        let (held, predicates) = (Literal(random.usize(..3), 0, true), if is_plain { 3 } else { 4 });
        let needs = vec![held, Literal::random(random, predicates, 2)];
        let mut effects = vec![(None, Literal(random.usize(..3), random.usize(..2), true))];
        effects.extend((random.u8(..6) > 0).then_some((None, Literal(held.0, 0, false))));
        effects.extend((random.u8(..4) == 0).then(|| (None, Literal::random(random, 3, 2))));
        effects.extend(
            (!is_plain && random.bool()).then(|| (Some(Literal::random(random, 4, 3)), Literal::random(random, 3, 3))),
        );
        Action { needs, effects, cost: random.u64(..4) }
    }

    fn written(&self, number: usize) -> String {
        let names = ["?x", "?y", "?z"];
        let needs = String::from_iter(self.needs.iter().map(|own| own.written(names)));
        let effects = String::from_iter(self.effects.iter().map(|(condition, own)| match condition {
            Some(condition) => format!("(forall (?z) (when {} {}))", condition.written(names), own.written(names)),
            None => own.written(names),
        }));
        format!(
            "(:action a{number} :parameters (?x ?y) :precondition (and {needs}) :effect (and {effects} (increase (total-cost) {})))\n",
            self.cost
        )
    }

    fn applied(&self, state: usize, x: usize, y: usize) -> Option<usize> {
        let mut changed = [0; 2];
        for ((condition, own), z) in self.effects.iter().flat_map(|effect| (0..OBJECTS).map(move |z| (effect, z))) {
            let applies = condition.is_none_or(|condition| condition.holds(state, [x, y, z]));
            changed[usize::from(own.2)] |= usize::from(applies) << (OBJECTS * own.0 + [x, y, z][own.1]);
        }
        self.needs.iter().all(|own| own.holds(state, [x, y, 0])).then_some(state & !changed[0] | changed[1])
    }
}

fn least_cost(actions: &[Action], start: usize, goal: &[Literal]) -> Option<u64> {
    let successors =
        |&state: &usize| {
            let all = actions.iter().flat_map(|action| (0..OBJECTS * OBJECTS).map(move |pair| (action, pair)));
            Vec::from_iter(all.filter_map(|(action, pair)| {
                Some((action.applied(state, pair / OBJECTS, pair % OBJECTS)?, action.cost))
            }))
        };
    pathfinding::prelude::dijkstra(&start, successors, |&state| goal.iter().all(|own| own.holds(state, [0, 1, 2])))
        .map(|(_, cost)| cost)
}

#[test]
fn random_tasks_have_the_least_cost_and_a_plan_that_verifies() {
    let (folder, objects, mut long) = (tempfile::tempdir().unwrap(), ["o0", "o1", "o2"], 0);
    for seed in 0..240 {
        let (random, is_plain) = (&mut Rng::with_seed(seed), seed % 2 == 0);
        let actions = Vec::from_iter((0..if seed % 8 == 0 { 14 } else { 3 }).map(|_| Action::random(random, is_plain)));
        let start = (0..random.usize(1..5)).fold(0, |state, _| state | 1 << random.usize(..3 * OBJECTS));
        let goal = [(); 2].map(|()| Literal::random(random, if is_plain { 3 } else { 4 }, 3));
        let written = String::from_iter(actions.iter().enumerate().map(|(number, action)| action.written(number)));
        let domain =
            format!("(define (domain r) (:predicates (p ?x) (q ?x) (r ?x) (d ?x) (next ?x ?y))\n{AXIOM}\n{written})");
        let facts = (0..3 * OBJECTS)
            .filter(|fact| start >> fact & 1 == 1)
            .map(|fact| Literal(fact / OBJECTS, fact % OBJECTS, true).written(objects));
        let (facts, wanted) = (String::from_iter(facts), goal.map(|own| own.written(objects)).concat());
        let problem = format!(
            "(define (problem r) (:domain r) (:objects o0 o1 o2) (:init (next o0 o1) (next o1 o2) {facts}) (:goal (and {wanted})) (:metric minimize (total-cost)))"
        );
        write(folder.path().join("d"), &domain).and(write(folder.path().join("p"), &problem)).unwrap();
        let (expected, found) = (
            least_cost(&actions, start, &goal),
            engine_in(folder.path(), &["run", "d", "p", "--plan", "plan"], "").ok(),
        );
        assert_eq!(found, format!("{}\n", expected.map_or(-1, |cost| cost as i64)), "{domain}\n{problem}");
        let whole = puz::Spec::pddl(&domain, &problem).unwrap().solve(&b""[..], &puz::Options::new()).unwrap();
        assert_eq!(whole[0].output(), found.trim(), "{domain}\n{problem}");
        if let Some(cost) = expected {
            assert!(
                engine_in(folder.path(), &["verify", "d", "p", "plan"], "").ok().ends_with(&format!("cost {cost}\n"))
            );
            long += usize::from(cost > 1);
        }
    }
    assert!(long > 15, "{long}");
}

fn ferry(command: &[&str], change: (&str, &str)) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    for name in ["ferry.pddl", "two-cars.pddl"] {
        write(
            folder.path().join(name),
            read_to_string(root().join("tests/pddl").join(name)).unwrap().replacen(change.0, change.1, 1),
        )
        .unwrap();
    }
    engine_in(folder.path(), &[&command[..1], &["ferry.pddl", "two-cars.pddl"], &command[1..]].concat(), "")
}

#[test]
fn the_other_commands_take_a_task() {
    assert!(ferry(&["explain"], ("", "")).ok().contains("on 4 variables"));
    assert_eq!(ferry(&["analyze", "--json"], ("", "")).json()[0]["states"], 16);
    assert_eq!(ferry(&["run"], ("(:metric minimize (total-cost))", "")).ok(), "6\n");
    let verify = |plan| engine(&["verify", "tests/pddl/ferry.pddl", "tests/pddl/two-cars.pddl", "-"], plan);
    assert!(verify("(BOARD red east)\n(land red west)").stderr.contains("move 2, `land(red,west)`, is not legal"));
    assert!(ferry(&["run", "--plan", "ferry.pddl"], ("", "")).refused().contains("would replace ferry.pddl"));
}

#[test]
fn mistakes_point_at_their_line_and_what_is_not_classical_is_refused_by_name() {
    for (change, said) in [
        (("(moored ?from)\n", "(mored ?from)\n"), "did you mean `moored`?"),
        (("(aboard ?c) (moored", "(aboard ?d) (moored"), "ferry.pddl:16:32"),
        (("(at red west)", "(at red)"), "two-cars.pddl:6:15"),
        (("(empty))", "(empty)"), "is never closed"),
        (("(:action land", "(:durative-action land"), "and not time"),
        (("(increase (total-cost) 1)", "(decrease (toll ?p ?p) 1)"), "and not numbers in the state"),
        (("west) 5", "west) 2.5"), "expected a whole number"),
        (("blue - car", "blue \u{2013} car"), "a dash is a plain `-`"),
        (("FERRY", "barge"), "expected the domain `ferry`"),
    ] {
        let refusal = ferry(&["run"], change).refused();
        assert!(refusal.contains(said), "{refusal}");
    }
}
