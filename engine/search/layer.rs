//! What breadth-first searches share, in memory or on disk: expanding a layer, judging the next, and tracing a path.
//!
//! The order of states within a layer depends on threads and on spilling. So wherever one state must be picked, it is
//! the least, and the answer, the path and the first fault come out the same every time.

use super::store::same;
use super::{Aim, MAX_COST, Plan, Query, cost_overflow, reversed};
use crate::lang::source::Diagnostic;
use crate::limits::Halt;
use crate::search::space::{Measure, Successors};
use std::cmp::Reverse;

/// The words of states that are expanded in one call.
const BATCH_WORDS: usize = 256;

pub fn batch_length(words: usize) -> usize {
    (BATCH_WORDS / words).max(4) * words
}

/// The states at each depth, and the plan if one was sought and found.
pub struct Layered {
    pub by_depth: Vec<u64>,
    pub plan: Option<Plan>,
}

/// What has been noticed in one layer.
#[derive(Default)]
pub struct Findings {
    /// The best state, with its score.
    pub best: Option<(i64, Reverse<Vec<u64>>)>,
    fault: Option<(Vec<u64>, Diagnostic)>,
}

impl Findings {
    pub fn merge(&mut self, other: Findings) {
        self.best = self.best.take().max(other.best);
        other.fault.into_iter().for_each(|(state, fault)| self.note_fault(&state, fault));
    }

    fn note_fault(&mut self, state: &[u64], fault: Diagnostic) {
        if self.fault.as_ref().is_none_or(|(least, _)| *state < **least) {
            self.fault = Some((state.to_vec(), fault));
        }
    }
}

/// One thread's buffers and findings.
#[derive(Default)]
pub struct Scout {
    pub successors: Successors,
    goals: Vec<i64>,
    scores: Vec<i64>,
    pub findings: Findings,
}

impl Scout {
    /// Fills `successors.states`. A state whose moves fault is noted, and gives none.
    #[inline]
    pub fn expand(&mut self, query: &Query, states: &[u64]) -> Result<(), Halt> {
        match query.space.expand(states, &mut self.successors) {
            Err(Halt::Fault(_)) => {}
            other => return other,
        }
        let mut all = Vec::new();
        for state in states.chunks(query.space.words()) {
            match query.space.expand(state, &mut self.successors) {
                Ok(()) => all.extend_from_slice(&self.successors.states),
                Err(Halt::Fault(fault)) => self.findings.note_fault(state, fault),
                limit => return limit,
            }
        }
        self.successors.states = all;
        Ok(())
    }

    /// Looks among new states for what the query seeks.
    #[inline]
    pub fn judge(&mut self, query: &Query, fresh: &[u64]) -> Result<(), Halt> {
        if query.aim == Aim::Census || fresh.is_empty() {
            return Ok(());
        }
        match self.score(query, fresh) {
            Err(Halt::Fault(fault)) if fresh.len() == query.space.words() => self.findings.note_fault(fresh, fault),
            Err(Halt::Fault(_)) => fresh.chunks(query.space.words()).try_for_each(|state| self.judge(query, state))?,
            other => other?,
        }
        Ok(())
    }

    #[inline]
    fn score(&mut self, query: &Query, fresh: &[u64]) -> Result<(), Halt> {
        let anywhere = matches!(query.aim, Aim::Best { at_goal: false, .. });
        if !anywhere {
            query.space.measure(Measure::Goal, fresh, &mut self.goals)?;
            if self.goals.iter().fold(0, |any, goal| any | goal) == 0 {
                return Ok(());
            }
        }
        let words = query.space.words();
        let eligible: Vec<u64> = fresh
            .chunks(words)
            .enumerate()
            .filter(|&(at, _)| anywhere || self.goals[at] != 0)
            .flat_map(|(_, state)| state)
            .copied()
            .collect();
        match query.aim {
            Aim::Best { .. } => query.space.measure(Measure::Objective, &eligible, &mut self.scores)?,
            _ => self.scores = vec![0; eligible.len() / words],
        }
        let best = eligible
            .chunks(words)
            .zip(&self.scores)
            .map(|(state, &score)| (query.aim.score(score), Reverse(state)))
            .max();
        self.findings.best =
            self.findings.best.take().max(best.map(|(score, Reverse(state))| (score, Reverse(state.to_vec()))));
        Ok(())
    }

