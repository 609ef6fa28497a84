//! Emits statements of IR under guards, and keeps what is known to hold there. It knows words, and nothing of specs.

mod arithmetic;
mod bitboards;
#[cfg(test)]
mod tests;

use super::{Lowered, Stop, reachable, unsupported};
use crate::codegen::ir::{Binary, Builder, Carry, Node, Range, Routine, Specialization, Stmt, V};
use crate::lang::Span;
use crate::limits::{Budget, Halt};

/// Only the latest facts are consulted, which keeps long unrolled code from costing its length squared.
const RECENT: usize = 48;

#[derive(derive_more::Deref, derive_more::DerefMut)]
pub struct Emitter<'b> {
    #[deref]
    #[deref_mut]
    ir: Builder,
    budget: &'b Budget,
    /// The statements of the innermost block or loop so far.
    body: Vec<Stmt>,
    /// Whether the code being emitted takes effect.
    guard: V,
    /// Tests that are known to hold here.
    facts: Vec<V>,
    steps: u32,
    /// The part of the spec that is being lowered.
    pub place: Span,
    /// Past this, compiling would cost more than it could be trusted to repay.
    most_nodes: usize,
}

/// What is set aside while a block or a loop is emitted.
pub struct Outer {
    body: Vec<Stmt>,
    guard: V,
    facts: usize,
}

/// An emitter, or a part of the lowering that holds one.
pub trait Emits<'b>: Sized {
    fn code(&mut self) -> &mut Emitter<'b>;

    /// Lowers code that takes effect only if the test holds. `None` if it never runs to its end.
    fn under<T>(&mut self, test: V, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<Option<T>> {
        let code = self.code();
        let (outer, known) = (code.guard, code.facts.len());
        match code.decided(test) {
            V::ZERO => return Ok(None),
            V::ONE => {}
            _ => {
                code.guard = code.ir.and(outer, test);
                code.assume(test);
            }
        }
        let result = lower(self);
        self.code().guard = outer;
        self.code().facts.truncate(known);
        reachable(result)
    }

    /// A loop over words, each with its first value and its range. `round` gives the next values. The result is those of
    /// the round that left it.
    fn repeat(
        &mut self,
        initial: &[(V, Range)],
        round: impl FnOnce(&mut Self, &[V]) -> Lowered<Vec<V>>,
    ) -> Lowered<Vec<V>> {
        let fresh = |ir: &mut Builder| initial.iter().map(|&(_, range)| ir.carried(range)).collect::<Vec<V>>();
        let (inside, after, outer) = (fresh(self.code()), fresh(self.code()), self.code().enter_loop());
        let next = reachable(round(self, &inside));
        let (statements, next) = (self.code().leave(outer), next?.unwrap_or_else(|| inside.clone()));
        let carry = |at: usize| Carry { inside: inside[at], after: after[at], initial: initial[at].0, next: next[at] };
        self.code().emit(Stmt::Loop((0..initial.len()).map(carry).collect(), statements));
        Ok(after)
    }
}

impl<'b> Emits<'b> for Emitter<'b> {
    fn code(&mut self) -> &mut Emitter<'b> {
        self
    }
}

impl<'b> Emitter<'b> {
    pub fn new(specialization: Specialization, most_nodes: usize, budget: &'b Budget) -> Emitter<'b> {
        Emitter {
            ir: Builder::new(specialization),
            budget,
            body: Vec::new(),
            guard: V::ONE,
            facts: Vec::new(),
            steps: 0,
            place: Span::default(),
            most_nodes,
        }
    }

    pub fn finish(self, words: usize) -> (Routine, Vec<u8>) {
        self.ir.finish(self.body, words)
    }

    pub fn emit(&mut self, stmt: Stmt) {
        self.body.push(stmt);
    }

    pub fn statements(&self) -> usize {
        self.body.len()
    }

    /// Begins a block.
    pub fn enter(&mut self) -> Outer {
        Outer { body: std::mem::take(&mut self.body), guard: self.guard, facts: self.facts.len() }
    }

    /// Begins the body of a loop, which is left at once if the guard does not hold.
    pub fn enter_loop(&mut self) -> Outer {
        let outer = self.enter();
        let skipped = self.ir.not(std::mem::replace(&mut self.guard, V::ONE));
        self.body.extend((skipped != V::ZERO).then_some(Stmt::Until(skipped)));
        outer
    }

    /// Ends a block or a loop, and gives its statements.
    pub fn leave(&mut self, outer: Outer) -> Vec<Stmt> {
        self.guard = outer.guard;
        self.facts.truncate(outer.facts);
        std::mem::replace(&mut self.body, outer.body)
    }

    /// Leaves the loop unless the test holds. It must come before the body changes anything.
    pub fn while_true(&mut self, test: V) -> Lowered<()> {
        let test = self.decided(test);
        let ends = self.ir.not(test);
        self.body.extend((ends != V::ZERO).then_some(Stmt::Until(ends)));
        self.go_on_with(test)
    }

    pub fn check_size(&mut self) -> Lowered<()> {
        if self.ir.len() > self.most_nodes || self.body.len() > self.most_nodes {
            return unsupported("the code would be too large");
        }
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(64) {
            self.budget.poll().or_else(|limit| self.halted(limit.into()))
        } else {
            Ok(())
        }
    }

    /// What it means that the evaluator gave no value: an error for the interpreter to report, if a run gets here.
    pub fn halted<T>(&mut self, halt: Halt) -> Lowered<T> {
        match halt {
            Halt::Fault(_) => self.fail(),
            Halt::Limit(_) => unsupported("compiling took too much time or memory"),
        }
    }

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
        self.body.extend((bails != V::ZERO).then_some(Stmt::Bail(bails, self.place)));
        self.go_on_with(test)
    }

    pub fn ensure_between(&mut self, v: V, low: i64, high: i64) -> Lowered<()> {
        let test = self.between(v, low, high);
        self.ensure(test)
    }

    pub fn fail<T>(&mut self) -> Lowered<T> {
        self.body.push(Stmt::Bail(self.guard, self.place));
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
