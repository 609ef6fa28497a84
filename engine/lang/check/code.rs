//! Checked expressions and statements. Names are resolved, and each use of a `def` is expanded in place.

use crate::lang::source::Span;
use crate::lang::value::Value;

/// A state variable, a parameter or a local: an index into the frame that rules run in.
pub type Slot = usize;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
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

/// A pure function of its operands and the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Op {
    Neg, Not, Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Lt, Le, In, Within,
    /// Both ends included.
    Range,
    Index,
    /// The items at a list of indices.
    Gather,
    /// From the second operand up to, and not including, the third.
    Slice,
    Field(usize),
    /// A cell's or direction's layer, row or column.
    Axis(usize),
    /// A grid's or a piece's extent along an axis.
    Extent(usize),
    /// The cells of a grid whose value is in a list.
    Class,
    /// A value written with no white space, for a label.
    Compact,
    /// The table with the first operand's values under the second's keys, which ascend.
    Keyed,
    /// From pairs of a key and an item, the table of each key's items.
    Group,
    Insert, Remove, MakeList, MakeRecord, MakeTable, MakeGrid, SortByKey, Copies, Format, CellsOf, Center, Name, Offsets,
    Abs, Sign, Gcd, Pow, Sqrt, Min, Max, Digits, Int, Lower, Upper, Join,
    Count, IsEmpty, First, Last, One, Find, Sorted, Reversed, Rotated, Set, List, Flatten, Chunks, Subsets, Permutations,
    IsDistinct, Repeated, Matching,
    Cell, Dir, Clockwise, Anticlockwise, Manhattan, Neighbors, Square, Ray, Region, Shifted, Touching, Flood, Distances,
    Lines, Exits, IsLine, Rigid, Pieces, Mirrored, Symmetries,
}

#[derive(Clone, Debug)]
pub struct Binder {
    pub slot: Slot,
    pub source: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Slot, Expr),
    Assign(Place, Expr),
    Require(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    For(Vec<Binder>, Vec<Stmt>),
    Cost(Expr),
    Paint { cells: Expr, symbol: Expr, color: Option<Color> },
    Print(Expr),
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
}

impl Color {
    pub const NAMED: [(&str, Color); 10] = [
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
    ];
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        let mut expr = Expr { kind, span, reads: Vec::new() };
        let (mut reads, mut bound) = (Vec::new(), Vec::new());
        expr.for_each_child(&mut |child| reads.extend_from_slice(&child.reads));
        match &expr.kind {
            ExprKind::Slot(slot) | ExprKind::Number(slot, _) => reads.push(*slot),
            ExprKind::Fold(_, binders, _) => bound.extend(binders.iter().map(|binder| binder.slot)),
            ExprKind::Block(body, _) => Stmt::walk(body, &mut |stmt| match stmt {
                Stmt::Let(slot, _) => bound.push(*slot),
                Stmt::For(binders, _) => bound.extend(binders.iter().map(|binder| binder.slot)),
                _ => {}
            }),
            _ => {}
        }
        reads.sort_unstable();
        reads.dedup();
        reads.retain(|slot| !bound.contains(slot));
        Expr { reads, ..expr }
    }

    pub fn literal(value: Value, span: Span) -> Expr {
        Expr::new(ExprKind::Literal(value), span)
    }

    pub fn apply(op: Op, operands: impl Into<Vec<Expr>>, span: Span) -> Expr {
        Expr::new(ExprKind::Apply(op, operands.into()), span)
    }

    pub fn slot(slot: Slot, span: Span) -> Expr {
        Expr::new(ExprKind::Slot(slot), span)
    }

    pub fn choice(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
        Expr::new(ExprKind::If(Box::new([condition, then, otherwise])), span)
    }

    pub fn and(self, other: Expr) -> Expr {
        let span = self.span.to(other.span);
        Expr::choice(self, other, Expr::literal(Value::Bool(false), span), span)
    }

    pub fn negated(self) -> Expr {
        let span = self.span;
        Expr::apply(Op::Not, [self], span)
    }

    fn as_and(&self) -> Option<(&Expr, &Expr)> {
        let ExprKind::If(parts) = &self.kind else { return None };
        matches!(parts[2].kind, ExprKind::Literal(Value::Bool(false))).then(|| (&parts[0], &parts[1]))
    }

    /// The conditions that `and` joins.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        self.as_and().map_or_else(|| vec![self], |(first, second)| [first.conjuncts(), second.conjuncts()].concat())
    }

    /// The two ends, if this is a range. A range is never built as a list where its ends will do.
    pub fn as_range(&self) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            ExprKind::Apply(Op::Range, ends) => Some((&ends[0], &ends[1])),
            ExprKind::Cached(_, inner) => inner.as_range(),
            _ => None,
        }
    }

    /// Visits this expression and every part of it.
    pub fn descend(&mut self, visit: &mut dyn FnMut(&Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.descend(visit));
    }

    /// Appends each constant that it reads.
    pub fn constants_read(&mut self, found: &mut Vec<usize>) {
        self.descend(&mut |part| found.extend(if let ExprKind::Constant(at) = part.kind { Some(at) } else { None }));
    }

    pub fn for_each_child(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match &mut self.kind {
            ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Slot(_) => {}
            ExprKind::Cached(_, inner) | ExprKind::Number(_, inner) => visit(inner),
            ExprKind::Apply(_, operands) => operands.iter_mut().for_each(visit),
            ExprKind::If(parts) => parts.iter_mut().for_each(visit),
            ExprKind::Else(parts) => parts.iter_mut().for_each(visit),
            ExprKind::Fold(_, binders, body) => {
                Binder::for_each_expr(binders, visit);
                visit(body);
            }
            ExprKind::Block(body, value) => {
                Stmt::for_each_expr(body, visit);
                visit(value);
            }
        }
    }
}

