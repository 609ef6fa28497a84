//! Dijkstra's algorithm, a cost at a time, with the number of cheapest paths to each state.

use super::{GivesUp, Ways};
use crate::limits::Halt;
use crate::search::capped::Capped;
use crate::search::graph::Node;
use crate::search::nodes::Stop;
use crate::search::store::{Interner, Queue};
use crate::search::{MAX_COST, Measure, Query, Solution, Successors, cost_overflow};
use rustc_hash::FxHashMap;

const BATCH: usize = 64;
const FEW_STATES: usize = 1 << 12;
/// A space of so many states is taken for a tree if fewer than one move in `TREE_SHARE` has led to a known one.
const TREE_STATES: usize = 1 << 16;
const TREE_SHARE: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Keeps {
    /// Paths end at goals, and are counted. In the other ways every state is visited.
    Solutions,
    Costs,
    Arrivals {
        stops_at_ties: bool,
    },
}

struct Search<'s> {
    query: &'s Query<'s>,
    keeps: Keeps,
    modulus: Option<u64>,
    gives_up: GivesUp,
    states: Interner,
    /// By node.
    costs: Vec<u64>,
    parents: Vec<Node>,
    ways: Vec<Ways>,
    /// The starts that arrive first, ascending. Only arrivals have them.
    origins: Vec<Vec<u32>>,
    queue: Queue,
    repeats: usize,
    successors: Successors,
}

/// The states of one least cost.
#[derive(Default)]
struct Level {
    cost: u64,
    nodes: Vec<Node>,
    goals: Vec<Node>,
    /// With their costs. They are kept until all that leads to their sources has been counted.
    edges: Vec<(Node, Node, u64)>,
}

/// Every state that can be reached, on through goals.
#[derive(Debug, Default)]
pub struct Survey {
    /// The cheapest first, and the least cost of each.
    pub states: Vec<u64>,
    pub costs: Vec<u64>,
    pub goals: u64,
    /// For arrivals: the number of cheapest paths to each, and the positions of the starts that those come from.
    pub arrivals: Vec<(Ways, Vec<u32>)>,
}

pub fn paths(query: &Query, modulus: Option<u64>, gives_up: GivesUp) -> Result<(Option<Solution>, Ways), Stop> {
    let mut search = Search::new(query, Keeps::Solutions, modulus, gives_up)?;
    while let Some(level) = search.next_level()? {
        if let Some(&first) = level.goals.first() {
            let mut total = Ways::NONE;
            level.goals.iter().for_each(|&goal| total.add(&search.ways[goal as usize], modulus));
            return Ok((Some(Solution { cost: level.cost, states: search.path_to(first), best: None }), total));
        }
        // A count can be thousands of digits long.
        level.nodes.iter().for_each(|&node| search.ways[node as usize] = Ways::NONE);
    }
    Ok((None, Ways::NONE))
}

pub fn survey(query: &Query, max_moves: Option<u64>, keeps: Keeps) -> Result<Survey, Halt> {
    survey_unless_tree(query, max_moves, keeps, GivesUp::Never).map_err(|stop| match stop {
        Stop::Halt(halt) => halt,
        Stop::Outgrown => unreachable!("no tree was to be left"),
    })
}

pub fn survey_unless_tree(
    query: &Query,
    max_moves: Option<u64>,
    keeps: Keeps,
    gives_up: GivesUp,
) -> Result<Survey, Stop> {
    let words = query.space.words();
    let visit_all = |query: &Query| {
        // Under a cap, a state is met once for each number of moves.
        let mut distinct = max_moves.map(|_| Interner::new(words));
        let (mut search, mut survey) = (Search::new(query, keeps, None, gives_up)?, Survey::default());
        while let Some(Level { cost, nodes, goals, .. }) = search.next_level()? {
            let mut goals = goals.iter().peekable();
            for node in nodes {
                let (state, is_goal) = (&search.states.state(node)[..words], goals.next_if_eq(&&node).is_some());
                if distinct.as_mut().map_or(Ok((0, true)), |distinct| distinct.intern(state, query.budget))?.1 {
                    survey.states.extend(state);
                    survey.costs.push(cost);
                    survey.goals += u64::from(is_goal);
                    if let Some(origins) = search.origins.get_mut(node as usize) {
                        survey.arrivals.push((search.ways[node as usize].clone(), std::mem::take(origins)));
                    }
                }
            }
        }
        Ok(survey)
    };
    visit_all(&Capped::new(query, max_moves).query())
}

