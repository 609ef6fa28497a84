//! Syntax tree to checked spec, or diagnostics.

mod assignment;
mod binder;
pub mod builtins;
mod call;
pub mod code;
mod conversion;
mod domain;
mod effect;
mod example;
mod exit;
mod expr;
mod format;
mod hoist;
mod item;
mod lint;
pub mod member;
mod names;
mod operator;
#[cfg(test)]
mod reference;
mod rule;
mod scope;
mod shorthand;
mod signature;
pub mod spec;
mod statement;
mod table;
pub mod types;

use crate::lang::source::{Diagnostic, Severity, Source, Span};
use crate::lang::syntax::{self, ast};
use code::{Expr, Slot};
use exit::Exit;
use scope::Entry;
use spec::Spec;
use std::collections::{HashMap, HashSet};
use types::Type;

pub use scope::{Role, Symbol};

/// Checking stops after this many errors.
const MAX_ERRORS: usize = 50;

/// All that the checker found. The spec is there if no diagnostic is an error.
pub struct Report {
    pub spec: Option<Spec>,
    pub diagnostics: Vec<Diagnostic>,
    pub symbols: Vec<Symbol>,
}

pub fn check(source: &Source) -> Report {
    let mut report = match syntax::parse_around_mistakes(&source.text) {
        (Some(spec), mistakes) => Checker::new(source).spec(&spec, mistakes),
        (None, diagnostics) => Report { spec: None, diagnostics, symbols: Vec::new() },
    };
    report.diagnostics.sort_by_key(|diagnostic| diagnostic.span.map_or(u32::MAX, |span| span.start));
    report.diagnostics = report.diagnostics.into_iter().map(|diagnostic| diagnostic.within(source)).collect();
    report
}

/// The spec, or the errors alone.
pub fn load(source: &Source) -> Result<Spec, Vec<Diagnostic>> {
    let Report { spec, diagnostics, .. } = check(source);
    spec.ok_or_else(|| diagnostics.into_iter().filter(|found| found.severity == Severity::Error).collect())
}

/// `Err(None)` follows from a mistake that has been reported already.
type Checked<T> = Result<T, Option<Diagnostic>>;

fn fail<T>(error: Diagnostic) -> Checked<T> {
    Err(Some(error))
}

#[derive(Clone)]
struct Typed {
    expr: Expr,
    ty: Type,
}

/// What the code being checked is for, which decides what it may do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Worked out once for a case, so it cannot read the state.
    Setup,
    /// Initial values, which alone may read the parameters of `start`.
    Start,
    Rules,
    /// Labels and output, which may tell interchangeable pieces apart.
    Text,
    Drawing,
}

struct Checker<'a> {
    spec: Spec,
    items: &'a [ast::Item],
    errors: Vec<Diagnostic>,
    symbols: Vec<Symbol>,
    /// The index of the symbol that is declared at each place.
    declared: HashMap<Span, usize>,
    /// The text that does not parse, and its words. Any of them may have been declared there.
    skipped: &'a [Span],
    lost_words: HashSet<String>,
    scope: Vec<Entry<'a>>,
    /// The positions in `scope` of the entries of each name.
    positions: HashMap<String, Vec<usize>>,
    /// For each `def`, whether it assigns each of its parameters.
    assigned_parameters: HashMap<String, Vec<bool>>,
    /// While a `def` is expanded, the entries that were declared after it and so are out of its sight.
    hidden: Vec<std::ops::Range<usize>>,
    slot_types: Vec<Type>,
    stage: Stage,
    /// Inside a function, the first of its own slots: it may assign no other.
    own_slots: Option<Slot>,
    /// The enclosing `def` and loops, the innermost last.
    exits: Vec<Exit>,
    has_board: bool,
    /// The constants that are declared before the board has a size.
    boardless: Vec<(Span, Type)>,
    warnings: Vec<Diagnostic>,
    depth: usize,
    size: usize,
}

impl Checker<'_> {
    /// Records a mistake, and lets checking go on.
    fn report<T>(&mut self, result: Checked<T>) -> Option<T> {
        let same = |a: &Diagnostic, b: &Diagnostic| a.span == b.span && a.message == b.message;
        match result {
            Ok(value) => return Some(value),
            Err(Some(error))
                if self.errors.len() < MAX_ERRORS && !self.errors.iter().any(|known| same(known, &error)) =>
            {
                self.errors.push(error)
            }
            Err(_) => {}
        }
        None
    }

    fn in_stage<T>(&mut self, stage: Stage, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.stage, stage);
        let result = check(self);
        self.stage = outer;
        result
    }
}
