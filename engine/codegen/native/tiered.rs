//! Tiered execution. Each task is interpreted until compiling would pay. It is then specialised to the case, and what
//! that tier cannot take goes to the baseline tier.
//!
//! Work is counted in units of about what the interpreter takes for one state, and never by the clock.

use super::{CodeCache, Compiled, Function};
#[cfg(hosted)]
use crate::codegen::baseline::CompiledTask;
use crate::codegen::flat::FlatMoves;
use crate::codegen::shifts::Derivation;
#[cfg(not(hosted))]
use crate::codegen::wasm::CompiledTask;
use crate::codegen::{Interpreter, Report, Runner};
use crate::lang::{Diagnostic, counted};
use crate::limits::{Halt, locked};
use crate::model::{Problem, Task};
use crate::search::Successors;
use crate::search::plane::{Plane, Shifts};
use crate::search::sweep::{Fused, Pass};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// What specialising is taken to cost before it has been done, and what the baseline tier costs.
const FIRST_PRICE: u64 = 1200;
const BASELINE_PRICE: u64 = 4000;
/// The polls that specialising may take: four times the work so far, within these limits.
const POLLS: [u64; 2] = [30_000, 1_000_000];
/// So many rounds of loops, or words of states, are a unit. So are so many states in the baseline tier.
const SMALL_STEPS: u64 = 16;
/// And so many states and moves of a sweep.
const SWEPT_STEPS: u64 = 64;

/// By task.
const NAMES: [&str; Task::ALL.len()] = [
    "the moves",
    "the symmetries",
    "the goal",
    "the test for dead states",
    "the bound",
    "the objective",
    "the best value",
];

/// Of one task, over all cases.
#[derive(Clone, Copy)]
pub(super) struct Account {
    /// What it last took to specialise, and the work in the lower tiers since.
    price: u64,
    spent: u64,
    /// What the latest cases have cost on average, or would have, if each had waited to be specialised.
    cost_of_waiting: u64,
}

impl Default for Account {
    fn default() -> Account {
        Account { price: FIRST_PRICE, spent: 0, cost_of_waiting: 0 }
    }
}

#[derive(Default)]
struct Tiers<'p> {
    /// `Err` says why there is no such code.
    specialised: OnceLock<Result<Compiled, String>>,
    baseline: OnceLock<Result<CompiledTask<'p>, String>>,
    /// Whether the cache has been asked for an earlier case's code, and whether specialising has been tried.
    has_asked: AtomicBool,
    has_tried: AtomicBool,
    /// This case's work in the interpreter.
    interpreted: AtomicU64,
}

pub struct Tiered<'p> {
    interpreter: Interpreter<'p>,
    cache: &'p CodeCache,
    is_eager: bool,
    specializes: bool,
    flat: Option<FlatMoves>,
    /// By task.
    tiers: [Tiers<'p>; Task::ALL.len()],
    has_shifts: AtomicBool,
    has_fused: AtomicBool,
    compile_time: Mutex<Duration>,
}

/// The baseline tier and the interpreter.
struct Lower<'l, 'p>(&'l Tiered<'p>);

