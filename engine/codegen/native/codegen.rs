//! IR to Cranelift IR.
//!
//! Memory safety rests on this file alone, whatever the IR says: an index into a table or a lent array is masked to its length, one
//! into a state, the inputs or an array of its own is clamped to it, and room is checked before successors are written: once a state for those
//! outside loops, and each time for the others, which leave that room free.

use super::convention::{FUEL, Output, emits_outside_loops, frame, is_short, status};
use crate::codegen::ir::{Binary, Carry, Node, Placed, Routine, Schedule, Stmt, Unary, V};
use crate::lang::Span;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{
    Block, BlockArg, InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind, Value,
};
use cranelift_frontend::{FunctionBuilder, Variable};
use rustc_hash::FxHashMap;

struct Generator<'g, 'f> {
    builder: &'g mut FunctionBuilder<'f>,
    routine: &'g Routine,
    output: Output,
    schedule: &'g Schedule,
    values: Vec<Option<Value>>,
    /// The place and the length of each node that is an array.
    arrays: FxHashMap<V, (StackSlot, u32)>,
    scopes_opened: usize,
    bails: Vec<Span>,
    arguments: [Value; frame::WORDS],
    index: Value,
    state: Value,
    produced: Variable,
    /// The capacity, less a place for each successor that is not in a loop. It may be negative.
    spare_room: Value,
    fuel: Variable,
    /// By status.
    exits: [Block; 4],
    block_exit: Block,
    loop_exit: Option<(Block, &'g [Carry])>,
}

/// Gives the place of each bail, by its number.
pub fn generate(builder: &mut FunctionBuilder, routine: &Routine, output: Output) -> Vec<Span> {
    let emits = output.has_states();
    let flags = MemFlagsData::trusted();
    let [entry, head, body, next] = [(); 4].map(|()| builder.create_block());
    let exits = [(); 4].map(|()| builder.create_block());
    let bailed = builder.append_block_param(exits[status::BAILED as usize], I64);
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let frame = builder.block_params(entry)[0];
    let arguments: [Value; frame::WORDS] =
        std::array::from_fn(|at| builder.ins().load(I64, flags, frame, 8 * at as i32));
    let (produced, fuel, all_fuel) =
        (builder.declare_var(I64), builder.declare_var(I64), builder.ins().iconst(I64, FUEL));
    builder.def_var(produced, arguments[frame::PRODUCED]);
    builder.def_var(fuel, all_fuel);
    let reserved = builder.ins().iconst(I64, emits_outside_loops(&routine.body));
    let spare_room = builder.ins().isub(arguments[frame::CAPACITY], reserved);
    let index = builder.append_block_param(head, I64);
    builder.ins().jump(head, &[arguments[frame::NEXT].into()]);

    builder.switch_to_block(head);
    let more = builder.ins().icmp(IntCC::UnsignedLessThan, index, arguments[frame::COUNT]);
    builder.ins().brif(more, body, &[], exits[status::DONE as usize], &[]);

    builder.switch_to_block(body);
    let (schedule, values) = (&Schedule::new(routine), vec![None; routine.nodes.len()]);
    let mut generator = Generator {
        builder,
        routine,
        output,
        schedule,
        values,
        arrays: FxHashMap::default(),
        scopes_opened: 0,
        bails: Vec::new(),
        arguments,
        index,
        state: index,
        produced,
        spare_room,
        fuel,
        exits,
        block_exit: next,
        loop_exit: None,
    };
    generator.state = generator.address(arguments[frame::STATES], index, 8 * routine.words);
    if emits {
        generator.check_room(IntCC::SignedLessThanOrEqual);
    }
    generator.scope(&routine.body, false);
    generator.builder.ins().jump(next, &[]);

    generator.builder.switch_to_block(next);
    if emits {
        let (end, count) = (generator.address(arguments[frame::ENDS], index, 4), generator.builder.use_var(produced));
        generator.builder.ins().istore32(flags, count, end, 0);
    } else if output == Output::Swept {
        let count = generator.builder.use_var(produced);
        generator.builder.ins().store(flags, count, frame, 8 * frame::FINISHED as i32);
    }
    let (following, bails) = (generator.plus(index, 1), generator.bails);
    builder.ins().jump(head, &[following.into()]);

    for (status, exit) in (0..).zip(exits) {
        builder.set_cold_block(exit);
        builder.switch_to_block(exit);
        builder.ins().store(flags, index, frame, 8 * frame::NEXT as i32);
        let count = builder.use_var(produced);
        builder.ins().store(flags, count, frame, 8 * frame::PRODUCED as i32);
        let status = if status == status::BAILED { bailed } else { builder.ins().iconst(I64, status) };
        builder.ins().return_(&[status]);
    }
    builder.seal_all_blocks();
    bails
}

fn comparison(op: Binary) -> Option<IntCC> {
    Some(match op {
        Binary::Eq => IntCC::Equal,
        Binary::Ne => IntCC::NotEqual,
        Binary::Lt => IntCC::SignedLessThan,
        Binary::Le => IntCC::SignedLessThanOrEqual,
        Binary::Below => IntCC::UnsignedLessThan,
        Binary::NotBelow => IntCC::UnsignedGreaterThanOrEqual,
        _ => return None,
    })
}

impl<'g> Generator<'g, '_> {
    fn int(&mut self, number: i64) -> Value {
        self.builder.ins().iconst(I64, number)
    }

