//! Holds a program against the spec, on inputs of as many kinds as can be found.

mod shrink;

use super::pipeline::{self, Campaign};
use crate::lang::{Case, Cases, Diagnostic, Evaluated};
use crate::limits::{Budget, Halt, Limit, Limits};
use crate::solve::replay::Printout;
use crate::solve::{Answer, Solver};
use crate::tools::inputs::{Generator, Level, below, cost_of, pick, solved};
use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::time::Duration;

const AHEAD: usize = 16;
/// How many levels of each kind are kept to be varied.
const KEPT: usize = 6;
/// After so many repeats in a row, the inputs within reach are taken to be used up.
const MAX_REPEATS: usize = 300;
/// A level may have this many cells and items, or twice the sample's.
const ROOM: usize = 100;
/// How many of them it may have from the first try on.
const FIRST_ROOM: usize = 20;
/// A case may take this many states, or four times the sample's.
const STATES: u64 = 20_000;
/// This ends a case whose time goes on something other than states.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), expect(dead_code, reason = "no program is run without process groups"))]
pub enum Ending {
    Finished,
    /// With the exit status or the signal, in words.
    Crashed(String),
    TimedOut,
    Flooded,
}

/// What the program did with one input.
#[derive(Clone, Debug)]
pub struct Reply {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
}

/// Runs the program on an input, given the length of the right output.
pub type Runner<'r> = &'r (dyn Fn(&str, usize) -> Evaluated<Reply> + Sync);

/// An input on which the program fails.
pub struct Failure {
    pub(super) levels: Vec<Level>,
    pub input: String,
    pub expected: String,
    pub reply: Reply,
}

/// The inputs that the program was given, and the cases in them.
#[derive(Default)]
pub struct Tally {
    pub inputs: u64,
    pub at_edge: u64,
    pub solvable: u64,
    pub unsolvable: u64,
    pub solved_at_start: u64,
    pub greatest_cost: Option<u64>,
    /// The fewest and the most cells and items in a case.
    pub sizes: Option<(usize, usize)>,
    /// Inputs left out, since the spec did not solve them within its limits.
    pub too_hard: u64,
    /// Inputs left out, since the spec's rules failed on them.
    pub faulty: u64,
    pub first_fault: Option<(String, Diagnostic)>,
}

pub struct Bench<'b> {
    pub(super) generator: Generator,
    solver: &'b Solver,
    program: Runner<'b>,
    samples: Vec<Level>,
    limits: Limits,
}

pub(super) enum Trial {
    /// With the cost of each case.
    Run(Vec<Option<u64>>, Option<Failure>),
    LeftOut(String, Halt),
}

/// The samples that a judge could give or, if there is none, a level near the first that it could.
fn within_judge_limits(generator: &mut Generator, samples: &[Case], budget: &Budget) -> Evaluated<Vec<Level>> {
    let suiting = samples.iter().filter(|sample| sample.suits_judge);
    let mut levels = suiting.map(|sample| generator.level(sample, budget)).collect::<Evaluated<Vec<_>>>()?;
    if let (true, Some(first)) = (levels.is_empty(), samples.first()) {
        let (mut level, mut rng) = (generator.level(first, budget)?, Rng::with_seed(0));
        generator.room = ROOM.max(2 * level.weight.size);
        let near = (0..MAX_REPEATS).find_map(|_| {
            let (varied, case) = generator.varied(&level, &mut rng, budget, &|_| true)?;
            level = varied;
            case.suits_judge.then(|| level.clone())
        });
        let error =
            || error!("the sample is outside the spec's `judge` limits").hint("give a sample that is within them");
        budget.poll()?;
        levels.push(near.ok_or_else(error)?);
    }
    generator.obeys_judge = true;
    Ok(levels)
}

