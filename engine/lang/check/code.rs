//! The typed tree. Names are resolved, and each use of a `def` is expanded in place.

pub use super::builtins::Op;
use super::types::Type;
use crate::lang::{Span, Value};

/// A state variable, a parameter or a local: an index into the frame that rules run in.
pub type Slot = usize;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// The slots that it reads and does not itself bind, ascending. With none, it is the same for a whole case.
    pub reads: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Value),
    /// An input field, a parameter of the spec or a top-level `let`.
    Constant(usize),
    Slot(Slot),
    /// Worked out at most once in a case, and kept under this number.
    Cached(usize, Box<Expr>),
    Apply(Op, Vec<Expr>),
    /// Also `and` and `or`.
    If(Box<[Expr; 3]>),
    /// The first value, or the second if that is `none`.
    Else(Box<[Expr; 2]>),
    Fold(Fold, Vec<Binder>, Box<Expr>),
    /// The statements change nothing but locals of their own.
    Block(Vec<Stmt>, Box<Expr>),
    /// The position in the input, from 1, of the member at this index of the list in this slot.
    Number(Slot, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    All,
    Any,
    Sum,
    Min,
    Max,
    First,
    Last,
    List,
    Closure,
}

impl Fold {
    /// A set is in order, so its `min` is its `Op::First` and its `max` its `Op::Last`.
    pub fn as_end_of_set<'e>(self, binders: &'e [Binder], body: &Expr) -> Option<(Op, &'e Expr)> {
        let [Binder { slot, source, filter: None, .. }] = binders else { return None };
        let is_plain = matches!((&source.ty, &body.kind), (Type::Set(_), ExprKind::Slot(own)) if own == slot);
        match self {
            Fold::Min if is_plain => Some((Op::First, source)),
            Fold::Max if is_plain => Some((Op::Last, source)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Binder {
    pub slot: Slot,
    pub source: Expr,
    pub filter: Option<Expr>,
    /// A part of the source, in its order, outside which no item passes. Walks over the tree leave it out.
    pub indexed: Option<Box<Expr>>,
}

impl Binder {
    pub fn new(slot: Slot, source: Expr, filter: Option<Expr>) -> Binder {
        Binder { slot, source, filter, indexed: None }
    }

    /// What the loop has to go through.
    pub fn candidates(&self, uses_indexes: bool) -> &Expr {
        self.indexed.as_deref().filter(|_| uses_indexes).unwrap_or(&self.source)
    }
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Slot, Expr),
    Assign(Place, Expr),
    Require(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    For(Vec<Binder>, Vec<Stmt>),
    /// The body of a `def` or of a rule, which a `return` ends.
    Body(Vec<Stmt>),
    Jump(Jump),
    Cost(Expr),
    Paint(Box<Paint>),
    Button(Box<Button>),
    Print(Expr),
}

#[derive(Clone, Debug)]
pub struct Paint {
    pub cells: Expr,
    /// Paint that has none is only for pages.
    pub symbol: Option<Expr>,
    pub color: Option<Color>,
    /// What a page shows in place of the symbol.
    pub look: Option<Expr>,
    /// Whether it paints the same in every state.
    pub is_scenery: bool,
}

/// How a player makes the move of a label.
#[derive(Clone, Debug)]
pub struct Button {
    pub label: Expr,
    pub text: Option<Expr>,
    pub taps: Vec<Expr>,
    pub key: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// A variable or a part of one.
#[derive(Clone, Debug)]
pub struct Place {
    pub slot: Slot,
    /// Each step is `Index`, `Field`, `Gather` or `Slice`, with its operands but the first.
    pub path: Vec<(Op, Vec<Expr>)>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    Red,
    Orange,
    Yellow,
    Green,
    Cyan,
    Blue,
    Purple,
    Pink,
    Brown,
    Gray,
    White,
}

impl Color {
    pub const NAMED: [(&str, Color); 11] = [
        ("red", Color::Red),
        ("orange", Color::Orange),
        ("yellow", Color::Yellow),
        ("green", Color::Green),
        ("cyan", Color::Cyan),
        ("blue", Color::Blue),
        ("purple", Color::Purple),
        ("pink", Color::Pink),
        ("brown", Color::Brown),
        ("gray", Color::Gray),
        ("white", Color::White),
    ];

    pub fn name(self) -> &'static str {
        Color::NAMED[self as usize].0
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        let mut expr = Expr { kind, ty, span, reads: Vec::new() };
        let (mut reads, mut bound) = (Vec::new(), Vec::new());
        expr.for_each_child(&mut |child| reads.extend_from_slice(&child.reads));
        match &expr.kind {
            ExprKind::Slot(slot) | ExprKind::Number(slot, _) => reads.push(*slot),
            ExprKind::Fold(_, binders, _) => bound.extend(binders.iter().map(|binder| binder.slot)),
            ExprKind::Block(body, _) => bound = Stmt::declared(body),
            _ => {}
        }
        reads.sort_unstable();
        reads.dedup();
        reads.retain(|slot| !bound.contains(slot));
        expr.reads = reads;
        expr
    }

    pub fn literal(value: Value, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Literal(value), ty, span)
    }

    pub fn int(number: i64, span: Span) -> Expr {
        Expr::literal(Value::Int(number), Type::Int, span)
    }

    pub fn truth(holds: bool, span: Span) -> Expr {
        Expr::literal(Value::Bool(holds), Type::Bool, span)
    }

    pub fn text(text: &str, span: Span) -> Expr {
        Expr::literal(Value::text(text), Type::Text, span)
    }

    pub fn none(span: Span) -> Expr {
        Expr::literal(Value::None, Type::Unknown, span)
    }

    pub fn apply(op: Op, operands: impl Into<Vec<Expr>>, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Apply(op, operands.into()), ty, span)
    }

    pub fn choice(condition: Expr, then: Expr, otherwise: Expr, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::If(Box::new([condition, then, otherwise])), ty, span)
    }

    pub fn fold(fold: Fold, binders: Vec<Binder>, body: Expr, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Fold(fold, binders, Box::new(body)), ty, span)
    }

    /// The list of this value for each binding.
    pub fn for_each(self, binders: Vec<Binder>, span: Span) -> Expr {
        let ty = Type::list(self.ty.clone());
        Expr::fold(Fold::List, binders, self, ty, span)
    }

    /// The list of this value alone.
    pub fn alone(self, span: Span) -> Expr {
        let ty = Type::list(self.ty.clone());
        Expr::apply(Op::MakeList, [self], ty, span)
    }

    /// This value, once the statements have run.
    pub fn after(self, body: Vec<Stmt>, span: Span) -> Expr {
        let ty = self.ty.clone();
        Expr::new(ExprKind::Block(body, Box::new(self)), ty, span)
    }

    pub fn and(self, other: Expr) -> Expr {
        let span = self.span.to(other.span);
        Expr::choice(self, other, Expr::truth(false, span), Type::Bool, span)
    }

    /// Joined by `or`, as a tree that is no deeper than it must be.
    pub fn any_of(mut tests: Vec<Expr>, span: Span) -> Expr {
        if tests.len() < 2 {
            return tests.pop().unwrap_or(Expr::truth(false, span));
        }
        let later = Expr::any_of(tests.split_off(tests.len() / 2), span);
        Expr::choice(Expr::any_of(tests, span), Expr::truth(true, span), later, Type::Bool, span)
    }

    pub fn negated(self) -> Expr {
        let span = self.span;
        Expr::apply(Op::Not, [self], Type::Bool, span)
    }

    pub fn plus(self, by: i64) -> Expr {
        let span = self.span;
        if by == 0 { self } else { Expr::apply(Op::Add, [self, Expr::int(by, span)], Type::Int, span) }
    }

    pub fn count(self, span: Span) -> Expr {
        Expr::apply(Op::Count, [self], Type::Int, span)
    }

    /// The conditions that `and` joins.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::If(parts) if matches!(parts[2].kind, ExprKind::Literal(Value::Bool(false))) => {
                [parts[0].conjuncts(), parts[1].conjuncts()].concat()
            }
            _ => vec![self],
        }
    }

    /// The two ends, if this is a range. A range is never built as a list where its ends will do.
    pub fn as_range(&self) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            ExprKind::Apply(Op::Range, ends) => Some((&ends[0], &ends[1])),
            ExprKind::Cached(_, inner) => inner.as_range(),
            _ => None,
        }
    }
}
