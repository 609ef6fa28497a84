//! Holds all that is derived against the full graphs of random specs: each fact, each bound, and each plan.
//!
//! `SEEDS=1000..9000 cargo test --lib solve::tests -- --nocapture` tries more, and says how often each thing was met.

mod facts;
mod specs;

use super::plan::Wants;
use super::race::Race;
use super::replay::Walker;
use super::search::{Log, Search};
use super::{Backend, Options, Solver};
use crate::codegen::tests::unstructured;
use crate::lang::{Reader, Settings, Source, check};
use crate::limits::{Limits, STACK_BYTES};
use crate::model::derived::{Derived, Invariant, Resource};
use crate::search::graph::CostTable;
use crate::search::{Aim, DEAD, Heuristic};
use facts::{Held, Truth, require};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

const MAX_STATES: usize = 3000;
const EFFORT: u64 = 1 << 20;

type Breakage = fn(&mut Derived);
type Tally = BTreeMap<String, usize>;
/// Gets a case's search, its graph and its facts.
type Check<'c> = &'c mut dyn FnMut(&Search, &Truth, Derived) -> Held;

/// A case that is too large, has an error or has no ground rules is passed over.
fn with_case(text: &str, input: &str, check: Check) -> Held {
    let spec = Arc::new(
        check::load(&Source::new("random.puz", text)).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0])),
    );
    let limits = Limits { max_states: Some(300_000), ..Limits::default() };
    let solver =
        Solver::new(&spec, Options { backend: Backend::Interpreter, threads: Some(1), limits, ..Options::default() });
    let Some(Ok(case)) = Reader::new(&spec, "input", input.as_bytes(), &Settings::default(), &Limits::default()).next()
    else {
        return Ok(());
    };
    let budget = &solver.budget(&case);
    let Ok(problem) = &solver.problem(&case, budget) else { return Ok(()) };
    let starts = Walker::new(problem, budget).start_states().ok().filter(|starts| starts.len() == problem.layout.words);
    let Some(Ok(search)) =
        &starts.map(|starts| Search::new(&solver, problem, budget, solver.request(Wants::Path), starts))
    else {
        return Ok(());
    };
    let Ok(derived) = Derived::new(problem, &search.starts, EFFORT, budget) else { return Ok(()) };
    let Ok(Some(table)) = &CostTable::new(&search.rules, &search.starts, MAX_STATES, budget) else { return Ok(()) };
    check(
        search,
        &Truth {
            rules: &search.rules,
            table,
            budget,
            seeks_goal: search.question.aim == Aim::Goal && spec.goal.is_some(),
        },
        derived,
    )
}

fn count_facts(derived: &Derived, tally: &mut Tally) {
    derived.statements().iter().for_each(|fact| *tally.entry(fact.kind.to_owned()).or_default() += 1);
}

/// Every bound at every size must be admissible, and every plan must give the plain search's answer, with a path that replays.
fn hold_plans(search: &Search, truth: &Truth, tally: &mut Tally) -> Held {
    let solve = |attempt| {
        search.budget.forget();
        // A search that remembers nothing may never end where there is no solution.
        let goes_on = |_| search.budget.work() < 20_000;
        search
            .carry_out(&attempt, &goes_on, &mut Log::default(), |job, remarks| job.solve(remarks))
            .map(|found| (found, attempt.clone()))
    };
    let Ok((plain, _)) = search.first_attempt(&[]).and_then(solve) else { return Ok(()) };
    let mut race = Race::new(search, search.facts(&[]).unwrap(), 0.0);
    for steps in [3e3, 3e4, 1e6] {
        race.learn(steps, EFFORT);
        if let Some(bound) = &race.aid.bound {
            let mut bounds = Vec::new();
            bound.bounds(truth.table.states.states(), &mut bounds).unwrap();
            require(bounds.iter().zip(&truth.table.costs).all(|(bound, cost)| bound <= cost), "bound")?;
            let is_exact = bounds[0] == truth.table.costs[0] && bounds[0] != DEAD;
            *tally.entry(if is_exact { "exact bound" } else { "lower bound" }.to_owned()).or_default() += 1;
            bound
                .parts
                .iter()
                .filter(|part| !part.contains("table"))
                .for_each(|part| *tally.entry(part.clone()).or_default() += 1);
        }
    }
    for plan in race.candidates() {
        let Ok((found, attempt)) = solve(race.attempt(plan)) else { continue };
        *tally.entry(format!("plan {}", plan.algorithm.value.name)).or_default() += 1;
        *tally.entry("gains".to_owned()).or_default() += attempt.aid.gains.iter().len();
        let verdict = |found: &Option<crate::search::Solution>| found.as_ref().map(|own| (own.cost, own.best));
        require(verdict(&found) == verdict(&plain), plan.algorithm.value.name)?;
        if let Some(found) = found {
            let path = Walker::new(search.problem, search.budget)
                .follow_states(&found.states, |real, own| search.stands_for(&attempt, real, own));
            let is_lost = |halt| matches!(halt, crate::limits::Halt::Fault(fault) if fault.message == Walker::new(search.problem, search.budget).lost().message);
            require(path.map_or_else(|halt| !is_lost(halt), |path| path.cost() == found.cost), "path")?;
        }
    }
    Ok(())
}