impl<'b> Bench<'b> {
    /// `room` is the most cells and items in a case.
    pub fn new(
        mut generator: Generator,
        solver: &'b Solver,
        program: Runner<'b>,
        samples: &[Case],
        room: Option<usize>,
    ) -> Evaluated<Bench<'b>> {
        let (given, mut states, mut time) = (&solver.options.limits, STATES, PATIENCE);
        for sample in samples {
            let stats = solved(solver, sample, given, false)?.stats;
            (states, time) = (states.max(stats.states * 4), time.max(stats.time() * 10));
        }
        let max_states = given.max_states.or(Some(states));
        let limits = Limits { max_states, timeout: given.timeout.or(Some(time)), ..given.clone() };
        let samples = within_judge_limits(&mut generator, samples, &Budget::new(given))?;
        generator.room = room.unwrap_or(samples.iter().map(|level| level.weight.size * 2).fold(ROOM, usize::max));
        generator.limits = limits.clone();
        Ok(Bench { generator, solver, program, samples, limits })
    }

    /// Gives the program so many different inputs, the sample first, or stops at the first that it fails.
    pub fn search(
        &self,
        tries: u64,
        seed: u64,
        threads: usize,
        progress: &dyn Fn(&Tally),
    ) -> (Tally, Evaluated<Option<Failure>>) {
        let mut search = Search {
            bench: self,
            rng: Rng::with_seed(seed),
            tries,
            pending: 0,
            draws: 0,
            seen: FxHashSet::default(),
            kinds: IndexMap::new(),
            tally: Tally::default(),
            end: Ok(None),
            progress,
        };
        pipeline::run(&mut search, threads, AHEAD, &|levels| {
            let trial = self.trial(&levels);
            (levels, trial)
        });
        (search.tally, search.end)
    }

    /// A smaller input on which the program fails in the same way. After an interrupt, the smallest so far.
    pub fn shrunk(&self, failure: Failure, seed: u64, progress: &dyn Fn(&Failure)) -> Failure {
        shrink::shrunk(self, failure, &mut Rng::with_seed(seed), progress)
    }

    /// The spec's answer to each case of an input.
    pub fn answers(&self, input: &str, wants_path: bool) -> Evaluated<Vec<Answer>> {
        self.generator.read(input).map(|case| solved(self.solver, &case?, &self.limits, wants_path)).collect()
    }

    /// Making an input, or a round of smaller ones, may take as long as solving one.
    pub(super) fn drawing_budget(&self) -> Budget {
        Budget::new(&self.limits)
    }

    pub(super) fn input(&self, levels: &[Level]) -> String {
        self.generator.input(&levels.iter().collect::<Vec<_>>())
    }

    pub(super) fn trial(&self, levels: &[Level]) -> Evaluated<Trial> {
        let input = self.input(levels);
        let answers = match self.answers(&input, false) {
            Ok(answers) => answers,
            Err(Halt::Limit(Limit::Interrupted)) => return Err(Limit::Interrupted.into()),
            Err(halt) => return Ok(Trial::LeftOut(input, halt)),
        };
        let entries = answers.iter().map(|answer| answer.entry.clone()).collect();
        let summary = match self.solver.summary(&self.generator.settings, entries) {
            Ok(summary) => summary,
            Err(halt) => return Ok(Trial::LeftOut(input, halt)),
        };
        let expected: String =
            answers.iter().map(|answer| &answer.output).chain(&summary).map(Printout::lines).collect();
        let reply = (self.program)(&input, expected.len())?;
        let passes = reply.ending == Ending::Finished
            && reply.output.split_ascii_whitespace().eq(expected.split_ascii_whitespace());
        let failure = (!passes).then(|| Failure { levels: levels.to_vec(), input, expected, reply });
        Ok(Trial::Run(answers.iter().map(cost_of).collect(), failure))
    }
}

/// A level's cost and its size, each to within a factor of two or so.
type Kind = (Option<u32>, u32);

struct Search<'s> {
    bench: &'s Bench<'s>,
    rng: Rng,
    tries: u64,
    pending: u64,
    draws: u64,
    /// The hashes of the inputs made so far.
    seen: FxHashSet<u64>,
    /// Each kind is varied as often as any other, so rare ones breed and common ones do not take over.
    kinds: IndexMap<Kind, Vec<Level>>,
    tally: Tally,
    end: Evaluated<Option<Failure>>,
    progress: &'s dyn Fn(&Tally),
}

