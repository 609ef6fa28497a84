//! Generated levels are valid, exactly laid out, and not all alike, whatever the format.

use super::{Generator, Level, solved};
use crate::lang::{Case, Reader, Settings, Source, Spec, Value};
use crate::limits::{Budget, Limits};
use crate::solve::{Options, Solver};
use fastrand::Rng;
use std::collections::HashSet;
use std::sync::Arc;

fn spec(spec: &str) -> Arc<Spec> {
    Arc::new(crate::lang::check::load(&Source::new("spec.puz", spec)).unwrap_or_else(|errors| panic!("{errors:?}")))
}

fn read(spec: &Arc<Spec>, input: &str, strict: bool) -> Vec<Case> {
    let reader =
        Reader::new(spec, "input", input.as_bytes(), &Settings { strict, ..Settings::default() }, &Limits::default());
    reader.map(|case| case.unwrap_or_else(|halt| panic!("{}\n{input}\n{halt:?}", spec.name))).collect()
}

/// Levels descended from the sample, each of which a strict reader takes for the same case, alone and after another.
fn descendants(spec: &Arc<Spec>, sample: &str, count: usize) -> (Generator, Vec<Level>) {
    let first = read(spec, sample, false).remove(0);
    let budget = &Budget::new(&Limits::default());
    let mut generator = Generator::new(&first, sample, &Settings::default(), budget).unwrap();
    let (mut levels, mut rng) = (vec![generator.level(&first, budget).unwrap()], Rng::with_seed(1));
    generator.room = levels[0].weight.size.max(20) * 2;
    for _ in 0..count {
        let parent = super::pick(&mut rng, &levels).unwrap();
        let Some((level, _)) = generator.wandered(parent, 3, generator.room, &mut rng, budget) else { continue };
        let both = [parent, &level];
        let written = &both[usize::from(spec.cases == crate::lang::check::spec::Cases::One)..];
        let cases = read(spec, &generator.input(written), true);
        assert_eq!(cases.len(), written.len());
        for (case, level) in cases.iter().zip(written) {
            for (constant, _) in generator.fields() {
                let (made, read) = (&level.values[constant], &case.constants.values[constant]);
                assert_eq!(made, read, "{}", level.text);
                if let (Value::Grid(made), Value::Grid(read)) = (made, read) {
                    assert_eq!(made.exits, read.exits, "{}", level.text);
                }
            }
        }
        levels.push(level);
    }
    (generator, levels)
}

fn different<T: Eq + std::hash::Hash>(levels: &[Level], aspect: impl Fn(&Level) -> T) -> usize {
    levels.iter().map(aspect).collect::<HashSet<_>>().len()
}

