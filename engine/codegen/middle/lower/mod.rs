//! The typed tree to the middle IR. Each built-in is written once, for all the types that it takes.
//!
//! Lists count their owners, and are copied before a change unless they have just one. Slots and temporaries own. A
//! temporary keeps its value until it is next set or the function ends, so no jump has anything to free.

mod codec;
mod collections;
mod combinations;
mod compare;
mod decimals;
mod expr;
mod geometry;
mod lists;
mod moves;
mod numbers;
mod optional;
mod outline;
mod pieces;
mod regions;
mod sets;
pub mod standalone;
mod statement;
mod text;
mod tokens;
mod value;

use super::shape::Shapes;
use super::{Builder, Int, Label, Program, Service, heap};
use crate::lang::{Binder, Constants, Expr, ExprKind, Machine, Op, Setup, Slot, Spec, Stmt, Type, Value};
use crate::model::{Problem, Task};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use value::Val;

/// The rounds of loops between two looks at the limits.
const ROUNDS_A_POLL: i64 = 256;

/// A program, and what it needs in its heap and of its host.
pub struct Lowered {
    pub program: Program,
    pub shapes: Shapes,
    /// The first address after the program's own words.
    pub globals: i64,
    pub given: Vec<(Place, Value)>,
    pub requests: Vec<Request>,
    /// Where a task reads the codes of a state, and where an expression leaves its value.
    pub port: Place,
}

/// Words of the heap, for a value of this type.
#[derive(Clone)]
pub struct Place {
    pub address: i64,
    pub ty: Type,
}

/// Work for the interpreter: what a case fixes, and the built-ins that are rare in hot code.
pub struct Request {
    /// `None` for the value of the only operand.
    pub op: Option<Op>,
    pub operands: Vec<Operand>,
    pub result: Place,
}

pub enum Operand {
    At(Place),
    /// It reads no slot.
    Fixed(Expr),
}

#[derive(Clone, Copy, Default)]
struct Exits {
    /// For `break`, `continue` and `return`.
    jumps: [Option<Label>; 3],
    refusal: Option<Label>,
}

struct Lowerer<'b> {
    code: &'b Builder,
    spec: &'b Spec,
    /// Those of the case. A standalone program has none, and reads its own.
    constants: Option<&'b Constants>,
    standalone: standalone::Notes<'b>,
    shapes: Shapes,
    globals: Cell<i64>,
    given: RefCell<Vec<(Place, Value)>>,
    requests: RefCell<Vec<Request>>,
    /// By name, the addresses of what is set up once.
    addresses: RefCell<FxHashMap<String, i64>>,
    /// Of the function that is being written: the variables that own a list, each with the type of its items.
    owners: RefCell<Vec<(Int<'b>, Type)>>,
    /// The rest is the entry's.
    slots: RefCell<FxHashMap<Slot, Val<'b>>>,
    facts: RefCell<optional::SlotFacts>,
    exits: Cell<Exits>,
    rounds: Cell<Option<Int<'b>>>,
    /// Present if the host hands over the reached states.
    reached: Option<&'b Problem<'b>>,
    /// Whether loops that read no slot are compiled, and not left to the interpreter's cache.
    compiles_fixed_loops: bool,
    /// See `Context::refuses_none`.
    refuses_none: bool,
}

/// An expression that runs once. The machine has the slots that it reads, but for `reached`, which is streamed.
pub fn expression(spec: &Spec, machine: &Machine, expr: &Expr, reached: Option<&Problem>) -> Lowered {
    let (code, streamed) = (Builder::default(), reached.and_then(|_| spec.reached()));
    let mut body = vec![Stmt::Print(expr.clone())];
    body.extend(streamed.map(|(_, record)| Stmt::Print(record.clone())));
    let facts = optional::SlotFacts::new(spec, &body, &expr.reads);
    let lowerer = Lowerer {
        reached,
        compiles_fixed_loops: true,
        refuses_none: machine.context.refuses_none,
        ..Lowerer::for_case(&code, spec, machine.constants, &body, facts)
    };
    let port = lowerer.reserve(&expr.ty);
    lowerer.finish(port.clone(), || {
        for &slot in &expr.reads {
            let value = match streamed {
                Some((own, _)) if own == slot && is_only_looped_over(expr, slot) => continue,
                Some((own, record)) if own == slot => {
                    let all = lowerer.empty_list(&record.ty);
                    lowerer.each_reached(slot, &|record| lowerer.push(&all, record));
                    all
                }
                _ => lowerer.give(machine.slots[slot].clone(), &spec.slot_types[slot]),
            };
            lowerer.slots.borrow_mut().insert(slot, value);
        }
        let value = lowerer.typed(expr, &expr.ty);
        lowerer.store(code.int(port.address), &lowerer.take(value));
        code.int(0)
    })
}

