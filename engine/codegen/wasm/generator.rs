//! IR to one WebAssembly function. It keeps within bounds as `native/codegen.rs` does, whatever the IR says.

use super::operations::{binary, is_comparison, unary};
use crate::codegen::ir::{Binary, Carry, Node, Placed, Routine, Schedule, Stmt, V};
use crate::codegen::native::convention::{FUEL, Output, emits_outside_loops, frame, is_short, status};
use crate::lang::Span;
use rustc_hash::FxHashMap;
use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, MemArgTarget, ValType};

/// The locals. The first is the pointer to the frame, and the next are its words.
mod local {
    pub const FRAME: u32 = 0;
    pub const fn argument(word: usize) -> u32 {
        1 + word as u32
    }
    pub const INDEX: u32 = argument(super::frame::NEXT);
    pub const PRODUCED: u32 = argument(super::frame::PRODUCED);
    pub const STATE: u32 = argument(super::frame::WORDS);
    pub const ADDRESS: u32 = STATE + 1;
    /// The capacity, less a place for each successor that is not in a loop. It may be negative.
    pub const SPARE_ROOM: u32 = STATE + 2;
    pub const FUEL: u32 = STATE + 3;
    pub const STATUS: u32 = STATE + 4;
    /// Once guards stop being branches, this is 1 while all of them hold.
    pub const ALIVE: u32 = STATE + 5;
    /// From here on they are `i64`s.
    pub const SCRATCH: u32 = STATE + 6;
    pub const FIRST_NODE: u32 = SCRATCH + 1;
}

/// What a branch may go to.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Return,
    BlockEnd,
    LoopEnd,
    LoopHead,
}

struct Generator<'g> {
    bytes: Vec<u8>,
    routine: &'g Routine,
    output: Output,
    schedule: &'g Schedule,
    scopes_opened: usize,
    labels: Vec<Label>,
    /// The local of each node. But for those of loops, a scope's are used again after it, since a function may have only so many.
    locals: Vec<u32>,
    next_local: u32,
    most_locals: u32,
    /// The address and the length of each node that is an array, and the address of the next.
    arrays: FxHashMap<V, (usize, u32)>,
    next_array: usize,
    bails: Vec<Span>,
}

/// `arrays` is the address of room for all of them. Gives the place of each bail too, by its number.
pub fn generate(routine: &Routine, output: Output, arrays: usize) -> (Function, Vec<Span>) {
    let (mut locals, mut next_local) = (vec![u32::MAX; routine.nodes.len()], local::FIRST_NODE);
    for (_, own) in routine.nodes.iter().zip(&mut locals).filter(|(node, _)| matches!(node, Node::Carried(_))) {
        (*own, next_local) = (next_local, next_local + 1);
    }
    let mut generator = Generator {
        bytes: Vec::new(),
        routine,
        output,
        schedule: &Schedule::new(routine),
        scopes_opened: 0,
        labels: Vec::new(),
        locals,
        next_local,
        most_locals: next_local,
        arrays: FxHashMap::default(),
        next_array: arrays,
        bails: Vec::new(),
    };
    generator.prologue();
    generator.within(Label::Return, |inner| inner.within(Label::LoopHead, Generator::one_state));
    generator.epilogue();
    let narrow = (local::SCRATCH - 1, ValType::I32);
    let mut function = Function::new([narrow, (generator.most_locals - local::SCRATCH, ValType::I64)]);
    function.raw(generator.bytes);
    (function, generator.bails)
}

fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

impl<'g> Generator<'g> {
    fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    fn prologue(&mut self) {
        for word in 0..frame::WORDS {
            self.code().local_get(local::FRAME).i32_load(at(4 * word)).local_set(local::argument(word));
        }
        let reserved = emits_outside_loops(&self.routine.body) as i32;
        self.code().local_get(local::argument(frame::CAPACITY)).i32_const(reserved).i32_sub();
        self.code().local_set(local::SPARE_ROOM).i32_const(FUEL as i32).local_set(local::FUEL);
    }

    fn epilogue(&mut self) {
        for word in [frame::NEXT, frame::PRODUCED] {
            self.code().local_get(local::FRAME).local_get(local::argument(word)).i32_store(at(4 * word));
        }
        self.code().local_get(local::STATUS).i64_extend_i32_u().end();
    }

