//! `output` and `summary`, and the names by which they speak of a solution.

use super::code::{Expr, ExprKind, Op, Slot};
use super::member::member;
use super::operator::infix;
use super::scope::Binding;
use super::spec::{Asked, BEST, COST, CountView, MOVES, Output, Summary};
use super::types::Type;
use super::{Checked, Checker, Declarations, Nested, Role, Stage, fail};
use crate::lang::Span;
use crate::lang::syntax::ast::{self, ItemKind, Name, Printed};
use indexmap::IndexSet;
use std::sync::Arc;

const SOLUTIONS: &str = "solutions";

/// The number of solutions may not fit an int. It is the int that its digits spell, except where it is only written,
/// compared or divided with remainder.
#[derive(Default)]
pub struct Counts {
    digits: Option<Slot>,
    views: Vec<(Slot, Asked)>,
    /// The names of the results.
    offered: Vec<&'static str>,
    /// The type of a summary's record of a case, if that holds the digits.
    entry: Option<Type>,
}

fn count_of(digits: Expr) -> Expr {
    let span = digits.span;
    Expr::apply(Op::CountInt, [digits], Type::Int, span)
}

fn is_count(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Apply(Op::CountInt, _))
}

/// The digits of a count, and any other value as it is.
pub fn written(value: Expr) -> Expr {
    match value.kind {
        ExprKind::Apply(Op::CountInt, mut digits) => digits.remove(0),
        _ => value,
    }
}

impl Checker<'_> {
    /// As `infix`, but exact for a count of any size.
    pub fn exact_infix(&mut self, operator: &str, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let are_ints = left.ty == Type::Int && right.ty == Type::Int;
        match operator {
            "%" if are_ints && is_count(&left) => Ok(self.remainder(written(left), right, span)),
            "==" | "!=" | "<" | "<=" | ">" | ">=" if are_ints && (is_count(&left) || is_count(&right)) => {
                let order = Expr::apply(Op::CountOrder, [left, right].map(written), Type::Int, span);
                infix(operator, order, Expr::int(0, span), span)
            }
            _ => infix(operator, left, right, span),
        }
    }

    /// The search can count modulo a constant, which is quicker than keeping every digit.
    fn remainder(&mut self, digits: Expr, modulus: Expr, span: Span) -> Expr {
        match digits.kind {
            ExprKind::Slot(slot) if Some(slot) == self.counts.digits && modulus.reads.is_empty() => {
                self.ask(Asked::Solutions(CountView::Modulo(modulus)), Type::Int, span)
            }
            _ => Expr::apply(Op::CountRem, [digits, modulus], Type::Int, span),
        }
    }

    /// As `member`, which is a count where a summary's record holds one.
    pub fn exact_member(&self, of: Expr, name: &Name, span: Span) -> Checked<Expr> {
        let holds_digits = name.text == SOLUTIONS && self.counts.entry.as_ref() == Some(&of.ty);
        member(of, name, span).map(|value| if holds_digits { count_of(value) } else { value })
    }

    fn ask(&mut self, asked: Asked, ty: Type, span: Span) -> Expr {
        let slot = self.scope.new_slot(ty);
        self.counts.views.push((slot, asked));
        self.scope.slot(slot, span)
    }

    /// A name of the author's hides it.
    fn offer(&mut self, word: &'static str, value: Expr) {
        self.counts.offered.push(word);
        if self.scope.peek(word).is_none() {
            self.scope.declare(
                &Name { text: word.to_owned(), span: value.span },
                Role::Solution,
                Binding::Fixed(value),
            );
        }
    }
}

fn record(fields: Vec<(String, Expr)>, span: Span) -> Expr {
    let types = fields.iter().map(|(name, value)| (Some(name.clone()), value.ty.clone())).collect();
    let values: Vec<Expr> = fields.into_iter().map(|(_, value)| value).collect();
    Expr::apply(Op::MakeRecord, values, Type::Record(Arc::new(types)), span)
}

impl<'a> Declarations<'a> {
    fn offer_solution(&mut self, span: Span) {
        let code = &mut self.code;
        let has_objective = self.tree.items.iter().any(|item| matches!(item.kind, ItemKind::Objective { .. }));
        for (word, slot) in [("cost", COST), ("moves", MOVES), ("best", BEST)] {
            if slot != BEST || has_objective {
                code.offer(word, code.scope.slot(slot, span));
            }
        }
        let state = self.state_record(span);
        let (code, states) = (&mut self.code, Type::list(state.ty.clone()));
        let mut asked = vec![("path", Asked::Path(state.clone()), states.clone())];
        if let Some(winner) = self.game.as_ref().map(|game| game.winner(code.scope.slot(BEST, span))) {
            code.offer("winner", winner);
        } else {
            let digits = code.ask(Asked::Solutions(CountView::Digits), Type::Text, span);
            code.counts.digits = digits.reads.first().copied();
            code.offer(SOLUTIONS, count_of(digits));
            asked.extend([("goals", Asked::Goals, Type::Int), ("reached", Asked::Reached(state), states)]);
        }
        for (word, asked, ty) in asked.into_iter().chain([("states", Asked::States, Type::Int)]) {
            let value = code.ask(asked, ty, span);
            code.offer(word, value);
        }
    }