impl<'p> Tiered<'p> {
    /// With `is_eager`, nothing is interpreted that can be compiled.
    pub fn new(
        interpreter: Interpreter<'p>,
        cache: &'p CodeCache,
        is_eager: bool,
        specializes: bool,
    ) -> Result<Tiered<'p>, Diagnostic> {
        if is_eager && cfg!(hosted) {
            Function::require_support().map_err(|why| error!("this machine cannot run native code: {why}"))?;
        }
        let (tiers, has_shifts, has_fused, compile_time) = Default::default();
        let flat = FlatMoves::of(interpreter.problem);
        Ok(Tiered { interpreter, cache, is_eager, specializes, flat, tiers, has_shifts, has_fused, compile_time })
    }

    #[inline]
    fn specialised(&self, task: Task, states: &[u64]) -> Option<&Compiled> {
        let slot = &self.tiers[task as usize].specialised;
        if slot.get().is_none() && !states.is_empty() {
            self.specialise_if_due(task, (states.len() / self.problem().layout.words) as u64);
        }
        slot.get()?.as_ref().ok()
    }

    /// It is due once the lower tiers have taken as long, over all cases, as specialising last did. So neither takes much
    /// more time than the other. Where most cases come to that, the next do not wait.
    #[cold]
    fn specialise_if_due(&self, task: Task, upcoming: u64) {
        let (tiers, account) = (&self.tiers[task as usize], || locked(&self.cache.accounts[task as usize]));
        if !self.specializes {
            tiers.specialised.get_or_init(|| Err("that is turned off".to_owned()));
            return;
        } else if !tiers.has_asked.swap(true, Relaxed)
            && let Some(shared) = self.cache.shared(&self.interpreter, task)
        {
            tiers.specialised.get_or_init(|| shared);
            return;
        }
        let Account { price, spent, cost_of_waiting } = *account();
        let is_due =
            spent + upcoming >= price || !tiers.has_tried.load(Relaxed) && (self.is_eager || cost_of_waiting > price);
        if !is_due {
            return;
        }
        self.timed(|| {
            let allowed = if self.is_eager { POLLS[1] } else { (4 * spent).clamp(POLLS[0], POLLS[1]) };
            let compile = |budget: &_| {
                tiers.specialised.get().is_none().then(|| self.cache.compile(&self.interpreter, task, budget))
            };
            let (Some(compiled), polls) = self.interpreter.budget.rationed(allowed, compile) else { return };
            let price = polls + compiled.as_ref().map_or(0, |compiled| compiled.code.size() as u64);
            *account() = Account { price, spent: 0, cost_of_waiting };
            tiers.has_tried.store(true, Relaxed);
            // What has used up its polls is tried again later, with more.
            if compiled.is_ok() || polls <= allowed || allowed == POLLS[1] {
                tiers.specialised.get_or_init(|| compiled);
            }
        });
    }

    /// One thread compiles at a time.
    fn timed<T>(&self, compile: impl FnOnce() -> T) -> T {
        let (mut total, began) = (locked(&self.compile_time), self.interpreter.budget.elapsed());
        let result = compile();
        *total += self.interpreter.budget.elapsed() - began;
        result
    }

    fn baseline(&self, task: Task) -> Option<&CompiledTask<'p>> {
        let tiers = &self.tiers[task as usize];
        let interpreted = tiers.interpreted.load(Relaxed);
        let is_due = match tiers.specialised.get() {
            Some(Err(_)) => self.is_eager || interpreted >= BASELINE_PRICE,
            Some(Ok(_)) => interpreted >= 2 * BASELINE_PRICE,
            None => tiers.has_tried.load(Relaxed) && interpreted >= BASELINE_PRICE,
        };
        let compile = || self.timed(|| CompiledTask::new(self.interpreter, task));
        is_due.then(|| tiers.baseline.get_or_init(compile).as_ref().ok())?
    }

    fn charge(&self, task: Task, work: u64) {
        if self.tiers[task as usize].specialised.get().is_none() {
            locked(&self.cache.accounts[task as usize]).spent += work;
        }
    }

    /// Each of the two gives the words of the states that it has handled.
    fn run_lower<T>(
        &self,
        task: Task,
        out: &mut T,
        compiled: impl FnOnce(&CompiledTask, &mut T) -> Result<usize, Halt>,
        interpreted: impl FnOnce(&mut T) -> Result<usize, Halt>,
    ) -> Result<(), Halt> {
        let (budget, tiers) = (self.interpreter.budget, &self.tiers[task as usize]);
        let units = |words: usize| (words / self.problem().layout.words) as u64 + words as u64 / SMALL_STEPS;
        if let Some(Err(why)) = tiers.specialised.get() {
            budget.note_slowness(|| format!("no code is specialised for {}: {why}", NAMES[task as usize]));
        }
        if let Some(baseline) = self.baseline(task) {
            return compiled(baseline, out).map(|words| self.charge(task, units(words).div_ceil(SMALL_STEPS)));
        }
        let work = units(interpreted(out)?) + budget.interpreted_steps.swap(0, Relaxed) / SMALL_STEPS;
        tiers.interpreted.fetch_add(work, Relaxed);
        self.charge(task, work);
        Ok(())
    }

    fn remark(&self, name: &str, tiers: &Tiers) -> Option<String> {
        let lower = if let Some(Ok(_)) = tiers.baseline.get() { "general code" } else { "the interpreter" };
        match (tiers.specialised.get()?, tiers.baseline.get()) {
            (_, Some(Err(why))) => Some(format!("the interpreter ran {name}: {why}")),
            (_, Some(Ok(code))) if let failures @ 1.. = code.failures.load(Relaxed) => {
                Some(format!("the interpreter ran {name} of {}: general code failed", counted(failures, "state")))
            }
            (Ok(code), _) => Some(code.bailed.load(Relaxed)).filter(|&states| states > 0).map(|states| {
                format!("{lower} ran {name} of {}: {}", counted(states, "state"), code.excuse(self.problem()))
            }),
            (Err(why), _) => Some(format!("{lower} ran {name}, with no code specialised to the case: {why}")),
        }
    }
}