    /// Whether the rest of the layer can make no difference.
    pub fn has_enough(&self, query: &Query) -> bool {
        query.aim == Aim::Goal && !query.wants_path && self.findings.best.is_some()
    }
}

/// The layers so far, and the best state in them.
#[derive(Default)]
pub struct Ledger {
    by_depth: Vec<u64>,
    depth: u64,
    /// Score, depth and state.
    best: Option<(i64, u64, Vec<u64>)>,
}

impl Ledger {
    /// Records a finished layer, and says whether the search goes on. A goal outranks a fault met beside it.
    #[inline]
    pub fn close(
        &mut self,
        query: &Query,
        states: usize,
        findings: Findings,
        max_depth: Option<u64>,
    ) -> Result<bool, Halt> {
        if let Some((score, Reverse(state))) =
            findings.best.filter(|(score, _)| self.best.as_ref().is_none_or(|best| *score > best.0))
        {
            self.best = Some((score, self.depth, state));
            if query.aim == Aim::Goal {
                return Ok(false);
            }
        }
        if let Some((_, fault)) = findings.fault {
            return Err(fault.into());
        }
        if query.aim == Aim::Census && states > 0 {
            self.by_depth.push(states as u64);
        }
        self.depth += 1;
        match query.aim {
            Aim::Goal => query.budget.prove(self.depth.saturating_mul(query.space.step_cost().unwrap_or(0))),
            Aim::Census => query.budget.prove(self.depth - 1),
            Aim::Best { .. } => {}
        }
        Ok(states > 0 && max_depth.is_none_or(|most| self.depth <= most))
    }

    /// `read` passes the states at a depth to a visitor, in as many pieces as it likes.
    pub fn finish(
        self,
        query: &Query,
        mut read: impl FnMut(usize, &mut dyn FnMut(&[u64]) -> Result<(), Halt>) -> Result<(), Halt>,
    ) -> Result<Layered, Halt> {
        let Some((score, depth, end)) = self.best else { return Ok(Layered { by_depth: self.by_depth, plan: None }) };
        let cost = depth
            .checked_mul(query.space.step_cost().unwrap_or(1))
            .filter(|&cost| cost <= MAX_COST)
            .ok_or_else(cost_overflow)?;
        let (words, mut backwards, mut scout) = (end.len(), end, Scout::default());
        for earlier in (0..if query.wants_path { depth as usize } else { 0 }).rev() {
            let (child, mut parent) = (&backwards[backwards.len() - words..], None::<Vec<u64>>);
            let leads_on = |scout: &Scout| scout.successors.states.chunks_exact(words).any(|next| same(next, child));
            read(earlier, &mut |states| {
                for batch in states.chunks(batch_length(words)) {
                    query.budget.poll_clock()?;
                    scout.expand(query, batch)?;
                    for state in batch.chunks(words).take(if leads_on(&scout) { usize::MAX } else { 0 }) {
                        scout.expand(query, state)?;
                        if leads_on(&scout) && parent.as_ref().is_none_or(|least| *state < **least) {
                            parent = Some(state.to_vec());
                        }
                    }
                }
                Ok(())
            })?;
            backwards.extend(
                parent.ok_or_else(|| Diagnostic::error("the space gave different moves when it was asked again"))?,
            );
        }
        let best = matches!(query.aim, Aim::Best { .. }).then(|| query.aim.score(score));
        let states = if query.wants_path { reversed(&backwards, words) } else { Vec::new() };
        Ok(Layered { by_depth: self.by_depth, plan: Some(Plan { cost, states, best }) })
    }
}

/// Runs `work` on each item, each on a thread of its own, and gathers the results in order.
pub fn in_parallel<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let (mut items, work) = (items.into_iter(), &work);
        let own = items.next();
        let spawn = |item| {
            std::thread::Builder::new().stack_size(crate::limits::STACK_BYTES).spawn_scoped(scope, move || work(item))
        };
        let others: Vec<_> = items.filter_map(|item| spawn(item).ok()).collect();
        let joined =
            others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        own.map(work).into_iter().chain(joined).collect()
    })
}
