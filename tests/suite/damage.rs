//! Damages specs and inputs at random, from fixed seeds, and holds them to the properties of the fuzz targets.

#[path = "../fuzz/properties.rs"]
mod properties;
#[path = "../fuzz/slips.rs"]
mod slips;

use crate::harness::{files, root};
use fastrand::Rng;
use std::fs::read_to_string;

struct Sample {
    name: String,
    spec: String,
    level: String,
}

fn samples() -> Vec<Sample> {
    let specs = ["puzzles", "tests/fuzz/formats"].into_iter().flat_map(|folder| files(&root().join(folder), "puz"));
    let sample = |path: std::path::PathBuf| Sample {
        name: path.file_stem().unwrap().to_str().unwrap().to_owned(),
        spec: read_to_string(&path).unwrap(),
        level: read_to_string(&files(&path.with_extension(""), "in")[0]).unwrap(),
    };
    specs.map(sample).collect()
}

const STRAY: [&str; 16] =
    ["\n", "\r", " ", "\t", ",", ";", "\0", "\u{1a}", "\u{feff}", "\u{a0}", "９", "é", "|", "-", "\"", "99999999999"];

/// A slip of the hand, or of the disk.
fn damaged(text: &str, random: &mut Rng) -> Vec<u8> {
    let (mut bytes, at) = (text.as_bytes().to_vec(), random.usize(..text.len()));
    match random.u8(..8) {
        0 => bytes.truncate(at),
        1 => bytes[at] = random.u8(..),
        2 => drop(bytes.remove(at)),
        3..6 => drop(bytes.splice(at..at, random.choice(STRAY).unwrap().bytes())),
        _ => bytes = slips::slip(text, random).into(),
    }
    bytes
}

/// Tries so many changes of each sample, and shows the one that breaks the property.
fn hold(tries: usize, change: impl Fn(&Sample, &mut Rng) -> Vec<u8>, mut property: impl FnMut(&[u8])) {
    for sample in samples() {
        let mut random = Rng::with_seed(sample.name.bytes().map(u64::from).sum());
        for _ in 0..tries {
            let bytes = change(&sample, &mut random);
            let held = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| property(&bytes)));
            assert!(held.is_ok(), "on this:\n{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_damaged_spec_is_accepted_or_refused() {
    hold(20, |sample, random| damaged(&sample.spec, random), properties::spec);
}

#[test]
fn a_damaged_input_is_read_or_refused_with_its_place() {
    let readers = properties::readers(root());
    let change = |sample: &Sample, random: &mut Rng| {
        [format!("{}\n", sample.name).into_bytes(), damaged(&sample.level, random)].concat()
    };
    hold(40, change, |bytes| properties::input(&readers, bytes));
}

#[test]
fn damaged_rules_run_alike_on_both_back_ends() {
    let change = |sample: &Sample, random: &mut Rng| {
        let rules = sample.spec.split("\nexample").next().unwrap().lines().filter(|line| !line.starts_with("//"));
        let rules = slips::slip(&rules.collect::<Vec<_>>().join("\n"), random);
        [&rules, properties::DIVIDER, &sample.level].concat().into_bytes()
    };
    let mut compared = 0;
    hold(12, change, |bytes| compared += usize::from(properties::run(bytes)));
    assert!(compared >= 20, "only {compared} pairs of answers were compared");
}