impl<'s> Search<'s> {
    fn new(query: &'s Query, keeps: Keeps, modulus: Option<u64>, gives_up: GivesUp) -> Result<Self, Halt> {
        let (costs, parents, ways, origins, repeats, successors) = Default::default();
        let (states, queue) = (Interner::new(query.space.words()), Queue::new());
        let mut search = Search {
            query,
            keeps,
            modulus,
            gives_up,
            states,
            costs,
            parents,
            ways,
            origins,
            queue,
            repeats,
            successors,
        };
        for (number, start) in query.starts.chunks(query.space.words()).enumerate() {
            let node = search.node_of(start)?;
            if search.improves(node, node, 0) {
                search.queue.push(0, node);
            }
            search.ways[node as usize].add(&Ways::Few(1), modulus);
            search.origins.get_mut(node as usize).into_iter().for_each(|origins| origins.push(number as u32));
        }
        Ok(search)
    }

    #[inline]
    fn node_of(&mut self, state: &[u64]) -> Result<Node, Halt> {
        let (node, is_new) = self.states.intern(state, self.query.budget)?;
        if is_new {
            self.costs.push(u64::MAX);
            self.parents.push(node);
            self.ways.push(Ways::NONE);
            self.origins.extend(matches!(self.keeps, Keeps::Arrivals { .. }).then(Vec::new));
        }
        self.repeats += usize::from(!is_new);
        Ok(node)
    }

    #[inline]
    fn improves(&mut self, node: Node, parent: Node, cost: u64) -> bool {
        let (at, is_better) = (node as usize, cost < self.costs[node as usize]);
        if is_better {
            (self.costs[at], self.parents[at], self.ways[at]) = (cost, parent, Ways::NONE);
            self.origins.get_mut(at).into_iter().for_each(Vec::clear);
        }
        is_better
    }

    fn next_level(&mut self) -> Result<Option<Level>, Stop> {
        let Some((cost, _)) = self.queue.least() else { return Ok(None) };
        let mut level = Level { cost, ..Level::default() };
        level.nodes.extend(self.queue.take(usize::MAX).filter(|&node| self.costs[node as usize] == cost));
        // In the order of their discovery, so that the path is the first in the order of the moves.
        level.nodes.sort_unstable();
        if cost > MAX_COST && !level.nodes.is_empty() {
            return Err(cost_overflow().into());
        }
        self.query.budget.prove(cost);
        let (has_free_moves, mut done) = (self.query.space.shape().step_cost.is_none(), 0);
        while done < level.nodes.len() {
            let batch = level.nodes[done..].iter().copied().take(BATCH).collect();
            done = level.nodes.len().min(done + BATCH);
            let open = self.note_goals(batch, &mut level)?;
            if has_free_moves || self.keeps != Keeps::Solutions || level.goals.is_empty() {
                self.expand(&open, &mut level)?;
            }
            if !has_free_moves {
                self.pass_on(&mut level);
            }
        }
        self.pass_along_free_moves(&level);
        self.pass_on(&mut level);
        Ok(Some(level))
    }

    fn states_of(&self, nodes: &[Node]) -> Vec<u64> {
        nodes.iter().flat_map(|&node| self.states.state(node)).copied().collect()
    }

    /// Gives those of the nodes that are to be expanded.
    fn note_goals(&self, mut nodes: Vec<Node>, level: &mut Level) -> Result<Vec<Node>, Halt> {
        let mut tests = Vec::new();
        self.query.space.measure(Measure::Goal, &self.states_of(&nodes), &mut tests)?;
        level.goals.extend(nodes.iter().zip(&tests).filter(|(_, test)| **test != 0).map(|(node, _)| node));
        let mut tests = tests.into_iter();
        nodes.retain(|&node| match self.keeps {
            Keeps::Solutions => tests.next() == Some(0),
            Keeps::Arrivals { stops_at_ties: true } => self.origins[node as usize].len() == 1,
            _ => true,
        });
        Ok(nodes)
    }

