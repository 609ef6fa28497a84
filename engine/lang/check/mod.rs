//! Syntax tree to typed spec, or diagnostics.

mod assignment;
mod binder;
pub mod builtins;
mod call;
pub mod code;
mod conversion;
mod domain;
mod effect;
mod example;
mod expansion;
mod expr;
mod format;
mod hoist;
mod item;
mod jump;
mod lint;
pub mod member;
mod mistakes;
mod names;
mod operator;
pub mod order;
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
mod unknown;
mod visit;

use crate::lang::{Diagnostic, FileId, Severity, Source, Sources, Span, syntax};
use code::Slot;
use effect::Effects;
use expansion::Expansion;
use jump::Enclosing;
use mistakes::{Checked, Mistakes, fail};
use scope::Scope;
use spec::Spec;
use types::Type;

pub use scope::{Role, Symbol};

/// All that the checker found. The spec is there if no diagnostic is an error.
pub struct Report {
    pub spec: Option<Spec>,
    pub diagnostics: Vec<Diagnostic>,
    pub symbols: Vec<Symbol>,
}

pub fn check(source: &Source) -> Report {
    let sources = Sources(vec![source.clone()]);
    let mut report = match syntax::parse_around_mistakes(&source.text, FileId::default()) {
        (Some(tree), mistakes) => Declarations::new(&sources, &tree).check(mistakes),
        (None, diagnostics) => Report { spec: None, diagnostics, symbols: Vec::new() },
    };
    if let Some(spec) = &mut report.spec {
        let cautions = order::trace_order(spec);
        spec.cautions = cautions.iter().map(|caution| sources.quoted(caution.clone())).collect();
        report.diagnostics.extend(cautions);
    }
    report.diagnostics.sort_by_key(|diagnostic| diagnostic.span.map_or(u32::MAX, |span| span.start));
    report.diagnostics = report.diagnostics.into_iter().map(|diagnostic| sources.quoted(diagnostic)).collect();
    report
}

/// The spec, or the errors alone.
pub fn load(source: &Source) -> Result<Spec, Vec<Diagnostic>> {
    let Report { spec, diagnostics, .. } = check(source);
    spec.ok_or_else(|| diagnostics.into_iter().filter(|found| found.severity == Severity::Error).collect())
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

/// Types expressions and statements. It knows the spec only through the names in scope.
struct Checker<'a> {
    scope: Scope<'a>,
    mistakes: Mistakes,
    effects: Effects,
    expansion: Expansion,
    stage: Stage,
    /// Inside a function, the first of its own slots: it may assign no other.
    own_slots: Option<Slot>,
    enclosing: Enclosing,
}

/// Builds the spec from its declarations, in the order written.
struct Declarations<'a> {
    code: Checker<'a>,
    spec: Spec,
    tree: &'a syntax::ast::Spec,
    has_board: bool,
    /// The constants that are declared before the board has a size.
    boardless: Vec<(Span, Type)>,
}

/// Sets up the context in which some code is checked, and puts the outer one back.
trait Nested<'a>: Sized {
    fn checker(&mut self) -> &mut Checker<'a>;

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.checker().scope.len();
        let result = check(self);
        self.checker().scope.truncate(outer);
        result
    }

    fn in_stage<T>(&mut self, stage: Stage, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.checker().stage, stage);
        let result = check(self);
        self.checker().stage = outer;
        result
    }
}

impl<'a> Nested<'a> for Checker<'a> {
    fn checker(&mut self) -> &mut Checker<'a> {
        self
    }
}

impl<'a> Nested<'a> for Declarations<'a> {
    fn checker(&mut self) -> &mut Checker<'a> {
        &mut self.code
    }
}