impl Drop for Tiered<'_> {
    fn drop(&mut self) {
        let (budget, mut account) = (self.interpreter.budget, locked(&self.cache.accounts[Task::Moves as usize]));
        self.cache.latest_states.store(budget.states(), Relaxed);
        let cost = if budget.work() < account.price { budget.work() } else { 2 * account.price };
        account.cost_of_waiting = (15 * account.cost_of_waiting + cost) / 16;
    }
}

impl Runner for Lower<'_, '_> {
    fn problem(&self) -> &Problem<'_> {
        self.0.problem()
    }

    fn successors(&self, task: Task, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.0.run_lower(
            task,
            out,
            |code, out| code.successors(states, out).map(|()| states.len() + out.states.len()),
            |out| self.0.interpreter.successors(task, states, out).map(|()| states.len() + out.states.len()),
        )
    }

    fn numbers(&self, task: Task, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.0.run_lower(
            task,
            out,
            |code, out| code.numbers(states, out).map(|()| states.len()),
            |out| self.0.interpreter.numbers(task, states, out).map(|()| states.len()),
        )
    }
}

impl Runner for Tiered<'_> {
    fn problem(&self) -> &Problem<'_> {
        self.interpreter.problem
    }

    fn successors(&self, task: Task, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        if let (Some(flat), Task::Moves) = (&self.flat, task) {
            flat.successors(states, self.problem().layout.words, out);
            return Ok(());
        }
        match self.specialised(task, states) {
            Some(code) => code.successors(task, (&Lower(self), self.interpreter.budget), states, out),
            None => Lower(self).successors(task, states, out),
        }
    }

    fn numbers(&self, task: Task, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        match self.specialised(task, states) {
            Some(code) => code.numbers(task, (&Lower(self), self.interpreter.budget), states, out),
            None => Lower(self).numbers(task, states, out),
        }
    }

    fn unseen_successors(&self, states: &[u64], seen: &mut [u64], out: &mut Successors) -> Result<usize, Halt> {
        match self.tiers[Task::Moves as usize].specialised.get() {
            Some(Ok(code)) => code.unseen(self.interpreter.budget, states, seen, out),
            _ => Ok(0),
        }
    }

    fn fused(&self, pass: Pass, work: u64) -> Option<Box<dyn Fused>> {
        let (moves, account) = (&self.tiers[Task::Moves as usize], &self.cache.accounts[Task::Moves as usize]);
        let is_due = self.is_eager || work >= locked(account).price.max(FIRST_PRICE) * SWEPT_STEPS;
        (is_due && matches!(moves.specialised.get(), Some(Ok(_)))).then_some(())?;
        let fused = self.timed(|| self.cache.fused(&self.interpreter, pass)).ok()?;
        self.has_fused.store(true, Relaxed);
        Some(Box::new(fused))
    }

    fn shifts(&self, plane: Plane) -> Option<Box<dyn Shifts>> {
        cfg!(hosted).then_some(())?;
        let derivation = self.timed(|| Derivation::new(self.interpreter.problem, plane, self.interpreter.budget));
        self.has_shifts.store(derivation.is_some(), Relaxed);
        Some(Box::new(derivation?))
    }

    fn report(&self) -> Report {
        let moves = &self.tiers[Task::Moves as usize];
        let is_native = match (moves.specialised.get(), moves.baseline.get()) {
            (_, Some(Ok(_))) => true,
            (Some(Ok(code)), _) => code.bailed.load(Relaxed) <= self.interpreter.budget.states().max(2) / 2,
            (None, None) => self.is_eager || self.flat.is_some() || self.has_shifts.load(Relaxed),
            _ => false,
        };
        let remarks = NAMES.into_iter().zip(&self.tiers).filter_map(|(name, tiers)| self.remark(name, tiers));
        let fusing = self.has_fused.load(Relaxed).then(|| "the moves were compiled into the sweep".to_owned());
        Report {
            backend: if is_native { "native" } else { "interpreter" },
            compile_time: *locked(&self.compile_time),
            remarks: remarks.chain(fusing).collect(),
        }
    }
}
