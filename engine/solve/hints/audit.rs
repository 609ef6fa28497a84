//! Holds a spec's hints against exhaustive search.

use super::sampled::symmetry_giving;
use crate::codegen::Rules;
use crate::heuristic::{MemberTables, Setting};
use crate::lang::{Case, Diagnostic, Evaluated, Span};
use crate::limits::Budget;
use crate::model::{Facts, HintKind, Problem, Task};
use crate::search::graph::CostTable;
use crate::search::{DEAD, Heuristic, Space, Successors};
use crate::solve::Solver;
use crate::solve::replay::Walker;

/// A case with more states than this is not audited.
const MAX_STATES: usize = 200_000;
const BATCH: usize = 256;

/// A false hint, and a state that shows it.
struct Finding {
    error: Diagnostic,
    /// Each with its caption.
    states: Vec<(&'static str, Vec<u64>)>,
}

struct Audit<'a> {
    problem: &'a Problem<'a>,
    space: &'a Rules<'a>,
    budget: &'a Budget,
    /// Its states are in order of depth, so the first finding is the nearest to a start.
    table: CostTable,
}

impl Solver {
    /// A report on the first hint that this case shows to be false. A case too large to search whole gives none.
    pub fn audit_hints(&self, case: &Case, budget: &Budget) -> Evaluated<Option<Diagnostic>> {
        if self.spec.objective.is_some() {
            return Ok(None);
        }
        let problem = self.problem(case, budget)?;
        let (mut walker, rules) = (Walker::new(&problem, budget), self.general_rules(&problem, budget)?);
        let starts = walker.start_states()?;
        let Some(table) = CostTable::new(&rules, &starts, MAX_STATES, budget)?.filter(|_| !starts.is_empty()) else {
            return Ok(None);
        };
        let audit = Audit { problem: &problem, space: &rules, budget, table };
        let Some(Finding { mut error, states }) = audit.first_finding(&starts, &mut walker)? else {
            return Ok(None);
        };
        for (caption, state) in states {
            error = error.note(format!("{caption}:\n{}", walker.draw(&walker.position(state))?.text()));
        }
        Ok(Some(error))
    }
}

fn distance(cost: i64) -> String {
    if cost == DEAD {
        "no goal can be reached".to_owned()
    } else {
        format!("a goal can be reached at a cost of {cost}")
    }
}

fn finding(claim: String, span: Span, cost: i64, state: &[u64]) -> Finding {
    let error = error!("this hint is false: it says {claim}, where {}", distance(cost)).at(span);
    Finding { error, states: vec![("in this state", state.to_vec())] }
}

