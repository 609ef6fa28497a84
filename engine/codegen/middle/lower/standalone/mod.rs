//! A whole spec as one program, for any input: it reads a case, codes its states, makes the moves and prints the output.
//!
//! The searches, and the reading of words, are its runtime's. They call its functions by name, and it calls theirs.

mod coding;
mod globals;
mod grids;
mod input;
mod operations;
mod output;
mod packed;
mod question;
mod rules;
mod starts;
mod universe;

pub use question::Question;

use super::optional::SlotFacts;
use super::{Exits, Lowerer, Place, Val, speaks_of_layers};
use crate::codegen::middle::shape::Shapes;
use crate::codegen::middle::{Builder, Int, Program};
use crate::lang::{Diagnostic, Expr, ExprKind, Format, Setup, Slot, Span, Spec, Stmt, Type, Value};
use crate::model::Task;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// A loop of up to so many rounds is worth unrolling.
pub const FEW_ROUNDS: i64 = 8;

/// So many letters of a line are quoted beside its code.
const QUOTED_LETTERS: usize = 60;

pub struct Standalone {
    pub program: Program,
    pub shapes: Shapes,
    /// By address, what the spec calls each word outside the functions.
    pub globals: FxHashMap<i64, String>,
    /// The lists and texts that some of those begin as.
    pub literals: Vec<(Place, Value)>,
}

/// What only a standalone program needs to keep while it is written.
#[derive(Default)]
pub struct Notes<'b> {
    question: Option<&'b Question>,
    globals: RefCell<FxHashMap<i64, String>>,
    /// By function, the type of its result, and whether that is never `none`.
    pub results: RefCell<FxHashMap<String, (Type, bool)>>,
    slot_names: FxHashMap<Slot, String>,
    /// Of the function that is being written: the sets that it holds as bits, and a slot that it has no list for.
    packed: RefCell<FxHashMap<Slot, packed::Packed>>,
    streamed: Cell<Option<Slot>>,
    variables: std::cell::OnceCell<Vec<starts::Stored>>,
    span: Cell<Span>,
    line: Cell<usize>,
    refusal: RefCell<Option<Diagnostic>>,
}

pub fn lower(question: &Question) -> Result<Standalone, Diagnostic> {
    let (code, spec) = (Builder::default(), &*question.spec);
    let (body, sizes) = (all_code(spec), board_sizes(spec));
    let has_layers = sizes.contains(&3) || speaks_of_layers(spec, &body);
    let shapes = Shapes { axes: 2 + usize::from(has_layers), has_board: !sizes.is_empty() };
    let lowerer = Lowerer {
        standalone: Notes { question: Some(question), slot_names: slot_names(spec, &body), ..Notes::default() },
        ..Lowerer::new(&code, spec, shapes, SlotFacts::new(spec, &[], &[]))
    };
    lowerer.define_reading();
    lowerer.define_starts();
    lowerer.define_rules();
    lowerer.define_output();
    let (globals, literals) = (lowerer.standalone.globals.take(), lowerer.given.take());
    lowerer
        .standalone
        .refusal
        .take()
        .map_or_else(|| Ok(Standalone { program: code.finish(), shapes, globals, literals }), Err)
}

/// Statements that stand for expressions, for analyses that need no order among them.
fn evaluating<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Stmt> {
    exprs.into_iter().cloned().map(Stmt::Print).collect()
}

fn all_code(spec: &Spec) -> Vec<Stmt> {
    let rules = Task::ALL.into_iter().flat_map(|task| task.code(spec)).collect();
    [input::code(spec), starts::code(spec), rules, rules::labels(spec), output::code(spec)].concat()
}

/// For each thing that may give the board its size, the number of its extents.
fn board_sizes(spec: &Spec) -> Vec<usize> {
    let mut sizes = Vec::new();
    for step in &spec.setup {
        match step {
            Setup::Board(extents) => sizes.push(extents.len()),
            Setup::Read { format, .. } => input::each_format(format, &mut |own| {
                sizes.extend(if let Format::Grid(grid) = own { Some(grid.sizes.len()) } else { None })
            }),
            _ => {}
        }
    }
    sizes
}

