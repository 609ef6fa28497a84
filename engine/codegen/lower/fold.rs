//! Quantifiers, sums and comprehensions.

use super::binder::Source;
use super::lists::guarded_list;
use super::symbolic::{Kind, Sym};
use super::{Lowered, Lowerer};
use crate::codegen::ir::{Binary, V};
use crate::lang::check::code::{Binder, Expr, Fold, Op, Slot};
use crate::lang::value::Value;

impl Lowerer<'_> {
    pub fn fold(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Lowered {
        if fold == Fold::Closure {
            return self.closure(&binders[0], body);
        }
        let terms = self.terms(fold, binders, body)?;
        self.combined(fold, terms)
    }

    /// What the fold is to combine, each with whether it counts. A loop gives one term: all of its own, combined.
    fn terms(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Lowered<Vec<(V, Sym)>> {
        let Some((binder, inner)) = binders.split_first() else { return Ok(vec![(V::ONE, self.expr(body)?)]) };
        let own_terms = |this: &mut Self, is_there: V| {
            let counts = this.passes(binder, is_there)?;
            let terms = this.under(counts, |this| this.terms(fold, inner, body))?.unwrap_or_default();
            Lowered::Ok(terms.into_iter().map(|(also, term)| (this.ir.and(counts, also), term)).collect::<Vec<_>>())
        };
        let source = match self.source(binder)? {
            Source::Members(frame, words) if fold == Fold::List => {
                Source::Unrolled(self.guarded_items(&Sym::Bits(frame, words))?)
            }
            Source::Numbers(..) | Source::Indexed(..) if fold == Fold::List => {
                Source::Unrolled(self.expr(&binder.source).and_then(|all| self.guarded_items(&all))?)
            }
            source => source,
        };
        if let Source::Unrolled(_) = source {
            let mut terms = Vec::new();
            self.each(binder.slot, source, &[], &|_| Ok(V::ONE), &mut |this, is_there| {
                own_terms(this, is_there).map(|own| terms.extend(own))
            })?;
            return Ok(terms);
        }
        let empty = self.combined(fold, Vec::new())?;
        let (result, found): (Slot, Slot) = (self.push_slot(empty), self.push_slot(Sym::Known(Value::Bool(false))));
        let is_positional = matches!(fold, Fold::First | Fold::Last);
        let goes_on = |this: &mut Self| match fold {
            Fold::All => this.scalar(&this.slots[result].clone()),
            Fold::Any | Fold::First => this
                .scalar(&this.slots[if fold == Fold::Any { result } else { found }].clone())
                .map(|done| this.ir.not(done)),
            _ => Ok(V::ONE),
        };
        self.each(binder.slot, source, &[result, found], &goes_on, &mut |this, is_there| {
            let earlier = if is_positional { this.scalar(&this.slots[found].clone())? } else { V::ONE };
            let terms = [vec![(earlier, this.slots[result].clone())], own_terms(this, is_there)?].concat();
            if is_positional {
                let any = this.ir.any(&terms.iter().map(|(counts, _)| *counts).collect::<Vec<_>>());
                this.slots[found] = this.bool_sym(any);
            }
            this.slots[result] = this.combined(fold, terms)?;
            Ok(())
        })?;
        let counts = if is_positional { self.scalar(&self.slots[found].clone())? } else { V::ONE };
        Ok(vec![(counts, self.slots.split_off(result).swap_remove(0))])
    }

    pub fn combined(&mut self, fold: Fold, mut terms: Vec<(V, Sym)>) -> Lowered {
        terms.retain(|(counts, _)| *counts != V::ZERO);
        match fold {
            Fold::All | Fold::Any | Fold::Sum => {
                let (neutral, mut numbers) = (V(u32::from(fold == Fold::All)), Vec::new());
                for (counts, term) in terms {
                    let number = self.under(counts, |this| this.scalar(&term))?.unwrap_or(neutral);
                    numbers.push(self.ir.select(counts, number, neutral));
                }
                let result = match fold {
                    Fold::All => self.ir.all(&numbers),
                    Fold::Any => self.ir.any(&numbers),
                    _ if numbers.iter().all(|&number| self.ir.is_bool(number)) => self.ir.count(&numbers),
                    _ => numbers
                        .into_iter()
                        .try_fold(V::ZERO, |total, number| self.checked(Binary::Add, total, number))?,
                };
                Ok(if fold == Fold::Sum { self.int_sym(result) } else { self.bool_sym(result) })
            }
            Fold::Min | Fold::Max => {
                let (mut has_best, mut best) = (V::ZERO, None::<Sym>);
                for (counts, term) in terms {
                    let (is_some, Some(term)) = self.optional(&term)? else { continue };
                    let counts = self.ir.and(counts, is_some);
                    best = Some(match best {
                        Some(best) => {
                            let op = if fold == Fold::Min { Op::Min } else { Op::Max };
                            let both = self.ir.and(has_best, counts);
                            let better = self
                                .under(both, |this| this.apply(op, &[best.clone(), term.clone()]))?
                                .unwrap_or(term.clone());
                            self.merge(has_best, &better, &term).and_then(|taken| self.merge(counts, &taken, &best))?
                        }
                        None => term,
                    });
                    has_best = self.ir.or(has_best, counts);
                }
                self.maybe(has_best, best.unwrap_or(Sym::NONE))
            }
            Fold::First => self.first_of(terms),
            Fold::Last => self.first_of(terms.into_iter().rev().collect()),
            _ => Ok(guarded_list(terms)),
        }
    }

    /// The first item whose test holds, or `none`.
    pub fn first_of(&mut self, items: Vec<(V, Sym)>) -> Lowered {
        if items.len() < 3 || !items.iter().all(|(_, item)| matches!(item, Sym::Known(_))) {
            return items.iter().rev().try_fold(Sym::NONE, |later, (test, item)| self.merge(*test, item, &later));
        }
        let (count, index) =
            (items.len() as i64, self.ir.first(&items.iter().map(|(test, _)| *test).collect::<Vec<_>>()));
        let values = items.iter().map(|(_, item)| item.candidates().next().cloned());
        if items[0].1.kind() != Kind::Int {
            return Ok(Sym::pick(index, values.chain([Some(Value::None)]).collect()));
        }
        let is_some = self.ir.lt(index, count);
        let picked = Sym::pick(index, values.collect());
        let number =
            if picked.may_be_none() { picked } else { self.int(&picked).map(|number| self.int_sym(number))? };
        self.maybe(is_some, number)
    }
}
