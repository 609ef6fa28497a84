//! The emitter by itself, on a state of one word.

use super::{Emits, Emitter};
use crate::codegen::ir::tests::assert_yields;
use crate::codegen::ir::{Specialization, V};
use crate::limits::{Budget, Limits};

#[test]
fn arithmetic_is_that_of_the_language() {
    let (random, budget) = (&mut fastrand::Rng::with_seed(0), Budget::new(&Limits::default()));
    for _ in 0..2000 {
        let (mut code, state) = (Emitter::new(Specialization::ToCase, usize::MAX, &budget), random.u64(..1 << 24));
        let (word, shift, by) =
            (code.state(0, 24), random.i64(0..1 << 24), random.i64(1..40) * [1, -1][random.usize(..2)]);
        let (a, x, divisor) = (code.sub(word, shift), state as i64 - shift, code.int(by));
        let Ok((quotient, remainder)) = code.divided(a, divisor) else { panic!("{by} is a divisor") };
        let Ok(root) = code.root(word) else { panic!("a state is not negative") };
        let expected = [(quotient, x.div_euclid(by)), (remainder, x.rem_euclid(by)), (root, (state as i64).isqrt())];
        assert_yields(code.ir, &expected, state);
    }
}

#[test]
fn a_guard_removes_the_checks_that_it_implies() {
    let budget = Budget::new(&Limits::default());
    let mut code = Emitter::new(Specialization::ToCase, usize::MAX, &budget);
    let word = code.state(0, 8);
    let is_small = code.lt(word, 10);
    assert!(matches!(code.under(is_small, |code| Ok(code.between(word, 0, 9))), Ok(Some(V::ONE))));
    assert_ne!(code.between(word, 0, 9), V::ONE);
}
