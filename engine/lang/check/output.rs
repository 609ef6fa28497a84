//! `output` and `summary`, and the names by which they speak of a solution.

use super::code::{Expr, Op, Slot};
use super::results::{Results, SOLUTIONS, count_of, is_count, refuse_ordered_decimals, rounded, written};
use super::scope::Binding;
use super::spec::{Asked, BEST, COST, Column, CountView, MOVES, Output, Sought, Summary};
use super::types::Type;
use super::{Checked, Declarations, Nested, Role, Stage, fail};
use crate::lang::Span;
use crate::lang::syntax::ast::{self, ItemKind, Name, Printed};
use indexmap::IndexSet;
use std::sync::Arc;

fn record(fields: Vec<(String, Expr)>, span: Span) -> Expr {
    let types = fields.iter().map(|(name, value)| (Some(name.clone()), value.ty.clone())).collect();
    let values: Vec<Expr> = fields.into_iter().map(|(_, value)| value).collect();
    Expr::apply(Op::MakeRecord, values, Type::Record(Arc::new(types)), span)
}

impl<'a> Declarations<'a> {
    fn offer_solution(&mut self, span: Span) {
        let (valuation, state) = (self.code.valuation, self.state_fields(span));
        self.offer_best(span);
        if valuation.is_none_or(|own| own.odds.is_none()) {
            for (word, slot) in [("cost", COST), ("moves", MOVES)] {
                self.code.offer(word, self.code.scope.slot(slot, span));
            }
            self.offer_list("path", record(state.clone(), span), Asked::Path);
        }
        if self.game.is_none() && valuation.is_none() {
            let digits = self.code.ask(Asked::Solutions(CountView::Digits), Type::Text, span);
            self.code.results.digits = digits.reads.first().copied();
            self.code.offer(SOLUTIONS, count_of(digits));
            self.offer_asked("goals", Asked::Goals, Type::Int, span);
        }
        let reached = self.with_columns(state, span);
        self.offer_list("reached", reached, Asked::Reached);
        self.offer_asked("states", Asked::States, Type::Int, span);
    }

    fn offer_asked(&mut self, word: &'static str, asked: Asked, ty: Type, span: Span) {
        let value = self.code.ask(asked, ty, span);
        self.code.offer(word, value);
    }

    fn offer_list(&mut self, word: &'static str, record: Expr, asked: fn(Expr) -> Asked) {
        let (ty, span) = (Type::list(record.ty.clone()), record.span);
        self.offer_asked(word, asked(record), ty, span);
    }

    fn offer_best(&mut self, span: Span) {
        let (best, cost) = (self.code.scope.slot(BEST, span), self.code.scope.slot(COST, span));
        let has_objective = self.tree.items.iter().any(|item| matches!(item.kind, ItemKind::Objective { .. }));
        match self.code.valuation {
            Some(own) if own.odds.is_some() => {
                let bounds = self.code.ask(Asked::Expectation, Type::list(Type::Int), span);
                self.code.results.expectation = bounds.reads.first().copied();
                return self.code.offer("best", rounded([bounds], span));
            }
            Some(own) => {
                self.code.offer("gain", best.clone());
                let is_ratio = own.sought == Sought::Ratio;
                self.code.offer("best", if is_ratio { rounded([best.clone(), cost], span) } else { best.clone() });
                if !is_ratio {
                    self.offer_asked("unbounded", Asked::IsUnbounded, Type::Bool, span);
                }
            }
            None if has_objective => self.code.offer("best", best.clone()),
            None => {}
        }
        if let Some(winner) = self.game.as_ref().map(|game| game.winner(best)) {
            self.code.offer("winner", winner);
        }
    }

