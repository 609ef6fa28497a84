//! What no option reaches: a memo table of a given size, and spilling a space that would fit in memory.

use super::{Aim, Query, bfs, deepening, spill};
use crate::limits::{Budget, Halt, Limits};
use crate::search::space::{Measure, Space, Successors};
use fastrand::Rng;

/// A state is the number of a node, repeated in each word. The start is node 0.
struct Graph {
    edges: Vec<Vec<(u64, u64)>>,
    goal: u64,
    bounds: Vec<i64>,
    words: usize,
    step_cost: Option<u64>,
}

impl Graph {
    fn random(random: &mut Rng, nodes: u64, step_cost: Option<u64>) -> Graph {
        let mut edges =
            |_| (0..random.usize(1..=3)).map(|_| (random.u64(..nodes), step_cost.unwrap_or(random.u64(..4)))).collect();
        let edges = (0..nodes).map(&mut edges).collect();
        Graph { edges, goal: random.u64(..nodes), bounds: Vec::new(), words: random.usize(1..=3), step_cost }
    }

    fn distance(&self, from: u64) -> Option<u64> {
        let onward = |&node: &u64| self.edges[node as usize].clone();
        pathfinding::prelude::dijkstra(&from, onward, |&node| node == self.goal).map(|(_, cost)| cost)
    }

    fn searched<T>(&self, aim: Aim, threads: usize, search: impl FnOnce(&Query) -> Result<T, Halt>) -> T {
        let (starts, budget) = (&vec![0; self.words], &Budget::new(&Limits::default()));
        search(&Query { space: self, starts, budget, aim, wants_path: true, threads: &|| threads }).unwrap()
    }

    /// The cost of a path, which must lead from the start to the goal.
    fn cost_of(&self, states: &[u64]) -> u64 {
        let nodes: Vec<u64> = states.iter().copied().step_by(self.words).collect();
        assert_eq!((nodes.first(), nodes.last()), (Some(&0), Some(&self.goal)));
        let step =
            |two: &[u64]| self.edges[two[0] as usize].iter().filter(|edge| edge.0 == two[1]).map(|edge| edge.1).min();
        nodes.windows(2).map(|two| step(two).expect("each step is an edge")).sum()
    }
}

impl Space for Graph {
    fn words(&self) -> usize {
        self.words
    }

    fn bits(&self) -> usize {
        64 * self.words
    }

    fn step_cost(&self) -> Option<u64> {
        self.step_cost
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        out.clear();
        for state in states.chunks(self.words) {
            for &(next, cost) in &self.edges[state[0] as usize] {
                out.states.extend(std::iter::repeat_n(next, self.words));
                out.costs.extend(self.step_cost.is_none().then_some(cost));
            }
            out.ends.push((out.states.len() / self.words) as u32);
        }
        Ok(())
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        out.clear();
        out.extend(states.chunks(self.words).map(|state| match what {
            Measure::Goal => i64::from(state[0] == self.goal),
            Measure::Bound => self.bounds[state[0] as usize],
            _ => 0,
        }));
        Ok(())
    }
}

#[test]
fn a_memo_of_any_size_gives_the_least_cost() {
    for seed in 0..1500 {
        let (random, nodes) = (&mut Rng::with_seed(seed), 2 + seed % 13);
        let mut graph = Graph::random(random, nodes, (seed % 3 == 0).then_some(1));
        graph.bounds = (0..nodes).map(|node| random.u64(..=graph.distance(node).unwrap_or(9)) as i64).collect();
        for (capacity, is_informed) in
            [0, 1, 2, 5, 9, usize::MAX].into_iter().flat_map(|size| [(size, false), (size, true)])
        {
            let plan = graph.searched(Aim::Goal, 1, |query| deepening::search(query, is_informed, capacity));
            let costs = plan.map(|plan| [plan.cost, graph.cost_of(&plan.states)]);
            assert_eq!(costs, graph.distance(0).map(|cost| [cost; 2]), "seed {seed}, a memo of {capacity}");
        }
    }
}

#[test]
fn layers_on_disk_give_what_layers_in_memory_do() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..9 {
        let random = &mut Rng::with_seed(seed);
        let graph = Graph::random(random, [5, 300, 40_000][seed as usize % 3], Some(1));
        let (cap, threads) = ((seed % 4 == 0).then(|| random.u64(..12)), random.usize(1..=3));
        for aim in [Aim::Census, Aim::Goal] {
            let in_memory = graph.searched(aim, 1, |query| bfs::search(query, cap));
            let on_disk = graph.searched(aim, threads, |query| spill::search(query, cap, folder.path(), u64::MAX));
            assert_eq!((&on_disk.by_depth, &on_disk.plan), (&in_memory.by_depth, &in_memory.plan), "seed {seed}");
            let expected = graph.distance(0).filter(|&cost| aim == Aim::Goal && cap.is_none_or(|most| cost <= most));
            assert_eq!(on_disk.plan.map(|plan| graph.cost_of(&plan.states)), expected, "seed {seed}");
        }
    }
}
