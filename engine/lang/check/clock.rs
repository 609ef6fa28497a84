//! What the rewritings that put a clock in place of some variables have in common.

use super::code::{Expr, Op};
use super::spec::{Domain, Hints, Spec, Variable};
use super::types::Type;

impl Spec {
    /// The rules alone. Labels and output may read what is to be replaced, so a path is replayed on the spec's own.
    pub(super) fn bare_rules(&self) -> Spec {
        let (asked, hints) = (Vec::new(), Hints::default());
        let mut bare = Spec { output: None, summary: None, draw: None, asked, hints, ..self.clone() };
        bare.moves.values_mut().for_each(|rule| rule.label = Expr::text("move", rule.label.span));
        bare
    }

    /// Adds a last variable in the slot of one that was taken out, which goes from 0 to `last`.
    pub(super) fn add_clock(&mut self, name: String, replaced: Variable, last: Expr) {
        let zero = Expr::int(0, replaced.span);
        let ticks = Expr::apply(Op::Range, [zero.clone(), last], Type::list(Type::Int), replaced.span);
        self.slot_types[replaced.slot] = Type::Int;
        self.variables
            .insert(name, Variable { ty: Type::Int, domain: Domain::Among(ticks), initial: zero, ..replaced });
    }
}