/// A slot has the name that the spec reads it by.
fn slot_names(spec: &Spec, body: &[Stmt]) -> FxHashMap<Slot, String> {
    let mut names: FxHashMap<_, _> = spec.stated_variables().map(|(name, own)| (own.slot, name.clone())).collect();
    let mut note = |part: &Expr| {
        let text = spec.sources.of(part.span).text.get(part.span.range()).unwrap_or_default();
        if let ExprKind::Slot(slot) = part.kind
            && !text.is_empty()
            && text.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            names.entry(slot).or_insert_with(|| text.to_owned());
        }
    };
    body.iter().for_each(|stmt| stmt.for_each_child(&mut |expr| expr.descend(&mut note)));
    names
}

impl<'b> Lowerer<'b> {
    fn question(&self) -> &'b Question {
        self.standalone.question.expect("the program is standalone")
    }

    /// Calls a function of the runtime that changes nothing.
    fn ask(&self, name: &'static str, arguments: &[Int]) -> Int<'b> {
        self.code.runtime(name, arguments, true)
    }

    pub fn tell(&self, name: &'static str, arguments: &[Int]) -> Int<'b> {
        self.code.runtime(name, arguments, false)
    }

    /// The letters that the runtime has just offered.
    fn offered_letters(&self) -> Val<'b> {
        self.outlined("offered letters", &[], |_| {
            let letter = |at| Val::new(Type::Text, vec![self.ask("offered_letter", &[at])]);
            self.filled(&Type::Text, self.ask("offered_length", &[]), letter)
        })
    }

    pub fn offered_text(&self) -> Val<'b> {
        self.text_of(&self.offered_letters())
    }

    fn text(&self, text: &str) -> Int<'b> {
        self.literal(&Value::text(text), &Type::Text).word()
    }

    /// Defines a function that the runtime calls. `body` has the spec's code that it runs, of whose `given` slots nothing
    /// is known.
    fn entry<const N: usize>(
        &self,
        name: &str,
        body: &[Stmt],
        given: &[Slot],
        write: impl FnOnce([Int<'b>; N]) -> Int<'b>,
    ) {
        let write = |parameters: &[Int<'b>]| write(std::array::from_fn(|at| parameters[at]));
        self.code.define(&format!("={name}"), N, |parameters| {
            self.releasing_owners(|| self.apart(body, given, || write(parameters)))
        });
    }

    /// Writes the body of a function, which shares no slot or jump with the one in hand.
    fn apart<T>(&self, body: &[Stmt], given: &[Slot], write: impl FnOnce() -> T) -> T {
        let (facts, slots) = (self.facts.replace(SlotFacts::new(self.spec, body, given)), self.slots.take());
        let (exits, packed) = (self.exits.replace(Exits::default()), self.standalone.packed.take());
        let line = self.standalone.line.take();
        let result = write();
        self.facts.replace(facts);
        self.slots.replace(slots);
        self.exits.set(exits);
        self.standalone.packed.replace(packed);
        self.standalone.line.set(line);
        result
    }

    /// Says that the code from here on comes from this place in the spec.
    pub fn mark(&self, span: Span) {
        let Some(question) = self.standalone.question else { return };
        let (source, line) = (self.spec.sources.of(span), question.line_of(span));
        self.standalone.span.set(span);
        if self.standalone.line.replace(line) != line {
            let text = source.text.lines().nth(source.line_of(span) - 1).unwrap_or_default().trim();
            self.code.source(line, crate::lang::shortened(text, QUOTED_LETTERS));
        }
    }

    pub fn mark_statement(&self, stmt: &Stmt) {
        if self.is_standalone() && !matches!(stmt, Stmt::Body(_)) {
            let mut first = None;
            stmt.for_each_child(&mut |expr| first = first.or(Some(expr.span)));
            first.into_iter().for_each(|span| self.mark(span));
        }
    }

    /// Notes why the spec cannot be exported, and gives a value to go on with.
    pub fn refuse(&self, reason: &str, ty: &Type) -> Val<'b> {
        self.standalone.refusal.borrow_mut().get_or_insert_with(|| error!("{reason}").at(self.standalone.span.get()));
        self.none(ty)
    }
}
