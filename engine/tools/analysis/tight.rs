//! A graph that holds every best solution and little else, for a case whose whole graph may be out of reach.

use super::{Reach, StateGraph, hints};
use crate::lang::eval::Evaluated;
use crate::limits::{Budget, Halt};
use crate::search::space::{Capped, Measure, Space, Successors};
use crate::search::store::Interner;
use crate::solve::Solver;
use crate::solve::replay::{Verdict, Walker};
use std::collections::BTreeMap;

const BATCH: usize = 128;

impl StateGraph {
    /// The states and edges that can lie on a solution as good as `verdict`, within the spec's cap on moves.
    pub fn tight(solver: &Solver, walker: &mut Walker, verdict: Verdict, budget: &Budget) -> Evaluated<StateGraph> {
        let (spec, rules) = (&solver.spec, solver.rules(walker.problem, budget)?);
        let hinted = hints::without_dead(solver, &rules);
        let starts: Vec<u64> = walker.starts()?.into_iter().flat_map(|(_, start)| start.state).collect();
        // With equal costs, every solution of the verdict's cost has as many moves, and so is within the cap.
        let cap = solver.move_cap(walker)?.filter(|_| rules.step_cost().is_none_or(|cost| cost == 0));
        let capped = cap.map(|most| Capped { inner: &hinted, most });
        let (space, starts): (&dyn Space, _) = match &capped {
            Some(capped) => (capped, capped.widened(&starts)),
            None => (&hinted, starts),
        };
        budget.recount();
        let tight = Tight::new(space, &starts, verdict.cost, hints::has_bound(solver), budget)?;
        budget.recount();
        let mut graph = StateGraph::build(&tight, &starts, Reach::default(), budget)?;
        if let Some(objective) = &spec.objective {
            graph.aim_at_best(&tight, objective.maximize, spec.goal.is_some(), budget)?;
        }
        Ok(graph)
    }
}

/// A space with only the moves that reach a state at its least cost, where that leaves enough to finish.
struct Tight<'s> {
    inner: &'s dyn Space,
    states: Interner,
    costs: Vec<u64>,
}

impl<'s> Tight<'s> {
    /// Dijkstra's algorithm, up to `most`.
    fn new(inner: &'s dyn Space, starts: &[u64], most: u64, has_bound: bool, budget: &Budget) -> Evaluated<Tight<'s>> {
        let (words, mut open) = (inner.words(), BTreeMap::<u64, Vec<u32>>::new());
        let mut tight = Tight { inner, states: Interner::new(words), costs: Vec::new() };
        for start in starts.chunks(words) {
            open.entry(0).or_default().extend(tight.lower(start, 0, budget)?);
        }
        let (mut out, mut bounds) = (Successors::default(), Vec::new());
        while let Some((cost, nodes)) = open.pop_first() {
            for batch in nodes.chunks(BATCH) {
                budget.poll()?;
                let current = batch.iter().filter(|&&node| tight.costs[node as usize] == cost);
                let parents: Vec<u64> = current.flat_map(|&node| tight.states.state(node)).copied().collect();
                inner.expand(&parents, &mut out)?;
                if has_bound {
                    inner.measure(Measure::Bound, &out.states, &mut bounds)?;
                }
                for (at, state) in out.states.chunks(words).enumerate() {
                    let total = cost + out.cost(at, inner.step_cost());
                    if total.saturating_add(bounds.get(at).map_or(0, |&bound| bound as u64)) <= most
                        && let Some(node) = tight.lower(state, total, budget)?
                    {
                        open.entry(total).or_default().push(node);
                    }
                }
            }
        }
        Ok(tight)
    }

    /// The state's number, if no way to it was as cheap.
    fn lower(&mut self, state: &[u64], cost: u64, budget: &Budget) -> Evaluated<Option<u32>> {
        let (node, is_new) = self.states.intern(state, budget)?;
        if is_new {
            budget.count(1)?;
            self.costs.push(u64::MAX);
        }
        let known = &mut self.costs[node as usize];
        Ok((cost < std::mem::replace(known, cost.min(*known))).then_some(node))
    }

    fn cost(&self, state: &[u64]) -> Option<u64> {
        self.states.find(state).map(|node| self.costs[node as usize])
    }
}

impl Space for Tight<'_> {
    fn words(&self) -> usize {
        self.inner.words()
    }

    fn bits(&self) -> usize {
        self.inner.bits()
    }

    fn step_cost(&self) -> Option<u64> {
        self.inner.step_cost()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        let (words, mut is_tight) = (self.words(), Vec::new());
        self.inner.expand(states, out)?;
        for (parent, before) in states.chunks(words).map(|state| self.cost(state)).enumerate() {
            let total = |at: usize| before.map(|before| before + out.cost(at, self.step_cost()));
            is_tight.extend(out.of(parent).map(|at| self.cost(out.state(at, words)) == total(at)));
        }
        out.retain(words, |at| is_tight[at]);
        Ok(())
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.measure(what, states, out)
    }
}
