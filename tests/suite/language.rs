//! Tiny puzzles, one feature each, with answers worked out by hand. Each runs on both general back ends.

mod boards;
mod builtins;
mod collections;
mod drawing;
mod formats;
mod meaning;
mod moves;
mod states;

use puz::{Answer, Backend, Case, Error, Options, Spec};
use std::fmt::Debug;

const BACKENDS: [Backend; 2] = [Backend::Interpreter, Backend::Native];

fn parse(declarations: &str) -> Result<Spec, Error> {
    Spec::parse("tiny.puz", &format!("puzzle tiny\n{declarations}"))
}

/// What each case gives, on which the back ends must agree.
#[track_caller]
fn each<T: PartialEq + Debug>(
    spec: &str,
    input: &str,
    ask: impl Fn(Case) -> Result<T, Error>,
) -> Result<Vec<T>, String> {
    let [reference, native] = BACKENDS
        .map(|backend| {
            let cases = parse(spec)?.cases(input.as_bytes(), &Options::new().backend(backend).max_states(100_000));
            cases.map(|case| ask(case?)).collect::<Result<Vec<T>, Error>>()
        })
        .map(|result| result.map_err(|error| error.to_string()));
    assert_eq!(reference, native, "the back ends differ on\n{spec}");
    reference
}

#[track_caller]
fn lines(spec: &str, input: &str, line: impl Fn(Answer) -> String) -> String {
    match each(spec, input, |case| case.solve().map(&line)) {
        Ok(lines) => lines.join("\n"),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn output(spec: &str, input: &str) -> String {
    lines(spec, input, |answer| answer.output().to_owned())
}

#[track_caller]
fn path(spec: &str, input: &str) -> String {
    lines(spec, input, |answer| answer.solution().unwrap().labels().collect::<Vec<_>>().join(" "))
}

/// The drawing of the solution's last position.
#[track_caller]
fn ending(spec: &str, input: &str) -> String {
    lines(spec, input, |answer| answer.solution().unwrap().steps().unwrap().pop().unwrap().drawing().to_owned())
}

/// The states and the edges.
#[track_caller]
fn size(spec: &str, input: &str) -> (usize, usize) {
    each(spec, input, |case| case.graph().map(|graph| (graph.node_count(), graph.edge_count()))).unwrap()[0]
}

#[track_caller]
fn fails(spec: &str, input: &str, fragments: &[&str]) {
    let error = each(spec, input, |case| case.solve().map(|answer| answer.output().to_owned())).unwrap_err();
    for fragment in fragments {
        assert!(error.contains(fragment), "`{fragment}` is not in\n{error}");
    }
}