impl Binder {
    /// The flag that every filter first tests to be false, as `break` and `return` leave them. Once it is set, no
    /// further round can run.
    pub fn exit_flag(binders: &[Binder]) -> Option<Slot> {
        let flag = |binder: &Binder| {
            let mut test = binder.filter.as_ref()?;
            while let Some((first, _)) = test.as_and() {
                test = first;
            }
            let ExprKind::Apply(Op::Not, operands) = &test.kind else { return None };
            let ExprKind::Slot(slot) = operands[0].kind else { return None };
            (slot != binder.slot).then_some(slot)
        };
        binders.iter().map(flag).reduce(|a, b| a.filter(|_| a == b))?
    }

    pub fn for_each_expr(binders: &mut [Binder], visit: &mut dyn FnMut(&mut Expr)) {
        binders
            .iter_mut()
            .flat_map(|binder| std::iter::once(&mut binder.source).chain(&mut binder.filter))
            .for_each(visit);
    }
}

impl Stmt {
    /// Visits these statements and those nested in them, but not those inside expressions.
    pub fn walk<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
        for stmt in body {
            visit(stmt);
            match stmt {
                Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|arm| Stmt::walk(arm, visit)),
                Stmt::While(_, inner) | Stmt::For(_, inner) => Stmt::walk(inner, visit),
                _ => {}
            }
        }
    }

    pub fn for_each_expr(body: &mut [Stmt], visit: &mut dyn FnMut(&mut Expr)) {
        for stmt in body {
            match stmt {
                Stmt::Let(_, expr) | Stmt::Require(expr) | Stmt::Cost(expr) | Stmt::Print(expr) => visit(expr),
                Stmt::Assign(place, value) => {
                    place.path.iter_mut().flat_map(|(_, operands)| operands).chain([value]).for_each(&mut *visit);
                }
                Stmt::If(condition, then, otherwise) => {
                    visit(condition);
                    Stmt::for_each_expr(then, visit);
                    Stmt::for_each_expr(otherwise, visit);
                }
                Stmt::While(condition, inner) => {
                    visit(condition);
                    Stmt::for_each_expr(inner, visit);
                }
                Stmt::For(binders, inner) => {
                    Binder::for_each_expr(binders, visit);
                    Stmt::for_each_expr(inner, visit);
                }
                Stmt::Paint { cells, symbol, .. } => [cells, symbol].into_iter().for_each(&mut *visit),
            }
        }
    }
}
