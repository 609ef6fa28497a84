//! Shows that no rule can tell in which order interchangeable members stand, or finds one that may.

use super::code::{Binder, Expr, ExprKind, Fold, Jump, Op, Place, Slot, Stmt};
use super::edit::are_alike;
use super::spec::{Spec, Step};
use super::types::Type;
use crate::lang::{Diagnostic, Span, Value};
use std::collections::HashMap;

/// How a value changes when the members are put in another order.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Same,
    /// A list with the same items in another order.
    Shuffled,
    /// The position of the same member.
    Position,
    /// One more than that.
    Number,
    /// A set of the positions of the same members.
    Positions,
}

/// `Err` is where the order may show.
type Traced<T = Kind> = Result<T, Span>;

/// A loop over the members that may end before it has met them all.
pub enum EarlyStop {
    Quantifier(Expr),
    Loop(Stmt),
}

struct Tracer {
    list: Slot,
    /// Whether all its members are declared interchangeable.
    is_whole: bool,
    /// Its length as declared, if a range of that length is to be taken for its positions.
    length: Option<Expr>,
    kinds: HashMap<Slot, Kind>,
    singled_out: Vec<Expr>,
    early_stops: Vec<EarlyStop>,
    settling: Vec<Span>,
}

/// Notes what it finds in each declaration, and gives a warning for each list whose members must be kept apart.
pub fn trace_order(spec: &mut Spec) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for at in 0..spec.variables.len() {
        let Some(declared) = &spec.variables[at].interchangeable else { continue };
        let mut tracer = Tracer { is_whole: declared.test.is_none(), ..Tracer::new(spec, spec.variables[at].slot) };
        let order_seen = tracer.rules(spec).err();
        if let Some((name, variable)) = spec.variables.get_index_mut(at)
            && let Some(declared) = &mut variable.interchangeable
        {
            (declared.order_seen, declared.singled_out) = (order_seen, tracer.singled_out);
            warnings.extend(order_seen.map(|span| kept_apart(name, span)));
        }
    }
    warnings
}

/// For a list that is not declared: the members that rules pick out, and the loops that stop early. `None` if a rule
/// may see its order.
pub fn trace_undeclared(spec: &Spec, list: Slot, length: Option<Expr>) -> Option<(Vec<Expr>, Vec<EarlyStop>)> {
    let mut tracer = Tracer { length, ..Tracer::new(spec, list) };
    tracer.rules(spec).ok().map(|()| (tracer.singled_out, tracer.early_stops))
}

pub fn kept_apart(list: &str, span: Span) -> Diagnostic {
    Diagnostic::warning(format!("this may depend on which member of `{list}` is which, so they are kept apart"))
        .at(span)
        .hint(format!(
            "the answer is right, but the search is larger: go by `sorted({list})`, or remove `interchangeable`"
        ))
}

impl Tracer {
    fn new(spec: &Spec, list: Slot) -> Tracer {
        let (kinds, settling) = (HashMap::from([(list, Kind::Shuffled)]), spec.settling.clone());
        Tracer {
            list,
            is_whole: false,
            length: None,
            kinds,
            singled_out: Vec::new(),
            early_stops: Vec::new(),
            settling,
        }
    }

    fn rules(&mut self, spec: &Spec) -> Traced<()> {
        self.body(&spec.before)?;
        for step in spec.moves.values().flat_map(|rule| &rule.steps) {
            match step {
                Step::Run(stmt) => self.statement(stmt)?,
                Step::Choose(binder) => drop(self.bind(std::slice::from_ref(binder))?),
                Step::Repeat { least, most, body, .. } => self.same(least).and(self.same(most)).and(self.body(body))?,
            }
        }
        self.body(&spec.after)?;
        let objective = spec.objective.as_ref().map(|objective| &objective.value);
        spec.always.iter().chain(&spec.goal).chain(objective).try_for_each(|expr| self.same(expr))
    }

    fn same(&mut self, expr: &Expr) -> Traced<()> {
        if self.expr(expr)? == Kind::Same { Ok(()) } else { Err(expr.span) }
    }

