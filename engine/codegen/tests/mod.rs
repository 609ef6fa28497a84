//! Holds native code against the interpreter on random specs: state by state, and then search by search.
//!
//! `SEEDS=1000..9000 cargo test --lib codegen::tests -- --nocapture` tries more, and says what was not compiled.
//! With `BASELINE=1`, no code is specialised. With `LARGE=1`, every board is one whose cells are stored by their coordinates.
//! `KEEP=folder` writes the specs there, for `tests/web/compiled.test.js`.

pub mod samples;
pub mod writer;

use super::Rules;
use super::lower::Strategy;
use crate::lang::check::{self};
use crate::lang::{Case, Reader, Settings, Source, Spec, ones};
use crate::limits::{Halt, Host, Limit, Limits, STACK_BYTES};
use crate::model::{Problem, Task};
use crate::search::plane::{CellSet, Plane, STRIP_WIDTH, Shifts};
use crate::search::{Space, Successors};
use crate::solve::{Backend, Options, Outcome, Shortcut, Solver};
use fastrand::Rng;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;
use writer::Phrases;

pub const PHRASES: &str = include_str!("phrases.txt");
const STATES: usize = 24;

thread_local! {
    /// Small specs need no loops and no columns, so some seeds are made to use them.
    pub static FIRST_STRATEGY: Cell<Option<Strategy>> = const { Cell::new(None) };
    /// Whether nothing is specialised, so that the baseline tier runs.
    static IS_BASELINE: Cell<bool> = const { Cell::new(false) };
}

/// A clock that moves only when it is read, which all long work does at a steady rate. So a test stops at the same point
/// on every machine.
#[derive(Debug)]
struct StepClock;

impl Host for StepClock {
    fn now(&self) -> Duration {
        thread_local!(static READINGS: Cell<u32> = const { Cell::new(0) });
        READINGS.set(READINGS.get() + 1);
        Duration::from_micros(10) * READINGS.get()
    }

    fn resident_bytes(&self) -> u64 {
        0
    }

    fn default_memory_cap(&self) -> u64 {
        1 << 28
    }
}

/// Limits that allow about as much work as so many milliseconds would.
pub fn step_limits(milliseconds: u64, states: u64) -> Limits {
    let timeout = Some(Duration::from_millis(milliseconds));
    Limits { timeout, max_states: Some(states), host: &StepClock, ..Limits::default() }
}

/// For each state, its successors with their costs or its number. Otherwise the error.
type Reply = Result<Vec<Vec<(Vec<u64>, i64)>>, String>;

/// How often each thing happened.
#[derive(Default)]
struct Tally(BTreeMap<String, usize>);

impl Tally {
    fn add(&mut self, what: &str, count: usize) {
        *self.0.entry(what.to_owned()).or_default() += count;
    }
}

/// `None` if it took too long.
fn ask(space: &Rules, task: Task, states: &[u64]) -> Option<Reply> {
    let (words, mut out, mut numbers) = (space.words(), Successors::default(), Vec::new());
    let result = if task.gives_states() {
        space.runner.successors(task, states, &mut out)
    } else {
        space.runner.numbers(task, states, &mut numbers)
    };
    let reply = |(at, state): (usize, &[u64])| match task {
        _ if !task.gives_states() => vec![(Vec::new(), numbers[at])],
        _ => (out.of(at).filter(|&next| out.state(next, words) != state))
            .map(|next| (out.state(next, words).to_vec(), out.costs.get(next).map_or(0, |&cost| cost as i64)))
            .collect(),
    };
    match result {
        Ok(()) => Some(Ok(states.chunks(words).enumerate().map(reply).collect())),
        Err(Halt::Fault(fault)) => Some(Err(fault.to_string())),
        Err(Halt::Limit(_)) => None,
    }
}

/// Checks the code that tests successors against a bitmap itself, which may stop early. Gives the states that it did.
fn check_unseen(space: &dyn Space, states: &[u64], room: usize) -> Result<usize, String> {
    let mut seen = vec![0; (1usize << space.shape().bits).div_ceil(64)];
    let (mut fresh, mut all) = (Successors::default(), Successors::default());
    fresh.states.reserve(room);
    let done = match space.expand_unseen(states, &mut seen, &mut fresh) {
        Err(Halt::Limit(Limit::Time)) => return Ok(0),
        done => done.map_err(|halt| format!("the bitmap test must leave errors to `expand`, but gave {halt:?}"))?,
    };
    match space.expand(&states[..done], &mut all) {
        Err(Halt::Limit(_)) => return Ok(0),
        expanded => expanded.map_err(|halt| format!("the bitmap test passed over {halt:?}"))?,
    }
    let expected: Vec<u64> = all.states.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect();
    let marked: Vec<u64> = ones(&seen).map(|bit| bit as u64).collect();
    let is_right =
        fresh.states == expected && marked.len() == expected.len() && expected.iter().all(|next| marked.contains(next));
    if is_right {
        Ok(done)
    } else {
        Err(format!("the bitmap test gave {:x?} and marked {marked:x?}, not {expected:x?}", fresh.states))
    }
}

