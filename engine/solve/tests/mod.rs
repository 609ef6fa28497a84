//! Holds all that is derived against the interpreter on random specs: the ground rules, each fact, each bound, and each
//! plan's answer or error.
//!
//! `SEEDS=1000..9000 cargo test --lib solve::tests::what -- --nocapture` tries more, and says how often each thing was met.

mod facts;
mod grounding;
mod plans;
mod sabotage;
mod specs;

pub(super) use sabotage::sabotaged;

use super::plan::Wants;
use super::replay::Walker;
use super::search::Search;
use super::{Backend, Options, Solver};
use crate::codegen::tests::writer::Phrases;
use crate::codegen::tests::{PHRASES, samples, step_limits};
use crate::lang::{Reader, Settings, Source, Spec, check};
use crate::limits::{Effort, Halt, Limits};
use crate::model::derived::{Congruences, Derived};
use crate::search::Aim;
use crate::search::graph::CostTable;
use facts::{Held, TOO_LONG, Truth};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

const MAX_STATES: usize = 3000;
const EFFORT: u64 = 1 << 20;

/// How often each thing was met.
type Tally = BTreeMap<String, usize>;

fn count(tally: &mut Tally, what: &str) {
    *tally.entry(what.to_owned()).or_default() += 1;
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    crate::limits::on_deep_stack(work).unwrap()
}

/// A random spec of few states that may use any part of the language, and an input for it.
fn unstructured(random: &mut Rng) -> (String, String) {
    static TEXT: LazyLock<String> = LazyLock::new(|| [PHRASES, include_str!("small.txt")].concat());
    static SMALL: LazyLock<Phrases> = LazyLock::new(|| Phrases::parse(&TEXT));
    let (size, n) = (*random.choice(&[[1, 1, 7], [1, 2, 4], [1, 2, 4]]).unwrap(), random.usize(2..=3));
    let (spec, input) = (SMALL.spec(random), samples::input_of(size, n, random));
    let first_case: String = input.split_inclusive('\n').take(2 + 2 * size[1]).collect();
    (spec, first_case + "+-+-+\n|. .|\n+-+-+\n+-+-+\n|.|.|\n+-+-+\n")
}

fn load(text: &str) -> Arc<Spec> {
    Arc::new(check::load(&Source::new("random.puz", text)).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0])))
}

/// `None` if the case has no start to search from, so that nothing would ever be derived.
fn with_search<T>(text: &str, input: &str, work: impl FnOnce(&Search) -> T) -> Option<T> {
    let (spec, limits) = (load(text), step_limits(2000, 300_000));
    let solver =
        Solver::new(&spec, Options { backend: Backend::Interpreter, threads: Some(1), limits, ..Options::default() });
    let mut reader = Reader::new(&spec, "input", input.as_bytes(), &Settings::default(), &Limits::default());
    let case = reader.next().unwrap().unwrap_or_else(|halt| panic!("{halt:?}\n{text}\n{input}"));
    let budget = &solver.budget(&case);
    let problem = &solver.problem(&case, budget).ok()?;
    let starts = Walker::new(problem, budget).start_states().ok().filter(|starts| !starts.is_empty())?;
    Some(work(&Search::new(&solver, problem, budget, solver.request(Wants::Path), starts).ok()?))
}

/// The whole graph, unless it is too large or has an error. `plans` holds such a case against the plain search.
fn with_truth(search: &Search, work: impl FnOnce(Option<&Truth>) -> Held) -> Held {
    let table = CostTable::new(&search.rules, &search.starts, MAX_STATES, search.budget).ok().flatten();
    let seeks_goal = search.question.aim == Aim::Goal && search.problem.spec.goal.is_some();
    work(table.as_ref().map(|table| Truth { rules: &search.rules, table, budget: search.budget, seeks_goal }).as_ref())
}

