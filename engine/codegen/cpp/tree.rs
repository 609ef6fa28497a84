//! A function of the middle IR, with expressions in place of single operations.

use crate::codegen::middle::{self, Binary, Label, Operation, Service, Unary, Word, heap};
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(i64),
    Variable(u32),
    Global(i64),
    /// The word of the heap at this address.
    Load(Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// Only the side that is chosen is worked out.
    Select(Box<[Expr; 3]>),
    Call(Rc<Callee>, Vec<Expr>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Callee {
    pub name: String,
    pub effects: Effects,
    /// The globals that it may set.
    pub globals: BTreeSet<i64>,
    pub is_void: bool,
    /// Whether it only counts the owners of a list, and so does nothing for what is no list.
    pub counts_owners: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effects {
    /// Of anything but the function's own variables.
    pub reads: bool,
    pub writes: bool,
    pub fails: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Set(u32, Expr),
    /// To a `Global` or a `Load`.
    Store(Expr, Expr),
    Run(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Block(Label, Vec<Stmt>),
    Loop(Vec<Stmt>),
    Leave(Label),
    Fail,
    Source(usize, String),
    Return(Expr),
}

impl Effects {
    const NONE: Effects = Effects { reads: false, writes: false, fails: false };
    const FAILS: Effects = Effects { fails: true, ..Effects::NONE };
    const READS: Effects = Effects { reads: true, ..Effects::NONE };
    const ALL: Effects = Effects { reads: true, writes: true, fails: true };

    pub fn and(self, other: Effects) -> Effects {
        Effects {
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
            fails: self.fails || other.fails,
        }
    }

    /// Whether it must run, even if its value is not needed.
    pub fn matter(self) -> bool {
        self.writes || self.fails
    }
}

fn call(name: &str, effects: Effects, arguments: Vec<Expr>) -> Expr {
    Expr::Call(Rc::new(Callee { name: name.to_owned(), effects, ..Callee::default() }), arguments)
}

impl Expr {
    pub fn binary(op: Binary, a: Expr, b: Expr) -> Expr {
        Expr::Binary(op, Box::new([a, b]))
    }

    fn of(word: Word) -> Expr {
        match word {
            Word::Const(number) => Expr::Const(number),
            Word::Variable(variable) => Expr::Variable(variable),
        }
    }

    fn at(address: Word, offset: i32) -> Expr {
        match address {
            Word::Const(address @ heap::GLOBALS..) => Expr::Global(address + i64::from(offset)),
            _ => Expr::Load(Box::new(Expr::binary(Binary::Add, Expr::of(address), Expr::Const(offset.into())))),
        }
    }

    pub fn parts(&self) -> &[Expr] {
        match self {
            Expr::Const(_) | Expr::Variable(_) | Expr::Global(_) => &[],
            Expr::Load(address) => std::slice::from_ref(address),
            Expr::Binary(_, parts) => &parts[..],
            Expr::Select(parts) => &parts[..],
            Expr::Call(_, parts) => parts,
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Expr] {
        match self {
            Expr::Const(_) | Expr::Variable(_) | Expr::Global(_) => &mut [],
            Expr::Load(address) => std::slice::from_mut(address),
            Expr::Binary(_, parts) => &mut parts[..],
            Expr::Select(parts) => &mut parts[..],
            Expr::Call(_, parts) => parts,
        }
    }

    pub fn descend(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.parts().iter().for_each(|part| part.descend(visit));
    }

    pub fn count(&self, test: impl Fn(&Expr) -> bool) -> usize {
        let mut count = 0;
        self.descend(&mut |part| count += usize::from(test(part)));
        count
    }

    pub fn effects(&self) -> Effects {
        let own = match self {
            Expr::Global(_) | Expr::Load(_) => Effects::READS,
            Expr::Call(callee, _) => callee.effects,
            _ => Effects::NONE,
        };
        self.parts().iter().fold(own, |all, part| all.and(part.effects()))
    }

    /// Whether it is 0 or 1, and a `bool` once it is written.
    pub fn is_truth(&self) -> bool {
        let is_bit = |own: &Expr| own.is_truth() || matches!(own, Expr::Const(0 | 1));
        match self {
            Expr::Binary(Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le | Binary::Below, _) => true,
            Expr::Binary(Binary::And | Binary::Or, sides) => sides.iter().all(Expr::is_truth),
            Expr::Select(parts) => {
                parts[1..].iter().all(is_bit) && parts[1..].iter().any(|own| matches!(own, Expr::Const(_)))
            }
            _ => false,
        }
    }
}

impl Stmt {
    /// What it works out before anything else.
    pub fn heads(&self) -> Vec<&Expr> {
        match self {
            Stmt::Set(_, own) | Stmt::Run(own) | Stmt::If(own, ..) | Stmt::Return(own) => vec![own],
            Stmt::Store(place, value) => place.parts().iter().chain([value]).collect(),
            _ => Vec::new(),
        }
    }

    pub fn heads_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Stmt::Set(_, own) | Stmt::Run(own) | Stmt::If(own, ..) | Stmt::Return(own) => vec![own],
            Stmt::Store(place, value) => place.parts_mut().iter_mut().chain([value]).collect(),
            _ => Vec::new(),
        }
    }

    pub fn bodies(&self) -> Vec<&Vec<Stmt>> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Block(_, body) | Stmt::Loop(body) => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Block(_, body) | Stmt::Loop(body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Whether it, or a statement inside it, passes.
    pub fn has(&self, test: &mut impl FnMut(&Stmt) -> bool) -> bool {
        test(self) || self.bodies().into_iter().flatten().any(|inner| inner.has(test))
    }

    pub fn descend(&self, visit: &mut impl FnMut(&Stmt)) {
        self.has(&mut |own| {
            visit(own);
            false
        });
    }

    /// How often it reads the variable, with the statements inside it.
    pub fn uses(&self, variable: u32) -> usize {
        let mut uses = 0;
        self.descend(&mut |own| {
            uses += own.heads().iter().map(|head| head.count(|part| *part == Expr::Variable(variable))).sum::<usize>()
        });
        uses
    }

    /// Not those of the statements inside it.
    pub fn own_effects(&self) -> Effects {
        let own = Effects { reads: false, writes: matches!(self, Stmt::Store(..)), fails: *self == Stmt::Fail };
        self.heads().iter().fold(own, |all, head| all.and(head.effects()))
    }

    /// The globals that it may set, and not the statements inside it.
    pub fn own_globals(&self, note: &mut impl FnMut(&BTreeSet<i64>)) {
        if let Stmt::Store(Expr::Global(address), _) = self {
            note(&BTreeSet::from([*address]));
        }
        for head in self.heads() {
            head.descend(&mut |part| {
                if let Expr::Call(callee, _) = part {
                    note(&callee.globals)
                }
            });
        }
    }
}

/// `callees` are the functions before it.
pub fn body_of(function: &middle::Function, callees: &[Rc<Callee>]) -> Vec<Stmt> {
    let mut body = statements(&function.body, callees);
    body.push(Stmt::Return(Expr::of(function.result)));
    body
}

fn statements(body: &[middle::Stmt], callees: &[Rc<Callee>]) -> Vec<Stmt> {
    let mut all = Vec::new();
    for stmt in body {
        match stmt {
            middle::Stmt::Set(variable, operation) => match expression(operation, callees) {
                Expr::Call(callee, arguments) if callee.is_void => {
                    all.extend([Stmt::Run(Expr::Call(callee, arguments)), Stmt::Set(*variable, Expr::Const(0))])
                }
                value => all.push(Stmt::Set(*variable, value)),
            },
            middle::Stmt::Store(address, offset, word) => {
                all.push(Stmt::Store(Expr::at(*address, *offset), Expr::of(*word)))
            }
            middle::Stmt::If(test, then, otherwise) => {
                all.push(Stmt::If(Expr::of(*test), statements(then, callees), statements(otherwise, callees)))
            }
            middle::Stmt::Block(label, body) => all.push(Stmt::Block(*label, statements(body, callees))),
            middle::Stmt::Loop(body) => all.push(Stmt::Loop(statements(body, callees))),
            middle::Stmt::Leave(label) => all.push(Stmt::Leave(*label)),
            middle::Stmt::Fail => all.push(Stmt::Fail),
            middle::Stmt::Source(line, text) => all.push(Stmt::Source(*line, text.clone())),
        }
    }
    all
}

fn expression(operation: &Operation, callees: &[Rc<Callee>]) -> Expr {
    let all = |words: &[Word]| Vec::from_iter(words.iter().copied().map(Expr::of));
    match *operation {
        Operation::Copy(word) => Expr::of(word),
        Operation::Unary(Unary::Ones, word) => call("count_ones", Effects::NONE, all(&[word])),
        Operation::Unary(Unary::TrailingZeros, word) => call("lowest_one", Effects::NONE, all(&[word])),
        Operation::Binary(op @ (Binary::Div | Binary::Rem), a, b) if !matches!(b, Word::Const(1..)) => {
            Expr::binary(op, Expr::of(a), call("nonzero", Effects::FAILS, all(&[b])))
        }
        Operation::Binary(op, a, b) => Expr::binary(op, Expr::of(a), Expr::of(b)),
        Operation::Checked(Binary::Add, a, b) => call("add", Effects::FAILS, all(&[a, b])),
        Operation::Checked(Binary::Sub, a, b) => call("subtract", Effects::FAILS, all(&[a, b])),
        Operation::Checked(_, a, b) => call("multiply", Effects::FAILS, all(&[a, b])),
        Operation::Select(test, then, otherwise) => Expr::Select(Box::new([test, then, otherwise].map(Expr::of))),
        Operation::Load(address, offset) => Expr::at(address, offset),
        Operation::Call(function, ref words) => Expr::Call(callees[function].clone(), all(words)),
        Operation::Service(Service::Grow, words) => call("grow_heap", Effects::ALL, all(&words[..1])),
        Operation::Service(Service::Move, words) => call("move_words", Effects::ALL, all(&words)),
        Operation::Service(Service::Print, words) => call("print", Effects::ALL, all(&words[..1])),
        // A judge keeps the limits, and the other services are the engine's.
        Operation::Service(..) => Expr::Const(0),
        Operation::Runtime { name, ref arguments, is_pure } => {
            call(name, if is_pure { Effects::READS } else { Effects::ALL }, all(arguments))
        }
    }
}