fn on_seeds(default: &str, write: fn(&mut Rng) -> (String, String)) -> Tally {
    let asked = std::env::var("SEEDS").unwrap_or(default.to_owned());
    let (first, end) = asked.split_once("..").expect("SEEDS is a range, such as 0..1000");
    let (seeds, mut tally) = (first.parse().unwrap()..end.parse().unwrap(), Tally::new());
    let run = move || {
        let mut failures = 0;
        for seed in seeds {
            let (spec, input) = write(&mut Rng::with_seed(seed));
            let held = with_case(&spec, &input, &mut |search, truth, derived| {
                count_facts(&derived, &mut tally);
                truth.hold(&derived).and_then(|()| hold_plans(search, truth, &mut tally))
            });
            failures += held
                .inspect_err(|kind| println!("seed {seed}: `{kind}` is false of\n{spec}\n{input:.200}"))
                .err()
                .iter()
                .len();
        }
        println!("{tally:#?}");
        assert_eq!(failures, 0);
        tally
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap()
}

#[test]
fn what_is_derived_holds_of_random_specs_with_structure() {
    let tally = on_seeds("0..160", |random| (specs::structured(random), String::new()));
    let facts = [
        "invariant",
        "reversible",
        "symmetry",
        "commutation",
        "dominance",
        "monotone",
        "exact bound",
        "lower bound",
        "gains",
    ];
    let plans =
        ["astar", "idastar", "bidirectional", "elimination", "branch-and-bound"].map(|name| format!("plan {name}"));
    for kind in facts.into_iter().chain(plans.iter().map(String::as_str)) {
        assert!(tally.get(kind) > Some(&0), "no spec had a `{kind}`");
    }
}

#[test]
fn what_is_derived_holds_of_random_specs_without_structure() {
    assert!(on_seeds("0..120", unstructured).get("rules") > Some(&3), "some specs must have ground rules");
}

#[test]
fn a_proof_that_is_broken_on_purpose_is_caught() {
    let spec = "puzzle count\nstate n: 0..=5 = 1\nstate m: 0..=5 = 0\nmove up {\n require n < 4\n n += 1\n}\nmove down {\n require n > 2 and m < 2\n n -= 2\n m += 1\n}\ngoal n == 2 and m == 1";
    let breakages: [(&str, Breakage); 9] = [
        ("rules", |derived| derived.ground.rules.truncate(1)),
        ("goal", |derived| derived.ground.goals[0].truncate(1)),
        ("reachable", |derived| derived.reachable.values[0].remove(4)),
        ("reversible", |derived| derived.is_reversible = true),
        ("predecessors", |derived| derived.predecessors = Some(derived.ground.rules.clone())),
        ("one way", |derived| derived.one_way.push((0, true))),
        ("symmetry", |derived| derived.symmetries.alike.push(vec![0, 1])),
        ("invariant", |derived| derived.invariants.push(Invariant { modulus: 2, basis: vec![[0, 1].repeat(6)] })),
        ("dominance", |derived| {
            derived.resources.push(Resource {
                variable: 1,
                parts: vec![1],
                is_set: false,
                is_more_better: true,
                holds_at_goal: true,
            })
        }),
    ];
    assert_eq!(
        with_case(spec, "", &mut |_, truth, derived| truth.hold(&derived).and(Err("all is well"))),
        Err("all is well")
    );
    for (kind, breakage) in breakages {
        let held = with_case(spec, "", &mut |_, truth, mut derived| {
            breakage(&mut derived);
            truth.hold(&derived)
        });
        assert!(held == Err(kind) || kind == "invariant" && held == Err("obstacle"), "{kind}: {held:?}");
    }
}
