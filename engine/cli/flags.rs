//! The arguments that several commands share.

use super::signals;
use crate::lang::{Case, Diagnostic, Settings, counted, nearest};
use crate::limits::Limits;
use crate::solve::{Algorithm, Backend, Options, Shortcut};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Level {
    /// A .puz file, or the name of a shipped puzzle
    pub spec: PathBuf,
    /// The input; standard input if left out or `-`
    pub input: Option<PathBuf>,
}

#[derive(Args, Clone, Default)]
pub struct Flags {
    /// Set a parameter of the spec
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Ban a move, or only some of its choices, as in 'step where d == up'
    #[arg(long, value_name = "MOVE")]
    pub without: Vec<String>,
    /// Add a condition that every state must meet
    #[arg(long, value_name = "TEST")]
    pub always: Vec<String>,
    /// Refuse input that is not laid out exactly as the spec says
    #[arg(long)]
    pub strict: bool,
    /// How to search
    #[arg(long, default_value = "auto", value_parser = one_of(Algorithm::named()), help_heading = "Search")]
    pub algo: Algorithm,
    /// What runs the rules
    #[arg(long, default_value = "auto", value_parser = one_of(Backend::NAMED), help_heading = "Search")]
    pub backend: Backend,
    /// How many threads to use [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Search")]
    pub threads: Option<u16>,
    /// Ignore the spec's hints
    #[arg(long, help_heading = "Search")]
    pub no_hints: bool,
    /// Let hints that are not proved decide the answer, which a false one can then change
    #[arg(long, conflicts_with = "no_hints", help_heading = "Search")]
    pub trust_hints: bool,
    /// Use nothing that the engine proves by itself
    #[arg(long, help_heading = "Search")]
    pub no_derive: bool,
    /// Search without these stores and shortcuts
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of(Shortcut::NAMED), help_heading = "Search")]
    pub disable: Vec<Shortcut>,
    /// Stop a case after this long, such as 30s, 500ms or 2m
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// Stop a case after this many states
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_states: Option<u64>,
    /// Keep the process under this size, such as 512M [default: four fifths of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    pub max_memory: Option<u64>,
    /// Where a breadth-first search goes on once memory is full [default: a temporary folder on a disk]
    #[arg(long, value_name = "FOLDER", value_parser = folder, help_heading = "Limits")]
    pub spill_dir: Option<PathBuf>,
    /// Use at most this much disk there; 0 for none [default: 16 times the memory, up to 32G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    pub max_disk: Option<u64>,
}

/// One case of an input.
#[derive(Clone, Hash)]
pub enum CaseName {
    Number(NonZeroUsize),
    Title(String),
}

impl std::str::FromStr for CaseName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<CaseName, Self::Err> {
        match text.parse::<usize>() {
            Ok(number) => NonZeroUsize::new(number).map(CaseName::Number).ok_or("cases count from 1"),
            Err(_) => Ok(CaseName::Title(text.trim().to_owned())),
        }
    }
}

impl CaseName {
    pub fn names(&self, case: &Case) -> bool {
        match self {
            CaseName::Number(number) => number.get() == case.number,
            CaseName::Title(title) => case.title.as_ref().is_some_and(|own| own.to_lowercase() == title.to_lowercase()),
        }
    }

    pub fn missing(&self, cases: usize, titles: &[String]) -> Diagnostic {
        match self {
            CaseName::Number(number) => error!("there is no case {number}: the input has {}", counted(cases, "case")),
            CaseName::Title(title) => error!("no case has the title `{title}`").hint(
                match (nearest(title, titles.iter().map(String::as_str)), titles.first()) {
                    (Some(meant), _) => format!("did you mean `{meant}`?"),
                    (_, Some(first)) => format!("give a number, or a title such as `{first}`"),
                    _ => "give its number, or write `; TITLE` above it".to_owned(),
                },
            ),
        }
    }
}

impl Flags {
    /// The declarations that the flags add to the spec.
    pub fn amendments(&self) -> Vec<String> {
        let bans = self.without.iter().map(|rule| format!("without {rule}"));
        bans.chain(self.always.iter().map(|test| format!("always {test}"))).collect()
    }

    pub fn settings(&self) -> Settings {
        let options = Options { backend: self.backend, disabled: self.disable.clone(), ..Options::default() };
        options.reading(Settings { params: self.set.clone(), strict: self.strict, ..Settings::default() })
    }

    /// From the first call on, Ctrl-C stops the work in hand and not the process.
    pub fn options(&self) -> Options {
        Options {
            algorithm: self.algo,
            backend: self.backend,
            threads: self.threads.map(usize::from),
            ignores_hints: self.no_hints,
            trusts_hints: self.trust_hints,
            derives_nothing: self.no_derive,
            disabled: self.disable.clone(),
            limits: Limits {
                timeout: self.timeout,
                max_states: self.max_states,
                max_memory: self.max_memory,
                interrupt: signals::interrupt(),
                ..Limits::default()
            },
            spill_folder: self.spill_dir.clone(),
            max_disk: self.max_disk,
            ..Options::default()
        }
    }
}

pub fn one_of<T: Copy + Send + Sync + 'static>(
    named: impl Into<Vec<(&'static str, T)>>,
) -> impl TypedValueParser<Value = T> {
    let named = named.into();
    let names = PossibleValuesParser::new(named.iter().map(|(name, _)| *name));
    let find = move |name: String| {
        named.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or("not a choice")
    };
    names.try_map(find)
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        .ok_or("expected NAME=VALUE")
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

/// A number times its unit.
fn quantity(text: &str, unit: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let (number, suffix) = text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    Some(number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0)? * unit(&suffix.to_lowercase())?)
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("", 1.0), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0)];
    let seconds = quantity(text, |suffix| units.iter().find(|(name, _)| *name == suffix).map(|(_, scale)| *scale));
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time such as 30s, 500ms or 2m")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let power = |suffix: &str| {
        ["", "k", "m", "g", "t"].iter().position(|unit| *unit == suffix.trim_end_matches('b').trim_end_matches('i'))
    };
    quantity(text, |suffix| power(suffix).map(|power| 1024f64.powi(power as i32)))
        .map(|bytes| bytes as u64)
        .ok_or("expected a size such as 512M or 2G")
}
