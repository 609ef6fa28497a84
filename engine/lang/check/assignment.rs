//! Assignments, and the built-in procedures, which are rewritten as assignments.

use super::binder::root;
use super::builtins::Builtin;
use super::call::{Callee, with_usage};
use super::code::{Expr, ExprKind, Op, Place, Stmt};
use super::operator::infix;
use super::statement::unused_value;
use super::types::Type;
use super::{Checked, Checker, Role, Stage, fail, table};
use crate::lang::syntax::ast::{self, ExprKind as Ast, Name};
use crate::lang::{Diagnostic, Span, counted};
use std::sync::Arc;

/// The procedures that take an item out of a list, and can hand it on.
pub const REMOVERS: [&str; 3] = ["pop", "pop_front", "remove_at"];

/// The type of a variable, given that the part of it at this path has the type `part`.
fn narrowed(whole: &Type, path: &[(Op, Vec<Expr>)], part: Type) -> Type {
    let Some(((step, _), rest)) = path.split_first() else { return whole.unify(&part).unwrap_or(part) };
    let inner = |item: &Type| match (step, part.item()) {
        (Op::Gather | Op::Slice, Some(each)) => Arc::new(narrowed(item, rest, each)),
        _ => Arc::new(narrowed(item, rest, part.clone())),
    };
    match (whole, step) {
        (Type::List(item), _) => Type::List(inner(item)),
        (Type::Grid(item, legend), _) => Type::Grid(inner(item), legend.clone()),
        (Type::Table(key, value), _) => Type::Table(key.clone(), inner(value)),
        (Type::Record(fields), Op::Field(at)) => {
            let mut fields = fields.to_vec();
            fields[*at].1 = narrowed(&fields[*at].1, rest, part);
            Type::Record(Arc::new(fields))
        }
        _ => whole.clone(),
    }
}

