//! Numbers to and from text: ints, decimals, and counts that are kept as their digits.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::LETTERS;
use crate::codegen::middle::{Binary, Int, LAST_NONE};
use crate::lang::{Op, Type, Value};

const MAX_PLACES: i64 = 100;

fn letter(symbol: char) -> i64 {
    LETTERS + symbol as i64
}

impl<'b> Lowerer<'b> {
    /// The operands are not `none`.
    pub fn on_decimals(&self, op: Op, operands: &[Val<'b>]) -> Option<Val<'b>> {
        use Type::{Int, List, Text};
        let (first, last) = (operands.first()?, operands.last()?.word());
        let places = || {
            self.code.ensure(last.below(MAX_PLACES + 1));
            last
        };
        Some(match (op, &Vec::from_iter(operands.iter().map(|operand| &operand.ty))[..]) {
            (Op::Int | Op::CountInt, [Text]) => Val::int(self.parsed(first, None)),
            (Op::Scaled, [Text, Int]) => Val::int(self.parsed(first, Some(places()))),
            (Op::CountRem, [Text, Int]) => {
                let (rest, modulus) = (self.code.variable(0), last.abs());
                self.code.ensure(modulus);
                self.each(first, |own| {
                    let tenfold = self.tenfold(rest, modulus)[1];
                    rest.set((tenfold - modulus + self.digit(own.word())).modulo(modulus));
                });
                Val::int(rest)
            }
            (Op::Rounded | Op::Truncated, [Int, Int, Int]) => {
                self.fraction(first.word(), operands[1].word(), places(), op == Op::Rounded)
            }
            (Op::Rounded | Op::Truncated, [List(_), Int]) if self.is_standalone() => {
                self.tell("offer_decimal", &[first.word().load(0), places(), self.int((op == Op::Rounded).into())]);
                self.offered_text()
            }
            (Op::Lower | Op::Upper, [Text]) if self.is_standalone() => self.recased(op, first),
            (Op::Tokens, [Text, List(_)]) if self.is_standalone() => self.tokens(first, &operands[1]),
            _ => return None,
        })
    }

    /// It fails unless the letter is one.
    fn digit(&self, own: Int<'b>) -> Int<'b> {
        let digit = own - letter('0');
        self.code.ensure(digit.below(10));
        digit
    }

    /// Digits after an optional sign. With `places`, they may have a point, and are scaled.
    fn parsed(&self, text: &Val<'b>, places: Option<Int<'b>>) -> Int<'b> {
        let (code, letters) = (self.code, self.letters(text).word());
        let (length, [number, digits, has_point]) = (letters.load(LENGTH), [(); 3].map(|()| code.variable(0)));
        code.ensure(length);
        let (first, left) = (letters.load(0), code.variable(places.unwrap_or(self.int(0))));
        let append = |digit: Int<'b>| number.set(number.checked(Binary::Mul, 10).checked(Binary::Add, digit));
        code.count(self.is_among(first, ['+', '-']), length, |at| {
            let own = (letters + at).load(0);
            let is_point = places.map_or(self.int(0), |_| own.is(letter('.')) & !has_point);
            let take = || {
                let digit = self.digit(own);
                code.either(has_point & !left, || code.ensure(!digit), || append(digit));
                left.set((left - has_point).max(0));
                digits.set(1);
            };
            code.either(is_point, || has_point.set(1), take);
        });
        code.ensure(digits);
        code.count(0, left, |_| append(self.int(0)));
        first.is(letter('-')).select(-number, number)
    }

    /// The quotient and the remainder of ten times a remainder, which may not fit a word.
    fn tenfold(&self, rest: Int<'b>, modulus: Int<'b>) -> [Int<'b>; 2] {
        let [quotient, sum] = [(); 2].map(|()| self.code.variable(0));
        self.code.count(0, 10, |_| {
            let over = sum - modulus + rest;
            quotient.set(quotient + over.gt(-1));
            sum.set(over + over.lt(0).select(modulus, 0));
        });
        [quotient, sum]
    }

    /// By long division. Halves round away from zero.
    fn fraction(&self, above: Int<'b>, below: Int<'b>, places: Int<'b>, rounds: bool) -> Val<'b> {
        let (code, divisor) = (self.code, below.abs());
        let (whole, rest) = (code.variable(above.abs() / divisor), code.variable(above.abs() % divisor));
        let digits = self.filled(&Type::Int, places, |_| {
            let [digit, next] = self.tenfold(rest, divisor);
            rest.set(next);
            Val::int(digit)
        });
        let (carry, is_zero) = (code.variable((divisor - rest).le(rest) & i64::from(rounds)), code.variable(1));
        code.count(0, places, |done| {
            let address = digits.word() + places - done - 1;
            let sum = address.load(0) + carry;
            address.store(0, sum % 10);
            carry.set(sum / 10);
            is_zero.set(is_zero & !(sum % 10));
        });
        whole.set(whole.checked(Binary::Add, carry));
        self.text_of(&self.written(|out| {
            code.when((above ^ below).lt(0) & !(is_zero & !whole), || self.write_fixed(out, "-"));
            self.write(out, &Val::int(whole));
            code.when(places, || self.write_fixed(out, "."));
            self.each(&digits, |digit| self.write_letter(out, digit.word() + '0' as i64));
        }))
    }

    /// Of two counts or ints: a longer count is a greater one, and none is negative.
    pub fn count_order(&self, a: &Val<'b>, b: &Val<'b>) -> Val<'b> {
        let (order, infinite) = (self.code.variable(LAST_NONE), self.literal(&Value::text("infinite"), &Type::Text));
        let key = |number: &Val<'b>| {
            let digits = self.written(|out| self.write(out, number)).shared();
            let length = digits.word().load(0).is(letter('-')).select(0, digits.word().load(LENGTH));
            (self.equal(&self.text_of(&digits), &infinite).select(i64::MAX, length), digits)
        };
        self.code.when(!self.is_none(a) & !self.is_none(b), || {
            let ((ours, a), (theirs, b)) = (key(a), key(b));
            order.set(ours.is(theirs).select(self.order(&a, &b), ours.order(theirs)));
        });
        Val::int(order).optional()
    }
}
