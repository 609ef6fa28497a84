//! Writes functions of the IR. Words have Rust's operators, and control flow takes closures, so that what is written
//! reads like the code that it stands for.

use super::{Binary, Function, LAST_NONE, Operation, Program, Service, Stmt, Unary, Word};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Default)]
struct Draft {
    variables: u32,
    labels: u32,
    names: Vec<(u32, String)>,
    statements: Vec<Stmt>,
}

#[derive(Default)]
pub struct Builder {
    finished: RefCell<Vec<Function>>,
    by_name: RefCell<FxHashMap<String, usize>>,
    draft: RefCell<Draft>,
}

/// A word of the function that is being written. One that is a variable follows later changes to it: `Builder::variable`
/// makes a copy that does not.
#[derive(Clone, Copy)]
pub struct Int<'b> {
    code: &'b Builder,
    pub word: Word,
}

impl From<Int<'_>> for Word {
    fn from(int: Int) -> Word {
        int.word
    }
}

impl From<i64> for Word {
    fn from(number: i64) -> Word {
        Word::Const(number)
    }
}

/// The lowering calls these methods in thousands of places. So that it compiles to little, they are neither generic nor inlined.
type Writer<'w> = Box<dyn FnOnce() + 'w>;

impl Builder {
    pub fn int(&self, word: impl Into<Word>) -> Int<'_> {
        Int { code: self, word: word.into() }
    }

    /// A variable that is 0 when the function begins, and that nothing else sets.
    #[inline(never)]
    pub fn declare(&self) -> Int<'_> {
        let draft = &mut *self.draft.borrow_mut();
        draft.variables += 1;
        self.int(Word::Variable(draft.variables - 1))
    }

    pub fn variable(&self, initial: impl Into<Word>) -> Int<'_> {
        self.result_of(Operation::Copy(initial.into()))
    }

    #[inline(never)]
    fn result_of(&self, operation: Operation) -> Int<'_> {
        let result = self.declare();
        result.assign(operation);
        result
    }

    #[inline(never)]
    fn emit(&self, stmt: Stmt) {
        self.draft.borrow_mut().statements.push(stmt);
    }

    #[inline(never)]
    fn nested(&self, write: Writer) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.draft.borrow_mut().statements);
        write();
        std::mem::replace(&mut self.draft.borrow_mut().statements, outer)
    }

    pub fn either(&self, test: Int, then: impl FnOnce(), otherwise: impl FnOnce()) {
        self.branch(test, Box::new(then), Box::new(otherwise));
    }

    #[inline(never)]
    fn branch(&self, test: Int, then: Writer, otherwise: Writer) {
        match test.word {
            Word::Const(0) => otherwise(),
            Word::Const(_) => then(),
            word => self.emit(Stmt::If(word, self.nested(then), self.nested(otherwise))),
        }
    }

    pub fn when(&self, test: Int, then: impl FnOnce()) {
        self.either(test, then, || {});
    }

    pub fn block(&self, body: impl FnOnce(Label)) {
        let label = Label(self.draft.borrow().labels);
        self.draft.borrow_mut().labels += 1;
        self.emit(Stmt::Block(label, self.nested(Box::new(|| body(label)))));
    }

    /// Runs the body again and again, until it leaves by the label.
    pub fn repeat(&self, body: impl FnOnce(Label)) {
        self.block(|end| self.emit(Stmt::Loop(self.nested(Box::new(|| body(end))))));
    }

    pub fn as_long_as<'b>(&'b self, test: impl FnOnce() -> Int<'b>, body: impl FnOnce()) {
        self.repeat(|end| {
            self.leave_unless(test(), end);
            body();
        });
    }

    /// From `first` up to, and not including, `end`.
    pub fn count<'b>(&'b self, first: impl Into<Word>, end: impl Into<Word>, body: impl FnOnce(Int<'b>)) {
        let (end, at) = (self.variable(end), self.variable(first));
        self.repeat(|done| {
            self.leave_unless(at.lt(end), done);
            body(at);
            at.set(at + 1);
        });
    }

    pub fn leave(&self, label: Label) {
        self.emit(Stmt::Leave(label));
    }

    #[inline(never)]
    pub fn leave_if(&self, test: Int, label: Label) {
        self.when(test, || self.leave(label));
    }

    #[inline(never)]
    pub fn leave_unless(&self, test: Int, label: Label) {
        self.either(test, || {}, || self.leave(label));
    }

    pub fn fail(&self) {
        self.emit(Stmt::Fail);
    }

    #[inline(never)]
    pub fn ensure(&self, test: Int) {
        self.either(test, || {}, || self.fail());
    }

    pub fn service(&self, service: Service, arguments: &[Int]) -> Int<'_> {
        let words = std::array::from_fn(|at| arguments.get(at).map_or(Word::Const(0), |argument| argument.word));
        self.result_of(Operation::Service(service, words))
    }

    pub fn runtime(&self, name: &'static str, arguments: &[Int], is_pure: bool) -> Int<'_> {
        let arguments = arguments.iter().map(|argument| argument.word).collect();
        self.result_of(Operation::Runtime { name, arguments, is_pure })
    }

    pub fn source(&self, line: usize, text: String) {
        self.emit(Stmt::Source(line, text));
    }

    pub fn service_if(&self, test: Int, service: Service, arguments: &[Int]) {
        self.when(test, || _ = self.service(service, arguments));
    }

    /// Calls the function of this name, which `write` writes if it is new. That must use no word but its parameters.
    pub fn call<'b>(&'b self, name: &str, arguments: &[Int], write: impl FnOnce(&[Int<'b>]) -> Int<'b>) -> Int<'b> {
        let known = self.by_name.borrow().get(name).copied();
        let function = known.unwrap_or_else(|| self.define(name, arguments.len(), write));
        self.result_of(Operation::Call(function, arguments.iter().map(|argument| argument.word).collect()))
    }

    pub fn define<'b>(&'b self, name: &str, parameters: usize, write: impl FnOnce(&[Int<'b>]) -> Int<'b>) -> usize {
        let outer = self.draft.take();
        let result = write(&Vec::from_iter((0..parameters).map(|_| self.declare()))).word;
        let (Draft { variables, names, statements: body, .. }, parameters) =
            (self.draft.replace(outer), parameters as u32);
        let finished = &mut *self.finished.borrow_mut();
        self.by_name.borrow_mut().insert(name.to_owned(), finished.len());
        finished.push(Function { name: name.to_owned(), parameters, variables, names, body, result });
        finished.len() - 1
    }

    pub fn finish(&self) -> Program {
        Program { functions: self.finished.take() }
    }
}

impl<'b> Int<'b> {
    #[inline(never)]
    fn assign(self, operation: Operation) {
        let Word::Variable(variable) = self.word else { unreachable!("a constant is assigned") };
        self.code.emit(Stmt::Set(variable, operation));
    }

    #[inline(never)]
    pub fn set(self, value: impl Into<Word>) {
        self.assign(Operation::Copy(value.into()));
    }

    pub fn name(self, name: String) {
        if let Word::Variable(variable) = self.word {
            self.code.draft.borrow_mut().names.push((variable, name));
        }
    }

    #[inline(never)]
    pub fn load(self, offset: i64) -> Int<'b> {
        self.code.result_of(Operation::Load(self.word, offset as i32))
    }

    #[inline(never)]
    pub fn store(self, offset: i64, value: impl Into<Word>) {
        self.code.emit(Stmt::Store(self.word, offset as i32, value.into()));
    }

    #[inline(never)]
    pub fn binary(self, op: Binary, other: impl Into<Word>) -> Int<'b> {
        use {Binary::*, Word::Const};
        match (op, self.word, other.into()) {
            (_, Const(a), Const(b)) if let Some(folded) = op.fold(a, b) => self.code.int(folded),
            (Add | Sub | WrappingSub | Or | Xor | Shl | Sar, word, Const(0)) | (Mul | Div, word, Const(1)) => {
                self.code.variable(word)
            }
            (_, a, b) => self.code.result_of(Operation::Binary(op, a, b)),
        }
    }

    #[inline(never)]
    pub fn checked(self, op: Binary, other: impl Into<Word>) -> Int<'b> {
        match (self.word, other.into()) {
            (Word::Const(a), Word::Const(b)) if let Some(folded) = op.fold(a, b).filter(|&n| n > LAST_NONE) => {
                self.code.int(folded)
            }
            (a, b) => self.code.result_of(Operation::Checked(op, a, b)),
        }
    }

    pub fn wrapping_sub(self, other: impl Into<Word>) -> Int<'b> {
        self.binary(Binary::WrappingSub, other)
    }

    /// A word with so many of its lowest bits set, from 0 to 63.
    pub fn low_mask(self) -> Int<'b> {
        (self.code.int(-1) << self) ^ -1
    }

    pub fn unary(self, op: Unary) -> Int<'b> {
        self.code.result_of(Operation::Unary(op, self.word))
    }

    #[inline(never)]
    pub fn select(self, then: impl Into<Word>, otherwise: impl Into<Word>) -> Int<'b> {
        match self.word {
            Word::Const(truth) => self.code.int(if truth != 0 { then.into() } else { otherwise.into() }),
            test => self.code.result_of(Operation::Select(test, then.into(), otherwise.into())),
        }
    }

    pub fn is(self, other: impl Into<Word>) -> Int<'b> {
        self.binary(Binary::Eq, other)
    }

    pub fn is_not(self, other: impl Into<Word>) -> Int<'b> {
        self.binary(Binary::Ne, other)
    }

    pub fn lt(self, other: impl Into<Word>) -> Int<'b> {
        self.binary(Binary::Lt, other)
    }

    pub fn le(self, other: impl Into<Word>) -> Int<'b> {
        self.binary(Binary::Le, other)
    }

    pub fn gt(self, other: impl Into<Word>) -> Int<'b> {
        self.code.int(other).lt(self)
    }

    /// Whether it lies in `0..end`.
    pub fn below(self, end: impl Into<Word>) -> Int<'b> {
        self.binary(Binary::Below, end)
    }

    pub fn min(self, other: impl Into<Word> + Copy) -> Int<'b> {
        self.lt(other).select(self, other)
    }

    pub fn max(self, other: impl Into<Word> + Copy) -> Int<'b> {
        self.lt(other).select(other, self)
    }

    pub fn abs(self) -> Int<'b> {
        self.max(-self)
    }

    /// -1, 0 or 1, as it is less than the other, equal or greater.
    pub fn order(self, other: impl Into<Word> + Copy) -> Int<'b> {
        self.gt(other) - self.lt(other)
    }

    /// The remainder that is never negative.
    pub fn modulo(self, divisor: Int<'b>) -> Int<'b> {
        let rest = self % divisor;
        rest + ((rest >> 63) & divisor.abs())
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<'b, Other: Into<Word>> std::ops::$name<Other> for Int<'b> {
            type Output = Int<'b>;

            fn $method(self, other: Other) -> Int<'b> {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Sar);

impl<'b> std::ops::Neg for Int<'b> {
    type Output = Int<'b>;

    fn neg(self) -> Int<'b> {
        self.code.int(0).binary(Binary::Sub, self)
    }
}

/// Of a truth.
impl<'b> std::ops::Not for Int<'b> {
    type Output = Int<'b>;

    fn not(self) -> Int<'b> {
        self.is(0)
    }
}