    fn is_list(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Slot(slot) if slot == self.list)
    }

    fn is_positions(&self, expr: &Expr) -> bool {
        self.is_range(expr, 0)
    }

    /// Whether it is `0..count(list)`, or for a `first` of 1 `1..=count(list)`.
    fn is_range(&self, expr: &Expr, first: i64) -> bool {
        let last = expr.as_range().filter(|ends| is_int(ends.0, first)).map(|ends| ends.1);
        last.and_then(|last| if first == 0 { less_one(last) } else { Some(last) }).is_some_and(|count| {
            matches!(&count.kind, ExprKind::Apply(Op::Count, of) if self.is_list(&of[0]) && (first == 0 || self.length.is_some()))
                || are_alike(self.length.as_slice(), std::slice::from_ref(count))
        })
    }

    /// Says whether the order of the rounds depends on that of the members.
    fn bind(&mut self, binders: &[Binder]) -> Traced<bool> {
        let mut is_shuffled = false;
        for Binder { slot, source, filter, .. } in binders {
            let (kind, is_own_order) = match &source.kind {
                _ if self.is_positions(source) => (Kind::Position, true),
                _ if self.is_range(source, 1) => (Kind::Number, true),
                ExprKind::Apply(Op::Subsets, of) if self.is_positions(&of[0]) => {
                    of[1..].iter().try_for_each(|sizes| self.same(sizes)).map(|()| (Kind::Positions, true))?
                }
                _ => match self.expr(source)? {
                    Kind::Positions => (Kind::Position, true),
                    kind => (Kind::Same, kind != Kind::Same),
                },
            };
            is_shuffled |= is_own_order;
            self.kinds.insert(*slot, kind);
            filter.iter().try_for_each(|filter| self.same(filter))?;
        }
        Ok(is_shuffled)
    }

    fn expr(&mut self, expr: &Expr) -> Traced {
        match &expr.kind {
            _ if expr.reads.is_empty() => Ok(Kind::Same),
            ExprKind::Slot(slot) => Ok(self.kinds.get(slot).copied().unwrap_or(Kind::Same)),
            ExprKind::Apply(Op::Index, sides) if self.is_list(&sides[0]) => self.member(&sides[1]).map(|()| Kind::Same),
            ExprKind::Apply(Op::First, of) if self.is_list(&of[0]) => {
                self.member(&Expr::int(0, expr.span)).map(|()| Kind::Same)
            }
            ExprKind::Apply(op, operands) => {
                let kinds = operands.iter().map(|operand| self.expr(operand)).collect::<Traced<Vec<Kind>>>()?;
                applied(*op, operands, &kinds).ok_or(expr.span)
            }
            ExprKind::If(parts) => {
                self.same(&parts[0])?;
                Some(self.expr(&parts[1])?).filter(|&kind| self.expr(&parts[2]) == Ok(kind)).ok_or(expr.span)
            }
            ExprKind::Fold(fold, binders, body) => match (self.bind(binders)?, fold, self.expr(body)?) {
                // A closure has its seeds among its members.
                (_, Fold::Closure, _) if binders.iter().any(|own| self.kinds[&own.slot] != Kind::Same) => {
                    Err(expr.span)
                }
                (true, Fold::All | Fold::Any, Kind::Same) => {
                    self.early_stops.push(EarlyStop::Quantifier(expr.clone()));
                    Ok(Kind::Same)
                }
                (_, Fold::Closure, Kind::Shuffled) | (false, _, Kind::Same) => Ok(Kind::Same),
                (true, Fold::List, Kind::Same) => Ok(Kind::Shuffled),
                (true, Fold::Sum | Fold::Min | Fold::Max | Fold::Closure, Kind::Same) => Ok(Kind::Same),
                _ => Err(expr.span),
            },
            ExprKind::Block(body, value) => self.body(body).and_then(|()| self.expr(value)),
            _ => {
                let mut traced = Ok(());
                expr.for_each_child(&mut |child| traced = traced.and(self.same(child)));
                traced.map(|()| Kind::Same)
            }
        }
    }

    /// An index into the list.
    fn member(&mut self, index: &Expr) -> Traced<()> {
        match self.expr(index)? {
            Kind::Position => Ok(()),
            _ if index.reads.is_empty() => {
                self.singled_out.push(index.clone());
                Ok(())
            }
            _ => Err(index.span),
        }
    }

    fn body(&mut self, body: &[Stmt]) -> Traced<()> {
        body.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: &Stmt) -> Traced<()> {
        match stmt {
            Stmt::Let(slot, value) => self.expr(value).map(|kind| _ = self.kinds.insert(*slot, kind)),
            Stmt::Assign(place, value) => self.assignment(place, value),
            // A loop that is blind to the order ends, or does not, in every order alike.
            Stmt::Require(test) if self.settling.contains(&test.span) => Ok(()),
            Stmt::Require(expr) | Stmt::Cost(expr) => self.same(expr),
            Stmt::If(test, then, otherwise) => self.same(test).and(self.body(then)).and(self.body(otherwise)),
            Stmt::While(test, inner) => self.same(test).and(self.body(inner)),
            Stmt::For(binders, inner) if self.bind(binders)? => {
                let mut stops = false;
                Stmt::walk(inner, &mut |own| {
                    stops |= matches!(own, Stmt::Require(_) | Stmt::Jump(Jump::Break | Jump::Return))
                });
                self.early_stops.extend(stops.then(|| EarlyStop::Loop(stmt.clone())));
                self.body(inner).and(self.independent(binders, inner))
            }
            Stmt::For(_, inner) | Stmt::Body(inner) => self.body(inner),
            Stmt::Jump(_) | Stmt::Paint { .. } | Stmt::Button(_) | Stmt::Print(_) => Ok(()),
        }
    }

    fn assignment(&mut self, place: &Place, value: &Expr) -> Traced<()> {
        let (kind, mut keys) = (self.expr(value)?, place.path.iter().flat_map(|(_, keys)| keys));
        let is_in_step = matches!(&value.kind, ExprKind::Fold(Fold::List, binders, _)
            if matches!(&binders[..], [Binder { source, filter: None, .. }] if self.is_list(source)));
        let holds = match (place.path.first(), self.kinds.get(&place.slot).copied().unwrap_or(Kind::Same)) {
            (None, _) if place.slot == self.list => is_in_step || self.is_whole,
            (Some((Op::Index, _)), _) if place.slot == self.list => {
                keys.next().is_some_and(|index| self.member(index).is_ok()) && kind == Kind::Same
            }
            (None, own) => own == kind,
            (Some(_), own) => own == Kind::Same && kind == Kind::Same,
        };
        if holds { keys.try_for_each(|key| self.same(key)) } else { Err(place.span) }
    }

    /// The rounds of a loop may run in any order if none reads what another writes, and their writes commute.
    fn independent(&self, binders: &[Binder], body: &[Stmt]) -> Traced<()> {
        let (mut locals, mut writes, mut has_effects) = (Vec::new(), Vec::<(&Place, &Expr)>::new(), false);
        Stmt::walk(body, &mut |stmt| match stmt {
            Stmt::Let(slot, _) => locals.push(*slot),
            Stmt::Assign(place, value) if !locals.contains(&place.slot) => writes.push((place, value)),
            Stmt::Cost(_) | Stmt::Require(_) => has_effects = true,
            _ => {}
        });
        let own_member = |place: &Place| matches!((place.path.first(), binders), (Some((Op::Index, keys)), [only]) if place.slot == self.list && is_slot(&keys[0], only.slot));
        let is_alike = |(place, value): &(&Place, &Expr), (other, theirs): &(&Place, &Expr)| {
            place.slot != other.slot
                || own_member(place) && own_member(other)
                || place.path.is_empty() && other.path.is_empty() && commute(place.slot, value, theirs)
        };
        // Only a member of the list is written by one round alone.
        let own_index = |place: &Place| own_member(place).then(|| binders[0].slot);
        let stops_early = Stmt::may_jump(body, Jump::Break) || Stmt::may_jump(body, Jump::Return);
        let sets_one_flag = !has_effects
            && writes.iter().all(|(place, value)| value.reads.is_empty() && place.path.is_empty())
            && writes.len() <= 1;

        let is_sound = writes.iter().all(|write| writes.iter().all(|other| is_alike(write, other)))
            && (!stops_early
                || sets_one_flag
                    && jumps(body) == 1
                    && writes.iter().all(|(place, _)| follows_write(body, place.slot)))
            && writes.iter().all(|(place, _)| {
                let filters = binders
                    .iter()
                    .flat_map(|binder| &binder.filter)
                    .chain(binders[1..].iter().map(|binder| &binder.source));
                filters.map(|expr| foreign_reads(expr, place.slot, own_index(place))).sum::<usize>()
                    + reads_in(body, place.slot, own_index(place))
                    == writes
                        .iter()
                        .filter(|(own, value)| own.slot == place.slot && own.path.is_empty() && !value.reads.is_empty())
                        .count()
            });
        if is_sound { Ok(()) } else { Err(binders[0].source.span) }
    }
}

