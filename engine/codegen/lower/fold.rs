//! Quantifiers, sums and comprehensions.

use super::binder::Source;
use super::values::Sym;
use super::{Emits, Lowered, Lowerer};
use crate::codegen::ir::V;
use crate::lang::{Binder, Expr, Fold, Slot, Value};

impl Lowerer<'_> {
    pub fn fold(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Lowered {
        if fold == Fold::Closure {
            return self.closure(&binders[0], body);
        }
        let terms = self.terms(fold, binders, body)?;
        self.values.combined(fold, terms)
    }

    /// What the fold is to combine, each with whether it counts. A loop gives one term: all of its own, combined.
    fn terms(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Lowered<Vec<(V, Sym)>> {
        let Some((binder, inner)) = binders.split_first() else { return Ok(vec![(V::ONE, self.expr(body)?)]) };
        let own_terms = |this: &mut Self, is_there: V| {
            let counts = this.passes(binder, is_there)?;
            let terms = this.under(counts, |this| this.terms(fold, inner, body))?.unwrap_or_default();
            Lowered::Ok(
                terms.into_iter().map(|(also, term)| (this.values.code.and(counts, also), term)).collect::<Vec<_>>(),
            )
        };
        let source = match self.candidates(binder)? {
            Source::Members(frame, words) if fold == Fold::List => {
                Source::Unrolled(self.values.guarded_items(&Sym::Bits(frame, words))?)
            }
            Source::Numbers(..) | Source::Indexed(..) if fold == Fold::List => {
                Source::Unrolled(self.expr(&binder.source).and_then(|all| self.values.guarded_items(&all))?)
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
        let empty = self.values.combined(fold, Vec::new())?;
        let (result, found): (Slot, Slot) = (self.push_slot(empty), self.push_slot(Sym::Known(Value::Bool(false))));
        let is_positional = matches!(fold, Fold::First | Fold::Last);
        let goes_on = |this: &mut Self| match fold {
            Fold::All => this.values.scalar(&this.slots[result]),
            Fold::Any | Fold::First => this
                .values
                .scalar(&this.slots[if fold == Fold::Any { result } else { found }])
                .map(|done| this.values.code.not(done)),
            _ => Ok(V::ONE),
        };
        self.each(binder.slot, source, &[result, found], &goes_on, &mut |this, is_there| {
            let earlier = if is_positional { this.values.scalar(&this.slots[found])? } else { V::ONE };
            let terms = [vec![(earlier, this.slots[result].clone())], own_terms(this, is_there)?].concat();
            if is_positional {
                let any = this.values.code.any(&terms.iter().map(|(counts, _)| *counts).collect::<Vec<_>>());
                this.slots[found] = this.values.bool_sym(any);
            }
            this.slots[result] = this.values.combined(fold, terms)?;
            Ok(())
        })?;
        let counts = if is_positional { self.values.scalar(&self.slots[found])? } else { V::ONE };
        Ok(vec![(counts, self.slots.split_off(result).swap_remove(0))])
    }
}
