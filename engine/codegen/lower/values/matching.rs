//! The least-cost matching of a few rows, with no branch: the least cost of taking each set of columns, row by row.

use super::symbolic::Sym;
use super::{Emits, Lowered, Values, unsupported};
use crate::codegen::ir::{Binary, V};
use crate::lang::Value;
use std::collections::BTreeMap;

/// The most additions that are written out, which is enough for ten rows of ten.
const MAX_STEPS: usize = 6000;
/// An entry beyond this is left to the interpreter, so that no total of real entries comes near `BARRED`.
const MAX_COST: i64 = 1 << 48;
/// The cost of an entry that cannot be taken.
const BARRED: i64 = 1 << 56;

impl Values<'_> {
    pub fn matching(&mut self, rows: &Sym) -> Lowered {
        let (count, mut rows) = self.dense(rows)?;
        // With more rows than columns there is no matching, whatever they hold.
        let width = |row: &Sym| {
            row.is_listed()
                .then(|| row.candidates().map(|row| row.as_slice().map(<[Value]>::len)).collect::<Option<Vec<_>>>())?
        };
        let widths = rows.iter().map(width).collect::<Option<Vec<_>>>();
        rows.truncate(widths.and_then(|widths| widths.into_iter().flatten().max()).unwrap_or(usize::MAX));
        let (mut matrix, mut steps) = (Vec::new(), 0);
        for (at, row) in (0i64..).zip(&rows) {
            let is_there = self.code.lt(at, count);
            matrix.push(self.under(is_there, |this| this.costs(row))?.unwrap_or_default());
        }
        let (mut least, mut total) = (BTreeMap::from([(0u64, V::ZERO)]), self.code.int(BARRED));
        for done in 0..=matrix.len() {
            let (totals, is_all) = (least.values().copied().collect::<Vec<V>>(), self.code.eq(count, done as i64));
            if is_all != V::ZERO && !totals.is_empty() {
                let best = self.code.joined(Binary::Min, &totals, V::ZERO);
                total = self.code.select(is_all, best, total);
            }
            let Some(costs) = matrix.get(done) else { break };
            for (taken, so_far) in std::mem::take(&mut least) {
                for (column, &cost) in costs.iter().enumerate().filter(|(column, _)| taken >> column & 1 == 0) {
                    let sum = self.code.add(so_far, cost);
                    least
                        .entry(taken | 1 << column)
                        .and_modify(|known| *known = self.code.min(*known, sum))
                        .or_insert(sum);
                    steps += 1;
                }
                if steps > MAX_STEPS {
                    return unsupported("this matching is too large");
                }
            }
        }
        let is_possible = self.code.lt(total, BARRED / 2);
        self.maybe(is_possible, self.int_sym(total))
    }

    fn costs(&mut self, row: &Sym) -> Lowered<Vec<V>> {
        let (length, entries) = self.dense(row)?;
        if entries.len() > 64 {
            return unsupported("this matching is too large");
        }
        let cost = |(at, entry): (i64, &Sym)| {
            let (is_there, (is_some, entry)) = (self.code.lt(at, length), self.optional(entry)?);
            let counts = self.code.and(is_there, is_some);
            let checked = |this: &mut Self, entry: Sym| {
                this.int(&entry).and_then(|cost| this.code.ensure_between(cost, -MAX_COST, MAX_COST).map(|()| cost))
            };
            let cost = entry.map(|entry| self.under(counts, |this| checked(this, entry))).transpose()?.flatten();
            Ok(cost.map_or(self.code.int(BARRED), |cost| self.code.select(counts, cost, BARRED)))
        };
        (0..).zip(&entries).map(cost).collect()
    }
}