/// A task of a search, on the state whose codes are at the port.
pub fn task(problem: &Problem, task: Task) -> Lowered {
    let (code, spec, body) = (Builder::default(), problem.spec, task.code(problem.spec));
    let facts = optional::SlotFacts::new(spec, &body, &[]);
    let lowerer = Lowerer::for_case(&code, spec, &problem.case.constants, &body, facts);
    let ty = Type::list(Type::Int);
    let port = Place { address: lowerer.place_given(codec::room_for_codes(problem), &ty), ty };
    lowerer.finish(port.clone(), || {
        lowerer.decode_state(problem, code.int(port.address).load(0));
        lowerer.task(problem, task)
    })
}

fn is_only_looped_over(expr: &Expr, slot: Slot) -> bool {
    let is_it = |expr: &Expr| matches!(expr.kind, ExprKind::Slot(own) if own == slot);
    let loops_in = |binders: &[Binder]| binders.iter().filter(|binder| is_it(&binder.source)).count();
    let (mut uses, mut loops) = (0, 0);
    expr.descend(&mut |part| match &part.kind {
        ExprKind::Fold(_, binders, _) => loops += loops_in(binders),
        ExprKind::Block(body, _) => {
            Stmt::walk(body, &mut |stmt| loops += if let Stmt::For(binders, _) = stmt { loops_in(binders) } else { 0 })
        }
        _ => uses += usize::from(is_it(part)),
    });
    uses == loops
}

/// Whether the code can make a cell or a direction that is off the first layer.
fn speaks_of_layers(spec: &Spec, body: &[Stmt]) -> bool {
    fn has_layer(value: &Value) -> bool {
        matches!(value, Value::Cell(point) | Value::Dir(point) if point.layer != 0)
            || value.as_slice().is_some_and(|items| items.iter().any(has_layer))
    }
    let mut found = false;
    let mut look = |part: &Expr| match &part.kind {
        ExprKind::Literal(value) => found |= has_layer(value),
        ExprKind::Apply(Op::Cell | Op::Dir, operands) => found |= operands.len() == 3,
        _ => {}
    };
    body.iter().for_each(|stmt| stmt.for_each_child(&mut |expr| expr.descend(&mut look)));
    spec.variables.values().for_each(|variable| variable.domain.for_each_expr(&mut |values| values.descend(&mut look)));
    for step in &spec.setup {
        if let Setup::Let { value, .. } = step {
            value.descend(&mut look);
        }
    }
    found
}

impl<'b> Lowerer<'b> {
    fn for_case(
        code: &'b Builder,
        spec: &'b Spec,
        constants: &'b Constants,
        body: &[Stmt],
        facts: optional::SlotFacts,
    ) -> Self {
        let has_layers = constants.board.is_some_and(|board| board.size.layers != 1) || speaks_of_layers(spec, body);
        let shapes = Shapes { axes: 2 + usize::from(has_layers), has_board: constants.board.is_some() };
        Lowerer { constants: Some(constants), ..Lowerer::new(code, spec, shapes, facts) }
    }