    fn one_state(&mut self) {
        self.code().local_get(local::INDEX).local_get(local::argument(frame::COUNT)).i32_ge_u();
        self.return_if(status::DONE);
        self.address(frame::STATES, local::INDEX, 8 * self.routine.words).local_set(local::STATE);
        if self.output.has_states() {
            self.code().local_get(local::PRODUCED).local_get(local::SPARE_ROOM).i32_gt_s();
            self.return_if(status::FULL);
        }
        self.within(Label::BlockEnd, |inner| inner.scope(&inner.routine.body, false, &[]));
        if self.output.has_states() {
            self.address(frame::ENDS, local::INDEX, 4).local_get(local::PRODUCED).i32_store(at(0));
        } else if self.output == Output::Swept {
            self.code().local_get(local::FRAME).local_get(local::PRODUCED).i32_store(at(4 * frame::FINISHED));
        }
        self.code().local_get(local::INDEX).i32_const(1).i32_add().local_set(local::INDEX).br(0);
    }

    fn within(&mut self, label: Label, inside: impl FnOnce(&mut Self)) {
        match label {
            Label::LoopHead => self.code().loop_(BlockType::Empty),
            _ => self.code().block(BlockType::Empty),
        };
        self.labels.push(label);
        inside(self);
        self.labels.pop();
        self.code().end();
    }

    fn depth_of(&self, label: Label) -> Option<u32> {
        self.labels.iter().rev().position(|&own| own == label).map(|depth| depth as u32)
    }

    /// This and `return_if` take their test from the stack.
    fn branch_if(&mut self, label: Label) {
        let depth = self.depth_of(label).expect("a statement stands inside what it leaves");
        self.code().br_if(depth);
    }

    fn return_if(&mut self, status: i64) {
        let depth = self.labels.len() as u32;
        self.code().if_(BlockType::Empty).i32_const(status as i32).local_set(local::STATUS).br(depth).end();
    }

