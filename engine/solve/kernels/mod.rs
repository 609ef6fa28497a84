//! Hand-tuned solvers for particular rules. Nothing outside this folder knows a particular puzzle.

mod fullboard;
mod likeness;
mod log;
mod meter;

use crate::lang::{Case, Machine, Size, Source, Spec, Value};
use crate::limits::{Budget, Halt, Limit};
use likeness::{Likeness, Outline};

pub enum Reply {
    Solved(Solution),
    Unsolvable,
    /// With why this case is left to a general search.
    Declined(&'static str),
}

pub struct Solution {
    pub cost: u64,
    /// The values of the parameters of `start`.
    pub start: Vec<Value>,
    /// If a path was wanted: each move, by the index of its rule and the values of its parameters.
    pub moves: Vec<(usize, Vec<Value>)>,
}

/// A kernel, before it meets a spec.
struct Design {
    name: &'static str,
    algorithm: &'static str,
    /// A spec of the rules that `solve` follows. Its constants are holes, which the user's spec fills.
    rules: &'static str,
    /// That of `rules`, so that other specs are turned away before it is parsed.
    outline: Outline,
    /// Its solution numbers the moves as `rules` does.
    solve: fn(&Task) -> Result<Option<Solution>, Unsolved>,
}

/// One case, in a kernel's own terms.
struct Task<'t> {
    /// Of a board with one layer.
    size: Size,
    holes: Vec<(&'t str, Value)>,
    wants_path: bool,
    budget: &'t Budget,
}

impl Task<'_> {
    fn hole(&self, name: &str) -> &Value {
        &self.holes.iter().find(|(own, _)| *own == name).expect("a kernel's rules use each of its holes").1
    }
}

/// Why a kernel has no answer.
#[derive(derive_more::From)]
enum Unsolved {
    Declined(&'static str),
    Stopped(Limit),
}

/// A kernel, and the spec that has its rules.
pub struct Kernel {
    design: &'static Design,
    likeness: Likeness,
}

impl Kernel {
    /// The kernel whose rules have the same structure as the spec's, if there is one.
    pub fn matching(spec: &Spec) -> Option<Kernel> {
        let outline = Outline::of(spec);
        [&log::DESIGN, &fullboard::DESIGN].into_iter().filter(|design| design.outline == outline).find_map(|design| {
            let rules =
                crate::lang::check::load(&Source::new(design.name, design.rules)).expect("a kernel's own rules check");
            Some(Kernel { design, likeness: Likeness::between(&rules, spec)? })
        })
    }

    pub fn name(&self) -> &'static str {
        self.design.name
    }

    /// What `--stats` calls its search.
    pub fn algorithm(&self) -> &'static str {
        self.design.algorithm
    }

    pub fn solve(&self, case: &Case, wants_path: bool, budget: &Budget) -> Result<Reply, Halt> {
        Ok(match self.task(case, wants_path, budget).and_then(|task| (self.design.solve)(&task)) {
            Ok(Some(mut solution)) => {
                solution.moves.iter_mut().for_each(|(rule, _)| *rule = self.likeness.moves[*rule]);
                Reply::Solved(solution)
            }
            Ok(None) => Reply::Unsolvable,
            Err(Unsolved::Declined(reason)) => Reply::Declined(reason),
            Err(Unsolved::Stopped(limit)) => return Err(limit.into()),
        })
    }

    fn task<'t>(&'t self, case: &Case, wants_path: bool, budget: &'t Budget) -> Result<Task<'t>, Unsolved> {
        let board = case.constants.board.filter(|board| board.size.layers == 1);
        let size = board.ok_or(Unsolved::Declined("it needs a board with one layer"))?.size;
        let (mut machine, mut holes) = (Machine::new(&case.spec, &case.constants, budget), Vec::new());
        for (name, filling) in &self.likeness.holes {
            let value = machine.eval(filling).map_err(|halt| match halt {
                Halt::Limit(limit) => Unsolved::Stopped(limit),
                // A general search reports the fault with its context, and only if a rule reaches it.
                Halt::Fault(_) => Unsolved::Declined("a value in the rules cannot be worked out"),
            })?;
            if holes.iter().any(|(other, known)| other == name && *known != value) {
                return Err(Unsolved::Declined("its rules share one set of cells where these have two"));
            }
            holes.push((name.as_str(), value));
        }
        Ok(Task { size, holes, wants_path, budget })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::input::Reader;
    use crate::limits::Limits;
    use std::sync::Arc;
    use std::time::Duration;

    /// The limit that stops a kernel, when only the kernel is held to it.
    fn stop(spec: &str, input: &str, limits: Limits) -> Option<Limit> {
        let spec = Arc::new(crate::lang::check::load(&Source::new("spec", spec)).unwrap());
        let mut reader = Reader::new(&spec, "input", input.as_bytes(), &Default::default(), &Limits::default());
        match Kernel::matching(&spec).unwrap().solve(&reader.next().unwrap().unwrap(), true, &Budget::new(&limits)) {
            Err(Halt::Limit(limit)) => Some(limit),
            _ => None,
        }
    }

    #[test]
    fn kernels_heed_the_clock_and_an_interrupt() {
        for (spec, input) in [
            (include_str!("../../../puzzles/log.puz"), "3\nBBB\n000\nEEE\n"),
            (include_str!("../../../puzzles/fullboard.puz"), "2 2\n..\n..\n"),
        ] {
            let late = Limits { timeout: Some(Duration::ZERO), ..Limits::default() };
            let interrupted = Limits { interrupt: Arc::new(true.into()), ..Limits::default() };
            let stops = [Limits::default(), late, interrupted].map(|limits| stop(spec, input, limits));
            assert_eq!(stops, [None, Some(Limit::Time), Some(Limit::Interrupted)]);
        }
    }
}
