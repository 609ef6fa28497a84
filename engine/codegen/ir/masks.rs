//! Tests of the bits of one word of the state, joined into one test under a mask.

use super::{Binary, Builder, Node, V};

/// Whether `word & mask` is `wanted`.
#[derive(Clone, Copy)]
struct MaskTest {
    word: V,
    mask: i64,
    wanted: i64,
}

impl Builder {
    /// `a and b`, or with `is_negated` `a or b`, if both are such tests or the opposites of such.
    pub(super) fn joined_tests(&mut self, a: V, b: V, is_negated: bool) -> Option<V> {
        let (a, b) = (self.mask_test(a, is_negated)?, self.mask_test(b, is_negated)?);
        (a.word == b.word && (a.wanted ^ b.wanted) & a.mask & b.mask == 0).then_some(())?;
        let masked = self.and(a.word, a.mask | b.mask);
        Some(self.apply(if is_negated { Binary::Ne } else { Binary::Eq }, masked, a.wanted | b.wanted))
    }

    fn mask_test(&self, test: V, is_negated: bool) -> Option<MaskTest> {
        match self.node(test) {
            Node::Binary(Binary::Xor, bit, V::ONE) if self.is_bool(bit) => self.mask_test(bit, !is_negated),
            Node::Binary(op @ (Binary::Eq | Binary::Ne), masked, wanted) => {
                let (word, mask) = self.with_constant(masked, Binary::And).unwrap_or((masked, -1));
                let wanted = self.constant(wanted).filter(|wanted| wanted & !mask == 0)?;
                let is_of_state = matches!(self.node(word), Node::State(_));
                (is_of_state && (op == Binary::Ne) == is_negated).then_some(MaskTest { word, mask, wanted })
            }
            _ => {
                let field = self.as_field(test);
                let (word, mask) = (field.value, 1 << field.shift);
                let is_bit = self.is_bool(test) && matches!(self.node(word), Node::State(_));
                is_bit.then_some(MaskTest { word, mask, wanted: if is_negated { 0 } else { mask } })
            }
        }
    }
}