#[test]
fn every_shipped_spec_gets_inputs_that_read_back_and_differ_in_their_answers() {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/puzzles")).unwrap();
    let paths =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|own| own == "puz"));
    let models: Vec<_> = paths.map(|path| spec(&std::fs::read_to_string(path).unwrap())).collect();
    assert!(models.len() >= 22);
    let mut faults = Vec::new();
    for spec in models {
        let (generator, levels) = descendants(&spec, &spec.examples[0].input, 300);
        let limits = Limits { max_states: Some(5000), ..Limits::default() };
        let (solver, mut answers) =
            (Solver::new(&spec, Options { threads: Some(1), ..Options::default() }), HashSet::new());
        // Small games may all end alike.
        let wanted = if spec.game.is_some() { 1 } else { 3 };
        let has_enough_answers = levels.iter().any(|level| {
            let case = read(&spec, &generator.input(&[level]), true).remove(0);
            answers.extend(solved(&solver, &case, &limits, false).ok().map(|answer| answer.output.text));
            answers.len() == wanted
        });
        let has_one_size = ["hanoi", "pig", "queens", "rushhour", "seek"].contains(&spec.name.as_str());
        let (texts, sizes) =
            (different(&levels, |level| level.text.clone()), different(&levels, |level| level.weight.size));
        // The input of `queens` is one number up to 18.
        let least_texts = if spec.name == "queens" { 10 } else { 30 };
        if !has_enough_answers || texts <= least_texts || sizes == 1 && !has_one_size {
            faults.push(format!("{}: {texts} inputs of {sizes} sizes, and the answers {answers:?}", spec.name));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn with_input(input: &str) -> Arc<Spec> {
    spec(&format!("puzzle p\n{input}\nstate done = false\nmove go as \"go\" {{ done = true }}\ngoal done\n"))
}

#[test]
fn every_format_is_varied_and_written_exactly() {
    let formats = [
        ("input counted cases { n: 1..=9\nedges: [(a: 1..=n, b: a..=n, w: int); n - 1] }", "1\n3\n1 2 -5\n2 3 7\n"),
        (
            "input each case until \"END\" { \"size\", n: 0..=5\nnames: [word; n]\ntitle: line }",
            "size 1\nab\nthe end\nEND\n",
        ),
        (
            "enum E { on, off }\ninput { d: orthogonal, e: E, bits: digits 0..=1\nrest: [int | \"x\" => 0; end] }",
            "U on 01\n1 x\n",
        ),
        (
            "input { all: [(a: word of 'a'..='c', \"-\", b: 0..=9, \";\"); blank]\n\"n=\", n: int }",
            "a-1;\nbc-2;\n\nn=4\n",
        ),
        ("input { all: [(\"(\", items: [0..=9; line], \")\"); line], \"!\" }", "(1 2) (3) !\n"),
        ("input { n: 1..=3\nrows: [(k: 1..=4, row: [0..=9; k]); n] }", "2\n2 1 2\n1 3\n"),
        ("input { n: 1..=3\nmaps: [grid[2, n] of { a '.', b '벽' }; n] }", "1\n.\n벽\n"),
        ("input each case { g: grid of { a '.', b '#' } with ragged }", "..#\n.\n\n#\n"),
        ("input each case { g: grid of 0..=20\nh: grid of 1..=5 }", "1 2\n3 1\n\n4\n"),
        ("input { n: 1..=4\ng: grid[n, 2] of { a ' ', b '#' } }", "2\n# \n  \n"),
        ("input { n: 1..=4\ng: grid[n, n] of digits 0..=3 with thin_walls }", "1\n+-+\n 2|\n+ +\n"),
        ("input { n: 1..=3\ng: grid[n, 2, 2] of { a '.', b '#' }\nk: int }", "2\n..\n.#\n\n..\n..\n7\n"),
    ];
    for (input, sample) in formats {
        let (_, levels) = descendants(&with_input(input), sample, 100);
        assert!(different(&levels, |level| level.text.clone()) > 30, "{input}");
        assert!(different(&levels, |level| level.weight.size) > 2, "{input}");
    }
}

#[test]
fn a_list_is_laid_out_and_a_skipped_line_is_spelled_as_in_the_sample() {
    let spec = with_input("input { n: 1..=9\nskip line\nnumbers: [1..=9; n]\nwords: [word; n] }");
    for sample in ["2\nvalues:\n5 6\na\nb\n", "2\nvalues:\n5\n6\na b\n"] {
        assert_eq!(descendants(&spec, sample, 20).1[0].text, sample);
    }
}

#[test]
fn fixed_text_is_spaced_as_in_the_sample() {
    let spec = with_input("input { \"at\", x: int, \",\", y: int }");
    for sample in ["at 1,2\n", "at 1, 2\n", "at1 , 2\n"] {
        assert_eq!(descendants(&spec, sample, 20).1[0].text, sample);
    }
}

#[test]
fn a_permutation_changes_its_length_and_stays_one() {
    let spec = with_input("input { n: 1..=30\np: [1..=n; n]\ncheck is_distinct(p) else \"no\" }");
    assert!(different(&descendants(&spec, "9\n9 8 7 6 5 4 3 2 1\n", 200).1, |level| level.weight.size) > 12);
}
