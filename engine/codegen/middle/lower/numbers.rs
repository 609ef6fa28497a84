//! Arithmetic, which fails wherever the language has an error.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Binary, Int, LAST_NONE};
use crate::lang::{Op, Type};

/// The square root of the greatest int, rounded down.
const MAX_ROOT: i64 = 3_037_000_499;

impl<'b> Lowerer<'b> {
    /// The operands are not `none`.
    pub fn arithmetic(&self, op: Op, operands: &[Val<'b>]) -> Option<Val<'b>> {
        use Type::{Bool, Int};
        let (code, types) = (self.code, Vec::from_iter(operands.iter().map(|operand| &operand.ty)));
        let (a, b) = (operands.first()?.word(), operands.last()?.word());
        Some(match (op, &types[..]) {
            (Op::Not, [Bool]) => Val::bool(!a),
            (Op::And, [Bool, Bool]) => Val::bool(a & b),
            (Op::Or, [Bool, Bool]) => Val::bool(a | b),
            (Op::Xor, [Bool, Bool]) => Val::bool(a ^ b),
            (Op::Int, [Bool]) => Val::int(a),
            (Op::Int, [Type::List(_)]) => {
                let number = code.variable(0);
                self.each(&operands[0], |digit| {
                    code.ensure(digit.word().below(10));
                    number.set(number.checked(Binary::Mul, 10).checked(Binary::Add, digit.word()));
                });
                Val::int(number)
            }
            (Op::NoOutcome, _) => self.failure(&Int),
            (Op::Digits, [Int]) => self.digits(a, self.int(1)),
            (Op::Digits, [Int, Int]) => self.digits(a, b),
            (Op::Neg, [Int]) => Val::int(self.int(0).checked(Binary::Sub, a)),
            (Op::Abs, [Int]) => Val::int(a.abs()),
            (Op::Sign, [Int]) => Val::int(a.order(0)),
            (Op::Sqrt, [Int]) => Val::int(self.square_root(a)),
            (_, [Int, Int]) if let Some(number) = self.binary(op, a, b) => Val::int(number),
            _ => self.on_decimals(op, operands)?,
        })
    }

    fn binary(&self, op: Op, a: Int<'b>, b: Int<'b>) -> Option<Int<'b>> {
        let number = |word: Int<'b>| {
            self.code.ensure(word.gt(LAST_NONE));
            word
        };
        if matches!(op, Op::Shl | Op::Shr) {
            self.code.ensure(b.below(64));
        }
        Some(match op {
            Op::Add => a.checked(Binary::Add, b),
            Op::Sub => a.checked(Binary::Sub, b),
            Op::Mul => a.checked(Binary::Mul, b),
            Op::Div => {
                let [quotient] = self.inlined("divide", [a, b], |[a, b]| {
                    let quotient = a / b;
                    [number(quotient - (((a - quotient * b) >> 63) & b.order(0)))]
                });
                quotient
            }
            Op::Rem => self.inlined("modulo", [a, b], |[a, b]| [a.modulo(b)])[0],
            Op::And => number(a & b),
            Op::Or => a | b,
            Op::Xor => number(a ^ b),
            Op::Shl => {
                let shifted = a << b;
                self.code.ensure((shifted >> b).is(a));
                number(shifted)
            }
            Op::Shr => a >> b,
            Op::Gcd => self.gcd(a, b),
            Op::Lcm => (a.abs() / self.gcd(a, b).max(1)).checked(Binary::Mul, b.abs()),
            Op::Pow => self.power(a, b),
            _ => return None,
        })
    }

    fn gcd(&self, a: Int<'b>, b: Int<'b>) -> Int<'b> {
        self.call("gcd", &[a.abs(), b.abs()], |given| {
            let reduce = || {
                let rest = given[0] % given[1];
                given[0].set(given[1]);
                given[1].set(rest);
            };
            self.code.as_long_as(|| given[1], reduce);
            given[0]
        })
    }

    fn power(&self, base: Int<'b>, exponent: Int<'b>) -> Int<'b> {
        self.call("power", &[base, exponent], |given| {
            self.code.ensure(given[1].gt(-1));
            // Past 64, only the parity of an exponent matters to a power that fits.
            let (product, times) = (self.code.variable(1), given[1].min((given[1] & 1) + 64));
            self.code.count(0, times, |_| product.set(product.checked(Binary::Mul, given[0])));
            product
        })
    }

    /// By Newton's method, from above.
    fn square_root(&self, number: Int<'b>) -> Int<'b> {
        self.call("square root", &[number], |given| {
            self.code.ensure(given[0].gt(-1));
            let root = self.code.variable(given[0].min(MAX_ROOT));
            self.code.as_long_as(|| (root * root).gt(given[0]), || root.set((root + given[0] / root) >> 1));
            root
        })
    }

    pub fn digits(&self, number: Int<'b>, width: Int<'b>) -> Val<'b> {
        let code = self.code;
        let digits = self.call("digits", &[number, width], |given| {
            let (rest, count, larger) = (given[0], code.variable(1), code.variable(given[0] / 10));
            code.ensure(rest.gt(-1) & given[1].le(64));
            let shorten = || {
                count.set(count + 1);
                larger.set(larger / 10);
            };
            code.as_long_as(|| larger, shorten);
            let list = self.unfilled(&Type::Int, count.max(given[1]));
            code.count(0, list.load(LENGTH), |at| {
                (list + list.load(LENGTH) - at).store(-1, rest % 10);
                rest.set(rest / 10);
            });
            list
        });
        self.made(&Type::list(Type::Int), digits)
    }
}