    /// The record of a reached state. It has a further field only if the spec reads one of that name.
    fn with_columns(&mut self, mut fields: Vec<(String, Expr)>, span: Span) -> Expr {
        let (valuation, texts) = (self.code.valuation, || self.spec.sources.files.iter().map(|file| &file.text));
        let is_plain = self.game.is_none() && valuation.is_none();
        let is_wanted = |word: &str| {
            let has = |spelled: String| texts().any(|text| text.contains(&spelled));
            // A plain spec may have a record of its own with such a field, and take the states' records apart.
            has(format!(".{word}"))
                && !(is_plain && has(format!("{word}:")))
                && fields.iter().all(|(own, _)| own != word)
        };
        let is_capped = self.tree.items.iter().any(|item| matches!(item.kind, ItemKind::Limit(_)));
        let [ways, starts] = ["ways", "starts"].map(|word| is_wanted(word) && is_plain && !is_capped);
        let [value, winner] = ["value", "winner"].map(|word| is_wanted(word) && !is_plain);
        let mut special = Vec::new();
        if ways {
            fields.push(("ways".to_owned(), self.code.ask(Asked::Column(Column::Ways), Type::Text, span)));
            special.push(("ways", count_of as fn(Expr) -> Expr));
        }
        if starts {
            let ty = Type::list(self.start_type());
            fields.push(("starts".to_owned(), self.code.ask(Asked::Column(Column::Starts), ty, span)));
        }
        if value && valuation.is_some_and(|own| own.odds.is_some()) {
            fields.push(("value".to_owned(), self.code.ask(Asked::Column(Column::Value), Type::list(Type::Int), span)));
            special.push(("value", |bounds| rounded([bounds.clone()], bounds.span)));
        } else if (value || winner) && valuation.is_none_or(|own| own.sought == Sought::Gain && own.odds.is_none()) {
            let own = self.code.ask(Asked::Column(Column::Value), Type::Int, span);
            fields.extend(
                self.game.as_ref().filter(|_| winner).map(|game| ("winner".to_owned(), game.winner(own.clone()))),
            );
            fields.extend(value.then(|| ("value".to_owned(), own)));
        }
        let record = record(fields, span);
        self.code.results.fields.extend(special.into_iter().map(|(field, read)| (record.ty.clone(), field, read)));
        record
    }

    /// That of the one parameter of `start`, or of a record of several.
    fn start_type(&self) -> Type {
        let of = |slot: Slot| self.code.scope.slot_types[slot].clone();
        match &self.spec.start.binders[..] {
            [only] => of(only.slot),
            all => Type::Record(Arc::new(all.iter().map(|binder| (None, of(binder.slot))).collect())),
        }
    }

    /// Each state variable by its name, and the cost of getting there.
    fn state_fields(&self, span: Span) -> Vec<(String, Expr)> {
        let scope = &self.code.scope;
        let field = |name: &String| match &scope.peek(name)?.binding {
            Binding::Variable(slot) => Some((name.clone(), scope.slot(*slot, span))),
            Binding::Fixed(value) | Binding::Alias(value) => Some((name.clone(), value.clone())),
            _ => None,
        };
        let mut fields: Vec<_> = self.spec.variables.keys().filter_map(field).collect();
        fields.extend((!self.spec.variables.contains_key("cost")).then(|| ("cost".to_owned(), scope.slot(COST, span))));
        fields
    }

    fn printed(&mut self, printed: &'a Printed) -> Checked<Expr> {
        match printed {
            Printed::Text(text) => self.code.expect(text, &Type::Text),
            Printed::Block(block) => Ok(Expr::none(block.span).after(self.code.block(block), block.span)),
        }
    }

    /// Only what is read will be worked out.
    fn keep_asked(&mut self, span: Span, is_read: impl Fn(&Slot) -> bool) -> Checked<()> {
        let Results { views, offered, .. } = std::mem::take(&mut self.code.results);
        let lists = views.iter().any(|(slot, asked)| matches!(asked, Asked::Reached(_)) && is_read(slot));
        let is_needed = |(slot, asked): &(Slot, Asked)| is_read(slot) || lists && matches!(asked, Asked::Column(_));
        self.spec.asked.extend(views.into_iter().filter(is_needed));
        offered.into_iter().chain(["case"]).for_each(|word| self.code.watch_hidden_result(word, span));
        match self.spec.variables.iter().find(|(_, variable)| is_read(&variable.slot)) {
            Some((name, _)) if self.code.valuation.is_some_and(|own| own.odds.is_some()) => {
                let error = error!("with `roll` there is no one last state, so this cannot read `{name}`").at(span);
                fail(error.hint("`best` is the expected value, and `reached` has that of every state"))
            }
            _ => Ok(()),
        }
    }

    pub fn output(&mut self, solved: &'a Printed, unsolvable: Option<&'a ast::Expr>, span: Span) -> Checked<()> {
        self.offer_solution(span);
        self.in_stage(Stage::Text, |checker| {
            let solved = checker.printed(solved)?;
            let unsolvable = unsolvable.map(|text| checker.code.expect(text, &Type::Text)).transpose()?;
            checker
                .keep_asked(span, |slot| unsolvable.iter().chain([&solved]).any(|text| text.reads.contains(slot)))?;
            refuse_ordered_decimals(&solved, Vec::new())?;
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
        let has_decimal = self.code.valuation.is_some_and(|own| own.odds.is_some() || own.sought == Sought::Ratio);
        refuse_ordered_decimals(&text, Vec::from_iter(has_decimal.then_some(cases)))?;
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
        self.keep_asked(span, |slot| entry.reads.contains(slot))?;
        self.code.results.fields.extend(holds_digits.then(|| (entry.ty.clone(), SOLUTIONS, count_of as _)));
        Ok(entry)
    }
}