impl Search<'_> {
    fn known(&mut self) -> Option<Level> {
        let kind = self.kinds.get_index(below(&mut self.rng, self.kinds.len()));
        pick(&mut self.rng, kind.map_or(&self.bench.samples, |(_, levels)| levels)).cloned()
    }

    /// A new level and, where an input may have several, now and then some known ones before and after it.
    fn drawn(&mut self, budget: &Budget) -> Option<Vec<Level>> {
        let (generator, parent) = (&self.bench.generator, self.known()?);
        let steps = *pick(&mut self.rng, &[1, 1, 1, 2, 2, 3, 5, 8])?;
        // Small inputs come first: they are quick, and a slow program meets its wrong answers before its time limit.
        self.draws += 1;
        let share = (self.draws as f64 / self.tries as f64 * 1.5).min(1.0);
        let size = ((generator.room as f64 * share) as usize).max(parent.weight.size).max(FIRST_ROOM);
        let mut levels = vec![generator.wandered(&parent, steps, size, &mut self.rng, budget)?.0];
        while generator.spec.cases != Cases::One && levels.len() < 5 && self.rng.u8(..5) < 2 {
            let other = self.known()?;
            levels.insert(below(&mut self.rng, levels.len() + 1), other);
        }
        Some(levels)
    }

    fn keep(&mut self, level: Level, cost: Option<u64>) {
        let (tally, size) = (&mut self.tally, level.weight.size);
        *(if cost.is_some() { &mut tally.solvable } else { &mut tally.unsolvable }) += 1;
        tally.solved_at_start += u64::from(cost == Some(0));
        tally.at_edge += u64::from(level.is_at_edge);
        tally.greatest_cost = tally.greatest_cost.max(cost);
        tally.sizes = Some(tally.sizes.map_or((size, size), |(least, most)| (least.min(size), most.max(size))));
        let scale = |number: u64| u64::BITS - number.leading_zeros();
        let kept =
            self.kinds.entry((cost.map(|cost| scale(cost.saturating_mul(cost))), scale(size as u64))).or_default();
        if kept.len() == KEPT {
            kept.swap_remove(below(&mut self.rng, KEPT));
        }
        kept.push(level);
    }
}

impl Campaign for Search<'_> {
    type Job = Vec<Level>;
    type Done = (Vec<Level>, Evaluated<Trial>);

    fn plan(&mut self) -> Option<Vec<Level>> {
        let left_out = self.tally.too_hard + self.tally.faulty;
        if self.tally.inputs + self.pending >= self.tries || left_out > self.tries.saturating_mul(4).max(100) {
            return None;
        }
        let budget = self.bench.drawing_budget();
        let levels = (0..MAX_REPEATS).take_while(|_| budget.poll_clock().is_ok()).find_map(|_| {
            let levels = if self.seen.is_empty() { self.bench.samples.clone() } else { self.drawn(&budget)? };
            self.seen.insert(rustc_hash::FxBuildHasher.hash_one(self.bench.input(&levels))).then_some(levels)
        })?;
        self.pending += 1;
        Some(levels)
    }

    fn take(&mut self, (levels, trial): Self::Done) -> ControlFlow<()> {
        self.pending -= 1;
        match trial {
            Err(halt) => self.end = Err(halt),
            Ok(Trial::LeftOut(_, Halt::Limit(_))) => self.tally.too_hard += 1,
            Ok(Trial::LeftOut(input, Halt::Fault(fault))) => {
                self.tally.faulty += 1;
                self.tally.first_fault.get_or_insert((input, fault));
            }
            Ok(Trial::Run(costs, failure)) => {
                self.tally.inputs += 1;
                levels.into_iter().zip(costs).for_each(|(level, cost)| self.keep(level, cost));
                self.end = Ok(failure);
            }
        }
        (self.progress)(&self.tally);
        if matches!(self.end, Ok(None)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
