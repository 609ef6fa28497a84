//! Helmert and Domshlak's LM-cut (2009). It finds a set of rules of which every relaxed plan has one, takes the least of
//! their costs off them all, and goes on until the goal is free.

use super::relaxed::{DeleteRelaxation, Exploration, UNREACHED};
use crate::limits::{Budget, Halt};
use crate::search::{DEAD, Heuristic, MAX_COST};

pub struct LandmarkCut<'l> {
    pub relaxed: &'l DeleteRelaxation,
    pub words: usize,
    pub budget: &'l Budget,
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Unmet,
    /// The state leads to it, and not through the goal's zone.
    Start,
    /// It leads to the goal for nothing.
    Goal,
}

struct Cutter<'c> {
    relaxed: &'c DeleteRelaxation,
    own: Exploration,
    /// What is left of each rule's cost.
    costs: Vec<u64>,
    zones: Vec<Zone>,
    pending: Vec<u32>,
    cut: Vec<u32>,
}

impl<'c> Cutter<'c> {
    fn new(relaxed: &'c DeleteRelaxation) -> Cutter<'c> {
        let (costs, pending, cut) = Default::default();
        Cutter {
            relaxed,
            own: relaxed.exploration(),
            costs,
            zones: vec![Zone::Unmet; relaxed.users.len()],
            pending,
            cut,
        }
    }

    fn bound(&mut self, state: &[u64]) -> i64 {
        self.costs.clone_from(&self.relaxed.costs);
        self.relaxed.explore(state, &mut self.own, |operator, cost, _| after(cost, self.costs[operator.rule as usize]));
        let mut total = 0;
        loop {
            match self.own.costs[self.relaxed.goal as usize] {
                UNREACHED => return DEAD,
                0 => return total as i64,
                _ => {}
            }
            self.mark_goal_zone();
            self.find_cut(state);
            let least = self.cut.iter().map(|&rule| self.costs[rule as usize]).min().unwrap_or(0);
            if least == 0 {
                return total as i64;
            }
            total = after(total, least);
            self.cheapen_cut(least);
        }
    }

    fn mark_goal_zone(&mut self) {
        self.zones.fill(Zone::Unmet);
        self.pending.push(self.relaxed.goal);
        while let Some(atom) = self.pending.pop() {
            if std::mem::replace(&mut self.zones[atom as usize], Zone::Goal) != Zone::Goal {
                let achievers = self.relaxed.achievers[atom as usize].iter().map(|&number| number as usize);
                let is_free = |&number: &usize| {
                    self.own.missing[number] == 0 && self.costs[self.relaxed.operators[number].rule as usize] == 0
                };
                self.pending.extend(achievers.filter(is_free).map(|number| self.own.supporters[number]));
            }
        }
    }

    /// The rules that lead from the start's zone into the goal's.
    fn find_cut(&mut self, state: &[u64]) {
        self.cut.clear();
        self.pending.extend(self.relaxed.atoms_of(state));
        self.pending.iter().for_each(|&atom| self.zones[atom as usize] = Zone::Start);
        while let Some(atom) = self.pending.pop() {
            self.own.steps += self.relaxed.users[atom as usize].len() as u64;
            for &number in &self.relaxed.users[atom as usize] {
                if self.own.supporters[number as usize] != atom || self.own.missing[number as usize] != 0 {
                    continue;
                }
                let operator = &self.relaxed.operators[number as usize];
                if operator.adds.iter().any(|&added| self.zones[added as usize] == Zone::Goal) {
                    self.cut.push(operator.rule);
                    continue;
                }
                for &added in &operator.adds {
                    let is_new = std::mem::replace(&mut self.zones[added as usize], Zone::Start) == Zone::Unmet;
                    self.pending.extend(is_new.then_some(added));
                }
            }
        }
        self.cut.sort_unstable();
        self.cut.dedup();
    }

    /// Costs only fall, so the exploration is mended and not made again.
    fn cheapen_cut(&mut self, by: u64) {
        let relaxed = self.relaxed;
        for at in 0..self.cut.len() {
            self.costs[self.cut[at] as usize] -= by;
            relaxed.operators_of[self.cut[at] as usize].clone().for_each(|number| self.revise(number));
        }
        while let Some((_, atom)) = self.own.next() {
            self.own.steps += relaxed.users[atom as usize].len() as u64;
            for &number in &relaxed.users[atom as usize] {
                if self.own.supporters[number as usize] == atom {
                    self.revise(number);
                }
            }
        }
    }

    #[inline]
    fn revise(&mut self, number: u32) {
        let (operator, own) = (&self.relaxed.operators[number as usize], &mut self.own);
        if own.missing[number as usize] == 0 {
            let dearer = |a: u32, &b: &u32| if own.costs[b as usize] > own.costs[a as usize] { b } else { a };
            let supporter = operator.needs.iter().fold(own.supporters[number as usize], dearer);
            own.supporters[number as usize] = supporter;
            own.lower(&operator.adds, after(own.costs[supporter as usize], self.costs[operator.rule as usize]), number);
        }
    }
}

fn after(cost: u64, more: u64) -> u64 {
    cost.saturating_add(more).min(MAX_COST)
}

impl Heuristic for LandmarkCut<'_> {
    fn is_slow(&self) -> bool {
        true
    }

    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let mut cutter = Cutter::new(self.relaxed);
        out.clear();
        for state in states.chunks_exact(self.words) {
            self.budget.poll()?;
            out.push(cutter.bound(state));
        }
        self.relaxed.charge(&cutter.own);
        Ok(())
    }
}
