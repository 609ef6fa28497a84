//! The delete relaxation of the ground rules, in which a variable keeps every value that it has had.

use crate::model::derived::Derived;
use crate::model::ground::{Conditions, Rule, Write, only};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The most operators, conditions and effects in all.
const MAX_SIZE: usize = 1 << 21;
pub const UNREACHED: u64 = u64::MAX;

/// A rule has one for its constant effects, and one for each value that a map reads. They share its cost.
pub struct Operator {
    pub needs: Vec<u32>,
    pub adds: Vec<u32>,
    pub rule: u32,
}

pub struct DeleteRelaxation {
    derived: Arc<Derived>,
    pub operators: Vec<Operator>,
    /// By rule. The last is that of the goals, which is free.
    pub costs: Vec<u64>,
    pub operators_of: Vec<std::ops::Range<u32>>,
    /// By atom: the operators that need it, and those that add it.
    pub users: Vec<Vec<u32>>,
    pub achievers: Vec<Vec<u32>>,
    /// Two further atoms: one holds in every state, and the goals add the other.
    always: u32,
    pub goal: u32,
    /// The steps of the explorations so far.
    looks: AtomicU64,
}

/// The cost of each atom from one state.
pub struct Exploration {
    pub costs: Vec<u64>,
    /// By operator: how many of its needs are not reached, and the one that was reached last.
    pub missing: Vec<u32>,
    pub supporters: Vec<u32>,
    /// By atom: the operator that gave it its cost.
    pub causes: Vec<u32>,
    pub queue: BinaryHeap<Reverse<(u64, u32)>>,
    /// The operators that have been looked at.
    pub steps: u64,
}

impl DeleteRelaxation {
    /// `None` if it would be too large.
    pub fn new(derived: &Arc<Derived>) -> Option<DeleteRelaxation> {
        let (ground, always) = (&derived.ground, derived.reachable.atoms() as u32);
        let (operators, costs, operators_of) = Default::default();
        let (users, achievers) = (vec![Vec::new(); always as usize + 2], vec![Vec::new(); always as usize + 2]);
        let mut relaxed = DeleteRelaxation {
            derived: derived.clone(),
            operators,
            costs,
            operators_of,
            users,
            achievers,
            always,
            goal: always + 1,
            looks: AtomicU64::new(0),
        };
        let mut size = 0;
        for rule in &ground.rules {
            size += relaxed.add_rule(rule.cost, relaxed.operators_for(rule));
            (size <= MAX_SIZE).then_some(())?;
        }
        let goals =
            ground.goals.iter().map(|goal| (relaxed.atoms_required(goal, |_, _| true), vec![relaxed.goal])).collect();
        (size + relaxed.add_rule(0, goals) <= MAX_SIZE).then_some(relaxed)
    }

    fn atom(&self, var: usize, code: usize) -> u32 {
        self.derived.reachable.atom(var, code) as u32
    }

    /// To leave a condition out only lowers the costs, so those that allow several values are left out.
    fn atoms_required(&self, conditions: &Conditions, is_wanted: impl Fn(usize, usize) -> bool) -> Vec<u32> {
        let single = conditions.iter().filter_map(|(var, codes)| Some((*var, usize::from(only(codes)?))));
        single.filter(|&(var, code)| is_wanted(var, code)).map(|(var, code)| self.atom(var, code)).collect()
    }

    fn operators_for(&self, rule: &Rule) -> Vec<(Vec<u32>, Vec<u32>)> {
        // That a flag is off mostly follows from the other conditions.
        let is_telling =
            |var: usize, code| code != 0 || self.derived.ground.variables[var].size() > 2 || rule.effect(var).is_some();
        let (needs, mut constants, mut all) =
            (self.atoms_required(&rule.conditions, is_telling), Vec::new(), Vec::new());
        for (target, write) in &rule.effects {
            match write {
                Write::Constant(code) => constants.push(self.atom(*target, (*code).into())),
                Write::Mapped(source, map) => {
                    all.extend(self.derived.reachable.allowed(rule, *source).ones().filter_map(|code| {
                        let (from, to) = (self.atom(*source, code), self.atom(*target, map[code].into()));
                        (from != to).then(|| {
                            (needs.iter().copied().filter(|&own| own != from).chain([from]).collect(), vec![to])
                        })
                    }))
                }
            }
        }
        all.extend((!constants.is_empty()).then_some((needs, constants)));
        all
    }