fn is_int(expr: &Expr, number: i64) -> bool {
    matches!(expr.kind, ExprKind::Literal(Value::Int(own)) if own == number)
}

/// What it is one less than.
fn less_one(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Cached(_, inner) => less_one(inner),
        ExprKind::Apply(op @ (Op::Add | Op::Sub), sides) => {
            is_int(&sides[1], if *op == Op::Add { -1 } else { 1 }).then(|| &sides[0])
        }
        _ => None,
    }
}

fn is_slot(expr: &Expr, slot: Slot) -> bool {
    matches!(expr.kind, ExprKind::Slot(own) if own == slot)
}

/// The jumps in a loop's body, other than `continue`.
fn jumps(body: &[Stmt]) -> usize {
    let mut count = 0;
    Stmt::walk(body, &mut |stmt| count += usize::from(matches!(stmt, Stmt::Jump(Jump::Break | Jump::Return))));
    count
}

/// Whether a jump comes straight after an assignment to this slot.
fn follows_write(body: &[Stmt], slot: Slot) -> bool {
    let is_here = |two: &[Stmt]| matches!(two, [Stmt::Assign(place, _), Stmt::Jump(Jump::Break | Jump::Return)] if place.slot == slot);
    let is_inside = |stmt: &Stmt| matches!(stmt, Stmt::If(_, then, otherwise) if follows_write(then, slot) || follows_write(otherwise, slot));
    body.windows(2).any(is_here) || body.iter().any(is_inside)
}

