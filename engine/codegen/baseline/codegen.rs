//! A function of the middle IR to Cranelift's. Whatever it says, the code stays within the heap and cannot trap.

use super::lifetimes::Lifetimes;
use crate::codegen::middle::{Binary, FAILED, Function, LAST_NONE, Label, Operation, Stmt, Unary, Word};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, FuncRef, Inst, InstBuilder, MemFlagsData, SigRef, Value};
use cranelift_frontend::{FunctionBuilder, Variable};

pub struct Linkage {
    /// Those before this one, which alone it may call.
    pub functions: Vec<FuncRef>,
    pub serve: (SigRef, usize),
}

struct Generator<'g, 'f> {
    builder: &'g mut FunctionBuilder<'f>,
    linkage: Linkage,
    frame: Value,
    /// The heap's address and mask, as the frame last had them.
    heap: [Variable; 2],
    variables: Vec<Option<Variable>>,
    /// Those whose life has ended, and the number of the statement at hand.
    spare: Vec<Variable>,
    position: usize,
    lifetimes: &'g Lifetimes,
    /// Where each open block ends.
    ends: Vec<(Label, Block)>,
    failure: Block,
}

pub fn generate(builder: &mut FunctionBuilder, function: &Function, lifetimes: &Lifetimes, linkage: Linkage) {
    let (entry, failure) = (builder.create_block(), builder.create_block());
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let (given, heap) = (builder.block_params(entry).to_vec(), [(); 2].map(|()| builder.declare_var(I64)));
    let lasting = |variable| lifetimes.end(variable).is_none().then(|| builder.declare_var(I64));
    let variables = Vec::from_iter((0..function.variables).map(lasting));
    variables.iter().flatten().zip(&given[1..]).for_each(|(&variable, &value)| builder.def_var(variable, value));
    let (spare, position, ends) = Default::default();
    let mut generator =
        Generator { builder, linkage, frame: given[0], heap, variables, spare, position, lifetimes, ends, failure };
    generator.find_heap();
    generator.statements(&function.body);
    generator.finish(function.result);
    generator.builder.set_cold_block(failure);
    generator.enter(failure);
    generator.finish(Word::Const(FAILED));
}

impl Generator<'_, '_> {
    fn value(&mut self, word: Word) -> Value {
        match word {
            Word::Const(number) => self.builder.ins().iconst(I64, number),
            Word::Variable(at) => {
                self.builder.use_var(self.variables[at as usize].expect("a variable is read only in its lifetime"))
            }
        }
    }

    fn finish(&mut self, result: Word) {
        let result = self.value(result);
        self.builder.ins().return_(&[result]);
    }

    fn find_heap(&mut self) {
        for (offset, variable) in [0, 8].into_iter().zip(self.heap) {
            let word = self.builder.ins().load(I64, MemFlagsData::trusted(), self.frame, offset);
            self.builder.def_var(variable, word);
        }
    }

    /// For a block whose every predecessor has been written.
    fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    /// What follows a jump is never reached.
    fn jump(&mut self, target: Block) {
        self.builder.ins().jump(target, &[]);
        let unreached = self.builder.create_block();
        self.enter(unreached);
    }

    fn jump_by(&mut self, test: Value, target: Block, jumps_if: bool) {
        let next = self.builder.create_block();
        let (then, otherwise) = if jumps_if { (target, next) } else { (next, target) };
        self.builder.ins().brif(test, then, &[], otherwise, &[]);
        self.enter(next);
    }

    fn fail_if(&mut self, comparison: IntCC, value: Value, other: i64) {
        let other = self.value(Word::Const(other));
        let test = self.builder.ins().icmp(comparison, value, other);
        self.jump_by(test, self.failure, true);
    }

    /// Where these statements lead, if they are one jump.
    fn target(&self, body: &[Stmt]) -> Option<Block> {
        match body {
            [Stmt::Fail] => Some(self.failure),
            [Stmt::Leave(label)] => {
                Some(self.ends.iter().rfind(|(own, _)| own == label).map_or(self.failure, |end| end.1))
            }
            _ => None,
        }
    }

    fn statements(&mut self, body: &[Stmt]) {
        let mut begun = Vec::new();
        for stmt in body {
            if let Stmt::Set(variable, _) = *stmt
                && self.variables[variable as usize].is_none()
            {
                self.variables[variable as usize] = self.spare.pop().or_else(|| Some(self.builder.declare_var(I64)));
                begun.push(variable);
            }
            self.position += 1;
            self.statement(stmt);
            let ended = begun.extract_if(.., |own| self.lifetimes.end(*own).is_some_and(|end| end <= self.position));
            self.spare.extend(ended.filter_map(|own| self.variables[own as usize].take()));
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Set(variable, operation) => {
                let value = self.operation(operation);
                self.variables[*variable as usize].into_iter().for_each(|own| self.builder.def_var(own, value));
            }
            Stmt::Store(address, offset, word) => {
                let (place, value) = (self.place(*address, *offset), self.value(*word));
                self.builder.ins().store(MemFlagsData::trusted(), value, place, 0);
            }
            Stmt::If(test, then, otherwise) => self.branch(*test, then, otherwise),
            Stmt::Block(label, body) => {
                let end = self.builder.create_block();
                self.ends.push((*label, end));
                self.statements(body);
                self.ends.pop();
                self.builder.ins().jump(end, &[]);
                self.enter(end);
            }
            Stmt::Loop(body) => {
                let head = self.builder.create_block();
                self.builder.ins().jump(head, &[]);
                self.builder.switch_to_block(head);
                self.statements(body);
                self.jump(head);
                self.builder.seal_block(head);
            }
            Stmt::Leave(_) | Stmt::Fail => self.jump(self.target(std::slice::from_ref(stmt)).unwrap_or(self.failure)),
            Stmt::Source(..) => {}
        }
    }

