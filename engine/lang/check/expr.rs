//! Expressions, other than operators and calls.

use super::builtins::{Meaning, builtin};
use super::code::{Expr, ExprKind, Fold, Op};
use super::conversion::conversion;
use super::member::member;
use super::scope::Binding;
use super::spec::{CASE, Setup};
use super::types::Type;
use super::{Checked, Checker, MAX_ERRORS, Stage, Typed, fail, signature, table};
use crate::lang::source::{Diagnostic, Span};
use crate::lang::syntax::ast::{self, ExprKind as Ast, TextPart};
use crate::lang::syntax::{MAX_DEPTH, chains};
use crate::lang::value::Value;
use std::sync::Arc;

/// The most expressions in a spec, once every use of a `def` is expanded.
pub const MAX_SIZE: usize = 200_000;
const MAX_TYPE_SIZE: usize = 200;

impl Typed {
    pub fn apply(op: Op, operands: impl Into<Vec<Expr>>, ty: Type, span: Span) -> Typed {
        Typed { expr: Expr::apply(op, operands, span), ty }
    }

    pub fn mismatch(&self, wanted: &str) -> Diagnostic {
        Diagnostic::error(format!("expected {wanted}, found {}", self.ty.described())).at(self.expr.span)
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
    pub fn coerced(self, wanted: &Type) -> Checked<Typed> {
        let span = self.expr.span;
        if let Some(ty) = self.ty.unify(wanted) {
            return Ok(Typed { expr: self.expr, ty });
        }
        match (wanted, self.ty.item()) {
            _ if *wanted == Type::region() && self.ty.is_cells() => {
                Ok(Typed::apply(Op::Region, [self.expr], wanted.clone(), span))
            }
            (Type::Set(member), Some(item)) if let Some(item) = item.unify(member) => {
                Ok(Typed::apply(Op::Set, [self.expr], Type::set(item), span))
            }
            _ => fail(
                conversion(&self.ty, wanted).into_iter().fold(self.mismatch(&wanted.described()), Diagnostic::hint),
            ),
        }
    }
}

impl<'a> Checker<'a> {
    pub fn expr(&mut self, expr: &'a ast::Expr) -> Checked<Typed> {
        let typed = self.nested(expr.span, |checker| checker.expr_kind(expr))?;
        if typed.ty.size(MAX_TYPE_SIZE) >= MAX_TYPE_SIZE {
            return fail(Diagnostic::error("the type of this value is nested too deeply").at(expr.span));
        }
        Ok(typed)
    }

    /// Counts one more level and one more expression, so that expanding `def`s cannot run away.
    pub fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.size += 1;
        if self.errors.len() >= MAX_ERRORS {
            return Err(None);
        }
        if self.size > MAX_SIZE || self.depth > MAX_DEPTH + MAX_DEPTH / 4 {
            let first = std::mem::replace(&mut self.size, 2 * MAX_SIZE) < 2 * MAX_SIZE;
            return Err(first.then(|| too_large(span)));
        }
        self.depth += 1;
        let result = check(self);
        self.depth -= 1;
        result
    }

    /// A second use of an expression. It counts toward the size, since copies of copies double at each level.
    pub fn copy(&mut self, expr: &Expr) -> Expr {
        fn size(expr: &mut Expr) -> usize {
            let mut total = 1;
            expr.for_each_child(&mut |child| total += size(child));
            total
        }
        if self.size > MAX_SIZE {
            self.report::<()>(fail(too_large(expr.span)));
            return Expr::literal(Value::None, expr.span);
        }
        let mut copy = expr.clone();
        self.size += size(&mut copy);
        copy
    }

    pub fn expect(&mut self, expr: &'a ast::Expr, wanted: &Type) -> Checked<Expr> {
        Ok(self.expr(expr)?.coerced(wanted)?.expr)
    }

