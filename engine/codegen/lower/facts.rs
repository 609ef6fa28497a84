//! Guards, and what is known to hold under them.

use super::{Lowered, Lowerer, Stop};
use crate::codegen::ir::{Binary, Node, Stmt, V};

/// Only the latest facts are consulted, which keeps long unrolled code from costing its length squared.
const RECENT: usize = 48;

impl Lowerer<'_> {
    pub fn recent_facts(&self) -> &[V] {
        &self.facts[self.facts.len().saturating_sub(RECENT)..]
    }

    pub fn assume(&mut self, test: V) {
        self.facts.push(test);
        match self.ir.node(test) {
            Node::Binary(Binary::And, a, b) if self.ir.is_bool(a) && self.ir.is_bool(b) => {
                [a, b].into_iter().for_each(|part| self.assume(part))
            }
            Node::Binary(Binary::Xor, inner, V::ONE) => match self.ir.node(inner) {
                Node::Binary(Binary::Or, a, b) if self.ir.is_bool(inner) => {
                    let (a, b) = (self.ir.not(a), self.ir.not(b));
                    self.facts.extend([a, b]);
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// The test, or its outcome if the facts decide it.
    pub fn decided(&mut self, test: V) -> V {
        if test == V::ZERO || test == V::ONE || self.facts.is_empty() {
            return test;
        }
        let opposite = self.ir.not(test);
        match self.recent_facts() {
            facts if facts.contains(&test) => V::ONE,
            facts if facts.contains(&opposite) => V::ZERO,
            _ => test,
        }
    }

    /// The range of a node here.
    pub fn bounds(&self, v: V) -> (i64, i64) {
        let (mut low, mut high) = self.ir.range(v);
        let (base, by) = self.ir.offset(v);
        let inner = (base != v && base != V::ZERO).then(|| self.bounds(base));
        if let Some((from, to)) = inner.and_then(|(from, to)| from.checked_add(by).zip(to.checked_add(by))) {
            (low, high) = (low.max(from), high.min(to));
        }
        for &fact in self.recent_facts() {
            let Node::Binary(op, a, b) = self.ir.node(fact) else { continue };
            let (strict, left, right) = (i64::from(op != Binary::Le), self.ir.range(a), self.ir.range(b));
            match op {
                Binary::Lt | Binary::Le if a == v => high = high.min(right.1.saturating_sub(strict)),
                Binary::Lt | Binary::Le if b == v => low = low.max(left.0.saturating_add(strict)),
                Binary::Below if a == v && right.0 >= 0 => (low, high) = (low.max(0), high.min(right.1 - 1)),
                Binary::Ne if a == v && right == (low, low) => low = low.saturating_add(1),
                Binary::Ne if a == v && right == (high, high) => high = high.saturating_sub(1),
                _ => {}
            }
        }
        (low, high)
    }

    /// Whether `v` is from `low` to `high`, in at most one comparison.
    pub fn between(&mut self, v: V, low: i64, high: i64) -> V {
        let (least, most) = self.bounds(v);
        let test = match (least >= low, most <= high, high.checked_sub(low).and_then(|span| span.checked_add(1))) {
            _ if low > high => V::ZERO,
            (true, true, _) => V::ONE,
            (true, _, _) => self.ir.le(v, high),
            (_, true, _) => self.ir.le(low, v),
            (_, _, Some(count)) => {
                let rank = self.ir.sub(v, low);
                self.ir.below(rank, count)
            }
            _ => {
                let (above, under) = (self.ir.le(low, v), self.ir.le(v, high));
                self.ir.and(above, under)
            }
        };
        self.decided(test)
    }

    /// Lowers code that takes effect only if the test holds. `None` if it never runs to its end.
    pub fn under<T>(&mut self, test: V, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<Option<T>> {
        let (outer, known) = (self.guard, self.facts.len());
        let result = match self.decided(test) {
            V::ZERO => return Ok(None),
            V::ONE => lower(self),
            _ => {
                self.guard = self.ir.and(outer, test);
                self.assume(test);
                lower(self)
            }
        };
        self.guard = outer;
        self.facts.truncate(known);
        reachable(result)
    }

    /// Lowers a block of its own, which a failed `require` leaves.
    pub fn block(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        if self.is_sketch {
            return Ok(());
        }
        let (outer, known, slots) = (std::mem::take(&mut self.body), self.facts.len(), self.slots.clone());
        let result = reachable(lower(self));
        let mut inner = std::mem::replace(&mut self.body, outer);
        self.facts.truncate(known);
        self.slots = slots;
        while inner.pop_if(|last| matches!(last, Stmt::Require(_) | Stmt::Expect(_))).is_some() {}
        self.body.extend((!inner.is_empty()).then_some(Stmt::Block(inner)));
        result.map(drop)
    }

    pub fn require(&mut self, test: V) -> Lowered<()> {
        let (test, skipped) = (self.decided(test), self.ir.not(self.guard));
        let passes = self.ir.or(skipped, test);
        let doubtful = self.expect(passes);
        self.body.extend((doubtful != V::ONE).then_some(Stmt::Require(doubtful)));
        self.go_on_with(test)
    }

    /// Requires those parts of the test that fail only at the very end of a long range, and gives the rest.
    fn expect(&mut self, test: V) -> V {
        let Node::Binary(op, a, b) = self.ir.node(test) else { return test };
        let (left, right) = (self.ir.range(a), self.ir.range(b));
        let span = left.1.abs_diff(left.0).max(right.1.abs_diff(right.0));
        match op {
            Binary::And if self.ir.is_bool(a) && self.ir.is_bool(b) => {
                let (a, b) = (self.expect(a), self.expect(b));
                self.ir.and(a, b)
            }
            Binary::Lt | Binary::Le if (32..1 << 32).contains(&span) && left.1.abs_diff(right.0) < span / 16 => {
                self.body.push(Stmt::Expect(test));
                V::ONE
            }
            _ => test,
        }
    }

    /// Hands the state to the interpreter unless the test holds.
    pub fn ensure(&mut self, test: V) -> Lowered<()> {
        let test = self.decided(test);
        let fails = self.ir.not(test);
        let bails = self.ir.and(self.guard, fails);
        self.body.extend((bails != V::ZERO).then_some(Stmt::Bail(bails)));
        self.go_on_with(test)
    }

    pub fn ensure_between(&mut self, v: V, low: i64, high: i64) -> Lowered<()> {
        let test = self.between(v, low, high);
        self.ensure(test)
    }

    pub fn fail<T>(&mut self) -> Lowered<T> {
        self.body.push(Stmt::Bail(self.guard));
        Err(Stop::Unreachable)
    }

    pub fn go_on_with(&mut self, test: V) -> Lowered<()> {
        match test {
            V::ZERO => return Err(Stop::Unreachable),
            V::ONE => {}
            _ => self.assume(test),
        }
        Ok(())
    }
}

pub fn reachable<T>(result: Lowered<T>) -> Lowered<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Unreachable) => Ok(None),
        Err(unsupported) => Err(unsupported),
    }
}