/// How often a slot is read, other than at the index that the loop is at.
fn foreign_reads(expr: &Expr, slot: Slot, index: Option<Slot>) -> usize {
    match &expr.kind {
        ExprKind::Apply(Op::Index, sides)
            if is_slot(&sides[0], slot) && index.is_some_and(|index| is_slot(&sides[1], index)) =>
        {
            0
        }
        ExprKind::Slot(own) => usize::from(*own == slot),
        _ => {
            let mut count = 0;
            expr.for_each_child(&mut |child| count += foreign_reads(child, slot, index));
            count
        }
    }
}

fn reads_in(body: &[Stmt], slot: Slot, index: Option<Slot>) -> usize {
    let mut count = 0;
    body.iter().for_each(|stmt| stmt.for_each_child(&mut |expr| count += foreign_reads(expr, slot, index)));
    count
}

/// Whether two assignments to a variable give the same result in either order.
fn commute(slot: Slot, a: &Expr, b: &Expr) -> bool {
    let family = |value: &Expr| match &value.kind {
        ExprKind::Apply(op, sides) if sides.first().is_some_and(|first| is_slot(first, slot)) => match op {
            Op::Add | Op::Sub if value.ty == Type::Int => Some(Op::Add),
            Op::Or | Op::Insert => Some(Op::Or),
            Op::Sub | Op::Remove if matches!(value.ty, Type::Set(_)) => Some(Op::Remove),
            Op::And | Op::Xor | Op::Min | Op::Max => Some(*op),
            _ => None,
        },
        _ => None,
    };
    match (&a.kind, &b.kind) {
        (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
        _ => family(a).is_some() && family(a) == family(b),
    }
}

/// `None` if the result may depend on the order in another way.
fn applied(op: Op, operands: &[Expr], kinds: &[Kind]) -> Option<Kind> {
    use Kind::{Position, Same, Shuffled};
    let is_uniform = |expr: &Expr| {
        let inner = if let ExprKind::Cached(_, inner) = &expr.kind { inner } else { expr };
        matches!(inner.kind, ExprKind::Apply(Op::Copies, _))
    };
    match (op, kinds) {
        (Op::Sub, [Kind::Number, Same]) if is_int(&operands[1], 1) => Some(Position),
        _ if kinds.iter().all(|&kind| kind == Same) => Some(Same),
        (Op::Eq, [Position, Position] | [Kind::Number, Kind::Number]) => Some(Same),
        _ if kinds.iter().any(|&kind| kind != Same && kind != Shuffled) => None,
        (Op::Eq, [Shuffled, Same] | [Same, Shuffled]) if operands.iter().any(is_uniform) => Some(Same),
        (Op::In, [Same, Shuffled]) | (Op::Within | Op::Flood | Op::Distances | Op::Touching | Op::Shifted, _) => {
            Some(Same)
        }
        (Op::Count | Op::IsEmpty | Op::Set | Op::Region | Op::Sorted | Op::IsDistinct | Op::One | Op::IsLine, _) => {
            Some(Same)
        }
        (Op::Add | Op::List | Op::Reversed | Op::Flatten | Op::SortByKey | Op::Permutations, _)
        | (Op::Subsets, [Shuffled] | [Shuffled, Same]) => Some(Shuffled),
        _ => None,
    }
}