    /// Each state variable by its name, and the cost of getting there.
    fn state_record(&self, span: Span) -> Expr {
        let scope = &self.code.scope;
        let field = |name: &String| match &scope.peek(name)?.binding {
            Binding::Variable(slot) => Some((name.clone(), scope.slot(*slot, span))),
            Binding::Fixed(value) | Binding::Alias(value) => Some((name.clone(), value.clone())),
            _ => None,
        };
        let mut fields: Vec<_> = self.spec.variables.keys().filter_map(field).collect();
        fields.extend((!self.spec.variables.contains_key("cost")).then(|| ("cost".to_owned(), scope.slot(COST, span))));
        record(fields, span)
    }

    fn printed(&mut self, printed: &'a Printed) -> Checked<Expr> {
        match printed {
            Printed::Text(text) => self.code.expect(text, &Type::Text),
            Printed::Block(block) => Ok(Expr::none(block.span).after(self.code.block(block), block.span)),
        }
    }

    /// Only what is read will be worked out.
    fn keep_asked(&mut self, span: Span, is_read: impl Fn(&Slot) -> bool) {
        let Counts { views, offered, .. } = std::mem::take(&mut self.code.counts);
        self.spec.asked.extend(views.into_iter().filter(|(slot, _)| is_read(slot)));
        offered.into_iter().chain(["case"]).for_each(|word| self.code.watch_hidden_result(word, span));
    }

    pub fn output(&mut self, solved: &'a Printed, unsolvable: Option<&'a ast::Expr>, span: Span) -> Checked<()> {
        self.offer_solution(span);
        self.in_stage(Stage::Text, |checker| {
            let solved = checker.printed(solved)?;
            let unsolvable = unsolvable.map(|text| checker.code.expect(text, &Type::Text)).transpose()?;
            checker.keep_asked(span, |slot| unsolvable.iter().chain([&solved]).any(|text| text.reads.contains(slot)));
            checker.spec.output = Some(Output { solved, unsolvable });
            Ok(())
        })
    }

    pub fn summary(&mut self, printed: &'a Printed, span: Span) -> Checked<()> {
        let entry = self.scoped(|checker| checker.in_stage(Stage::Text, |checker| checker.entry(span)))?;
        let cases = self.code.scope.declare_slot(
            &Name { text: "cases".to_owned(), span },
            Role::Solution,
            Type::list(entry.ty.clone()),
        );
        let text = self.in_stage(Stage::Text, |checker| checker.printed(printed))?;
        let mut constants = Vec::new();
        text.constants_read(&mut constants);
        let is_param = |constant: &usize| self.spec.params.values().any(|param| param.constant == *constant);
        if text.reads.iter().any(|&slot| slot != cases) || !constants.iter().all(is_param) {
            let error = error!("a summary comes after the last case, so it can read only `cases` and the parameters");
            let stray = constants.iter().find(|constant| !is_param(constant)).map(|&at| &self.spec.constants[at].0);
            let error = stray.into_iter().fold(error, |error, name| error.label(format!("this reads `{name}`")));
            let hint = "take a value from each case, as in `sum(c in cases: c.cost)`, or make a fixed one a `param`";
            return fail(error.at(span).hint(hint));
        }
        self.spec.summary = Some(Summary { entry, cases, text });
        Ok(())
    }

    /// A record of those names of the output that the summary has after a dot. No more is kept of a case.
    fn entry(&mut self, span: Span) -> Checked<Expr> {
        self.offer_solution(span);
        let after_dots = self.code.scope.sources.slice(span).split('.').skip(1);
        let words = after_dots.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        let mut fields = Vec::new();
        for word in ["case", "cost"].into_iter().chain(words).collect::<IndexSet<_>>() {
            match self.code.scope.peek(word).map(|entry| &entry.binding) {
                Some(Binding::Def(def, _)) if def.parameters.is_some() => {}
                None if word != "case" => {}
                _ => fields.push((word.to_owned(), self.code.name(word, span)?)),
            }
        }
        let count = fields.iter_mut().find(|(word, value)| word == SOLUTIONS && is_count(value));
        let holds_digits = count.map(|(_, value)| *value = written(value.clone())).is_some();
        let entry = record(fields, span);
        self.keep_asked(span, |slot| entry.reads.contains(slot));
        self.code.counts.entry = holds_digits.then(|| entry.ty.clone());
        Ok(entry)
    }
}
