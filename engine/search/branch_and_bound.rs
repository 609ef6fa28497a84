//! Search in order of cost that drops dominated states, and those that cannot beat the best value so far.
//!
//! States that differ only in their resources and their total are compared. One dominates another if no resource is
//! worse, and it has the better total, or the same total at no greater cost. A beam finds a value to beat first.

use super::nodes::Stop;
use super::store::{Interner, PagedList, Queue, append, prefetch};
use super::{
    Aim, Field, Heuristic, MAX_COST, Measure, Progress, Query, Solution, Successors, Tally, cost_overflow, reversed,
    run_while,
};
use crate::limits::{Halt, Limit};

const BATCH: usize = 256;
const BEAM_WIDTH: usize = 2000;
/// A state is compared with at most so many others, the latest first.
const MAX_RIVALS: usize = 48;
const NONE: u32 = u32::MAX;

/// Each field comes with whether more is better.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dominance {
    pub total: Option<(Field, bool)>,
    pub resources: Vec<(Field, bool)>,
}

/// Upper bounds on the objective, if it is to be maximized, and lower ones otherwise.
#[derive(Clone, Copy, Default)]
pub struct Optimism<'o> {
    /// The most by which it can still improve.
    pub gains: Option<&'o dyn Heuristic>,
    /// The best that it can become.
    pub stated: Option<&'o dyn Heuristic>,
}

#[derive(Clone, Copy)]
struct Label {
    cost: u64,
    parent: u32,
    /// The next label of its key, or itself once it is dominated.
    next: u32,
}

struct Labelling<'l> {
    query: &'l Query<'l>,
    dominance: &'l Dominance,
    optimism: Optimism<'l>,
    /// States with their resources and total at zero, and the first label of each.
    keys: Interner,
    firsts: PagedList<u32>,
    /// For each label, its cost, its two links, and its state.
    labels: PagedList<u64>,
    words: usize,
    queue: Queue,
    /// A score that some solution is known to reach.
    floor: i64,
    best: Option<(i64, u32)>,
}

pub async fn search(
    query: &Query<'_>,
    dominance: &Dominance,
    optimism: Optimism<'_>,
) -> Result<Option<Solution>, Stop> {
    let mut floor = i64::MIN;
    if optimism.gains.or(optimism.stated).is_some() {
        let mut beam = Labelling::new(query, dominance, optimism, floor);
        beam.run(BEAM_WIDTH).await?;
        floor = beam.floor;
    }
    let mut labelling = Labelling::new(query, dominance, optimism, floor);
    labelling.run(usize::MAX).await?;
    Ok(labelling.solution())
}

/// The best solution that a beam of this width met, and whether the beam came to its end.
pub fn beam(
    query: &Query,
    dominance: &Dominance,
    optimism: Optimism,
    width: usize,
    goes_on: impl FnMut(Progress) -> bool,
) -> (Option<Solution>, bool) {
    let mut labelling = Labelling::new(query, dominance, optimism, i64::MIN);
    let is_whole = matches!(run_while(labelling.run(width), goes_on), Some(Ok(())));
    (labelling.solution(), is_whole)
}

/// No solution has a better value than this, if there is a bound to say so.
pub fn best_possible(query: &Query, optimism: Optimism) -> Result<Option<i64>, Halt> {
    let hopes = Labelling::new(query, &Dominance::default(), optimism, i64::MIN).hopes(query.starts)?;
    Ok(hopes.into_iter().max().filter(|&hope| hope < i64::MAX).map(|hope| query.aim.score(hope)))
}

impl Dominance {
    fn worth((field, is_more_better): (Field, bool), state: &[u64]) -> u64 {
        if is_more_better { field.read(state) } else { !field.read(state) }
    }

    fn holds(&self, (ours, our_cost): (&[u64], u64), (theirs, their_cost): (&[u64], u64)) -> bool {
        let total = |state| self.total.map(|total| Dominance::worth(total, state));
        (total(ours), their_cost) >= (total(theirs), our_cost)
            && self
                .resources
                .iter()
                .all(|&resource| Dominance::worth(resource, ours) >= Dominance::worth(resource, theirs))
    }
}

