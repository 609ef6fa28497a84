//! `tokens`, for a standalone program. The engine leaves it to the interpreter.

use super::{Lowerer, Val};
use crate::codegen::middle::Int;
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::LETTERS;
use crate::lang::{MAX_ITEMS, Type};

impl<'b> Lowerer<'b> {
    pub fn tokens(&self, text: &Val<'b>, words: &Val<'b>) -> Val<'b> {
        let (code, letters, at) = (self.code, self.listed(text).shared(), self.code.variable(0));
        // Each open bracket stands among the tokens until it is closed.
        let (tokens, open) = (self.empty_list(&Type::Text), self.empty_list(&Type::Int));
        let cut = || {
            let (length, depth) = (self.longest_word(&letters, at, words), open.word().load(LENGTH));
            let is_bare = |bracket: char| !length & self.is_among((letters.word() + at).load(0), [bracket]);
            let close = || {
                let start = (open.word() + depth).load(-1);
                self.make_room(open.word(), &Type::Int, depth - 1, depth, self.int(0));
                at.set(at + 1);
                self.repeat_group(&tokens, start, self.take_repeats(&letters, at));
            };
            code.either(is_bare(')') & depth.gt(0), close, || {
                code.when(is_bare('('), || self.push_taken(&open, &[tokens.word().load(LENGTH)]));
                let end = at + length.max(1);
                self.push(&tokens, self.text_of(&self.slice(&letters, at, end)));
                at.set(end);
            });
        };
        let step = || code.either(self.is_blank((letters.word() + at).load(0)), || at.set(at + 1), cut);
        code.as_long_as(|| at.lt(letters.word().load(LENGTH)), step);
        tokens
    }

    /// The length of the longest word that begins here, or 0.
    fn longest_word(&self, letters: &Val<'b>, at: Int<'b>, words: &Val<'b>) -> Int<'b> {
        let (code, longest) = (self.code, self.code.variable(0));
        self.each(words, |word| {
            code.when(!self.is_none(&word), || {
                let word = self.letters(&word).word();
                let length = word.load(LENGTH);
                code.when(length.gt(longest) & (at + length).le(letters.word().load(LENGTH)), || {
                    self.when_spelt(letters.word() + at, word, || longest.set(length));
                });
            });
        });
        longest
    }

    /// Moves `at` past any digits, and gives their number, or 1. One that no list can hold is cut down to the least such.
    fn take_repeats(&self, letters: &Val<'b>, at: Int<'b>) -> Int<'b> {
        let (code, first, times) = (self.code, self.code.variable(at), self.code.variable(0));
        code.repeat(|done| {
            code.leave_unless(at.lt(letters.word().load(LENGTH)), done);
            let digit = (letters.word() + at).load(0).wrapping_sub(LETTERS + '0' as i64);
            code.leave_unless(digit.below(10), done);
            times.set((times * 10 + digit).min(MAX_ITEMS as i64 + 1));
            at.set(at + 1);
        });
        at.is(first).select(1, times)
    }

    /// Drops the bracket at `start`, and leaves what follows it so many times.
    fn repeat_group(&self, tokens: &Val<'b>, start: Int<'b>, times: Int<'b>) {
        let end = tokens.word().load(LENGTH);
        let (group, length) = (self.slice(tokens, start + 1, end).shared(), end - start - 1);
        self.code.ensure((length * times).le(MAX_ITEMS as i64));
        self.make_room(tokens.word(), &Type::Text, start, end, self.int(0));
        self.code.count(0, length.select(times, 0), |_| self.append(tokens, &group));
    }
}