    fn plus(&mut self, value: Value, number: i64) -> Value {
        let number = self.int(number);
        self.builder.ins().iadd(value, number)
    }

    fn address(&mut self, base: Value, index: Value, size: usize) -> Value {
        let factor = self.int(if size.is_power_of_two() { size.ilog2().into() } else { size as i64 });
        let offset = if size.is_power_of_two() {
            self.builder.ins().ishl(index, factor)
        } else {
            self.builder.ins().imul(index, factor)
        };
        self.builder.ins().iadd(base, offset)
    }

    fn masked_address(&mut self, array: usize, index: Value) -> Value {
        let index = self.builder.ins().band(index, self.arguments[frame::MASKS[array]]);
        self.address(self.arguments[frame::ARRAYS[array]], index, 8)
    }

    fn count(&mut self) {
        let produced = self.builder.use_var(self.produced);
        let produced = self.plus(produced, 1);
        self.builder.def_var(self.produced, produced);
    }

    fn clamped_load(&mut self, first: Value, index: V, last: Value, flags: MemFlagsData) -> Value {
        let index = self.value(index);
        let index = self.builder.ins().umin(index, last);
        let address = self.address(first, index, 8);
        self.builder.ins().load(I64, flags, address, 0)
    }

    fn node(&self, v: V) -> Node {
        self.routine.nodes[v.0 as usize]
    }

    /// Constants are made afresh at each use, so that they hold no register.
    fn value(&mut self, v: V) -> Value {
        match self.node(v) {
            Node::Const(number) => self.int(number),
            _ => self.values[v.0 as usize].expect("the schedule places a node before its uses"),
        }
    }

    /// A comparison is made again where it is tested, so that it fuses with the branch or the select.
    fn test(&mut self, v: V) -> Value {
        match self.node(v) {
            Node::Binary(op, a, b) if let Some(code) = comparison(op) => {
                let (a, b) = (self.value(a), self.value(b));
                self.builder.ins().icmp(code, a, b)
            }
            _ => self.value(v),
        }
    }

    fn work_out(&mut self, placed: &Placed) {
        placed.iter().for_each(|&v| self.values[v.0 as usize] = Some(self.instruction(v)));
    }

