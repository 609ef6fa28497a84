//! Breaks what is derived on purpose, to show that the tests and the engine's own cross-check would notice.

use super::{EFFORT, load, with_search, with_truth};
use crate::lang::{Reader, Settings};
use crate::limits::Limits;
use crate::model::derived::{Derived, Invariant, Resource};
use crate::solve::{Options, Solver};
use std::cell::Cell;

type Breakage = fn(&mut Derived);

thread_local!(static BREAKAGE: Cell<Option<Breakage>> = const { Cell::new(None) });

/// The solver passes all that it derives through here.
pub fn sabotaged(mut derived: Derived) -> Derived {
    BREAKAGE.get().inspect(|breakage| breakage(&mut derived));
    derived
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
    let held = |breakage: Breakage| {
        with_search(spec, "", |search| {
            let mut derived = Derived::new(search.problem, &search.starts, EFFORT, search.budget).unwrap();
            breakage(&mut derived);
            with_truth(search, |truth| truth.unwrap().hold(&derived))
        })
    };
    assert_eq!(held(|_| {}), Some(Ok(())));
    for (kind, breakage) in breakages {
        let held = held(breakage).unwrap();
        assert!(held == Err(kind) || kind == "invariant" && held == Err("obstacle"), "{kind}: {held:?}");
    }
}

#[test]
fn ground_rules_that_differ_from_the_moves_are_dropped_and_named_as_our_bug() {
    let spec = load(
        "puzzle dials\nstate dials: [0..=63; 4] = [0; 4]\nmove turn(i in 0..4) {\n require dials[i] < 63\n dials[i] += 1\n}\ngoal dials == [9; 4]",
    );
    let breakages: [(Option<&str>, Breakage); 5] = [
        (None, |_| {}),
        (Some("the moves"), |derived| derived.ground.rules.truncate(3)),
        (Some("the moves"), |derived| derived.ground.rules[0].cost = 2),
        (Some("what can be reached"), |derived| derived.reachable.values[0].remove(0)),
        (Some("the goal"), |derived| derived.ground.goals[0].clear()),
    ];
    for (difference, breakage) in breakages {
        BREAKAGE.set(Some(breakage));
        let solver = Solver::new(&spec, Options { threads: Some(1), ..Options::default() });
        let case = Reader::new(&spec, "", &b""[..], &Settings::default(), &Limits::default()).next().unwrap().unwrap();
        let answer = solver.run(&case, &solver.budget(&case), true).unwrap();
        let warnings: Vec<String> = answer.stats.warnings().map(ToString::to_string).collect();
        assert_eq!((answer.cost(), warnings.len()), (Some(36), difference.iter().len()), "{warnings:?}");
        assert!(
            warnings
                .iter()
                .zip(difference)
                .all(|(warning, about)| warning.contains(about) && warning.contains("a bug in the engine"))
        );
    }
}
