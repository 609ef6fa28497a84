//! Holds exported programs against the engine.
//!
//! `SEEDS=100..400 cargo test --lib cpp::tests::random` tries more, and `CXX=clang++` takes another compiler.

mod compiler;

use crate::codegen::tests::{PHRASES, samples, writer::Phrases};
use crate::{Backend, Options, Spec};
use compiler::{Compiled, SANITIZERS};
use fastrand::Rng;
use std::path::{Path, PathBuf};

/// Specs with a blank line between them. Each reads a graph, or else has inputs in its comments.
const QUESTIONS: &str = include_str!("questions.txt");
const FORMATS: &str = include_str!("formats.txt");
const OUTPUTS: &str = include_str!("../../baseline/programs.txt");
const PROGRAMS_A_FILE: usize = 12;

struct Trial {
    text: String,
    spec: Spec,
    inputs: Vec<String>,
}

impl Trial {
    fn new(text: String, inputs: Vec<String>) -> Trial {
        Trial { spec: Spec::parse("spec.puz", &text).unwrap_or_else(|error| panic!("{error}\n{text}")), text, inputs }
    }

    /// What `run` prints, or its error. `None` if the search is too large.
    fn expected(&self, input: &str) -> Option<Result<String, String>> {
        let options = Options::new().backend(Backend::Interpreter).threads(1).max_states(300_000);
        let answers = match self.spec.solve(input.as_bytes(), &options) {
            Ok(answers) if answers.iter().any(|answer| answer.limit().is_some()) => return None,
            Ok(answers) => answers,
            Err(error) => return Some(Err(error.to_string())),
        };
        let summary = self.spec.summary(&answers, &options).unwrap();
        let lines =
            answers.iter().map(|answer| answer.output()).chain(summary.as_deref()).filter(|text| !text.is_empty());
        Some(Ok(lines.flat_map(|text| [text, "\n"]).collect()))
    }
}