/// Checks that the shifts of a state's mode give its successors, and whether it is a goal. `Ok(false)` if they say nothing.
fn check_shifts(shifts: &mut dyn Shifts, plane: Plane, state: u64, reference: &Rules) -> Result<bool, String> {
    let (mode, row, column) = plane.split(state);
    let Some(rules) = shifts.rules(mode) else { return Ok(false) };
    let mut has = |cells: CellSet| {
        shifts.strip(cells, column / STRIP_WIDTH).is_some_and(|rows| rows[row] >> (column % STRIP_WIDTH) & 1 == 1)
    };
    let (false, Some(moves), Some(goal)) =
        (has(rules.unknown), ask(reference, Task::Moves, &[state]), ask(reference, Task::Goal, &[state]))
    else {
        return Ok(false);
    };
    let expected: (BTreeSet<u64>, bool) = (moves?[0].iter().map(|(next, _)| next[0]).collect(), goal?[0][0].1 == 1);
    let made = rules.shifts.iter().filter(|shift| has(shift.from));
    let landed = made.map(|shift| {
        plane.state(shift.mode, row.wrapping_add_signed(shift.rows), column.wrapping_add_signed(shift.columns))
    });
    let got = (landed.filter(|&next| next != state).collect(), has(rules.goals));
    if got == expected { Ok(true) } else { Err(format!("the shifts of {state:x} give {got:x?}, not {expected:x?}")) }
}

pub fn described(problem: &Problem, state: &[u64]) -> String {
    let mut slots = vec![Default::default(); problem.spec.slots];
    problem.layout.unpack(state, &mut slots, problem.case.constants.board.as_ref(), &mut Vec::new());
    let values =
        problem.spec.variables.iter().map(|(name, variable)| format!("{name} = {}", slots[variable.slot].brief()));
    values.collect::<Vec<_>>().join(", ")
}

fn compare_states(solvers: &[Solver; 2], case: &Case, random: &mut Rng, tally: &mut Tally) -> Result<(), String> {
    let spec = &case.spec;
    let tasks = [
        (Task::Moves, true),
        (Task::Images, !spec.hints.symmetries.is_empty()),
        (Task::Goal, spec.goal.is_some()),
        (Task::Dead, !spec.hints.dead.is_empty()),
        (Task::Bound, !spec.hints.bounds.is_empty()),
        (Task::Objective, spec.objective.is_some()),
    ];
    let Ok(problem) = solvers[0].problem(case, &solvers[0].budget(case)) else {
        tally.add("cases with no layout", 1);
        return Ok(());
    };
    let states: Vec<Vec<u64>> = (0..STATES).filter_map(|_| samples::state(&problem, random)).collect();
    for (task, _) in tasks.into_iter().filter(|(_, is_asked)| *is_asked) {
        let budget = solvers[0].budget(case);
        let reference = solvers[0].rules(&problem, &budget).unwrap();
        let expected: Vec<Reply> = states.iter().map_while(|state| ask(&reference, task, state)).collect();
        let budget = solvers[1].budget(case);
        let native = solvers[1].rules(&problem, &budget).unwrap();
        let (mut batch, mut replies) = (Vec::new(), Vec::new());
        for (state, expected) in states.iter().zip(expected) {
            let Some(got) = ask(&native, task, state) else { break };
            if got != expected {
                let state = described(&problem, state);
                return Err(format!("{task:?} of {state}\ninterpreter: {expected:x?}\nnative: {got:x?}"));
            }
            tally.add(if got.is_ok() { "replies" } else { "errors" }, 1);
            batch.extend(state.iter().filter(|_| got.is_ok()));
            replies.extend(got.unwrap_or_default());
        }
        if ask(&native, task, &batch).is_some_and(|got| got != Ok(replies)) {
            return Err(format!("{task:?} differs when the states come in one batch"));
        }
        if matches!(task, Task::Moves) && problem.layout.bits <= 22 {
            tally.add("states tested against a bitmap", check_unseen(&native, &states.concat(), random.usize(..100))?);
        }
        if let (Task::Moves, Some(plane)) = (task, problem.layout.plane())
            && let Some(mut shifts) = native.runner.shifts(plane)
        {
            for state in &states {
                tally.add("states moved by shifts", check_shifts(&mut *shifts, plane, state[0], &reference)?.into());
            }
        }
        // The least ints stand for `none` in the baseline tier.
        if IS_BASELINE.get()
            && !spec.sources.files[0].text.contains("9223372036854775807")
            && let Some(remark) = native.runner.report().remarks.iter().find(|own| own.starts_with("the interpreter"))
        {
            let has_error = states.iter().any(|state| !matches!(ask(&reference, task, state), Some(Ok(_))));
            has_error.then_some(()).ok_or(format!("{task:?} has no error, and yet {remark}"))?;
        }
        tally.add("routines", 1);
        match native
            .runner
            .report()
            .remarks
            .iter()
            .filter(|remark| !IS_BASELINE.get() && !remark.contains("state: ") && !remark.contains("states: "))
            .find_map(|remark| remark.split_once(": "))
        {
            Some((_, why)) => tally.add(&format!("not compiled: {}", why.rsplit(", ").next().unwrap()), 1),
            None => tally.add("routines compiled", 1),
        }
    }
    Ok(())
}

