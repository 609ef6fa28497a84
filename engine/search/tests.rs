//! What no option reaches: a memo table of a given size, each store of nodes on any space, and spilling a space that would fit in memory.

use super::layers::{DiskLayers, MemoryLayers, SpillingLayers};
use super::nodes::{BlockNodes, HashedNodes, TableNodes};
use super::{Aim, BlockHeuristic, Field, Heuristic, Query, Shape, astar, bfs, deepening, finish};
use crate::limits::{Budget, Halt, Limit, Limits};
use crate::search::{Measure, Space, Successors};
use fastrand::Rng;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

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

    fn searched<T>(&self, aim: Aim, threads: usize, search: impl FnOnce(&Query) -> T) -> T {
        let (starts, budget) = (&vec![0; self.words], &Budget::new(&Limits::default()));
        let heuristic = (!self.bounds.is_empty()).then_some(self as &dyn Heuristic);
        search(&Query {
            space: self,
            heuristic,
            starts,
            budget,
            aim,
            wants_path: true,
            threads: &|| threads,
            share: None,
        })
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
    fn shape(&self) -> Shape {
        Shape { words: self.words, bits: if self.words == 1 { 16 } else { 64 * self.words }, step_cost: self.step_cost }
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

    fn measure(&self, _: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        *out = states.chunks(self.words).map(|state| i64::from(state[0] == self.goal)).collect();
        Ok(())
    }
}

impl Heuristic for Graph {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        *out = states.chunks(self.words).map(|state| self.bounds[state[0] as usize]).collect();
        Ok(())
    }
}

impl BlockHeuristic for Graph {
    fn block_bounds(&self, state: &[u64], field: Field, out: &mut Vec<i64>) -> Result<(), Halt> {
        let first = (state[0] >> field.bits << field.bits) as usize;
        *out = (first..first + (1 << field.bits)).map(|node| self.bounds.get(node).copied().unwrap_or(0)).collect();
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
            let solution = graph.searched(Aim::Goal, 1, |query| {
                finish(deepening::with_memo(
                    &Query { heuristic: query.heuristic.filter(|_| is_informed), ..*query },
                    capacity,
                    crate::checkpoint::Passes::new(None, 0),
                ))
                .unwrap()
            });
            let costs = solution.map(|solution| [solution.cost, graph.cost_of(&solution.states)]);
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
            let in_memory = graph.searched(aim, 1, |query| {
                finish(bfs::search(query, &mut MemoryLayers::new(query, true), cap)).unwrap()
            });
            let on_disk = graph.searched(aim, threads, |query| {
                finish(bfs::search(query, &mut DiskLayers::new(query, folder.path().into(), u64::MAX).unwrap(), cap))
                    .unwrap()
            });
            assert_eq!(
                (&on_disk.by_depth, &on_disk.solution),
                (&in_memory.by_depth, &in_memory.solution),
                "seed {seed}"
            );
            let expected = graph.distance(0).filter(|&cost| aim == Aim::Goal && cap.is_none_or(|most| cost <= most));
            assert_eq!(on_disk.solution.map(|solution| graph.cost_of(&solution.states)), expected, "seed {seed}");
        }
    }
}

/// A space that finds memory full once, when so many batches have been expanded.
struct FillingMemory<'g>(&'g Graph, AtomicI64);

impl Space for FillingMemory<'_> {
    fn shape(&self) -> Shape {
        self.0.shape()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        if self.1.fetch_sub(1, Relaxed) == 0 { Err(Limit::Memory.into()) } else { self.0.expand(states, out) }
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.0.measure(what, states, out)
    }
}

#[test]
fn layers_that_fill_memory_halfway_go_on_on_disk() {
    let (folder, spills) = (tempfile::tempdir().unwrap(), AtomicI64::new(0));
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let graph = Graph::random(random, 60_000, Some(1));
        let (aim, wants_path) = [(Aim::Census, false), (Aim::Goal, false), (Aim::Goal, true)][seed as usize % 3];
        graph.searched(aim, random.usize(1..=3), |query| {
            let (query, may_use_bitmap) = (&Query { wants_path, ..*query }, random.bool());
            let counting = &FillingMemory(&graph, AtomicI64::new(-1));
            let costs_only = &Query { space: counting, wants_path: false, threads: &|| 1, ..*query };
            finish(bfs::search(costs_only, &mut MemoryLayers::new(costs_only, false), None)).unwrap();
            let space = &FillingMemory(&graph, AtomicI64::new(random.i64(0..-1 - counting.1.load(Relaxed))));

            let expected = finish(bfs::search(query, &mut MemoryLayers::new(query, false), None)).unwrap();
            let query = &Query { space, ..*query };
            let open_disk = &|| {
                spills.fetch_add(1, Relaxed);
                DiskLayers::new(query, folder.path().into(), u64::MAX)
            };
            let layers = &mut SpillingLayers::Memory(MemoryLayers::new(query, may_use_bitmap), open_disk);
            let found = finish(bfs::search(query, layers, None)).unwrap();
            assert_eq!((found.by_depth, found.solution), (expected.by_depth, expected.solution), "seed {seed}");
        });
    }
    assert!(spills.into_inner() >= 20);
}

#[test]
fn every_store_of_nodes_gives_the_least_cost() {
    for seed in 0..1000 {
        let (random, nodes) = (&mut Rng::with_seed(seed), 2 + seed % 60);
        let mut graph = Graph { words: 1, ..Graph::random(random, nodes, None) };
        // Half of the true distance is consistent. Any number up to it is only admissible.
        let is_consistent = seed % 2 == 0;
        let mut bound = |distance: u64| if is_consistent { distance / 2 } else { random.u64(..=distance) } as i64;
        let distances: Vec<Option<u64>> = (0..nodes).map(|node| graph.distance(node)).collect();

        graph.bounds = distances.iter().map(|distance| distance.map_or(super::DEAD, &mut bound)).collect();

        let field = Field { word: 0, shift: 0, bits: 3 };
        let hashed = graph
            .searched(Aim::Goal, 1, |query| finish(astar::search(query, &mut HashedNodes::new(query, None), false)));
        let blocks = graph.searched(Aim::Goal, 1, |query| {
            finish(astar::search(query, &mut BlockNodes::new(query, &graph, field), false))
        });
        let narrow = graph
            .searched(Aim::Goal, 1, |query| finish(astar::search(query, &mut TableNodes::<u32>::new(query)?, false)));
        let wide = graph
            .searched(Aim::Goal, 1, |query| finish(astar::search(query, &mut TableNodes::<u64>::new(query)?, false)));
        for found in [hashed, blocks, narrow, wide] {
            let costs = found.unwrap().map(|found| [found.cost, graph.cost_of(&found.states)]);
            assert_eq!(costs, distances[0].map(|cost| [cost; 2]), "seed {seed}");
        }
    }
}