impl<'a> Checker<'a> {
    pub fn assignment(
        &mut self,
        targets: &'a [ast::Expr],
        operator: Option<&str>,
        values: &'a [ast::Expr],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let targets: Vec<&ast::Expr> = match targets {
            [ast::Expr { kind: Ast::Record(places), .. }] => places.iter().map(|(_, place)| place).collect(),
            _ => targets.iter().collect(),
        };
        let values = match values {
            [value] => match self.taken(value, out)? {
                whole if targets.len() > 1 => self.spread(whole, out),
                whole => vec![whole],
            },
            _ => values.iter().map(|value| self.expr(value)).collect::<Checked<_>>()?,
        };
        if targets.len() != values.len() {
            let message =
                format!("this assigns {} to {}", counted(values.len(), "value"), counted(targets.len(), "place"));
            return fail(Diagnostic::error(message).at(span).hint("give one value for each, as in `a, b = b, a`"));
        }
        let mut pairs = Vec::new();
        for (target, value) in targets.into_iter().zip(values) {
            let target = self.target(target)?;
            let value = match operator {
                Some(operator) => infix(operator, target.clone(), value, span)?,
                None => value,
            };
            pairs.push((target, value));
        }
        self.assign_all(pairs, out)
    }

    /// The fields of a record, or else the value alone.
    fn spread(&mut self, whole: Expr, out: &mut Vec<Stmt>) -> Vec<Expr> {
        let (Type::Record(fields), span) = (whole.ty.clone(), whole.span) else { return vec![whole] };
        let record = self.kept(whole, out);
        let field = |(at, (_, ty)): (usize, &(_, Type))| Expr::apply(Op::Field(at), [record.clone()], ty.clone(), span);
        fields.iter().enumerate().map(field).collect()
    }

    /// Every index and value is worked out before anything is assigned.
    fn assign_all(&mut self, mut pairs: Vec<(Expr, Expr)>, out: &mut Vec<Stmt>) -> Checked<()> {
        if pairs.len() > 1 {
            for (target, value) in &mut pairs {
                *target = self.pinned(target.clone(), out);
                *value = self.kept(value.clone(), out);
            }
        }
        for (target, value) in pairs {
            let (value, place) = (value.coerced(&target.ty)?, self.place(target)?);
            self.scope.slot_types[place.slot] =
                narrowed(&self.scope.slot_types[place.slot], &place.path, value.ty.clone());
            out.push(Stmt::Assign(place, value));
        }
        Ok(())
    }

    fn target(&mut self, target: &'a ast::Expr) -> Checked<Expr> {
        let typed = self.expr(target)?;
        if let Ast::Index(of, _) | Ast::Slice { of, .. } = &target.kind
            && self.expr(of)?.ty == Type::Text
        {
            let error = error!("a part of text cannot be assigned").at(target.span);
            return fail(error.hint("write `word = word[..i] + letter + word[i + 1..]`, or keep a list of letters"));
        }
        if self.scope.is_place(target) {
            return Ok(typed);
        }
        let Some((name, role)) = root(target).and_then(|name| Some((name, self.scope.role_of(name)?))) else {
            return fail(
                error!("only a variable, or a part of one, can be assigned")
                    .at(target.span)
                    .hint("to compare, write `require a == b`"),
            );
        };

        let error = error!("the {role} `{name}` cannot be assigned").at(target.span);
        fail(error.hint(match role {
            Role::Field | Role::Param => format!("declare a `state` variable that starts as `{name}`, and change that"),
            Role::Constant => "if moves change it, declare it with `state` in place of `let`".to_owned(),
            Role::Def => "assign the state variable that it is worked out from".to_owned(),
            _ => format!("make a copy that can change, with `let copy = {name}`"),
        }))
    }

    /// The same place, with its indices fixed at what they are now.
    pub fn pinned(&mut self, place: Expr, out: &mut Vec<Stmt>) -> Expr {
        if table::parts(&place).is_some() {
            return place;
        }
        let place = table::unguarded(place);
        let ExprKind::Apply(op, mut operands) = place.kind else { return place };
        let mut pinned = vec![self.pinned(operands.remove(0), out)];
        pinned.extend(operands.into_iter().map(|operand| self.kept(operand, out)));
        Expr::apply(op, pinned, place.ty, place.span)
    }

    fn place(&self, expr: Expr) -> Checked<Place> {
        let span = expr.span;
        let refuse = |message: &str, hint: &str| fail(Diagnostic::error(message).at(span).hint(hint));
        match table::unguarded(expr).kind {
            ExprKind::Apply(Op::Keyed, _) => refuse(
                "a table in the state keeps its keys, so it is assigned one entry at a time",
                "write `for key in table { table[key] = ... }`",
            ),
            ExprKind::Slot(slot) if self.own_slots.is_some_and(|first| slot < first) => refuse(
                "a `def` that returns a value cannot change the state",
                "leave out its `return`, and call it on a line of its own",
            ),
            ExprKind::Slot(slot) if self.stage != Stage::Rules && self.scope.is_state(slot) => {
                refuse("only a move, `before` or `after` can change the state", "make a copy with `let`")
            }
            ExprKind::Slot(slot) => Ok(Place { slot, path: Vec::new(), span }),
            ExprKind::Apply(op @ (Op::Index | Op::Field(_) | Op::Gather | Op::Slice), mut operands) => {
                let mut place = self.place(operands.remove(0))?;
                if matches!(place.path.last(), Some((Op::Gather | Op::Slice, _))) {
                    return refuse("a part of a slice cannot be assigned", "index the list itself");
                }
                place.path.push((op, operands));
                Ok(Place { span, ..place })
            }
            ExprKind::Apply(Op::Axis(_), _) => refuse(
                "a row, column or layer cannot be assigned by itself",
                "move the whole cell, as in `c += down` or `c = cell(row, c.column)`",
            ),
            ExprKind::Apply(Op::Class, _) => refuse(
                "a class is worked out from the grid's symbols, and cannot be assigned",
                "write `grid[cell] = '.'`, or keep the class as a region of its own: `state boxes = board.box`",
            ),
            ExprKind::Apply(Op::Center, _) => {
                refuse("a piece's center cannot be assigned", "move the whole piece, as in `piece += d`")
            }
            _ => refuse("this is worked out from a variable, and cannot be assigned", "assign the whole variable"),
        }
    }

    pub fn procedure(
        &mut self,
        name: &Name,
        arguments: &'a [ast::Expr],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let builtin = match self.callee(name)? {
            Callee::Def(def, sight) => return self.expand_procedure(def, sight, arguments, span, out),
            Callee::Builtin(builtin) if builtin.group == "Statements" => builtin,
            Callee::Builtin(_) => return self.call(name, arguments, span).and_then(|_| fail(unused_value(span))),
        };
        self.built_in_procedure(builtin, arguments, span, out).map(drop)
    }

    /// A value, which may be the item that a procedure removes from a list.
    pub fn taken(&mut self, value: &'a ast::Expr, out: &mut Vec<Stmt>) -> Checked<Expr> {
        if let Ast::Call(name, arguments) = &value.kind
            && REMOVERS.contains(&name.text.as_str())
            && let Callee::Builtin(builtin) = self.callee(name)?
        {
            let mut removal = Vec::new();
            let item = self.built_in_procedure(builtin, arguments, value.span, &mut removal)?.ok_or(None)?;
            let item = self.kept(item, out);
            out.extend(removal);
            return Ok(item);
        }
        self.expr(value)
    }

    /// Gives the item that it removes, as that is read beforehand.
    fn built_in_procedure(
        &mut self,
        builtin: &Builtin,
        arguments: &'a [ast::Expr],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Checked<Option<Expr>> {
        let misuse = || with_usage(error!("`{}` cannot take these values", builtin.name).at(span), builtin);
        let target = self.target(arguments.first().ok_or_else(misuse)?)?;
        let (list, int) = (target.clone(), |number| Expr::int(number, span));
        let count = list.clone().count(span);
        // What is left before and after the place that changes, and the item to add or the index to remove.
        let (before, after, item) = match (builtin.name, arguments, &target.ty) {
            ("swap", [_, other], _) => {
                let other = self.target(other)?;
                return self.assign_all(vec![(target.clone(), other.clone()), (other, target)], out).map(|()| None);
            }
            (_, _, Type::Set(_)) => return fail(misuse().hint("a set changes by `set += item` and `set -= item`")),
            (_, _, ty) if !matches!(ty, Type::List(_)) => return fail(misuse()),
            ("push", [_, item], _) => (Some(list.clone()), None, Ok(item)),
            ("push_front", [_, item], _) => (None, Some(list.clone()), Ok(item)),
            (name, [_, rest @ ..], _) => {
                let slice =
                    |start, end| Some(Expr::apply(Op::Slice, [list.clone(), start, end], list.ty.clone(), span));
                match (name, rest) {
                    ("pop", []) => (slice(int(0), count.clone().plus(-1)), None, Err(count.plus(-1))),
                    ("pop_front", []) => (None, slice(int(1), count), Err(int(0))),
                    ("insert", [index, item]) => {
                        let at = self.expect(index, &Type::Int)?;
                        (slice(int(0), at.clone()), slice(at, count), Ok(item))
                    }
                    ("remove_at", [index]) => {
                        let at = self.expect(index, &Type::Int)?;
                        (slice(int(0), at.clone()), slice(at.clone().plus(1), count), Err(at))
                    }
                    _ => return fail(misuse()),
                }
            }
            _ => return fail(misuse()),
        };
        let (mut ty, mut added, mut removed) = (target.item()?, None, None);
        match item {
            Ok(item) => {
                let item = self.taken(item, out)?.coerced(&ty)?;
                (ty, added) = (item.ty.clone(), Some(item.alone(span)));
            }
            Err(at) => removed = Some(Expr::apply(Op::Index, [list, at], ty.clone(), span)),
        }
        let join = |a, b| Expr::apply(Op::Add, [a, b], Type::list(ty.clone()), span);
        let value = [before, added, after].into_iter().flatten().reduce(join).ok_or(None)?;
        self.assign_all(vec![(target, value)], out).map(|()| removed)
    }
}