impl Audit<'_> {
    fn first_finding(&self, starts: &[u64], walker: &mut Walker) -> Evaluated<Option<Finding>> {
        let (hints, words) = (&self.problem.spec.hints, self.space.words());
        for (start, test) in
            starts.chunks(words).flat_map(|start| hints.unsolvable.iter().map(move |test| (start, test)))
        {
            walker.load(start);
            if let Some(cost) = self.table.cost(start).filter(|&cost| cost != DEAD)
                && walker.machine.test(test)?
            {
                return Ok(Some(finding("that there is no solution".to_owned(), test.span, cost, start)));
            }
        }
        // Tables lean on `reversible`, so that is looked at first.
        if let Some(found) = hints.reversible.map(|span| self.one_way_move(span)).transpose()?.flatten() {
            return Ok(Some(found));
        }
        let (problem, space, budget) = (self.problem, self.space, self.budget);
        let facts = &Facts::proved(problem, budget).with_hints(&HintKind::of(problem.spec), problem, budget)?;
        let bound = space.heuristic(Task::Bound);
        let setting = Setting { problem, facts, space, starts, budget, cache: None, log: &|_, _| {} };
        let patterns = MemberTables::new(setting, Some(&bound))?;
        patterns.settle(u64::MAX)?;
        match self.overestimate(&patterns, walker)? {
            None if !hints.symmetries.is_empty() => self.false_symmetry(walker),
            found => Ok(found),
        }
    }

    fn batches(&self) -> impl Iterator<Item = (&[u64], &[i64])> {
        self.table.states.states().chunks(BATCH * self.space.words()).zip(self.table.costs.chunks(BATCH))
    }

    fn one_way_move(&self, span: Span) -> Evaluated<Option<Finding>> {
        let (words, step_cost) = (self.space.words(), self.space.shape().step_cost);
        let (mut forth, mut back) = (Successors::default(), Successors::default());
        for (states, _) in self.batches() {
            self.budget.poll()?;
            self.space.expand(states, &mut forth)?;
            self.space.expand(&forth.states, &mut back)?;
            for (parent, from) in states.chunks(words).enumerate() {
                for at in forth.of(parent).filter(|&at| forth.state(at, words) != from) {
                    let cost = forth.cost(at, step_cost);
                    if !back.of(at).any(|undo| back.state(undo, words) == from && back.cost(undo, step_cost) <= cost) {
                        let error = error!("this hint is false: no move undoes one that costs {cost}, at that cost");
                        let states = vec![("it leads from", from.to_vec()), ("to", forth.state(at, words).to_vec())];
                        return Ok(Some(Finding { error: error.at(span), states }));
                    }
                }
            }
        }
        Ok(None)
    }

    fn overestimate(&self, patterns: &MemberTables, walker: &mut Walker) -> Evaluated<Option<Finding>> {
        let (hints, mut bounds, mut dead) = (&self.problem.spec.hints, Vec::new(), Vec::new());
        for (states, costs) in self.batches() {
            self.budget.poll()?;
            patterns.bounds(states, &mut bounds)?;
            self.space.heuristic(Task::Dead).bounds(states, &mut dead)?;
            let is_wrong = |&at: &usize| costs[at] != DEAD && (dead[at] != 0 || bounds[at] > costs[at]);
            let Some(at) = (0..costs.len()).find(is_wrong) else { continue };
            let (state, mut claims) = (&states[at * self.space.words()..][..self.space.words()], Vec::new());
            walker.load(state);
            for test in &hints.dead {
                claims.extend(walker.machine.test(test)?.then_some((DEAD, test.span)));
            }
            for bound in &hints.bounds {
                claims.push((walker.machine.eval(bound)?.as_int().unwrap_or(DEAD), bound.span));
            }
            let blamed = claims.into_iter().chain(patterns.strongest(state)).find(|(bound, _)| *bound > costs[at]);
            return Ok(blamed.map(|(bound, span)| match bound {
                DEAD => finding("that a state is dead".to_owned(), span, costs[at], state),
                _ => finding(format!("at least {bound}"), span, costs[at], state),
            }));
        }
        Ok(None)
    }

    fn false_symmetry(&self, walker: &mut Walker) -> Evaluated<Option<Finding>> {
        let (words, mut images) = (self.space.words(), Successors::default());
        // An image need not be reachable from a start.
        self.space.images(self.table.states.states(), &mut images)?;
        let Some(mirrored) = CostTable::new(self.space, &images.states, 16 * MAX_STATES, self.budget)? else {
            return Ok(None);
        };
        for (parent, (state, &cost)) in self.table.states.states().chunks(words).zip(&self.table.costs).enumerate() {
            let each = |at| Some((at, mirrored.cost(images.state(at, words))?));
            let Some((at, own)) = images.of(parent).filter_map(each).find(|(_, own)| *own != cost) else { continue };
            let message =
                format!("this hint is false: from a state {}, but from its image {}", distance(cost), distance(own));
            let mut error = Diagnostic::error(message);
            error.span = symmetry_giving(walker, state, at - images.of(parent).start)?;
            let states = vec![("the state", state.to_vec()), ("its image", images.state(at, words).to_vec())];
            return Ok(Some(Finding { error, states }));
        }
        Ok(None)
    }
}