/// Gives how many inputs were answered, and how many were refused. `None` if there is no compiler.
fn agree(trials: &[Trial], flags: &[&str]) -> Option<[usize; 2]> {
    let (mut counts, mut differences) = ([0; 2], Vec::new());
    for trials in trials.chunks(PROGRAMS_A_FILE) {
        let export = |trial: &Trial| {
            trial.spec.export(&Options::new()).unwrap_or_else(|error| panic!("{error}\n{}", trial.text))
        };
        let compiled = Compiled::new(&Vec::from_iter(trials.iter().map(export)), flags)?;
        for (at, trial) in trials.iter().enumerate() {
            for (input, expected) in trial.inputs.iter().filter_map(|input| Some((input, trial.expected(input)?))) {
                let got = compiled.run(at, input);
                counts[usize::from(expected.is_err())] += 1;
                if got.as_ref().ok().map(|text| text.trim_end()) != expected.as_ref().ok().map(|text| text.trim_end()) {
                    differences.push(format!(
                        "{}\n--- on\n{input}\n--- the engine: {expected:.600?}\n--- the program: {got:.600?}",
                        trial.text
                    ));
                    break;
                }
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n==========\n"));
    Some(counts)
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    std::collections::BTreeSet::from_iter(entries.filter(|path| path.extension().is_some_and(|own| own == extension)))
        .into_iter()
        .collect()
}

/// Each spec of a folder, with the inputs that stand beside it or in a folder of its name.
fn with_levels(folder: &str) -> Vec<Trial> {
    let read = |path: &PathBuf| std::fs::read_to_string(path).ok();
    let trial = |spec: &PathBuf| {
        let levels = files(&spec.with_extension(""), "in").into_iter().chain([spec.with_extension("in")]);
        Trial::new(read(spec).unwrap(), levels.filter_map(|level| read(&level)).collect())
    };
    files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), "puz").iter().map(trial).collect()
}

#[test]
fn shipped_specs_fit_a_judge_and_agree_on_their_levels() {
    let trials = with_levels("puzzles");
    for trial in &trials {
        let bytes = trial.spec.export(&Options::new()).unwrap().len();
        assert!(bytes <= super::USUAL_MAX_BYTES, "{} takes {bytes} bytes", trial.spec.name());
    }
    assert!(agree(&trials, &[]).is_none_or(|[answered, _]| answered >= trials.len()));
}

#[test]
fn contest_specs_agree() {
    let trials = with_levels("tests/lowered");
    assert!(agree(&trials, &[]).is_none_or(|[answered, _]| answered == trials.len()));
}

#[test]
fn every_kind_of_question_agrees_on_random_graphs() {
    const GRAPH: &str =
        "puzzle graph\ninput { n: 1..=9, m: 0..=99, edges: [(a: 0..n, b: 0..n, c: 0..=3, g: -4..=4); m] }";
    let random = &mut Rng::with_seed(1);
    let mut graph = |round: usize| {
        let (n, is_acyclic) = (random.usize(2..=7), round.is_multiple_of(2));
        let edge = |_| {
            let (a, b) = (random.usize(..n), random.usize(..n));
            let [a, b] = if is_acyclic { [a.min(b), a.max(b)] } else { [a, b] };
            (a != b || !is_acyclic).then(|| format!("{a} {b} {} {}\n", random.usize(..=3), random.i32(-4..=4)))
        };
        let edges = Vec::from_iter((0..3 * n).filter_map(edge));
        format!("{n} {}\n{}", edges.len(), edges.concat())
    };
    let trials = Vec::from_iter(
        QUESTIONS.split("\n\n").map(|rules| Trial::new(format!("{GRAPH}\n{rules}"), (0..40).map(&mut graph).collect())),
    );
    assert!(agree(&trials, &SANITIZERS).is_none_or(|[answered, refused]| answered > 30 * trials.len() && refused > 0));
}

#[test]
fn inputs_are_read_or_refused_as_the_engine_does() {
    let trial = |text: &str| {
        let inputs = text.lines().filter_map(|line| line.strip_prefix("//>")).map(|input| input.replace('/', "\n"));
        let forms = inputs
            .flat_map(|input| [format!("\u{feff}{}", input.replace('\n', "\r\n")), format!("{input}\n\n"), input]);
        Trial::new(format!("puzzle format\n{text}"), forms.collect())
    };
    let trials = Vec::from_iter(FORMATS.split("\n\n").map(trial));
    assert!(agree(&trials, &SANITIZERS).is_none_or(|counts| counts.iter().all(|&count| count >= trials.len())));
}

#[test]
fn built_ins_agree() {
    let (failing, sound): (Vec<&str>, Vec<&str>) = OUTPUTS.split("\n\n").partition(|body| body.contains("// fails"));
    // The input says which of the bodies is to run.
    let trial = |bodies: &[&str]| {
        let choices: String =
            bodies.iter().enumerate().map(|(at, body)| format!("if chosen == {at} {{\n{body}\n}}\n")).collect();
        let prelude = crate::codegen::baseline::tests::PRELUDE.replace("input { ", "input { chosen: int\n");
        Trial::new(
            format!("{prelude}\noutput {{\n{choices}}}"),
            (0..bodies.len()).map(|at| format!("{at}\n..#A\n.#BA\n....")).collect(),
        )
    };
    let counts = agree(&[trial(&sound), trial(&failing)], &SANITIZERS);
    assert!(counts.is_none_or(|counts| counts == [sound.len(), failing.len()]));
}

#[test]
fn random_specs_reach_the_same_states() {
    let seeds = std::env::var("SEEDS")
        .ok()
        .and_then(|range| range.split_once("..").map(|(a, b)| a.parse().unwrap()..b.parse().unwrap()));
    let phrases = Phrases::parse(PHRASES);
    let trial = |seed| {
        let random = &mut Rng::with_seed(seed);
        let rules = phrases.spec(random);
        let limit = if rules.contains("\nlimit ") { "" } else { "limit 3 moves" };
        // Interchangeable members may be kept in another order.
        let shown = if rules.contains("interchangeable") { "s.cost" } else { "s" };
        let text = format!(
            "{rules}\n{limit}\noutput {{\n print \"{{cost else -1}} {{goals}}\"\n for line in sorted([\"{{{shown}}}\" for s in reached]) {{ print line }}\n}}"
        );
        let cases = |input: String| {
            Vec::from_iter(
                Vec::from_iter(input.split_inclusive('\n')).chunks(input.lines().count() / 3).map(<[_]>::concat),
            )
        };
        Spec::parse("", &text)
            .is_ok()
            .then(|| Trial::new(text, (0..2).flat_map(|_| cases(samples::input(random))).collect()))
    };
    let trials = Vec::from_iter(seeds.unwrap_or(0..12).filter_map(trial));
    assert!(agree(&trials, &SANITIZERS).is_none_or(|[answered, _]| answered >= trials.len()));
}