impl<'l> Labelling<'l> {
    fn new(query: &'l Query<'l>, dominance: &'l Dominance, optimism: Optimism<'l>, floor: i64) -> Labelling<'l> {
        let (words, firsts, labels) = (query.space.words(), PagedList::new(), PagedList::new());
        Labelling {
            query,
            dominance,
            optimism,
            keys: Interner::new(words),
            firsts,
            labels,
            words,
            queue: Queue::new(),
            floor,
            best: None,
        }
    }

    fn label(&self, number: u32) -> Label {
        let own = &self.labels[number as usize * (2 + self.words)..];
        Label { cost: own[0], parent: own[1] as u32, next: (own[1] >> 32) as u32 }
    }

    fn link(&mut self, number: u32, next: u32) {
        let links = &mut self.labels[number as usize * (2 + self.words) + 1];
        *links = u64::from(*links as u32) | u64::from(next) << 32;
    }

    fn state(&self, number: u32) -> &[u64] {
        &self.labels[number as usize * (2 + self.words) + 2..][..self.words]
    }

    fn states(&self, numbers: &[u32]) -> Vec<u64> {
        let mut states = Vec::with_capacity(numbers.len() * self.words);
        numbers.iter().for_each(|&number| append(&mut states, self.state(number)));
        states
    }

    /// Of the states of each cost, only the most promising so many are expanded.
    async fn run(&mut self, width: usize) -> Result<(), Stop> {
        let (query, mut successors) = (self.query, Successors::of_nothing(self.query.starts, self.words));
        let mut tally = Tally::new(query);
        self.open(&[NONE], &mut successors, None)?;
        while let Some((cost, _)) = self.queue.least() {
            let mut layer: Vec<u32> = self.queue.take(if width == usize::MAX { BATCH } else { usize::MAX }).collect();
            layer.retain(|&number| self.label(number).next != number);
            if layer.len() > width {
                let hopes = self.promise(&self.states(&layer))?;
                let mut ranked: Vec<(i64, u32)> = hopes.into_iter().map(|hope| !hope).zip(layer).collect();
                ranked.sort_unstable();
                layer = ranked[..width].iter().map(|&(_, number)| number).collect();
            }
            let batch = self.states(&layer);
            self.consider(&layer, &batch)?;
            if query.aim == Aim::Goal && self.best.is_some() {
                break;
            }
            query.space.expand(&batch, &mut successors)?;
            let is_due = tally.add(&successors);
            self.open(&layer, &mut successors, query.space.shape().step_cost)?;
            if is_due {
                tally.report(if query.aim == Aim::Goal { cost } else { 0 }).await?;
            }
        }
        Ok(())
    }

    fn solution(&self) -> Option<Solution> {
        let query = self.query;
        self.best.map(|(score, last)| {
            let backwards: Vec<u32> =
                std::iter::successors(Some(last), |&own| Some(self.label(own).parent).filter(|&up| up != NONE))
                    .collect();
            let best = (query.aim != Aim::Goal).then(|| query.aim.score(score));
            Solution { cost: self.label(last).cost, states: reversed(&self.states(&backwards), self.words), best }
        })
    }

    /// What a beam ranks by. With no bound that is the value so far, where a state that is no goal has one.
    fn promise(&self, states: &[u64]) -> Result<Vec<i64>, Halt> {
        let mut values = Vec::new();
        let has_bound = self.optimism.gains.or(self.optimism.stated).is_some();
        if has_bound || self.query.space.measure(Measure::Objective, states, &mut values).is_err() {
            return self.hopes(states);
        }
        Ok(values.into_iter().map(|value| self.query.aim.score(value)).collect())
    }

    /// Labels come in order of cost, so the first with a score is the cheapest.
    fn consider(&mut self, numbers: &[u32], batch: &[u64]) -> Result<(), Halt> {
        let (query, mut values) = (self.query, Vec::new());
        let mut ends = numbers.to_vec();
        if query.aim.needs_goal() {
            query.space.measure(Measure::Goal, batch, &mut values)?;
            ends = numbers.iter().zip(&values).filter(|(_, goal)| **goal != 0).map(|(number, _)| *number).collect();
        }
        match query.aim {
            Aim::Goal => values = vec![0; ends.len()],
            _ => query.space.measure(Measure::Objective, &self.states(&ends), &mut values)?,
        }
        for (number, score) in ends.into_iter().zip(values.into_iter().map(|value| query.aim.score(value))) {
            if self.best.is_none_or(|(best, _)| score > best) {
                (self.best, self.floor) = (Some((score, number)), self.floor.max(score));
            }
        }
        Ok(())
    }

    /// The best score that each state may lead to.
    fn hopes(&self, states: &[u64]) -> Result<Vec<i64>, Halt> {
        let (aim, mut hopes, mut numbers) = (self.query.aim, vec![i64::MAX; states.len() / self.words], Vec::new());
        if let Some(gains) = self.optimism.gains {
            self.query.space.measure(Measure::Objective, states, &mut hopes)?;
            gains.bounds(states, &mut numbers)?;
            hopes.iter_mut().zip(&numbers).for_each(|(hope, gain)| *hope = aim.score(*hope).saturating_add(*gain));
        }
        if let Some(stated) = self.optimism.stated {
            stated.bounds(states, &mut numbers)?;
            hopes.iter_mut().zip(&numbers).for_each(|(hope, best)| *hope = aim.score(*best).min(*hope));
        }
        Ok(hopes)
    }

    fn open(&mut self, parents: &[u32], successors: &mut Successors, step_cost: Option<u64>) -> Result<(), Halt> {
        let (words, budget, mut hashes) = (self.words, self.query.budget, Vec::new());
        if self.optimism.gains.or(self.optimism.stated).is_some() {
            let hopes = self.hopes(&successors.states)?;
            successors.retain(words, |at| hopes[at] >= self.floor);
        }
        let mut keys = successors.states.clone();
        for (field, _) in self.dominance.resources.iter().chain(&self.dominance.total) {
            keys.chunks_exact_mut(words).for_each(|key| field.write(key, 0));
        }
        self.keys.prepare(&keys, &mut hashes, |key| prefetch(&self.firsts, key as usize));
        let mut known = Vec::with_capacity(hashes.len());
        for (key, &hash) in keys.chunks_exact(words).zip(&hashes) {
            let (number, is_new) = self.keys.intern_hashed(key, hash, budget)?;
            self.firsts.append(if is_new { &[NONE] } else { &[] }, budget)?;
            prefetch(&self.labels, (self.firsts[number as usize] as usize).wrapping_mul(2 + words));
            known.push(number as usize);
        }
        let before = self.labels.len();
        for (at, &parent) in parents.iter().enumerate() {
            let so_far = if parent == NONE { 0 } else { self.label(parent).cost };
            for next in successors.of(at) {
                let cost = so_far
                    .checked_add(successors.cost(next, step_cost))
                    .filter(|&cost| cost <= MAX_COST)
                    .ok_or_else(cost_overflow)?;
                self.offer(known[next], successors.state(next, words), cost, parent)?;
            }
        }
        Ok(budget.count(((self.labels.len() - before) / (2 + words)) as u64)?)
    }

    /// Adds a label unless one of its key dominates it, and drops those that it dominates.
    fn offer(&mut self, key: usize, state: &[u64], cost: u64, parent: u32) -> Result<(), Limit> {
        let (mut previous, mut rival) = (None, self.firsts[key]);
        for _ in 0..MAX_RIVALS {
            if rival == NONE {
                break;
            }
            let (Label { cost: own, next, .. }, theirs) = (self.label(rival), self.state(rival));
            if self.dominance.holds((theirs, own), (state, cost)) {
                return Ok(());
            } else if self.dominance.holds((state, cost), (theirs, own)) {
                self.link(rival, rival);
                match previous {
                    Some(previous) => self.link(previous, next),
                    None => self.firsts[key] = next,
                }
            } else {
                previous = Some(rival);
            }
            rival = next;
        }
        let number =
            u32::try_from(self.labels.len() / (2 + self.words)).ok().filter(|&own| own != NONE).ok_or(Limit::Memory)?;
        let links = u64::from(parent) | u64::from(std::mem::replace(&mut self.firsts[key], number)) << 32;
        self.labels.append(&[cost, links], self.query.budget)?;
        self.labels.append(state, self.query.budget)?;
        self.queue.push(cost, number);
        Ok(())
    }
}