/// The states by depth and the answer with its path, each unless a limit stopped it.
fn searches(solver: &Solver, case: &Case) -> [Option<Result<String, String>>; 2] {
    let census = solver
        .explore(case, &solver.budget(case))
        .map(|census| census.by_depth.ok().map(|counts| format!("{counts:?}")));
    let answer = solver.run(case, &solver.budget(case), true).map(|answer| {
        let labels: Vec<&str> = answer.path.iter().flat_map(|path| path.labels()).collect();
        (!matches!(answer.outcome, Outcome::Stopped(_))).then(|| format!("{:?} {labels:?}", answer.outcome))
    });
    [census, answer].map(|result| result.map_err(|fault| fault.to_string()).transpose())
}

fn compare(spec: &Arc<Spec>, input: &str, seed: u64, tally: &mut Tally) -> Result<(), String> {
    let solvers = [(Backend::Interpreter, 40), (Backend::Native, 250)].map(|(backend, milliseconds)| {
        let limits = step_limits(milliseconds, 100);
        let disabled = Vec::from_iter(IS_BASELINE.get().then_some(Shortcut::Specialize));
        Solver::new(spec, Options { backend, threads: Some(1), limits, disabled, ..Options::default() })
    });
    for case in Reader::new(spec, "input", input.as_bytes(), &Settings::default(), &Limits::default()) {
        let case = case.map_err(|halt| format!("the input was refused: {halt:?}"))?;
        let in_case = |difference: String| format!("case {}: {difference}", case.number);
        compare_states(&solvers, &case, &mut Rng::with_seed(seed), tally).map_err(in_case)?;
        if case.number as u64 != seed % 4 {
            continue;
        }
        let expected = searches(&solvers[0], &case);
        let got = if expected == [None, None] { continue } else { searches(&solvers[1], &case) };
        for (expected, got) in expected.into_iter().zip(got).filter_map(|(expected, got)| expected.zip(got)) {
            tally.add(if expected.is_ok() { "searches" } else { "searches that end in an error" }, 1);
            if expected != got {
                return Err(in_case(format!("interpreter: {expected:?}\nnative: {got:?}")));
            }
        }
    }
    Ok(())
}

fn try_seed(phrases: &Phrases, seed: u64, tally: &mut Tally) -> Result<(), String> {
    let mut random = Rng::with_seed(seed);
    FIRST_STRATEGY.set(seed.is_multiple_of(3).then_some(Strategy {
        most_copies: 1,
        most_tabulated: 0,
        most_nodes: 60_000,
        ..super::lower::STRATEGIES[0]
    }));
    IS_BASELINE.set(seed % 3 == 1 || std::env::var_os("BASELINE").is_some());
    let (spec, input) = (phrases.spec(&mut random), samples::input(&mut random));
    if let Some(folder) = std::env::var_os("KEEP") {
        let file = std::path::Path::new(&folder).join(seed.to_string());
        for (kind, text) in [("puz", &spec), ("in", &input)] {
            std::fs::write(file.with_extension(kind), text).unwrap();
        }
    }
    let compared = match check::load(&Source::new("random.puz", &spec)) {
        Ok(spec) => {
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compare(&Arc::new(spec), &input, seed, tally)))
                .unwrap_or_else(|_| Err("a panic".to_owned()))
        }
        Err(mistakes) => Err(format!("the spec was refused: {}", mistakes[0])),
    };
    compared.map_err(|difference| format!("seed {seed}, {difference}\n{spec}\n{input:.200}"))
}

fn try_seeds(seeds: std::ops::Range<u64>) {
    let (phrases, mut tally) = (Phrases::parse(PHRASES), Tally::default());
    let failures = seeds
        .filter_map(|seed| try_seed(&phrases, seed, &mut tally).err())
        .inspect(|failure| println!("{failure}\n"))
        .count();
    println!("{:#?}", tally.0);
    assert_eq!(failures, 0);
    assert!(2 * tally.0["routines compiled"] > tally.0["routines"], "most routines must be compiled");
    assert!(tally.0["states tested against a bitmap"] > 0 || std::env::var_os("BASELINE").is_some());
    assert!(
        2 * tally.0["searches"] > tally.0["searches that end in an error"],
        "many searches must end with an answer"
    );
    assert!(tally.0["replies"] > 2 * tally.0["errors"], "most states must give no error");
}

#[test]
fn native_code_agrees_with_the_interpreter_on_random_specs() {
    let asked = std::env::var("SEEDS").unwrap_or("0..45".to_owned());
    let (first, end) = asked.split_once("..").expect("SEEDS is a range, such as 0..1000");
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| try_seeds(seeds)).unwrap().join().unwrap();
}