    fn instruction(&mut self, v: V) -> Value {
        let fixed = MemFlagsData::new().with_notrap().with_readonly();
        match self.node(v) {
            Node::Const(_) | Node::Carried(_) => self.value(v),
            Node::Bounded(same, ..) => self.value(same),
            Node::State(word) => {
                self.builder.ins().load(I64, fixed, self.state, 8 * (word as usize).min(self.routine.words - 1) as i32)
            }
            Node::StateAt(word) => {
                let last = self.int(self.routine.words as i64 - 1);
                self.clamped_load(self.state, word, last, fixed)
            }
            Node::Input(word) => {
                self.clamped_load(self.arguments[frame::INPUTS], word, self.arguments[frame::LAST_INPUT], fixed)
            }
            Node::Array { length, .. } => {
                let room = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * length.max(1), 3);
                self.arrays.insert(v, (self.builder.create_sized_stack_slot(room), length.max(1)));
                self.int(0)
            }
            Node::With { array, at, item } => {
                let ((slot, length), item) = (self.arrays[&array], self.value(item));
                self.arrays.insert(v, (slot, length));
                let address = self.builder.ins().stack_addr(I64, slot, 0);
                self.builder.ins().store(MemFlagsData::trusted(), item, address, 8 * at.min(length - 1) as i32);
                item
            }
            Node::Item { array, index } => {
                let (slot, length) = self.arrays[&array];
                let (first, last) = (self.builder.ins().stack_addr(I64, slot, 0), self.int(i64::from(length) - 1));
                self.clamped_load(first, index, last, MemFlagsData::trusted())
            }
            Node::Load { table, index } => {
                let (table, mut address) = (self.routine.tables[table as usize], self.arguments[frame::DATA]);
                if table.entries > 1 {
                    let is_masked = matches!(self.node(index), Node::Binary(Binary::And, _, mask)
                        if matches!(self.node(mask), Node::Const(mask) if (mask as u64) < table.entries as u64));
                    let (index, mask) = (self.value(index), self.int(table.entries as i64 - 1));
                    let index = if is_masked { index } else { self.builder.ins().band(index, mask) };
                    address = self.address(address, index, table.width);
                }
                match (table.width, table.offset as i32) {
                    (1, offset) => self.builder.ins().uload8(I64, fixed, address, offset),
                    (2, offset) => self.builder.ins().uload16(I64, fixed, address, offset),
                    (4, offset) => self.builder.ins().uload32(fixed, address, offset),
                    (_, offset) => self.builder.ins().load(I64, fixed, address, offset),
                }
            }
            Node::Unary(op, a) => {
                let a = self.value(a);
                match op {
                    Unary::TrailingZeros => self.builder.ins().ctz(a),
                    Unary::LeadingZeros => self.builder.ins().clz(a),
                    Unary::Ones => self.builder.ins().popcnt(a),
                }
            }
            Node::Select(condition, a, b) => {
                let (a, b, condition) = (self.value(a), self.value(b), self.test(condition));
                self.builder.ins().select(condition, a, b)
            }
            Node::Binary(op, ..) if comparison(op).is_some() => {
                let truth = self.test(v);
                debug_assert_eq!(self.builder.func.dfg.value_type(truth), I8);
                self.builder.ins().uextend(I64, truth)
            }
            Node::Binary(Binary::Xor, a, ones) if self.node(ones) == Node::Const(-1) => {
                let a = self.value(a);
                self.builder.ins().bnot(a)
            }
            Node::Binary(op, a, b) => {
                let (a, mut b) = (self.value(a), self.value(b));
                if op == Binary::Quotient {
                    let one = self.int(1);
                    b = self.builder.ins().umax(b, one);
                }
                let ins = self.builder.ins();
                match op {
                    Binary::Add => ins.iadd(a, b),
                    Binary::Sub => ins.isub(a, b),
                    Binary::Mul => ins.imul(a, b),
                    Binary::MulHigh => ins.smulhi(a, b),
                    Binary::Quotient => ins.udiv(a, b),
                    Binary::And => ins.band(a, b),
                    Binary::Or => ins.bor(a, b),
                    Binary::Xor => ins.bxor(a, b),
                    Binary::Shl => ins.ishl(a, b),
                    Binary::Shr => ins.ushr(a, b),
                    Binary::Sar => ins.sshr(a, b),
                    Binary::Min => ins.smin(a, b),
                    _ => ins.smax(a, b),
                }
            }
        }
    }

    /// Goes to `exit` if the test comes out as `when`.
    fn leave(&mut self, test: Value, when: bool, exit: Block, arguments: &[BlockArg]) {
        let onward = self.builder.create_block();
        match when {
            true => self.builder.ins().brif(test, exit, arguments, onward, &[]),
            false => self.builder.ins().brif(test, onward, &[], exit, arguments),
        };
        self.builder.switch_to_block(onward);
    }

    fn scope(&mut self, body: &'g [Stmt], is_block: bool) {
        let placed = &self.schedule.scopes[self.scopes_opened];
        self.scopes_opened += 1;
        // Once guards stop being branches, this is 1 while all of them hold.
        let mut alive: Option<Value> = None;
        for (at, stmt) in body.iter().enumerate() {
            self.work_out(&placed[at]);
            match stmt {
                Stmt::Require(v) | Stmt::Expect(v) if alive.is_some() => alive = Some(self.also(alive, *v)),
                Stmt::Require(v) if is_block && is_short(&body[at + 1..], &placed[at + 1..]) => {
                    alive = Some(self.also(alive, *v))
                }
                Stmt::Require(v) | Stmt::Expect(v) => {
                    let test = self.test(*v);
                    self.leave(test, false, self.block_exit, &[]);
                }
                Stmt::Bail(v, place) => {
                    let status = self.int(status::BAILED + self.bails.len() as i64);
                    self.bails.push(*place);
                    let test = if alive.is_some() { self.also(alive, *v) } else { self.test(*v) };
                    self.leave(test, true, self.exits[status::BAILED as usize], &[status.into()]);
                }
                Stmt::Until(v) => {
                    let (exit, carries) = self.loop_exit.expect("`Until` stands in a loop");
                    let values: Vec<BlockArg> = carries.iter().map(|carry| self.value(carry.inside).into()).collect();
                    let test = self.test(*v);
                    self.leave(test, true, exit, &values);
                }
                Stmt::Block(inner) => {
                    let exit = self.builder.create_block();
                    let outer = std::mem::replace(&mut self.block_exit, exit);
                    self.scope(inner, true);
                    self.builder.ins().jump(exit, &[]);
                    self.builder.switch_to_block(exit);
                    self.block_exit = outer;
                }
                Stmt::Loop(carries, inner) => self.repeat(carries, inner),
                Stmt::Emit(words, cost) => self.emit(words, *cost, alive),
                Stmt::Yield(v) => {
                    let (value, address) = (self.value(*v), self.address(self.arguments[frame::OUT], self.index, 8));
                    self.builder.ins().store(MemFlagsData::trusted(), value, address, 0);
                }
                Stmt::Fetch { array, index, into } => {
                    let index = self.value(*index);
                    let address = self.masked_address(*array, index);
                    self.values[into.0 as usize] =
                        Some(self.builder.ins().load(I64, MemFlagsData::trusted(), address, 0));
                }
                Stmt::Store { array, index, value } => {
                    let (index, value) = (self.value(*index), self.value(*value));
                    let address = self.masked_address(*array, index);
                    self.builder.ins().store(MemFlagsData::trusted(), value, address, 0);
                }
                Stmt::Count => self.count(),
            }
        }
        self.work_out(&placed[body.len()]);
    }

    /// 1 if `alive` and `v` both are, and otherwise 0, even if `v` is not a truth value.
    fn also(&mut self, alive: Option<Value>, v: V) -> Value {
        let value = self.value(v);
        if alive.is_none() && self.is_surely_bool(v, 4) {
            return value;
        }
        let alive = alive.unwrap_or_else(|| self.int(1));
        self.builder.ins().band(alive, value)
    }

    fn is_surely_bool(&self, v: V, depth: u32) -> bool {
        match self.node(v) {
            Node::Binary(Binary::And, a, b) => {
                depth > 0 && [b, a].iter().any(|&side| self.is_surely_bool(side, depth - 1))
            }
            Node::Binary(op, ..) => comparison(op).is_some(),
            node => node == Node::Const(1),
        }
    }

    /// Leaves for want of room unless `produced` compares so with the room that loops may use.
    fn check_room(&mut self, has_room: IntCC) {
        let produced = self.builder.use_var(self.produced);
        let has_room = self.builder.ins().icmp(has_room, produced, self.spare_room);
        self.leave(has_room, false, self.exits[status::FULL as usize], &[]);
    }

    fn repeat(&mut self, carries: &'g [Carry], body: &'g [Stmt]) {
        let (head, exit) = (self.builder.create_block(), self.builder.create_block());
        let initial: Vec<BlockArg> = carries.iter().map(|carry| self.value(carry.initial).into()).collect();
        self.builder.ins().jump(head, &initial);
        for carry in carries {
            self.values[carry.inside.0 as usize] = Some(self.builder.append_block_param(head, I64));
            self.values[carry.after.0 as usize] = Some(self.builder.append_block_param(exit, I64));
        }
        self.builder.switch_to_block(head);
        let outer = self.loop_exit.replace((exit, carries));
        self.scope(body, false);
        self.loop_exit = outer;
        let next: Vec<BlockArg> = carries.iter().map(|carry| self.value(carry.next).into()).collect();
        let fuel = self.builder.use_var(self.fuel);
        let fuel = self.plus(fuel, -1);
        self.builder.def_var(self.fuel, fuel);
        self.builder.ins().brif(fuel, head, &next, self.exits[status::OUT_OF_FUEL as usize], &[]);
        self.builder.switch_to_block(exit);
    }

    /// The guards and the bitmap share one branch, which most successors do not take.
    fn emit_unseen(&mut self, state: V, alive: Option<Value>) {
        let (flags, state, six) = (MemFlagsData::trusted(), self.value(state), self.int(6));
        let index = self.builder.ins().ushr(state, six);
        let place = self.masked_address(0, index);
        let (word, alive) = (self.builder.ins().load(I64, flags, place, 0), alive.unwrap_or_else(|| self.int(1)));
        let bit = self.builder.ins().ishl(alive, state);
        let (marked, done) = (self.builder.ins().bor(word, bit), self.builder.create_block());
        let is_known = self.builder.ins().icmp(IntCC::Equal, marked, word);
        self.leave(is_known, true, done, &[]);
        self.builder.ins().store(flags, marked, place, 0);
        let produced = self.builder.use_var(self.produced);
        let address = self.address(self.arguments[frame::OUT], produced, 8);
        self.builder.ins().store(flags, state, address, 0);
        self.count();
        self.builder.ins().jump(done, &[]);
        self.builder.switch_to_block(done);
    }

    fn emit(&mut self, words: &[V], cost: Option<V>, alive: Option<Value>) {
        assert_eq!(words.len(), self.routine.words, "a successor is as wide as a state");
        let (flags, produced) = (MemFlagsData::trusted(), self.builder.use_var(self.produced));
        if self.loop_exit.is_some() {
            self.check_room(IntCC::SignedLessThan);
        }
        if self.output == Output::Unseen {
            return self.emit_unseen(words[0], alive);
        }
        let address = self.address(self.arguments[frame::OUT], produced, 8 * words.len());
        for (at, &word) in words.iter().enumerate() {
            let word = self.value(word);
            self.builder.ins().store(flags, word, address, 8 * at as i32);
        }
        if let Some(cost) = cost {
            let (cost, address) = (self.value(cost), self.address(self.arguments[frame::COSTS], produced, 8));
            self.builder.ins().store(flags, cost, address, 0);
        }
        let step = alive.unwrap_or_else(|| self.int(1));
        let produced = self.builder.ins().iadd(produced, step);
        self.builder.def_var(self.produced, produced);
    }
}
