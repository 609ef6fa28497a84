//! Syntax tree to typed spec, or diagnostics.

mod about;
mod arms;
mod assignment;
pub mod autonomous;
mod binder;
pub mod builtins;
mod call;
mod clock;
pub mod code;
mod conversion;
mod domain;
mod drawing;
pub mod edit;
mod effect;
mod example;
mod expansion;
mod expr;
mod format;
mod game;
mod hoist;
mod index;
mod item;
mod jump;
mod lint;
pub mod member;
mod members;
mod mistakes;
mod names;
mod narrowing;
mod operator;
pub mod order;
mod output;
#[cfg(test)]
mod reference;
mod results;
mod rule;
mod scenery;
mod scope;
mod settling;
mod shorthand;
mod signature;
pub mod spec;
mod statement;
mod table;
mod timed;
mod traps;
pub mod types;
mod unknown;
mod unordered;
mod valuation;
mod variant;
mod visit;

use crate::lang::{Diagnostic, ErrorKind, Severity, Source, Sources, Span, syntax};
use crate::sorting::SharedSort;
use code::Slot;
use effect::Effects;
use expansion::Expansion;
use jump::Enclosing;
use mistakes::{Checked, Mistakes, fail};
use scope::Scope;
use spec::Spec;
use types::Type;

pub use about::Story;
pub use scope::{Role, Symbol};
pub use variant::{Base, Loader};

/// All that the checker found. The spec is there if no diagnostic is an error.
pub struct Report {
    pub spec: Option<Spec>,
    pub diagnostics: Vec<Diagnostic>,
    pub symbols: Vec<Symbol>,
    pub sources: Sources,
}

impl Report {
    /// The spec, or the errors alone.
    pub fn into_spec(self) -> Result<Spec, Vec<Diagnostic>> {
        self.spec
            .ok_or_else(|| self.diagnostics.into_iter().filter(|found| found.severity == Severity::Error).collect())
    }

    fn failed(diagnostics: Vec<Diagnostic>, sources: Sources) -> Report {
        Report { spec: None, diagnostics, symbols: Vec::new(), sources }
    }
}

pub fn check(source: &Source, load: Loader) -> Report {
    let alone = || Sources { files: vec![source.clone()], amendments: 0 };
    if super::pddl::is_pddl(source) {
        let error = error!("{} is PDDL, which needs a domain and a problem", source.name).blaming(ErrorKind::Spec);
        return Report::failed(vec![error.hint("give both, as in `engine run domain.pddl problem.pddl`")], alone());
    }
    variant::gather(source, load)
        .map_or_else(|error| Report::failed(vec![error.blaming(ErrorKind::Spec)], alone()), check_files)
}

/// The spec with further declarations, such as `without jump`.
pub fn amended(spec: &Spec, amendments: &[String]) -> Report {
    let mut sources = spec.sources.clone();
    if spec.is_pddl {
        let error = error!("a ban or a further condition is for a spec, and this is PDDL");
        return Report::failed(vec![error.hint("put it in the domain").blaming(ErrorKind::Usage)], sources);
    }
    sources.files.extend(amendments.iter().map(|text| Source::new("<added>", text)));
    sources.amendments += amendments.len();
    check_files(sources)
}

fn check_files(sources: Sources) -> Report {
    let mut report = match variant::parse(&sources) {
        (Some(tree), mistakes) => Declarations::new(&sources, &tree).check(mistakes),
        (None, diagnostics) => Report::failed(diagnostics, sources.clone()),
    };
    if let Some(spec) = &mut report.spec {
        let cautions = [order::trace_order(spec), std::mem::take(&mut spec.cautions)].concat();
        spec.cautions = cautions.iter().map(|caution| sources.quoted(caution.clone())).collect();
        report.diagnostics.extend(cautions);
        let autonomous = autonomous::autonomous(spec);
        index::add_indexes(spec);
        (spec.timed, spec.autonomous) = (timed::timed(spec), autonomous);
        spec.unordered = unordered::unordered(spec);
    }
    report.diagnostics.sort_on(|diagnostic| diagnostic.span.map_or(u32::MAX, |span| span.start));
    report.diagnostics =
        report.diagnostics.into_iter().map(|found| sources.quoted(found).blaming(ErrorKind::Spec)).collect();
    report
}

/// A spec that needs no file but its own.
pub fn load(source: &Source) -> Result<Spec, Vec<Diagnostic>> {
    check(source, &|_, _| Err(error!("a spec that is given as text cannot extend another"))).into_spec()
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
    results: results::Results,
    valuation: Option<spec::Valuation>,
    /// In a game, the slot that says whether the same player moves again.
    again: Option<Slot>,
    settling: Vec<Span>,
}

/// Builds the spec from its declarations, in the order written.
struct Declarations<'a> {
    code: Checker<'a>,
    spec: Spec,
    tree: &'a syntax::ast::Spec,
    has_board: bool,
    game: Option<game::Draft>,
    /// Each `without`.
    bans: Vec<&'a syntax::ast::Item>,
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