    /// Pushes the address of an item of what this word of the frame points to.
    fn address(&mut self, word: usize, index: u32, size: usize) -> InstructionSink<'_> {
        self.code().local_get(local::argument(word)).local_get(index).i32_const(size as i32).i32_mul().i32_add();
        self.code()
    }

    /// Turns the index on the stack into an address in a lent array.
    fn masked_address(&mut self, array: usize) -> InstructionSink<'_> {
        self.code().i32_wrap_i64().local_get(local::argument(frame::MASKS[array])).i32_and().local_set(local::ADDRESS);
        self.address(frame::ARRAYS[array], local::ADDRESS, 8)
    }

    fn node(&self, v: V) -> Node {
        self.routine.nodes[v.0 as usize]
    }

    fn push(&mut self, v: V) -> InstructionSink<'_> {
        match (self.node(v), self.locals[v.0 as usize]) {
            (Node::Const(number), _) => self.code().i64_const(number),
            (_, local) => self.code().local_get(local),
        };
        self.code()
    }

    fn push_all(&mut self, values: &[V]) -> InstructionSink<'_> {
        values.iter().for_each(|&v| _ = self.push(v));
        self.code()
    }

    /// Pushes an `i32` that is 0 or 1. A comparison is made again here, so that it fuses with the branch or the select.
    fn test(&mut self, v: V) -> InstructionSink<'_> {
        match self.node(v) {
            Node::Binary(op, a, b) if is_comparison(op) => binary(&mut self.push_all(&[a, b]), op),
            _ => _ = self.push(v).i64_const(0).i64_ne(),
        }
        self.code()
    }

    /// Pops into a new local, which is then this node's.
    fn define(&mut self, v: V) {
        let local = self.next_local;
        (self.locals[v.0 as usize], self.next_local) = (local, local + 1);
        self.most_locals = self.most_locals.max(self.next_local);
        self.code().local_set(local);
    }

    fn work_out(&mut self, placed: &Placed) {
        for &v in placed {
            self.instruction(v);
            self.define(v);
        }
    }

    /// Loads the word at an index, or else at the last. The first address and then that last index are on the stack.
    fn clamped_load(&mut self, index: V) {
        self.code().local_tee(local::SCRATCH);
        self.push(index).local_get(local::SCRATCH);
        self.push(index).i64_lt_u().select().i32_wrap_i64().i32_const(3).i32_shl().i32_add().i64_load(at(0));
    }

    fn instruction(&mut self, v: V) {
        let last_word = self.routine.words - 1;
        match self.node(v) {
            Node::Const(_) | Node::Carried(_) => _ = self.push(v),
            Node::Bounded(same, ..) => _ = self.push(same),
            Node::State(word) => _ = self.code().local_get(local::STATE).i64_load(at(8 * last_word.min(word as usize))),
            Node::StateAt(word) => {
                self.code().local_get(local::STATE).i64_const(last_word as i64);
                self.clamped_load(word);
            }
            Node::Input(word) => {
                let [first, last] = [frame::INPUTS, frame::LAST_INPUT].map(local::argument);
                self.code().local_get(first).local_get(last).i64_extend_i32_u();
                self.clamped_load(word);
            }
            Node::Array { length, .. } => {
                self.arrays.insert(v, (self.next_array, length.max(1)));
                self.next_array += 8 * length.max(1) as usize;
                self.code().i64_const(0);
            }
            Node::With { array, at: index, item } => {
                let (first, length) = self.arrays[&array];
                self.arrays.insert(v, (first, length));
                self.code().i32_const(first as i32);
                self.push(item).i64_store(at(8 * index.min(length - 1) as usize)).i64_const(0);
            }
            Node::Item { array, index } => {
                let (first, length) = self.arrays[&array];
                self.code().i32_const(first as i32).i64_const(i64::from(length) - 1);
                self.clamped_load(index);
            }
            Node::Load { table, index } => self.load(table, index),
            Node::Unary(op, a) => unary(&mut self.push(a), op),
            Node::Select(condition, a, b) => {
                self.push_all(&[a, b]);
                self.test(condition).select();
            }
            Node::Binary(op, ..) if is_comparison(op) => _ = self.test(v).i64_extend_i32_u(),
            Node::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
                binary(&mut self.push_all(&[a, b, a, b]), op);
                self.code().select();
            }
            Node::Binary(op @ Binary::Quotient, a, b) => {
                binary(self.push_all(&[a, b, b]).i64_eqz().i64_extend_i32_u().i64_or(), op)
            }
            Node::Binary(op, a, b) => binary(&mut self.push_all(&[a, b]), op),
        }
    }

    fn load(&mut self, table: u32, index: V) {
        let table = self.routine.tables[table as usize];
        self.code().local_get(local::argument(frame::DATA));
        let mut code = self.push(index);
        code.i32_wrap_i64().i32_const(table.entries as i32 - 1).i32_and();
        code.i32_const(table.width as i32).i32_mul().i32_add();
        match table.width {
            1 => code.i64_load8_u(at(table.offset)),
            2 => code.i64_load16_u(at(table.offset)),
            4 => code.i64_load32_u(at(table.offset)),
            _ => code.i64_load(at(table.offset)),
        };
    }

    /// It leaves the values of `results` on the stack.
    fn scope(&mut self, body: &'g [Stmt], is_block: bool, results: &[V]) {
        let (placed, first_local) = (&self.schedule.scopes[self.scopes_opened], self.next_local);
        self.scopes_opened += 1;
        let mut is_speculating = false;
        for (at, stmt) in body.iter().enumerate() {
            self.work_out(&placed[at]);
            if !is_speculating && is_block && matches!(stmt, Stmt::Require(_)) {
                is_speculating = is_short(&body[at + 1..], &placed[at + 1..]);
                self.code().i32_const(1).local_set(local::ALIVE);
            }
            self.statement(stmt, is_speculating);
        }
        self.work_out(&placed[body.len()]);
        self.push_all(results);
        self.next_local = first_local;
    }

    fn statement(&mut self, stmt: &'g Stmt, is_speculating: bool) {
        match stmt {
            Stmt::Require(v) | Stmt::Expect(v) if is_speculating => {
                self.test(*v).local_get(local::ALIVE).i32_and().local_set(local::ALIVE);
            }
            Stmt::Require(v) | Stmt::Expect(v) => {
                self.test(*v).i32_eqz();
                self.branch_if(Label::BlockEnd);
            }
            Stmt::Bail(v, place) => {
                self.test(*v);
                self.push_alive(is_speculating).i32_and();
                self.return_if(status::BAILED + self.bails.len() as i64);
                self.bails.push(*place);
            }
            Stmt::Until(v) => {
                self.test(*v);
                self.branch_if(Label::LoopEnd);
            }
            Stmt::Block(body) => self.within(Label::BlockEnd, |inner| inner.scope(body, true, &[])),
            Stmt::Loop(carries, body) => self.repeat(carries, body),
            Stmt::Emit(words, cost) => self.emit(words, *cost, is_speculating),
            Stmt::Yield(v) => {
                self.address(frame::OUT, local::INDEX, 8);
                self.push(*v).i64_store(at(0));
            }
            Stmt::Fetch { array, index, into } => {
                let local = self.locals[into.0 as usize];
                self.push(*index);
                self.masked_address(*array).i64_load(at(0)).local_set(local);
            }
            Stmt::Store { array, index, value } => {
                self.push(*index);
                self.masked_address(*array);
                self.push(*value).i64_store(at(0));
            }
            Stmt::Count => _ = self.code().local_get(local::PRODUCED).i32_const(1).i32_add().local_set(local::PRODUCED),
        }
    }

    fn push_alive(&mut self, is_speculating: bool) -> InstructionSink<'_> {
        match is_speculating {
            true => self.code().local_get(local::ALIVE),
            false => self.code().i32_const(1),
        };
        self.code()
    }

    /// A variable has one local, in the loop and after it. The next values wait on the stack until all are read.
    fn repeat(&mut self, carries: &[Carry], body: &'g [Stmt]) {
        for carry in carries {
            let local = self.locals[carry.inside.0 as usize];
            self.push(carry.initial).local_set(local);
            self.locals[carry.after.0 as usize] = local;
        }
        let round = |inner: &mut Self| {
            inner.scope(body, false, &Vec::from_iter(carries.iter().map(|carry| carry.next)));
            for carry in carries.iter().rev() {
                let local = inner.locals[carry.inside.0 as usize];
                inner.code().local_set(local);
            }
            inner.code().local_get(local::FUEL).i32_const(1).i32_sub().local_tee(local::FUEL).i32_eqz();
            inner.return_if(status::OUT_OF_FUEL);
            inner.code().br(0);
        };
        self.within(Label::LoopEnd, |inner| inner.within(Label::LoopHead, round));
    }

    fn emit(&mut self, words: &[V], cost: Option<V>, is_speculating: bool) {
        assert_eq!(words.len(), self.routine.words, "a successor is as wide as a state");
        if self.depth_of(Label::LoopEnd).is_some() {
            self.code().local_get(local::PRODUCED).local_get(local::SPARE_ROOM).i32_ge_s();
            self.return_if(status::FULL);
        }
        if self.output == Output::Unseen {
            return self.within(Label::BlockEnd, |inner| inner.emit_unseen(words[0], is_speculating));
        }
        self.write(words, cost, is_speculating);
    }

    /// The guards and the bitmap share one branch, which most successors take.
    fn emit_unseen(&mut self, state: V, is_speculating: bool) {
        self.push(state).i64_const(6).i64_shr_u();
        self.masked_address(0).local_tee(local::ADDRESS).i64_load(at(0));
        self.code().local_tee(local::SCRATCH).local_get(local::SCRATCH);
        self.push_alive(is_speculating).i64_extend_i32_u();
        self.push(state).i64_shl().i64_or().local_tee(local::SCRATCH).i64_eq().br_if(0);
        self.code().local_get(local::ADDRESS).local_get(local::SCRATCH).i64_store(at(0));
        self.write(&[state], None, false);
    }

    fn write(&mut self, words: &[V], cost: Option<V>, is_speculating: bool) {
        self.address(frame::OUT, local::PRODUCED, 8 * words.len()).local_set(local::ADDRESS);
        for (index, &word) in words.iter().enumerate() {
            self.code().local_get(local::ADDRESS);
            self.push(word).i64_store(at(8 * index));
        }
        if let Some(cost) = cost {
            self.address(frame::COSTS, local::PRODUCED, 8);
            self.push(cost).i64_store(at(0));
        }
        self.push_alive(is_speculating).local_get(local::PRODUCED).i32_add().local_set(local::PRODUCED);
    }
}
