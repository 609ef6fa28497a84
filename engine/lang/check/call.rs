//! Calls of built-ins and of the author's `def`s.

use super::assignment::REMOVERS;
use super::builtins::{Builtin, Meaning, builtin};
use super::code::{Binder, Expr, ExprKind, Fold, Op, Stmt};
use super::conversion::conversion;
use super::expr::pair;
use super::jump::gives_value;
use super::results::decimal;
use super::scope::Binding;
use super::types::Type;
use super::{Checked, Checker, Nested, Role, Stage, fail, signature};
use crate::lang::syntax::ast::{self, DefBody, Name};
use crate::lang::{Diagnostic, Kind, Span, counted, listed, shortened};

/// The built-ins whose result goes by the order of a list.
const BY_POSITION: [&str; 7] = ["first", "last", "find", "rotated", "chunks", "join", "repeated"];

pub enum Callee<'a> {
    /// With the number of names that it can see.
    Def(&'a ast::Def, usize),
    Builtin(&'static Builtin),
}

impl<'a> Checker<'a> {
    /// The author's `def` of this name. A variable does not hide a built-in function, since it cannot be called.
    pub fn callee(&mut self, name: &Name) -> Checked<Callee<'a>> {
        let own = self.scope.peek(&name.text).map(|entry| entry.binding.clone());
        match (own, builtin(&name.text)) {
            (Some(Binding::Def(def, sight)), known) if def.parameters.is_some() || known.is_none() => {
                self.scope.look_up(&name.text, name.span);
                Ok(Callee::Def(def, sight))
            }
            (Some(Binding::Broken), _) => Err(None),
            (_, Some(builtin)) if builtin.signatures[0].starts_with('(') => Ok(Callee::Builtin(builtin)),
            (None, None) if self.scope.lost_words.contains(name.text.as_str()) => Err(None),
            (None, None) => fail(self.scope.unknown_name(&name.text, name.span)),
            _ => {
                let error = error!("`{}` is not a function", name.text).at(name.span);
                fail(error.hint("an item of a list or grid is written with square brackets"))
            }
        }
    }

    pub fn call(&mut self, name: &Name, arguments: &'a [ast::Expr], span: Span) -> Checked<Expr> {
        let builtin = match self.callee(name)? {
            Callee::Def(def, sight) => return self.expand_function(def, sight, arguments, span),
            Callee::Builtin(builtin) => builtin,
        };
        let values = arguments.iter().map(|argument| self.expr(argument)).collect::<Checked<Vec<_>>>()?;
        if let ([list, ..], true) = (&values[..], BY_POSITION.contains(&builtin.name)) {
            self.forbid_identity(list)?;
        }
        match (builtin.name, builtin.meaning) {
            ("number", _) => self.number(values, span),
            ("min" | "max", _) if values.len() >= 2 => {
                let op = if builtin.name == "min" { Op::Min } else { Op::Max };
                let ty = values
                    .iter()
                    .try_fold(Type::Unknown, |ty, value| value.clone().coerced(&ty).map(|both| both.ty))?;
                ordered(Expr::apply(op, values, ty, span))
            }
            (_, Meaning::Op(op @ (Op::Rounded | Op::Truncated))) if values.len() == 2 => decimal(op, values, span),
            (_, Meaning::Shorthand) => self.shorthand(builtin, values, span),
            (_, Meaning::Op(op)) => {
                let (operands, ty) = resolve(builtin, values, span)?;
                Ok(Expr::apply(op, operands, ty, span))
            }
            (_, Meaning::Fold(fold)) => {
                let (mut operands, ty) = resolve(builtin, values, span)?;
                let slot = self.scope.new_slot(ty.clone());
                let binders = vec![Binder::new(slot, operands.remove(0), None)];
                ordered(Expr::fold(fold, binders, self.scope.slot(slot, span), ty, span))
            }
            (name, _) if REMOVERS.contains(&name) => fail(
                error!("`{name}` changes its list, so it cannot be a part of a larger value")
                    .at(span)
                    .hint(format!("write `let item = {}` on a line above", self.scope.sources.slice(span))),
            ),
            _ if builtin.group == "Statements" => {
                fail(error!("`{}` gives no value", builtin.name).at(span).hint("write it on a line of its own"))
            }
            _ => fail(with_usage(error!("`{}` takes `name in values: ...`", builtin.name).at(span), builtin)),
        }
    }

    fn number(&mut self, mut values: Vec<Expr>, span: Span) -> Checked<Expr> {
        if !matches!(self.stage, Stage::Text | Stage::Drawing) {
            return fail(
                error!("`number` is for labels and drawings: a rule cannot ask which member is which").at(span),
            );
        }
        if let (Some(Expr { kind: ExprKind::Apply(Op::Index, mut operands), .. }), None) = (values.pop(), values.pop())
            && let ExprKind::Slot(list) = operands[0].kind
        {
            return Ok(Expr::new(ExprKind::Number(list, Box::new(operands.remove(1))), Type::Int, span));
        }
        fail(error!("`number` takes one parameter that ranges over a list of the state").at(span))
    }

    pub fn fold_call(
        &mut self,
        name: &Name,
        binders: &'a [ast::Binder],
        body: Option<&'a ast::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let builtin = match self.callee(name)? {
            Callee::Builtin(builtin) if builtin.signatures.iter().any(|one| one.contains(" in ")) => builtin,
            _ => {
                let error = error!("`{}` does not take `name in values`", name.text).at(name.span);
                return fail(error.hint("pass it a list: `[value for x in xs where test]`"));
            }
        };
        self.scoped(|checker| {
            let mut binders = checker.binders(binders)?;
            let last = binders.len() - 1;
            let item = checker.scope.slot(binders[last].slot, span);
            let stated = body.map(|body| checker.expr(body)).transpose()?;
            let value = stated.clone().unwrap_or(item.clone());
            let ty = value.ty.clone();
            Ok(match (builtin.name, builtin.meaning) {
                ("count", _) => {
                    if let Some(test) = stated.map(|test| test.coerced(&Type::Bool)).transpose()? {
                        let filter = binders[last].filter.take();
                        binders[last].filter = filter.into_iter().chain([test]).reduce(Expr::and);
                    }
                    Expr::fold(Fold::Sum, binders, Expr::int(1, span), Type::Int, span)
                }
                ("any", _) if stated.is_none() => {
                    Expr::fold(Fold::Any, binders, Expr::truth(true, span), Type::Bool, span)
                }
                ("all", _) if stated.is_none() => {
                    return fail(
                        error!("`all` needs its test after a colon").at(span).hint("write `all(x in xs: test)`"),
                    );
                }
                (_, Meaning::Fold(fold @ (Fold::All | Fold::Any))) => {
                    Expr::fold(fold, binders, value.coerced(&Type::Bool)?, Type::Bool, span)
                }
                ("sum", _) => Expr::fold(Fold::Sum, binders, value.coerced(&Type::Int)?, Type::Int, span),
                (_, Meaning::Fold(fold)) => ordered(Expr::fold(fold, binders, value, ty, span))?,
                ("first", _) => Expr::fold(Fold::First, binders, value, ty, span),
                ("last", _) => Expr::fold(Fold::Last, binders, value, ty, span),
                ("list", _) => value.for_each(binders, span),
                ("set", _) => Expr::apply(Op::Set, [value.for_each(binders, span)], Type::set(ty), span),
                ("sorted", _) => {
                    let ty = Type::list(item.ty.clone());
                    Expr::apply(Op::SortByKey, [pair(value, item).for_each(binders, span)], ty, span)
                }
                ("grouped", _) => {
                    let ty = Type::Table(ty.into(), Type::list(item.ty.clone()).into());
                    Expr::apply(Op::Group, [pair(value, item).for_each(binders, span)], ty, span)
                }
                ("grid", _) => {
                    let entries = pair(item.coerced(&Type::Cell)?, value).for_each(binders, span);
                    Expr::apply(Op::MakeGrid, [entries], Type::grid(ty), span)
                }
                _ if last > 0 => return fail(error!("`closure` takes one `name in seeds`").at(span)),
                _ => {
                    let member = value
                        .item()?
                        .unify(&item.ty)
                        .ok_or_else(|| value.mismatch(&format!("a collection of {}", item.ty)))?;
                    Expr::fold(Fold::Closure, binders, value, Type::set(member), span)
                }
            })
        })
    }

    pub fn expand_function(
        &mut self,
        def: &'a ast::Def,
        sight: usize,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        if let DefBody::Block(block) = &def.body
            && !gives_value(&block.kind)
        {
            let error = error!("`{}` gives no value", def.name.text).at(span);
            return fail(error.hint("end it with `return value`, or call it on a line of its own"));
        }
        let (mut body, first_own) = (Vec::new(), self.scope.slot_types.len());
        let bindings =
            self.arguments(def, arguments, span, |checker, _, argument| checker.copied(argument, &mut body))?;
        let outer = self.own_slots.replace(first_own);
        let value = self.inside(def, sight, bindings, span, |checker| match &def.body {
            DefBody::Expr(result) => checker.expr(result),
            DefBody::Block(block) => checker.function_body(&def.name, &block.kind, &mut body),
        });
        self.own_slots = outer;
        let value = value?;
        self.scope.symbol_of(&def.name).ty.get_or_insert_with(|| value.ty.clone());
        // Wrapped even with no statements, so that the result is never taken for a place.
        Ok(value.after(body, span))
    }

    /// A procedure that assigns a parameter changes the variable that it was given.
    pub fn expand_procedure(
        &mut self,
        def: &'a ast::Def,
        sight: usize,
        arguments: &'a [ast::Expr],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let statements = match &def.body {
            DefBody::Block(block) if !gives_value(&block.kind) => &block.kind,
            _ => return fail(super::statement::unused_value(span)),
        };
        let bindings = self.arguments(def, arguments, span, |checker, name, argument| {
            if checker.scope.is_place(argument) && checker.effects.assigns(statements, &name.text) {
                let place = checker.expr(argument)?;
                return Ok(Binding::Alias(checker.pinned(place, out)));
            }
            checker.copied(argument, out)
        })?;
        self.inside(def, sight, bindings, span, |checker| {
            out.extend(checker.body(statements, None));
            Ok(())
        })
    }

    fn copied(&mut self, argument: &'a ast::Expr, out: &mut Vec<Stmt>) -> Checked<Binding<'a>> {
        let value = self.expr(argument)?;
        Ok(Binding::Variable(self.stored(value, out)))
    }

    fn arguments(
        &mut self,
        def: &'a ast::Def,
        arguments: &'a [ast::Expr],
        span: Span,
        mut bind: impl FnMut(&mut Self, &Name, &'a ast::Expr) -> Checked<Binding<'a>>,
    ) -> Checked<Vec<Binding<'a>>> {
        let parameters = def.parameters.as_deref().unwrap_or_default();
        if parameters.len() != arguments.len() {
            let message = format!(
                "`{}` takes {}, but is given {}",
                def.name.text,
                counted(parameters.len(), "value"),
                arguments.len()
            );
            let names: Vec<&str> = parameters.iter().map(|name| name.text.as_str()).collect();
            return fail(Diagnostic::error(message).at(span).hint(format!(
                "it is declared as `{}({})`",
                def.name.text,
                names.join(", ")
            )));
        }
        parameters.iter().zip(arguments).map(|(name, argument)| bind(self, name, argument)).collect()
    }

    /// Checks a `def`'s body where only its parameters, and what was declared before it, are in sight.
    fn inside<T>(
        &mut self,
        def: &'a ast::Def,
        sight: usize,
        bindings: Vec<Binding<'a>>,
        call: Span,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.scope.hidden.push(sight..self.scope.len());
        let (enclosing, known) = (std::mem::take(&mut self.enclosing), self.mistakes.errors.len());
        let mut result = self.scoped(|checker| {
            for (name, binding) in def.parameters.iter().flatten().zip(bindings) {
                checker.scope.declare(name, Role::Parameter, binding);
            }
            check(checker)
        });
        self.enclosing = enclosing;
        self.scope.hidden.pop();
        let written = shortened(self.scope.sources.slice(call), 60);
        let explain = |error: &mut Diagnostic| {
            if error.notes.is_empty() && def.parameters.is_some() && error.kind != Kind::UnknownName {
                error.notes.push(format!("`{}` is used as `{written}`", def.name.text));
            }
        };
        self.mistakes.errors[known..].iter_mut().chain(result.as_mut().err().into_iter().flatten()).for_each(explain);
        result
    }
}

