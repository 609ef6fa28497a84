//! Combines terms, each with whether it counts.

use super::lists::guarded_list;
use super::symbolic::{Kind, Sym};
use super::{Emits, Lowered, Values};
use crate::codegen::ir::{Binary, V};
use crate::lang::{Fold, Op, Value};

impl Values<'_> {
    pub fn combined(&mut self, fold: Fold, mut terms: Vec<(V, Sym)>) -> Lowered {
        terms.retain(|(counts, _)| *counts != V::ZERO);
        match fold {
            Fold::All | Fold::Any | Fold::Sum => {
                let (neutral, mut numbers) = (V(u32::from(fold == Fold::All)), Vec::new());
                for (counts, term) in terms {
                    let number = self.under(counts, |this| this.scalar(&term))?.unwrap_or(neutral);
                    numbers.push(self.code.select(counts, number, neutral));
                }
                let result = match fold {
                    Fold::All => self.code.all(&numbers),
                    Fold::Any => self.code.any(&numbers),
                    _ if numbers.iter().all(|&number| self.code.is_bool(number)) => self.code.count(&numbers),
                    _ => numbers
                        .into_iter()
                        .try_fold(V::ZERO, |total, number| self.code.checked(Binary::Add, total, number))?,
                };
                Ok(if fold == Fold::Sum { self.int_sym(result) } else { self.bool_sym(result) })
            }
            Fold::Min | Fold::Max => {
                let (mut has_best, mut best) = (V::ZERO, None::<Sym>);
                for (counts, term) in terms {
                    let (is_some, Some(term)) = self.optional(&term)? else { continue };
                    let counts = self.code.and(counts, is_some);
                    best = Some(match best {
                        Some(best) => {
                            let op = if fold == Fold::Min { Op::Min } else { Op::Max };
                            let both = self.code.and(has_best, counts);
                            let better = self
                                .under(both, |this| this.apply(op, &[best.clone(), term.clone()]))?
                                .unwrap_or(term.clone());
                            self.merge(has_best, &better, &term).and_then(|taken| self.merge(counts, &taken, &best))?
                        }
                        None => term,
                    });
                    has_best = self.code.or(has_best, counts);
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
            (items.len() as i64, self.code.first(&items.iter().map(|(test, _)| *test).collect::<Vec<_>>()));
        let values = items.iter().map(|(_, item)| item.candidates().next().cloned());
        if items[0].1.kind() != Kind::Int {
            return Ok(Sym::pick(index, values.chain([Some(Value::None)]).collect()));
        }
        let is_some = self.code.lt(index, count);
        let picked = Sym::pick(index, values.collect());
        let number =
            if picked.may_be_none() { picked } else { self.int(&picked).map(|number| self.int_sym(number))? };
        self.maybe(is_some, number)
    }
}