    /// It gives the size of what it has added.
    fn add_rule(&mut self, cost: u64, operators: Vec<(Vec<u32>, Vec<u32>)>) -> usize {
        let (first, rule, mut size) = (self.operators.len() as u32, self.costs.len() as u32, 0);
        for (number, (mut needs, adds)) in (first..).zip(operators) {
            needs.extend(needs.is_empty().then_some(self.always));
            needs.iter().for_each(|&atom| self.users[atom as usize].push(number));
            adds.iter().for_each(|&atom| self.achievers[atom as usize].push(number));
            size += 1 + needs.len() + adds.len();
            self.operators.push(Operator { needs, adds, rule });
        }
        self.costs.push(cost);
        self.operators_of.push(first..self.operators.len() as u32);
        size
    }

    pub fn atoms_of<'s>(&'s self, state: &'s [u64]) -> impl Iterator<Item = u32> + 's {
        self.derived
            .ground
            .each_code(state)
            .enumerate()
            .map(|(var, code)| self.atom(var, code.into()))
            .chain([self.always])
    }

    pub fn charge(&self, ended: &Exploration) {
        self.looks.fetch_add(ended.steps, Ordering::Relaxed);
    }

    /// The work that has been done with it, in the steps of a search.
    pub fn steps(&self) -> f64 {
        const LOOKS_A_STEP: f64 = 8.0;
        self.looks.load(Ordering::Relaxed) as f64 / LOOKS_A_STEP
    }

    pub fn exploration(&self) -> Exploration {
        let (atoms, operators) = (self.users.len(), self.operators.len());
        let (missing, supporters) = (vec![0; operators], vec![0; operators]);
        Exploration {
            costs: vec![0; atoms],
            missing,
            supporters,
            causes: vec![0; atoms],
            queue: BinaryHeap::new(),
            steps: 0,
        }
    }

    /// `cost_of` gives what an operator's effects cost, from the cost of its last need and those of all atoms.
    #[inline]
    pub fn explore(&self, state: &[u64], own: &mut Exploration, cost_of: impl Fn(&Operator, u64, &[u64]) -> u64) {
        own.costs.fill(UNREACHED);
        own.missing
            .iter_mut()
            .zip(&self.operators)
            .for_each(|(missing, operator)| *missing = operator.needs.len() as u32);
        self.atoms_of(state).for_each(|atom| own.lower(&[atom], 0, 0));
        while let Some((cost, atom)) = own.next() {
            own.steps += self.users[atom as usize].len() as u64;
            for &number in &self.users[atom as usize] {
                own.missing[number as usize] -= 1;
                if own.missing[number as usize] == 0 {
                    let operator = &self.operators[number as usize];
                    own.supporters[number as usize] = atom;
                    own.lower(&operator.adds, cost_of(operator, cost, &own.costs), number);
                }
            }
        }
    }
}

impl Exploration {
    #[inline]
    pub fn lower(&mut self, atoms: &[u32], cost: u64, cause: u32) {
        for &atom in atoms {
            if cost < self.costs[atom as usize] {
                (self.costs[atom as usize], self.causes[atom as usize]) = (cost, cause);
                self.queue.push(Reverse((cost, atom)));
            }
        }
    }

    #[inline]
    pub fn next(&mut self) -> Option<(u64, u32)> {
        std::iter::from_fn(|| self.queue.pop())
            .map(|entry| entry.0)
            .find(|&(cost, atom)| cost == self.costs[atom as usize])
    }
}
