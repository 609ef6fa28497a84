//! Expressions, other than operators and calls.

use super::builtins::{Meaning, builtin};
use super::code::{Expr, ExprKind, Op};
use super::conversion::conversion;
use super::scope::{Binding, distinct};
use super::spec::CASE;
use super::types::Type;
use super::{Checked, Checker, Nested, Stage, fail, signature, table};
use crate::lang::syntax::ast::{self, ExprKind as Ast, TextPart};
use crate::lang::syntax::chains;
use crate::lang::{Diagnostic, Span, Value};
use std::sync::Arc;

const MAX_TYPE_SIZE: usize = 200;

impl Expr {
    pub fn mismatch(&self, wanted: &str) -> Diagnostic {
        error!("expected {wanted}, found {}", self.ty.described()).at(self.span)
    }

    pub fn item(&self) -> Checked<Type> {
        let error = || self.mismatch("a range, list, set or other collection");
        match (&self.ty, self.ty.item()) {
            (_, Some(item)) => Ok(item),
            (Type::Int, _) => fail(error().hint("for the numbers below `n`, write `0..n`")),
            _ => fail(error()),
        }
    }

    /// The value as a `wanted`. A collection serves as a set, and anything that covers cells as a region.
    pub fn coerced(self, wanted: &Type) -> Checked<Expr> {
        let span = self.span;
        if let Some(ty) = self.ty.unify(wanted) {
            return Ok(Expr { ty, ..self });
        }
        match (wanted, self.ty.item()) {
            _ if *wanted == Type::region() && self.ty.is_cells() => {
                Ok(Expr::apply(Op::Region, [self], wanted.clone(), span))
            }
            (Type::Set(member), Some(item)) if let Some(item) = item.unify(member) => {
                Ok(Expr::apply(Op::Set, [self], Type::set(item), span))
            }
            _ => fail(
                conversion(&self.ty, wanted).into_iter().fold(self.mismatch(&wanted.described()), Diagnostic::hint),
            ),
        }
    }
}

impl<'a> Checker<'a> {
    pub fn expr(&mut self, expr: &'a ast::Expr) -> Checked<Expr> {
        let typed = self.nested(expr.span, |checker| checker.expr_kind(expr))?;
        if typed.ty.size(MAX_TYPE_SIZE) >= MAX_TYPE_SIZE {
            return fail(error!("the type of this value is nested too deeply").at(expr.span));
        }
        Ok(typed)
    }