    fn expr_kind(&mut self, expr: &'a ast::Expr) -> Checked<Typed> {
        let span = expr.span;
        match &expr.kind {
            Ast::Int(number) => Ok(Typed { expr: Expr::literal(Value::Int(*number), span), ty: Type::Int }),
            Ast::Text(parts) => self.template(parts, span),
            Ast::Name(name) => self.name(name, span),
            Ast::Parens(inner) => self.expr(inner),
            Ast::Prefix(operator, operand) => self.prefix(operator, operand, span),
            Ast::Infix(operator, left, right)
                if let Ast::Infix(earlier, _, middle) = &left.kind
                    && chains(earlier, operator) =>
            {
                let (first, middle, right) = (self.expr(left)?, self.expr(middle)?, self.expr(right)?);
                let second = middle.expr.span.to(right.expr.span);
                super::operator::infix("and", first, super::operator::infix(operator, middle, right, second)?, span)
            }
            Ast::Infix(operator, left, right) => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                // Lists are compared item by item, so order matters unless one has the same item throughout.
                let is_even = |side: &Typed| matches!(side.expr.kind, ExprKind::Apply(Op::Copies, _));
                if ["==", "!=", "<", "<=", ">", ">="].contains(operator) && !is_even(&left) && !is_even(&right) {
                    self.forbid_identity(&left).and_then(|()| self.forbid_identity(&right))?;
                }
                super::operator::infix(operator, left, right, span)
            }
            Ast::If(condition, then, otherwise) => {
                let (condition, then) = (self.expect(condition, &Type::Bool)?, self.expr(then)?);
                let otherwise = self.expr(otherwise)?.coerced(&then.ty);
                let otherwise =
                    otherwise.map_err(|error| error.map(|e| e.note("`then` and `else` must give the same type")))?;
                Ok(Typed { expr: Expr::choice(condition, then.expr, otherwise.expr, span), ty: otherwise.ty })
            }
            Ast::Member(of, name) => self.expr(of).and_then(|of| member(of, name, span)),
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
                    None => Expr::literal(Value::Int(0), span),
                };
                let end = match end {
                    Some(end) => offset(self.expect(end, &Type::Int)?, i64::from(*inclusive)),
                    None => Expr::apply(Op::Count, [self.copy(&of.expr)], span),
                };
                self.slice(of, start, end, span)
            }
            Ast::Record(entries) => {
                Self::distinct(entries.iter().flat_map(|(name, _)| name))?;
                let (mut values, mut fields) = (Vec::new(), Vec::new());
                for (name, value) in entries {
                    let value = self.expr(value)?;
                    values.push(value.expr);
                    fields.push((name.as_ref().map(|name| name.text.clone()), value.ty));
                }
                Ok(Typed::apply(Op::MakeRecord, values, Type::Record(Arc::new(fields)), span))
            }
            Ast::Copies(item, count) => {
                let (item, count) = (self.expr(item)?, self.expect(count, &Type::Int)?);
                Ok(Typed::apply(Op::Copies, [item.expr, count], Type::list(item.ty), span))
            }
            Ast::List(items, binders) => self.collection(items, binders, span, Self::expr),
            Ast::Set(items, binders) => {
                let list = self.collection(items, binders, span, Self::expr)?;
                Ok(Typed::apply(Op::Set, [list.expr.clone()], Type::set(list.item()?), span))
            }
            Ast::Table(entries, binders) => {
                let list = self.collection(entries, binders, span, |checker, (key, value)| {
                    Ok(pair(checker.expr(key)?, checker.expr(value)?))
                })?;
                let Type::Record(fields) = list.item()? else { return Err(None) };
                let ty = Type::Table(Arc::new(fields[0].1.clone()), Arc::new(fields[1].1.clone()));
                Ok(Typed::apply(Op::MakeTable, [list.expr], ty, span))
            }
        }
    }

    /// The list of these items, or of the one item for each binding.
    fn collection<T>(
        &mut self,
        items: &'a [T],
        binders: &'a [ast::Binder],
        span: Span,
        check: impl Fn(&mut Self, &'a T) -> Checked<Typed>,
    ) -> Checked<Typed> {
        if !binders.is_empty() {
            return self.scoped(|checker| {
                let binders = checker.binders(binders)?;
                let item = check(checker, &items[0])?;
                let expr = Expr::new(ExprKind::Fold(Fold::List, binders, Box::new(item.expr)), span);
                Ok(Typed { expr, ty: Type::list(item.ty) })
            });
        }
        let (mut values, mut ty) = (Vec::new(), Type::Unknown);
        for item in items {
            let item = check(self, item)?.coerced(&ty);
            let item = item.map_err(|error| error.map(|e| e.note("all items must have the same type")))?;
            values.push(item.expr);
            ty = item.ty;
        }
        Ok(Typed::apply(Op::MakeList, values, Type::list(ty), span))
    }

    fn template(&mut self, parts: &'a [TextPart], span: Span) -> Checked<Typed> {
        if let Some(text) = plain(parts) {
            return Ok(Typed { expr: Expr::literal(Value::text(&text), span), ty: Type::Text });
        }
        let part = |part: &'a TextPart| match part {
            TextPart::Plain(text) => Ok(Expr::literal(Value::text(text), span)),
            TextPart::Hole(expr) => self.hole(expr),
        };
        Ok(Typed::apply(Op::Format, parts.iter().map(part).collect::<Checked<Vec<_>>>()?, Type::Text, span))
    }

    /// A hole only writes its value, so the arms of its `if` or `else` may differ in type.
    fn hole(&mut self, expr: &'a ast::Expr) -> Checked<Expr> {
        let kind = match &expr.kind {
            Ast::If(condition, then, otherwise) => {
                ExprKind::If(Box::new([self.expect(condition, &Type::Bool)?, self.hole(then)?, self.hole(otherwise)?]))
            }
            Ast::Infix("else", value, fallback) => ExprKind::Else(Box::new([self.hole(value)?, self.hole(fallback)?])),
            _ => return Ok(self.expr(expr)?.expr),
        };
        Ok(Expr::new(kind, expr.span))
    }

    fn name(&mut self, name: &str, span: Span) -> Checked<Typed> {
        let Some(binding) = self.look_up(name, span) else {
            if self.names_board(name) {
                let no_values = Expr::literal(Value::list([]), span);
                return Ok(Typed::apply(Op::MakeGrid, [no_values], Type::grid(Type::Unknown), span));
            }
            let Some(builtin) = builtin(name) else { return fail(self.unknown_name(name, span)) };
            let kind = match builtin.meaning {
                Meaning::Value(value) => ExprKind::Literal(value()),
                _ if name == "case" => ExprKind::Constant(CASE),
                _ => {
                    let error =
                        Diagnostic::error(format!("`{name}` is a function, and needs its values in parentheses"));
                    return fail(error.at(span).hint(format!("as in `{name}{}`", builtin.signatures[0])));
                }
            };
            let ty = signature::instantiate(builtin.signatures[0], &Type::Unknown);
            return Ok(Typed { expr: Expr::new(kind, span), ty });
        };
        let mut value = match binding {
            Binding::Member { place, copy: Some(copy) } if self.stage == Stage::Rules => {
                Typed { expr: Expr::slot(copy, span), ty: place.ty }
            }
            // An assignment may have narrowed the variable's type since the alias was made.
            Binding::Alias(Typed { expr: Expr { kind: ExprKind::Slot(slot), .. }, .. }) | Binding::Variable(slot) => {
                Typed { expr: Expr::slot(slot, span), ty: self.slot_types[slot].clone() }
            }
            Binding::Fixed(value) | Binding::Alias(value) | Binding::Member { place: value, .. } => value,
            Binding::Def(def, sight) => return self.expand_function(def, sight, &[], span),
            Binding::Broken => return Err(None),
        };
        if self.stage != Stage::Start
            && self.spec.start.binders.iter().any(|binder| value.expr.reads.contains(&binder.slot))
        {
            let error = Diagnostic::error(format!("`{name}` chooses a start, so only an initial value can use it"));
            return fail(error.at(span).hint(format!("to remember it, write `state chosen = {name}`")));
        }
        if self.stage == Stage::Setup && value.expr.reads.iter().any(|&slot| self.is_state(slot)) {
            let error = Diagnostic::error(format!(
                "`{name}` differs from state to state, but this is worked out once for the case"
            ));
            return fail(error.at(span).hint("for a name that follows the state, write `def` in place of `let`"));
        }
        value.expr.span = span;
        Ok(value)
    }

    /// Whether this is the board that `board[rows, columns]` has declared.
    pub fn names_board(&self, name: &str) -> bool {
        name == "board" && self.spec.setup.iter().any(|step| matches!(step, Setup::Board(_)))
    }

    pub fn is_state(&self, slot: usize) -> bool {
        self.spec.variables.values().any(|variable| variable.slot == slot)
    }

    fn prefix(&mut self, operator: &str, operand: &'a ast::Expr, span: Span) -> Checked<Typed> {
        if operator == "not" {
            return Ok(Typed::apply(Op::Not, [self.expect(operand, &Type::Bool)?], Type::Bool, span));
        }
        match self.expr(operand)? {
            Typed { expr, ty: ty @ (Type::Int | Type::Dir) } => Ok(Typed::apply(Op::Neg, [expr], ty, span)),
            other => fail(other.mismatch("an int or a dir")),
        }
    }

    fn index(&mut self, of: Typed, index: Typed, span: Span) -> Checked<Typed> {
        let (key, item) = match &of.ty {
            Type::List(_) | Type::Text if let Some((first, last)) = index.expr.as_range() => {
                return self.slice(of, first.clone(), offset(last.clone(), 1), span);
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
            return Ok(Typed::apply(Op::Gather, [of.expr, index.expr], Type::list(item), span));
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
        Ok(match table::parts(&of.expr) {
            Some((values, keys)) => Typed { expr: self.entry(values, keys, index.expr, span), ty: item },
            None => Typed::apply(Op::Index, [of.expr, index.expr], item, span),
        })
    }

    fn slice(&mut self, of: Typed, start: Expr, end: Expr, span: Span) -> Checked<Typed> {
        if !matches!(of.ty, Type::List(_) | Type::Text) {
            return fail(of.mismatch("a list or text"));
        }
        self.forbid_identity(&of)?;
        Ok(Typed::apply(Op::Slice, [of.expr, start, end], of.ty, span))
    }

    pub fn forbid_identity(&self, list: &Typed) -> Checked<()> {
        let ExprKind::Slot(slot) = list.expr.kind else { return Ok(()) };
        let mut variables = self.spec.variables.iter();
        let alike =
            variables.find(|(_, v)| v.slot == slot && v.interchangeable.as_ref().is_some_and(|i| i.test.is_none()));
        match alike {
            Some((name, _)) if self.stage == Stage::Rules => {
                let error = Diagnostic::error(format!(
                    "the members of `{name}` are interchangeable, so a rule cannot go by their order"
                ));
                fail(
                    error
                        .at(list.expr.span)
                        .hint(format!("range over them, as in `move m(x in {name})` or `all(x in {name}: ...)`"))
                        .hint(format!("to compare them with a list, write `sorted({name})`")),
                )
            }
            _ => Ok(()),
        }
    }

    /// Text with no holes.
    pub fn plain_text(&self, expr: &ast::Expr) -> Checked<String> {
        let text = if let Ast::Text(parts) = &expr.kind { plain(parts) } else { None };
        text.ok_or_else(|| {
            Some(Diagnostic::error("this text cannot have `{...}` in it").at(expr.span).hint("write `\\{` for a brace"))
        })
    }
}

fn too_large(span: Span) -> Diagnostic {
    let error = Diagnostic::error("the spec is too large or too deep once each `def` is written out").at(span);
    error.hint("keep a value that is used many times in a `let`")
}

fn plain(parts: &[TextPart]) -> Option<String> {
    parts.iter().map(|part| if let TextPart::Plain(text) = part { Some(text.as_str()) } else { None }).collect()
}

pub fn offset(number: Expr, by: i64) -> Expr {
    let span = number.span;
    if by == 0 { number } else { Expr::apply(Op::Add, [number, Expr::literal(Value::Int(by), span)], span) }
}

pub fn pair(first: Typed, second: Typed) -> Typed {
    let span = first.expr.span.to(second.expr.span);
    let ty = Type::Record(Arc::new(vec![(None, first.ty), (None, second.ty)]));
    Typed::apply(Op::MakeRecord, [first.expr, second.expr], ty, span)
}