    fn branch(&mut self, test: Word, then: &[Stmt], otherwise: &[Stmt]) {
        let test = self.value(test);
        for (arm, other, jumps_if) in [(then, otherwise, true), (otherwise, then, false)] {
            if let Some(target) = self.target(arm) {
                self.jump_by(test, target, jumps_if);
                // The jump is a statement too, before the other arm or after it.
                self.position += usize::from(jumps_if);
                self.statements(other);
                self.position += usize::from(!jumps_if);
                return;
            }
        }
        let [first, second, end] = [(); 3].map(|()| self.builder.create_block());
        self.builder.ins().brif(test, first, &[], second, &[]);
        for (block, arm) in [(first, then), (second, otherwise)] {
            // A service costs far more than a jump to it, and the registers are better spent on the way round it.
            if matches!(arm, [Stmt::Set(_, Operation::Service(..)), ..]) {
                self.builder.set_cold_block(block);
            }
            self.enter(block);
            self.statements(arm);
            self.builder.ins().jump(end, &[]);
        }
        self.enter(end);
    }

    fn place(&mut self, address: Word, offset: i32) -> Value {
        let [address, offset, three] =
            [address, Word::Const(offset.into()), Word::Const(3)].map(|word| self.value(word));
        let [heap, mask] = self.heap.map(|variable| self.builder.use_var(variable));
        let index = self.builder.ins().iadd(address, offset);
        let index = self.builder.ins().band(index, mask);
        let bytes = self.builder.ins().ishl(index, three);
        self.builder.ins().iadd(heap, bytes)
    }

    fn operation(&mut self, operation: &Operation) -> Value {
        match *operation {
            Operation::Copy(word) => self.value(word),
            Operation::Unary(op, word) => match (op, self.value(word)) {
                (Unary::Ones, value) => self.builder.ins().popcnt(value),
                (Unary::TrailingZeros, value) => self.builder.ins().ctz(value),
            },
            Operation::Binary(op, a, b) => self.binary(op, a, b),
            Operation::Checked(op, a, b) => {
                let [a, b] = [a, b].map(|word| self.value(word));
                let (result, overflows) = match op {
                    Binary::Add => self.builder.ins().sadd_overflow(a, b),
                    Binary::Sub => self.builder.ins().ssub_overflow(a, b),
                    _ => self.builder.ins().smul_overflow(a, b),
                };
                self.jump_by(overflows, self.failure, true);
                self.fail_if(IntCC::SignedLessThanOrEqual, result, LAST_NONE);
                result
            }
            Operation::Select(test, then, otherwise) => {
                let [test, then, otherwise] = [test, then, otherwise].map(|word| self.value(word));
                self.builder.ins().select(test, then, otherwise)
            }
            Operation::Load(address, offset) => {
                let place = self.place(address, offset);
                self.builder.ins().load(I64, MemFlagsData::trusted(), place, 0)
            }
            Operation::Call(function, ref words) => {
                let arguments = self.arguments(words);
                let call = self.builder.ins().call(self.linkage.functions[function], &arguments);
                self.result_of(call)
            }
            Operation::Service(service, [first, second, third]) => {
                let (signature, address) = self.linkage.serve;
                let arguments = self.arguments(&[Word::Const(service as i64), first, second, third]);
                let address = self.value(Word::Const(address as i64));
                let call = self.builder.ins().call_indirect(signature, address, &arguments);
                self.result_of(call)
            }
            Operation::Runtime { name, .. } => unreachable!("only a standalone program calls `{name}`"),
        }
    }

    fn arguments(&mut self, words: &[Word]) -> Vec<Value> {
        std::iter::once(self.frame).chain(words.iter().map(|&word| self.value(word))).collect()
    }

    /// The call may have failed, or moved the heap.
    fn result_of(&mut self, call: Inst) -> Value {
        let result = self.builder.inst_results(call)[0];
        self.fail_if(IntCC::Equal, result, FAILED);
        self.find_heap();
        result
    }

    fn binary(&mut self, op: Binary, first: Word, second: Word) -> Value {
        let [a, b] = [first, second].map(|word| self.value(word));
        if matches!(op, Binary::Div | Binary::Rem) && !matches!(second, Word::Const(1..)) {
            self.fail_if(IntCC::Equal, b, 0);
            self.fail_if(IntCC::Equal, a, i64::MIN);
        }
        let ins = self.builder.ins();
        let comparison = match op {
            Binary::Add => return ins.iadd(a, b),
            Binary::Sub | Binary::WrappingSub => return ins.isub(a, b),
            Binary::Mul => return ins.imul(a, b),
            Binary::Div => return ins.sdiv(a, b),
            Binary::Rem => return ins.srem(a, b),
            Binary::And => return ins.band(a, b),
            Binary::Or => return ins.bor(a, b),
            Binary::Xor => return ins.bxor(a, b),
            Binary::Shl => return ins.ishl(a, b),
            Binary::Sar => return ins.sshr(a, b),
            Binary::Eq => IntCC::Equal,
            Binary::Ne => IntCC::NotEqual,
            Binary::Lt => IntCC::SignedLessThan,
            Binary::Le => IntCC::SignedLessThanOrEqual,
            Binary::Below => IntCC::UnsignedLessThan,
        };
        let truth = ins.icmp(comparison, a, b);
        self.builder.ins().uextend(I64, truth)
    }
}