/// They also claim that no reachable state has an error.
fn hold_congruences(search: &Search, tally: &mut Tally) -> Held {
    let effort = Effort::new(EFFORT, search.budget);
    let Some(mut proved) = Congruences::new(search.problem, &search.starts, &effort) else { return Ok(()) };
    let reason = proved.obstacle().unwrap_or_default();
    let kinds = ["modulo", "remainder", "needs values", ""];
    count(tally, &format!("congruence {}", kinds.iter().find(|kind| reason.contains(*kind)).unwrap_or(&"")));
    let table = CostTable::new(&search.rules, &search.starts, MAX_STATES, search.budget);
    facts::require(!matches!(table, Err(Halt::Fault(_))), "congruence without error")?;
    with_truth(search, |truth| truth.map_or(Ok(()), |truth| truth.hold_congruences(&mut proved)))
}

fn hold_case(search: &Search, random: &mut Rng, tally: &mut Tally) -> Held {
    hold_congruences(search, tally)?;
    let is_grounded = grounding::hold_grounding(search, random, tally)?;
    let derived =
        is_grounded.then(|| Derived::new(search.problem, &search.starts, EFFORT, search.budget).ok()).flatten();
    count(tally, if derived.is_some() { "case: grounded" } else { "case: not grounded" });
    let Some(derived) = derived else { return Ok(()) };
    derived.statements().iter().for_each(|fact| count(tally, fact.kind));
    if derived.obstacle(&search.starts[..search.question.shape.words]).is_some_and(|reason| reason.contains("`seen`")) {
        count(tally, "colouring");
    }
    with_truth(search, |truth| {
        truth.map_or(Ok(()), |truth| truth.hold(&derived))?;
        plans::hold_plans(search, truth, tally)
    })
}

fn on_seeds(default: &str, write: fn(&mut Rng) -> (String, String), expected: &[&str]) {
    let asked = std::env::var("SEEDS").unwrap_or(default.to_owned());
    let (first, end) = asked.split_once("..").expect("SEEDS is a range, such as 0..1000");
    let (seeds, mut tally) = (first.parse().unwrap()..end.parse().unwrap(), Tally::new());
    let fails = |seed: &u64| {
        let mut random = Rng::with_seed(*seed);
        let (spec, input) = write(&mut random);
        let held = with_search(&spec, &input, |search| hold_case(search, &mut random, &mut tally));
        let Some(Err(kind)) = held else { return false };
        if kind == TOO_LONG {
            count(&mut tally, kind);
            return false;
        }
        println!("seed {seed}: `{kind}` is false of\n{spec}\n{input:.200}");
        true
    };
    let failures: Vec<u64> = on_deep_stack(|| seeds.filter(fails).collect());
    println!("{tally:#?}");
    assert_eq!(failures, [0; 0]);
    assert!(tally.get(TOO_LONG).unwrap_or(&0) * 20 < tally["case: grounded"], "too many cases ran out of steps");
    expected.iter().for_each(|kind| assert!(tally.contains_key(*kind), "no spec had a `{kind}`"));
}

#[test]
fn what_is_derived_holds_of_random_specs_with_structure() {
    let facts = ["invariant", "reversible", "symmetry", "commutation", "dominance", "monotone"];
    let bounds = ["exact bound", "lower bound", "cut", "gains", "proved hint", "unproved hint"];
    let plans = ["astar", "idastar", "bidirectional", "elimination", "branch-and-bound"];
    let endings = ["error", "error past a horizon", "answer within a horizon"];
    on_seeds(
        "0..240",
        |random| (specs::structured(random), String::new()),
        &[&facts[..], &bounds, &plans, &endings].concat(),
    );
}

#[test]
fn what_is_derived_holds_of_random_specs_without_structure() {
    on_seeds("0..300", unstructured, &["rules", "answer", "error", "astar"]);
}

#[test]
fn bounds_hold_of_random_stacks_sides_and_loads() {
    on_seeds("0..45", |random| (specs::with_parts(random), String::new()), &["facing", "stacks", "or else"]);
}

#[test]
fn counting_arguments_hold_of_random_specs() {
    let arguments = ["congruence modulo", "congruence remainder", "congruence needs values", "colouring", "error"];
    on_seeds("0..160", |random| (specs::counting(random), String::new()), &arguments);
}