    /// Counts one more level and one more expression, so that expanding `def`s cannot run away.
    pub fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.mistakes.is_full() {
            return Err(None);
        }
        self.expansion.enter(span)?;
        let result = check(self);
        self.expansion.leave();
        result
    }

    pub fn expect(&mut self, expr: &'a ast::Expr, wanted: &Type) -> Checked<Expr> {
        self.expr(expr)?.coerced(wanted)
    }

    fn expr_kind(&mut self, expr: &'a ast::Expr) -> Checked<Expr> {
        let span = expr.span;
        match &expr.kind {
            Ast::Int(number) => Ok(Expr::int(*number, span)),
            Ast::Text(parts) => self.template(parts, span),
            Ast::Name(name) => self.name(name, span),
            Ast::Parens(inner) => self.expr(inner),
            Ast::Prefix(operator, operand) => self.prefix(operator, operand, span),
            Ast::Infix(operator, left, right)
                if let Ast::Infix(earlier, _, middle) = &left.kind
                    && chains(earlier, operator) =>
            {
                let (first, middle, right) = (self.expr(left)?, self.expr(middle)?, self.expr(right)?);
                let second = middle.span.to(right.span);
                super::operator::infix("and", first, self.exact_infix(operator, middle, right, second)?, span)
            }
            Ast::Infix(operator, left, right) => {
                self.watch_infix(operator, left, right)?;
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                // Lists are compared item by item, so order matters unless one has the same item throughout.
                let is_even = |side: &Expr| matches!(side.kind, ExprKind::Apply(Op::Copies, _));
                if ["==", "!=", "<", "<=", ">", ">="].contains(operator) && !is_even(&left) && !is_even(&right) {
                    self.forbid_identity(&left).and_then(|()| self.forbid_identity(&right))?;
                }
                self.exact_infix(operator, left, right, span)
            }
            Ast::Matches(subject, patterns) => self.matches(subject, patterns, span),
            Ast::Unmatched(..) => Err(None),
            Ast::If(_, last, rest) if let Ast::Unmatched(subject, patterns) = &rest.kind => {
                self.require_every_value(subject, patterns).and_then(|()| self.expr(last))
            }
            Ast::If(condition, then, otherwise) => {
                self.watch_fallback(otherwise);
                let (condition, then) = (self.expect(condition, &Type::Bool)?, self.expr(then)?);
                let otherwise = self.expr(otherwise)?.coerced(&then.ty);
                let otherwise =
                    otherwise.map_err(|error| error.map(|e| e.note("`then` and `else` must give the same type")))?;
                let ty = otherwise.ty.clone();
                Ok(Expr::choice(condition, then, otherwise, ty, span))
            }
            Ast::Member(of, name) => self.expr(of).and_then(|of| self.exact_member(of, name, span)),
            Ast::Call(name, arguments) => self.call(name, arguments, span),
            Ast::Fold(name, binders, body) => self.fold_call(name, binders, body.as_deref(), span),
            Ast::Index(of, index) => {
                let (of, index) = (self.expr(of)?, self.expr(index)?);
                self.index(of, index, span)
            }
            Ast::Slice { of, start, end, inclusive } => {
                let of = self.expr(of)?;
                let start = match start {
                    Some(start) => self.expect(start, &Type::Int)?,
                    None => Expr::int(0, span),
                };
                let end = match end {
                    Some(end) => self.expect(end, &Type::Int)?.plus(i64::from(*inclusive)),
                    None => self.expansion.copy(&of)?.count(span),
                };
                self.slice(of, start, end, span)
            }
            Ast::Record(entries) => {
                distinct(entries.iter().flat_map(|(name, _)| name))?;
                let (mut values, mut fields) = (Vec::new(), Vec::new());
                for (name, value) in entries {
                    let value = self.expr(value)?;
                    fields.push((name.as_ref().map(|name| name.text.clone()), value.ty.clone()));
                    values.push(value);
                }
                Ok(Expr::apply(Op::MakeRecord, values, Type::Record(Arc::new(fields)), span))
            }
            Ast::Copies(item, count) => {
                let (item, count) = (self.expr(item)?, self.expect(count, &Type::Int)?);
                let ty = Type::list(item.ty.clone());
                Ok(Expr::apply(Op::Copies, [item, count], ty, span))
            }
            Ast::List(items, binders) => self.collection(items, binders, span, Self::expr),
            Ast::Set(items, binders) => {
                let list = self.collection(items, binders, span, Self::expr)?;
                let ty = Type::set(list.item()?);
                Ok(Expr::apply(Op::Set, [list], ty, span))
            }
            Ast::Table(entries, binders) => {
                let list = self.collection(entries, binders, span, |checker, (key, value)| {
                    Ok(pair(checker.expr(key)?, checker.expr(value)?))
                })?;
                let Type::Record(fields) = list.item()? else { return Err(None) };
                let ty = Type::Table(Arc::new(fields[0].1.clone()), Arc::new(fields[1].1.clone()));
                Ok(Expr::apply(Op::MakeTable, [list], ty, span))
            }
        }
    }

    /// The list of these items, or of the one item for each binding.
    fn collection<T>(
        &mut self,
        items: &'a [T],
        binders: &'a [ast::Binder],
        span: Span,
        check: impl Fn(&mut Self, &'a T) -> Checked<Expr>,
    ) -> Checked<Expr> {
        if !binders.is_empty() {
            return self.scoped(|checker| {
                let binders = checker.binders(binders)?;
                Ok(check(checker, &items[0])?.for_each(binders, span))
            });
        }
        let (mut values, mut ty) = (Vec::new(), Type::Unknown);
        for item in items {
            let item = check(self, item)?.coerced(&ty);
            let item = item.map_err(|error| error.map(|e| e.note("all items must have the same type")))?;
            ty = item.ty.clone();
            values.push(item);
        }
        Ok(Expr::apply(Op::MakeList, values, Type::list(ty), span))
    }

    fn template(&mut self, parts: &'a [TextPart], span: Span) -> Checked<Expr> {
        if let Some(text) = plain(parts) {
            return Ok(Expr::text(&text, span));
        }
        let part = |part: &'a TextPart| match part {
            TextPart::Plain(text) => Ok(Expr::text(text, span)),
            TextPart::Hole(expr) => self.hole(expr),
        };
        Ok(Expr::apply(Op::Format, parts.iter().map(part).collect::<Checked<Vec<_>>>()?, Type::Text, span))
    }

    /// A hole only writes its value, so the arms of its `if` or `else` may differ in type.
    pub fn hole(&mut self, expr: &'a ast::Expr) -> Checked<Expr> {
        let kind = match &expr.kind {
            Ast::If(condition, then, otherwise) if !matches!(otherwise.kind, Ast::Unmatched(..)) => {
                ExprKind::If(Box::new([self.expect(condition, &Type::Bool)?, self.hole(then)?, self.hole(otherwise)?]))
            }
            Ast::Infix("else", value, fallback) => {
                self.watch_fallback(fallback);
                ExprKind::Else(Box::new([self.hole(value)?, self.hole(fallback)?]))
            }
            _ => return self.expr(expr).map(super::results::written),
        };
        Ok(Expr::new(kind, Type::Unknown, expr.span))
    }

    pub fn name(&mut self, name: &str, span: Span) -> Checked<Expr> {
        let Some(binding) = self.scope.look_up(name, span) else {
            if self.scope.names_board(name) {
                let no_values = Expr::literal(Value::list([]), Type::list(Type::Unknown), span);
                return Ok(Expr::apply(Op::MakeGrid, [no_values], Type::grid(Type::Unknown), span));
            }
            let Some(builtin) = builtin(name) else { return fail(self.scope.unknown_name(name, span)) };
            let kind = match builtin.meaning {
                Meaning::Value(value) => ExprKind::Literal(value()),
                _ if name == "case" => ExprKind::Constant(CASE),
                _ => {
                    let error = error!("`{name}` is a function, and needs its values in parentheses");
                    return fail(error.at(span).hint(format!("as in `{name}{}`", builtin.signatures[0])));
                }
            };
            let ty = signature::instantiate(builtin.signatures[0], &Type::Unknown);
            return Ok(Expr::new(kind, ty, span));
        };
        let mut value = match binding {
            Binding::Member { place, copy: Some(copy) } if self.stage == Stage::Rules => {
                Expr::new(ExprKind::Slot(copy), place.ty, span)
            }
            // An assignment may have narrowed the variable's type since the alias was made.
            Binding::Alias(Expr { kind: ExprKind::Slot(slot), .. }) | Binding::Variable(slot) => {
                self.scope.slot(slot, span)
            }
            Binding::Fixed(value) | Binding::Alias(value) | Binding::Member { place: value, .. } => value,
            Binding::Members { list, positions } => self.chosen_members(list, positions, span),
            Binding::Def(def, sight) => return self.expand_function(def, sight, &[], span),
            Binding::Broken => return Err(None),
        };
        if self.stage != Stage::Start && self.scope.start_choices.iter().any(|slot| value.reads.contains(slot)) {
            let error = error!("`{name}` chooses a start, so only an initial value can use it");
            return fail(error.at(span).hint(format!("to remember it, write `state chosen = {name}`")));
        }
        if self.stage == Stage::Setup && value.reads.iter().any(|&slot| self.scope.is_state(slot)) {
            let error = error!("`{name}` differs from state to state, but this is worked out once for the case");
            return fail(error.at(span).hint("for a name that follows the state, write `def` in place of `let`"));
        }
        value.span = span;
        Ok(value)
    }

    fn prefix(&mut self, operator: &str, operand: &'a ast::Expr, span: Span) -> Checked<Expr> {
        if operator == "not" {
            return Ok(Expr::apply(Op::Not, [self.expect(operand, &Type::Bool)?], Type::Bool, span));
        }
        let operand = self.expr(operand)?;
        match operand.ty.clone() {
            ty @ (Type::Int | Type::Dir) => Ok(Expr::apply(Op::Neg, [operand], ty, span)),
            _ => fail(operand.mismatch("an int or a dir")),
        }
    }

    fn index(&mut self, of: Expr, index: Expr, span: Span) -> Checked<Expr> {
        let (key, item) = match &of.ty {
            Type::List(_) | Type::Text if let Some((first, last)) = index.as_range() => {
                return self.slice(of, first.clone(), last.clone().plus(1), span);
            }
            Type::List(item) => (Type::Int, (**item).clone()),
            Type::Text => (Type::Int, Type::Text),
            Type::Grid(item, _) => (Type::Cell, (**item).clone()),
            Type::Table(key, value) => ((**key).clone(), (**value).clone()),
            Type::Set(member) if **member == Type::Unknown => {
                let error = of.mismatch("a list, grid, table or text").note("`{}` is an empty set");
                return fail(error.hint("start a table with its keys, as in `{key: 0 for key in keys}`"));
            }
            Type::Set(_) => {
                return fail(of.mismatch("a list, grid, table or text").hint("to test a set, write `x in set`"));
            }
            Type::Cell | Type::Dir => {
                return fail(of.mismatch("a list, grid, table or text").hint("write `.row` and `.column`"));
            }
            Type::Record(_) => {
                return fail(
                    of.mismatch("a list, grid, table or text")
                        .hint("a record's values are `.0`, `.1` and so on, or their names"),
                );
            }
            _ => return fail(of.mismatch("a list, grid, table or text")),
        };
        self.forbid_identity(&of)?;
        if index.ty.unify(&key).is_none() && index.ty.item().is_some_and(|each| each.unify(&key).is_some()) {
            return Ok(Expr::apply(Op::Gather, [of, index], Type::list(item), span));
        }
        let by_cell = key == Type::Cell;
        let index = index.coerced(&key);
        let advise = |e: Diagnostic| {
            if by_cell && e.hints.is_empty() {
                e.hint("a grid is indexed by a cell: write `grid[cell(row, column)]`")
            } else {
                e
            }
        };
        let index = index.map_err(|error| error.map(advise))?;
        match table::parts(&of) {
            Some((values, keys)) => self.entry(values, keys, index, item, span),
            None => Ok(Expr::apply(Op::Index, [of, index], item, span)),
        }
    }

    fn slice(&mut self, of: Expr, start: Expr, end: Expr, span: Span) -> Checked<Expr> {
        if !matches!(of.ty, Type::List(_) | Type::Text) {
            return fail(of.mismatch("a list or text"));
        }
        self.forbid_identity(&of)?;
        let ty = of.ty.clone();
        Ok(Expr::apply(Op::Slice, [of, start, end], ty, span))
    }

    pub fn forbid_identity(&self, list: &Expr) -> Checked<()> {
        let ExprKind::Slot(slot) = list.kind else { return Ok(()) };
        match self.scope.interchangeable.get(&slot) {
            Some(name) if self.stage == Stage::Rules => {
                let error = error!("the members of `{name}` are interchangeable, so a rule cannot go by their order");
                fail(
                    error
                        .at(list.span)
                        .hint(format!("range over them, as in `move m(x in {name})` or `all(x in {name}: ...)`"))
                        .hint(format!("to compare them with a list, write `sorted({name})`")),
                )
            }
            _ => Ok(()),
        }
    }
}

fn plain(parts: &[TextPart]) -> Option<String> {
    parts.iter().map(|part| if let TextPart::Plain(text) = part { Some(text.as_str()) } else { None }).collect()
}

pub fn pair(first: Expr, second: Expr) -> Expr {
    let span = first.span.to(second.span);
    let ty = Type::Record(Arc::new(vec![(None, first.ty.clone()), (None, second.ty.clone())]));
    Expr::apply(Op::MakeRecord, [first, second], ty, span)
}

/// Text with no holes.
pub fn plain_text(expr: &ast::Expr) -> Checked<String> {
    let text = if let Ast::Text(parts) = &expr.kind { plain(parts) } else { None };
    text.ok_or_else(|| {
        Some(Diagnostic::error("this text cannot have `{...}` in it").at(expr.span).hint("write `\\{` for a brace"))
    })
}
