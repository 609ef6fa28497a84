//! Expressions as C++. Operators that are often misread get brackets, as compilers ask.

use super::names::escaped;
use super::tree::Expr;
use crate::codegen::middle::shape::LETTERS;
use crate::codegen::middle::{Binary, LAST_NONE, heap};
use rustc_hash::FxHashMap;

/// From the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Atom,
    Product,
    Sum,
    Comparison,
    Bits,
    All,
    Any,
    Choice,
}

struct Written(String, Level);

impl Written {
    fn within(self, loosest: Level) -> String {
        if self.1 <= loosest { self.0 } else { format!("({})", self.0) }
    }
}

pub fn number(word: i64) -> String {
    match word {
        i64::MAX => "LLONG_MAX".to_owned(),
        i64::MIN => "LLONG_MIN".to_owned(),
        LAST_NONE => "NONE".to_owned(),
        _ if word < LAST_NONE => format!("(NONE - {})", LAST_NONE - word),
        LETTERS => "LETTERS".to_owned(),
        LETTERS..0 if let Some(letter) = char::from_u32((word - LETTERS) as u32) => {
            format!("letter({}'{}')", if letter.is_ascii() { "" } else { "U" }, escaped(&letter.to_string()))
        }
        _ => word.to_string(),
    }
}

/// Whether C++ may take it for a `bool` or an `int`.
fn is_narrow(expr: &Expr) -> bool {
    expr.is_truth()
        || matches!(expr, Expr::Select(parts) if parts[1..].iter().all(|side| matches!(side, Expr::Const(_)) || is_narrow(side)))
}

pub struct Expressions<'e> {
    pub variables: &'e [String],
    pub globals: &'e FxHashMap<i64, String>,
}