/// Refuses the least or greatest of variants, which would go by their spelling.
fn ordered(result: Expr) -> Checked<Expr> {
    let Type::Enum(name, _) = &result.ty else { return Ok(result) };
    let error = error!("the variants of an enum have no order").at(result.span);
    fail(error.hint(format!("`find({name}, variant)` is a variant's position, from 0")))
}

/// The operands and the result's type, by the first signature that fits.
fn resolve(builtin: &Builtin, values: Vec<Expr>, span: Span) -> Checked<(Vec<Expr>, Type)> {
    for (patterns, result) in builtin.signatures.iter().filter_map(|written| signature::parts(written)) {
        let mut variable = Type::Unknown;
        let mut pairs = patterns.iter().zip(&values);
        if patterns.len() == values.len()
            && pairs.all(|(pattern, value)| signature::fits(pattern, &value.ty, &mut variable))
        {
            let operand = |(pattern, value): (&str, Expr)| match pattern {
                "region" => value.coerced(&Type::region()),
                _ => Ok(value),
            };
            let operands = patterns.into_iter().zip(values).map(operand).collect::<Checked<_>>()?;
            return Ok((operands, signature::instantiate(result, &variable)));
        }
    }
    fail(misfit(builtin, &values, span))
}

pub fn misfit(builtin: &Builtin, values: &[Expr], span: Span) -> Diagnostic {
    let given: Vec<String> = values.iter().map(|value| value.ty.described()).collect();
    let given = if given.is_empty() { "nothing".to_owned() } else { listed(&given, "and") };
    let error = with_usage(error!("`{}` cannot take {given}", builtin.name).at(span), builtin);
    let wants_cell = builtin.signatures[0].split([',', ')']).any(|parameter| parameter.ends_with(": cell"));
    let advice = values.iter().find_map(|value| {
        conversion(&value.ty, &Type::Cell).filter(|_| wants_cell && !matches!(value.ty, Type::List(_)))
    });
    advice.into_iter().fold(error, Diagnostic::hint)
}

pub fn with_usage(error: Diagnostic, builtin: &Builtin) -> Diagnostic {
    builtin.forms().fold(error, |error, form| error.hint(format!("it takes `{form}`")))
}