    fn new(code: &'b Builder, spec: &'b Spec, shapes: Shapes, facts: optional::SlotFacts) -> Self {
        Lowerer {
            code,
            spec,
            constants: None,
            standalone: standalone::Notes::default(),
            shapes,
            globals: Cell::new(heap::GLOBALS),
            given: RefCell::default(),
            requests: RefCell::default(),
            addresses: RefCell::default(),
            owners: RefCell::default(),
            slots: RefCell::default(),
            facts: RefCell::new(facts),
            exits: Cell::default(),
            rounds: Cell::new(None),
            reached: None,
            compiles_fixed_loops: false,
            refuses_none: false,
        }
    }

    fn finish(&self, port: Place, entry: impl FnOnce() -> Int<'b>) -> Lowered {
        self.code.define("entry", 0, |_| {
            self.rounds.set(Some(self.code.declare()));
            self.releasing_owners(entry)
        });
        let (given, requests) = (self.given.take(), self.requests.take());
        Lowered { program: self.code.finish(), shapes: self.shapes, globals: self.globals.get(), given, requests, port }
    }

    /// As `Builder::call`, for a function that may have temporaries. It borrows its arguments, unless it says otherwise.
    fn call(&self, name: &str, arguments: &[Int], write: impl FnOnce(&[Int<'b>]) -> Int<'b>) -> Int<'b> {
        self.code.call(name, arguments, |parameters| self.releasing_owners(|| write(parameters)))
    }

    fn releasing_owners(&self, write: impl FnOnce() -> Int<'b>) -> Int<'b> {
        let outer = self.owners.take();
        let result = write();
        self.owners.replace(outer).iter().for_each(|(list, item)| self.release_list(*list, item));
        result
    }

    fn is_standalone(&self) -> bool {
        self.constants.is_none()
    }

    fn int(&self, number: i64) -> Int<'b> {
        self.code.int(number)
    }

    fn reserve(&self, ty: &Type) -> Place {
        Place { address: self.globals.replace(self.globals.get() + self.shapes.width(ty)), ty: ty.clone() }
    }

    /// The address that goes by this name, which `make` gives the first time.
    fn address_of(&self, name: String, make: impl FnOnce() -> i64) -> Int<'b> {
        let known = self.addresses.borrow().get(&name).copied();
        let address = known.unwrap_or_else(make);
        self.addresses.borrow_mut().insert(name, address);
        self.int(address)
    }

    fn place_given(&self, value: Value, ty: &Type) -> i64 {
        let place = self.reserve(ty);
        self.given.borrow_mut().push((place.clone(), value));
        place.address
    }

    /// A value that the program finds in its heap, so that the code does not depend on it.
    fn give(&self, value: Value, ty: &Type) -> Val<'b> {
        self.load(self.int(self.place_given(value, ty)), ty)
    }

    fn give_once(&self, name: String, value: impl FnOnce() -> Value, ty: &Type) -> Val<'b> {
        self.load(self.address_of(name, || self.place_given(value(), ty)), ty)
    }

    fn give_int(&self, number: impl TryInto<i64>) -> Int<'b> {
        self.give(Value::Int(number.try_into().unwrap_or(i64::MAX)), &Type::Int).word()
    }

    fn passed(&self, value: &Val<'b>) -> Operand {
        let place = self.reserve(&value.ty);
        self.store(self.int(place.address), &value.words);
        Operand::At(place)
    }

    fn request(&self, op: Option<Op>, operands: Vec<Operand>, ty: &Type) -> Val<'b> {
        if self.is_standalone() {
            return self.refuse("the export has no form of one of the built-ins here", ty);
        }
        let (result, number) = (self.reserve(ty), self.requests.borrow().len());
        self.requests.borrow_mut().push(Request { op, operands, result: result.clone() });
        self.code.service(Service::Request, &[self.int(number as i64)]);
        self.adopt(ty, &self.load(self.int(result.address), ty).words)
    }

    /// Call this in each round of a loop of the spec's.
    fn step(&self) {
        let Some(rounds) = self.rounds.get() else { return };
        rounds.set(rounds + 1);
        self.code.service_if(!(rounds & (ROUNDS_A_POLL - 1)), Service::Poll, &[]);
    }

    /// For what is an error whenever it runs.
    fn failure(&self, ty: &Type) -> Val<'b> {
        self.code.fail();
        self.none(ty)
    }
}
