//! What a format leaves open and a program that reads by lines may still rely on, as the sample has it.

use crate::lang::{Format, Setup, Spec};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Layout {
    /// The steps whose list has a line for each number, or all of its words or records on one line.
    unusual: Vec<usize>,
    /// The text of each `skip line`, by step.
    skipped: BTreeMap<usize, String>,
    sample: Arc<str>,
}

/// Gives the sample's first case in some layout: as a whole input, and alone.
type Write<'w> = &'w dyn Fn(&Layout) -> Option<(String, String)>;

impl Layout {
    pub fn of_sample(spec: &Spec, sample: &str, write: Write) -> Layout {
        let tidy = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        let lines: Vec<String> = sample.lines().map(tidy).collect();
        let known: HashSet<&String> = lines.iter().collect();
        let strangers = |layout: &Layout| {
            write(layout).map(|(_, case)| case.lines().filter(|line| !known.contains(&tidy(line))).count())
        };
        let mut layout = Layout { sample: sample.into(), ..Layout::default() };
        for (at, step) in spec.setup.iter().enumerate() {
            let mut other = layout.clone();
            match step {
                Setup::Read { format: Format::List(..), .. } => {
                    other.unusual.push(at);
                    if strangers(&other).is_some_and(|count| Some(count) < strangers(&layout)) {
                        layout = other;
                    }
                }
                Setup::SkipLine => {
                    other.skipped.insert(at, "\0".to_owned());
                    let place = write(&other).and_then(|(input, _)| input.lines().position(|line| line == "\0"));
                    layout.skipped.extend(place.and_then(|place| lines.get(place)).map(|line| (at, line.clone())));
                }
                _ => {}
            }
        }
        layout
    }

    pub fn is_unusual(&self, step: usize) -> bool {
        self.unusual.contains(&step)
    }

    /// Whether fixed text stands right against what is before it, and what is after it.
    pub fn touches(&self, text: &str) -> (bool, bool) {
        let is_filled = |c: char| !c.is_whitespace();
        let sides = self.sample.split_once(text.trim());
        sides.map_or((false, false), |(before, after)| (before.ends_with(is_filled), after.starts_with(is_filled)))
    }

    pub fn skipped(&self, step: usize) -> &str {
        self.skipped.get(&step).map_or("-", String::as_str)
    }
}