impl Expressions<'_> {
    pub fn value(&self, expr: &Expr) -> String {
        self.written(expr).0
    }

    /// As a condition that holds if the value is not 0, or else if it is.
    pub fn test(&self, expr: &Expr, holds: bool) -> String {
        self.condition(expr, holds).0
    }

    fn call(&self, name: &str, arguments: &[Expr]) -> Written {
        let arguments = Vec::from_iter(arguments.iter().map(|own| self.value(own))).join(", ");
        Written(
            if name == "emit" { format!("emit(Edge{{{arguments}}})") } else { format!("{name}({arguments})") },
            Level::Atom,
        )
    }

    fn operand(&self, expr: &Expr, loosest: Level) -> String {
        if is_narrow(expr) { format!("Int({})", self.value(expr)) } else { self.written(expr).within(loosest) }
    }

    fn written(&self, expr: &Expr) -> Written {
        let atom = |text: String| Written(text, Level::Atom);
        match expr {
            _ if expr.is_truth() => self.truth(expr, true),
            Expr::Const(word) => atom(number(*word)),
            Expr::Variable(variable) => atom(self.variables[*variable as usize].clone()),
            Expr::Global(address) => atom(self.globals[address].clone()),
            Expr::Load(address) => match &**address {
                Expr::Const(heap::TOP) => atom("heap[HEAP_TOP]".to_owned()),
                Expr::Const(heap::END) => atom("heap[HEAP_END]".to_owned()),
                Expr::Binary(Binary::Add, sides) if sides[1] == Expr::Const(heap::LENGTH) => {
                    self.call("length_of", &sides[..1])
                }
                Expr::Binary(Binary::Add, sides) if sides[1] == Expr::Const(heap::OWNERS) => {
                    self.call("owners_of", &sides[..1])
                }
                _ => atom(format!("heap[{}]", self.value(address))),
            },
            Expr::Call(callee, arguments) => self.call(&callee.name, arguments),
            Expr::Select(parts) => {
                let [then, otherwise] = [1, 2].map(|at| self.written(&parts[at]).within(Level::Sum));
                Written(
                    format!("{} ? {then} : {otherwise}", self.condition(&parts[0], true).within(Level::Comparison)),
                    Level::Choice,
                )
            }
            Expr::Binary(op, sides) => self.arithmetic(*op, sides),
        }
    }

    fn arithmetic(&self, op: Binary, sides @ [a, b]: &[Expr; 2]) -> Written {
        use Level::{Atom, Bits, Product, Sum};
        let infix = |sign: &str, b: &Expr, [own, left, right]: [Level; 3]| {
            Written(format!("{} {sign} {}", self.operand(a, left), self.operand(b, right)), own)
        };
        let bitwise = |sign| {
            infix(sign, b, [Bits, if matches!(a, Expr::Binary(own, _) if *own == op) { Bits } else { Atom }, Atom])
        };
        match (op, sides) {
            (Binary::Add, [_, Expr::Const(less @ -1024..0)]) => infix("-", &Expr::Const(-less), [Sum, Sum, Product]),
            (Binary::Sub, [_, Expr::Const(more @ -1024..0)]) => infix("+", &Expr::Const(-more), [Sum, Sum, Product]),
            (Binary::Sub, [Expr::Const(0), _]) => Written(format!("-{}", self.operand(b, Atom)), Product),
            (Binary::Xor, [_, Expr::Const(-1)]) => Written(format!("~{}", self.operand(a, Atom)), Atom),
            (Binary::Add, _) => infix("+", b, [Sum, Sum, Product]),
            (Binary::Sub, _) => infix("-", b, [Sum, Sum, Product]),
            (Binary::Mul, _) => infix("*", b, [Product, Product, Atom]),
            (Binary::Div, _) => infix("/", b, [Product, Product, Atom]),
            (Binary::Rem, _) => infix("%", b, [Product, Product, Atom]),
            (Binary::And, _) => bitwise("&"),
            (Binary::Or, _) => bitwise("|"),
            (Binary::Xor, _) => bitwise("^"),
            (Binary::Sar, [_, Expr::Const(0..64)]) => infix(">>", b, [Bits, Atom, Atom]),
            (Binary::Sar, _) => self.call("shift_right", sides),
            (Binary::Shl, _) => self.call("shift_left", sides),
            _ => self.call("difference", sides),
        }
    }

    fn condition(&self, expr: &Expr, holds: bool) -> Written {
        match expr {
            _ if expr.is_truth() => self.truth(expr, holds),
            Expr::Const(word) => Written(((*word != 0) == holds).to_string(), Level::Atom),
            Expr::Binary(..) | Expr::Select(_) => Written(
                format!("{} {} 0", self.operand(expr, Level::Sum), if holds { "!=" } else { "==" }),
                Level::Comparison,
            ),
            _ => Written(format!("{}{}", if holds { "" } else { "!" }, self.value(expr)), Level::Atom),
        }
    }

    /// It gives a `bool`.
    fn truth(&self, expr: &Expr, holds: bool) -> Written {
        let compared = |[a, b]: &[Expr; 2], signs: [&str; 2]| {
            Written(
                format!(
                    "{} {} {}",
                    self.operand(a, Level::Sum),
                    signs[usize::from(!holds)],
                    self.operand(b, Level::Sum)
                ),
                Level::Comparison,
            )
        };
        match expr {
            Expr::Binary(Binary::Eq, sides) if sides[1] == Expr::Const(0) && (holds || sides[0].is_truth()) => {
                self.condition(&sides[0], !holds)
            }
            Expr::Binary(Binary::Eq, sides) => compared(sides, ["==", "!="]),
            Expr::Binary(Binary::Ne, sides) => compared(sides, ["!=", "=="]),
            Expr::Binary(op @ (Binary::Lt | Binary::Le), sides) if let [fixed @ Expr::Const(_), other] = &**sides => {
                compared(&[other.clone(), fixed.clone()], if *op == Binary::Lt { [">", "<="] } else { [">=", "<"] })
            }
            Expr::Binary(Binary::Lt, sides) => compared(sides, ["<", ">="]),
            Expr::Binary(Binary::Le, sides) => compared(sides, ["<=", ">"]),
            Expr::Binary(Binary::Below, sides) => {
                Written(format!("{}{}", if holds { "" } else { "!" }, self.call("is_below", &**sides).0), Level::Atom)
            }
            // The second side must run if it may fail.
            Expr::Binary(op, sides) if sides[1].effects().matter() => {
                let [a, b] = sides.each_ref().map(|side| self.operand(side, Level::Atom));
                Written(
                    format!(
                        "({a} {} {b}) {} 0",
                        if *op == Binary::And { "&" } else { "|" },
                        if holds { "!=" } else { "==" }
                    ),
                    Level::Comparison,
                )
            }
            Expr::Binary(op, sides) => {
                self.joined((*op == Binary::And) == holds, [(&sides[0], holds), (&sides[1], holds)])
            }
            Expr::Select(parts) => match &**parts {
                [test, other, Expr::Const(fixed)] => {
                    self.joined((*fixed == 0) == holds, [(test, (*fixed == 0) == holds), (other, holds)])
                }
                [test, fixed, other] => {
                    let is_all = (*fixed == Expr::Const(0)) == holds;
                    self.joined(is_all, [(test, !is_all), (other, holds)])
                }
            },
            _ => unreachable!("no other expression is a truth"),
        }
    }

    fn joined(&self, is_all: bool, sides: [(&Expr, bool); 2]) -> Written {
        let (level, sign) = if is_all { (Level::All, "&&") } else { (Level::Any, "||") };
        let [a, b] = sides.map(|(side, holds)| match self.condition(side, holds) {
            Written(text, own) if own == level => text,
            other => other.within(Level::Comparison),
        });
        Written(format!("{a} {sign} {b}"), level)
    }
}
