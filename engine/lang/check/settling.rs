//! `settle while`, as a plain loop that looks for a cycle by Brent's algorithm. So no back end knows of it.

use super::Checker;
use super::code::{Expr, Op, Place, Slot, Stmt};
use super::types::Type;
use crate::lang::Span;

impl Checker<'_> {
    /// What opens each round: it refuses the move if the variables are as they were when last saved, and saves them
    /// whenever the number of the round is a power of two. What goes before the loop is added to `out`.
    pub(super) fn cycle_test(&mut self, body: &[Stmt], statement: Span, out: &mut Vec<Stmt>) -> Vec<Stmt> {
        let span = Span { end: statement.start + "settle".len() as u32, ..statement };
        self.settling.push(span);
        let assign = |slot: Slot, value: Expr| Stmt::Assign(Place { slot, path: Vec::new(), span }, value);
        let equal = |a: Expr, b: Expr| Expr::apply(Op::Eq, [a, b], Type::Bool, span);
        let counter = self.stored(Expr::int(0, span), out);
        let round = self.scope.slot(counter, span);
        let (mut differences, mut saving) = (vec![equal(round.clone(), Expr::int(0, span))], Vec::new());
        let gain = self.valuation.and_then(|own| own.gain);
        for slot in Stmt::carried(body).into_iter().filter(|&slot| Some(slot) != gain) {
            let now = self.scope.slot(slot, span);
            let saved = self.stored(now.clone(), out);
            differences.push(equal(now.clone(), self.scope.slot(saved, span)).negated());
            saving.push(assign(saved, now));
        }
        let lower_bits = Expr::apply(Op::And, [round.clone(), round.clone().plus(1)], Type::Int, span);
        vec![
            Stmt::Require(Expr::any_of(differences, span)),
            Stmt::If(equal(lower_bits, Expr::int(0, span)), saving, Vec::new()),
            assign(counter, round.plus(1)),
        ]
    }
}
