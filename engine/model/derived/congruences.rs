//! What affine moves keep of numbers that are too wide for ground rules: an interval for each, and their congruences.
//!
//! The differences between reachable states lie in a lattice, which is the least that the rules map into itself. That
//! is Granger's analysis. It shows that jugs of even sizes never hold an odd amount.

use super::lattice::Lattice;
use crate::lang::listed;
use crate::limits::Effort;
use crate::model::Problem;
use crate::model::ground::affine::{Affine, AffineRule, Guards, Interval, Paths};
use indexmap::IndexSet;

/// An interval that still grows after so many rounds is widened to the end of its domain.
const EXACT_ROUNDS: usize = 3;

pub struct Congruences<'p> {
    paths: Paths<'p>,
    intervals: Vec<Interval>,
    /// The first start.
    origin: Vec<i64>,
    steps: Lattice,
    goals: Vec<Guards>,
}

fn difference(a: &[i64], b: &[i64]) -> Option<Vec<i64>> {
    a.iter().zip(b).map(|(a, b)| a.checked_sub(*b)).collect()
}

/// Grows the intervals until no move leaves them, and gives the rules that hold there. `None` if one may leave a domain.
fn close_intervals(paths: &mut Paths, intervals: &mut [Interval]) -> Option<Vec<AffineRule>> {
    for round in 0.. {
        let (rules, before) = (paths.rules(intervals)?, intervals.to_vec());
        for rule in &rules {
            for ((result, own), unknown) in rule.results.iter().zip(&mut *intervals).zip(&paths.unknowns) {
                let ([least, most], [low, high]) = (rule.guards.interval(result)?, unknown.domain);
                (low <= least && most <= high).then_some(())?;
                let grown = if round < EXACT_ROUNDS { [least, most] } else { [low, high] };
                *own = [if least < own[0] { grown[0] } else { own[0] }, if most > own[1] { grown[1] } else { own[1] }];
            }
        }
        if intervals == before {
            return Some(rules);
        }
    }
    None
}

fn close_lattice(steps: &mut Lattice, origin: &[i64], rules: &[AffineRule], effort: &Effort) -> Option<()> {
    let maps: IndexSet<&[Affine]> = rules.iter().map(|rule| &rule.results[..]).collect();
    for map in &maps {
        let image: Vec<i64> = map.iter().map(|result| result.at(origin)).collect::<Option<_>>()?;
        steps.insert(difference(&image, origin)?)?;
    }
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for step in Vec::from_iter(steps.basis().cloned()) {
            for map in &maps {
                effort.spend(origin.len() * origin.len() / 8)?;
                has_grown |= steps.insert(map.iter().map(|result| result.change(&step)).collect::<Option<_>>()?)?;
            }
        }
    }
    Some(())
}

impl<'p> Congruences<'p> {
    /// `None` unless the moves and the goal are affine, and give no error in any state that can be reached.
    pub fn new(problem: &'p Problem<'p>, starts: &[u64], effort: &'p Effort<'p>) -> Option<Congruences<'p>> {
        let (mut paths, starts) = (Paths::new(problem, effort)?, starts.chunks(problem.layout.words));
        let starts: Vec<Vec<i64>> = starts.map(|start| paths.numbers(start)).collect::<Option<_>>()?;
        let origin = starts.first()?.clone();
        let mut intervals: Vec<Interval> = origin.iter().map(|&number| [number; 2]).collect();
        let mut steps = Lattice::zero(origin.len());
        for start in &starts {
            intervals.iter_mut().zip(start).for_each(|(own, &number)| *own = [own[0].min(number), own[1].max(number)]);
            steps.insert(difference(start, &origin)?)?;
        }
        let rules = close_intervals(&mut paths, &mut intervals)?;
        close_lattice(&mut steps, &origin, &rules, effort)?;
        let goals = paths.passing(problem.spec.goal.as_ref()?, &intervals)?;
        Some(Congruences { paths, intervals, origin, steps, goals })
    }

    /// Whether a state has what is proved of every reachable one.
    pub fn admits(&mut self, state: &[u64]) -> Option<bool> {
        let numbers = self.paths.numbers(state)?;
        let is_within = numbers.iter().zip(&self.intervals).all(|(number, [low, high])| (low..=high).contains(&number));
        Some(is_within && self.steps.contains(difference(&numbers, &self.origin)?)?)
    }

    /// Why no start can reach a goal, if these facts show that.
    pub fn obstacle(&self) -> Option<String> {
        let reasons: IndexSet<String> = self.goals.iter().map(|goal| self.against(goal)).collect::<Option<_>>()?;
        Some(match &Vec::from_iter(reasons)[..] {
            [] => "the goal needs values that no moves lead to".to_owned(),
            reasons => format!("no move changes {}, and no goal agrees with the start on that", listed(reasons, "or")),
        })
    }

    /// What the moves keep, if that rules out the equations of this goal.
    fn against(&self, goal: &Guards) -> Option<String> {
        let unknowns = self.origin.len();
        let pinned = goal.intervals.iter().enumerate().filter(|(_, [low, high])| low == high);
        let pinned = pinned.filter_map(|(at, [value, _])| Affine::unknown(at, unknowns).shifted(value.checked_neg()?));
        let equations: Vec<Affine> = goal.equations.iter().cloned().chain(pinned).collect();
        let alone = |equation: &Affine| {
            let changes = self.insoluble(std::slice::from_ref(equation))?;
            let modulo =
                changes.basis().next().map_or(String::new(), |step| format!(" modulo {}", step[0].unsigned_abs()));
            Some(self.described(std::slice::from_ref(equation)) + &modulo)
        };
        let together =
            || Some(format!("the remainder of {}", self.insoluble(&equations).map(|_| self.described(&equations))?));
        equations.iter().find_map(alone).or_else(together)
    }

    /// All that moves can add to these functions, unless some of that makes every one zero.
    fn insoluble(&self, equations: &[Affine]) -> Option<Lattice> {
        let mut changes = Lattice::zero(equations.len());
        for step in self.steps.basis() {
            changes.insert(equations.iter().map(|equation| equation.change(step)).collect::<Option<_>>()?)?;
        }
        let at_start = equations.iter().map(|equation| equation.at(&self.origin)).collect::<Option<_>>()?;
        (!changes.contains(at_start)?).then_some(changes)
    }

    fn described(&self, equations: &[Affine]) -> String {
        let terms: IndexSet<(usize, i64)> = equations.iter().flat_map(Affine::terms).collect();
        let names: IndexSet<String> =
            terms.iter().map(|(at, _)| format!("`{}`", self.paths.unknowns[*at].name)).collect();
        let is_plain = terms.len() == 1 && terms[0].1.unsigned_abs() == 1;
        format!("{}{}", if is_plain { "" } else { "a weighted sum over " }, Vec::from_iter(names).join(", "))
    }
}