    fn expand(&mut self, nodes: &[Node], level: &mut Level) -> Result<(), Stop> {
        let (Query { space, budget, .. }, known) = (*self.query, self.states.len());
        let (shape, mut successors) = (space.shape(), std::mem::take(&mut self.successors));
        budget.poll()?;
        space.expand(&self.states_of(nodes), &mut successors)?;
        self.states.prefetch(&successors.states);
        for (parent, &from) in nodes.iter().enumerate() {
            for at in successors.of(parent) {
                let (to, price) =
                    (self.node_of(successors.state(at, shape.words))?, successors.cost(at, shape.step_cost));
                let cost = level.cost + price;
                if price == 0 && self.keeps == (Keeps::Arrivals { stops_at_ties: true }) {
                    return Err(
                        error!("`stop at ties` needs every move to cost something, and one here is free").into()
                    );
                }
                match self.improves(to, from, cost) {
                    true if price == 0 => level.nodes.push(to),
                    true => self.queue.push(cost, to),
                    false => {}
                }
                if self.keeps != Keeps::Costs && to != from && self.costs[to as usize] == cost {
                    level.edges.push((from, to, cost));
                }
            }
        }
        budget.tally(nodes.len() as u64, (successors.states.len() / shape.words) as u64);
        budget.count((self.states.len() - known) as u64)?;
        self.successors = successors;
        let gives_up = match self.gives_up {
            GivesUp::Never => false,
            GivesUp::OnManyStates => self.states.len() + self.repeats / 4 > FEW_STATES,
            GivesUp::OnTrees => self.states.len() > TREE_STATES && self.repeats < self.states.len() / TREE_SHARE,
        };
        if gives_up { Err(Stop::Outgrown) } else { Ok(()) }
    }

    #[inline]
    fn add_ways(&mut self, from: Node, to: Node) {
        if let Ok([from, to]) = self.ways.get_disjoint_mut([from as usize, to as usize]) {
            to.add(from, self.modulus);
        }
        self.add_origins(from, to);
    }

    /// Whether any was new.
    #[inline]
    fn add_origins(&mut self, from: Node, to: Node) -> bool {
        let Ok([from, to]) = self.origins.get_disjoint_mut([from as usize, to as usize]) else { return false };
        let known = to.len();
        to.extend_from_slice(from);
        to.sort();
        to.dedup();
        to.len() > known
    }

    /// Along the edges that lead to later levels, and are still the cheapest way.
    fn pass_on(&mut self, level: &mut Level) {
        for (from, to, cost) in level.edges.drain(..) {
            if cost > level.cost && cost == self.costs[to as usize] {
                self.add_ways(from, to);
            }
        }
    }

    /// In topological order. A state that never comes up lies on a cycle, or beyond one.
    fn pass_along_free_moves(&mut self, level: &Level) {
        let mut free: Vec<(Node, Node)> =
            level.edges.iter().filter(|edge| edge.2 == level.cost).map(|&(from, to, _)| (from, to)).collect();
        if free.is_empty() {
            return;
        }
        free.sort_unstable();
        let mut awaited = FxHashMap::<Node, usize>::default();
        free.iter().for_each(|&(_, to)| *awaited.entry(to).or_default() += 1);
        let mut ready: Vec<Node> = level.nodes.iter().copied().filter(|node| !awaited.contains_key(node)).collect();
        while let Some(node) = ready.pop() {
            let own = &free[free.partition_point(|edge| edge.0 < node)..];
            for &(_, to) in own.iter().take_while(|edge| edge.0 == node) {
                self.add_ways(node, to);
                let left = awaited.entry(to).and_modify(|left| *left -= 1).or_default();
                ready.extend((*left == 0).then_some(to));
            }
        }
        awaited.iter().filter(|(_, left)| **left > 0).for_each(|(&node, _)| self.ways[node as usize] = Ways::Infinite);
        while free.iter().fold(false, |has_grown, &(from, to)| self.add_origins(from, to) | has_grown) {}
    }

    fn path_to(&self, end: Node) -> Vec<u64> {
        let back = |&node: &Node| Some(self.parents[node as usize]).filter(|&parent| parent != node);
        let mut nodes: Vec<Node> = std::iter::successors(Some(end), back).collect();
        nodes.reverse();
        self.states_of(&nodes)
    }
}
