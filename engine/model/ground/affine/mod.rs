//! Rules for numbers that are too wide to list: each path through a move, with what it makes of them as affine functions.
//!
//! It knows sums, comparisons, `min`, `max` and lists of a fixed length. On anything else it gives up with `None`, and so
//! it does on whatever may be an error.

mod expr;
mod function;

pub use function::{Affine, Guards, Interval};

use crate::lang::{Binder, Expr, Jump, Machine, Move, Op, Place, Step, Stmt, Value};
use crate::limits::Effort;
use crate::model::Problem;
use crate::model::domain::{Domain, Form};

const MAX_UNKNOWNS: usize = 64;

/// One number of the state.
#[derive(Debug)]
pub struct Unknown {
    pub name: String,
    pub domain: Interval,
}

pub struct AffineRule {
    pub guards: Guards,
    /// The new value of each unknown.
    pub results: Vec<Affine>,
}

#[derive(Clone)]
enum Term {
    Known(Value),
    Number(Affine),
    List(Vec<Term>),
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Refused,
    Jump(Jump),
}

/// Follows one path at a time, and runs again from the top for the next.
pub struct Paths<'p> {
    problem: &'p Problem<'p>,
    pub unknowns: Vec<Unknown>,
    effort: &'p Effort<'p>,
    machine: Machine<'p>,
    slots: Vec<Term>,
    guards: Guards,
    /// At each fork of this path, the way that it takes and how many there are; and how many forks it has passed.
    forks: Vec<(usize, usize)>,
    passed: usize,
}

/// The domain of each item, for a list of a fixed length.
fn items_of(domain: &Domain) -> Option<Vec<&Domain>> {
    match domain {
        Domain::Array { item, length, form: Form::List } => Some(vec![item; *length]),
        Domain::Tuple { parts, form: Form::List } => Some(parts.iter().collect()),
        _ => None,
    }
}

fn list_unknowns(name: String, domain: &Domain, unknowns: &mut Vec<Unknown>) -> Option<()> {
    match *domain {
        Domain::Range { low, high } => unknowns.push(Unknown { name, domain: [low, high] }),
        Domain::Bool | Domain::OneOf(_) => {}
        _ => {
            let mut items = items_of(domain)?.into_iter().enumerate();
            items.try_for_each(|(at, item)| list_unknowns(format!("{name}[{at}]"), item, unknowns))?
        }
    }
    (unknowns.len() <= MAX_UNKNOWNS).then_some(())
}

fn truth(holds: bool) -> Term {
    Term::Known(Value::Bool(holds))
}

impl<'p> Paths<'p> {
    pub fn new(problem: &'p Problem<'p>, effort: &'p Effort<'p>) -> Option<Paths<'p>> {
        let mut unknowns = Vec::new();
        for (name, stored) in problem.spec.variables.keys().zip(&problem.layout.variables) {
            // Interchangeable members are sorted after each move, which no rule here would show.
            stored.groups.is_empty().then(|| list_unknowns(name.clone(), &stored.domain, &mut unknowns))??;
        }
        let (machine, guards) = (problem.machine(effort.budget), Guards::within(&[]));
        let slots = vec![Term::Known(Value::None); problem.spec.slots];
        Some(Paths { problem, unknowns, effort, machine, slots, guards, forks: Vec::new(), passed: 0 })
    }

    /// The value of each unknown in a packed state.
    pub fn numbers(&mut self, state: &[u64]) -> Option<Vec<i64>> {
        let layout = &self.problem.layout;
        layout.unpack(state, &mut self.machine.slots, self.machine.context.board, &mut Vec::new());
        for stored in &layout.variables {
            self.slots[stored.slot] = Term::Known(self.machine.slots[stored.slot].clone());
        }
        Some(self.results()?.iter().map(|number| number.constant).collect())
    }

    /// All moves from the states within these intervals.
    pub fn rules(&mut self, intervals: &[Interval]) -> Option<Vec<AffineRule>> {
        let mut rules = Vec::new();
        for rule in self.problem.spec.moves.values() {
            self.each_path(intervals, |this| {
                if this.make(rule)? == Flow::Next {
                    rules.push(AffineRule { results: this.results()?, guards: this.guards.clone() });
                }
                Some(())
            })?;
        }
        Some(rules)
    }

    /// The ways in which a state within these intervals can pass a test.
    pub fn passing(&mut self, test: &Expr, intervals: &[Interval]) -> Option<Vec<Guards>> {
        let mut ways = Vec::new();
        self.each_path(intervals, |this| this.test(test).map(|holds| ways.extend(holds.then(|| this.guards.clone()))))?;
        Some(ways)
    }

    fn each_path(&mut self, intervals: &[Interval], mut follow: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        loop {
            (self.guards, self.passed) = (Guards::within(intervals), 0);
            let mut next = 0;
            for stored in &self.problem.layout.variables {
                self.slots[stored.slot] = self.any_of(&stored.domain, &mut next)?;
            }
            follow(self)?;
            while self.forks.pop_if(|(taken, ways)| *taken + 1 == *ways).is_some() {}
            let Some((taken, _)) = self.forks.last_mut() else { return Some(()) };
            *taken += 1;
        }
    }

    fn fork(&mut self, ways: usize) -> usize {
        self.forks.extend((self.passed == self.forks.len()).then_some((0, ways)));
        self.passed += 1;
        self.forks[self.passed - 1].0
    }

    /// What is no number takes each of its values on a path of its own.
    fn any_of(&mut self, domain: &Domain, next: &mut usize) -> Option<Term> {
        self.effort.spend(1)?;
        Some(match domain {
            Domain::Range { .. } => {
                *next += 1;
                Term::Number(Affine::unknown(*next - 1, self.unknowns.len()))
            }
            Domain::Bool => truth(self.fork(2) == 1),
            Domain::OneOf(values) => Term::Known(values.get(self.fork(values.len()))?.clone()),
            _ => Term::List(items_of(domain)?.into_iter().map(|item| self.any_of(item, next)).collect::<Option<_>>()?),
        })
    }

    fn results(&self) -> Option<Vec<Affine>> {
        let (mut results, mut variables) = (Vec::new(), self.problem.layout.variables.iter());
        variables.try_for_each(|stored| self.store(&stored.domain, &self.slots[stored.slot], &mut results))?;
        Some(results)
    }

    fn store(&self, domain: &Domain, term: &Term, results: &mut Vec<Affine>) -> Option<()> {
        match (domain, term) {
            (Domain::Range { .. }, _) => self.number(term).map(|number| results.push(number)),
            (Domain::Bool, Term::Known(Value::Bool(_))) => Some(()),
            (Domain::OneOf(values), Term::Known(value)) => values.contains(value).then_some(()),
            _ => {
                let (domains, items) = (items_of(domain)?, self.items(term)?);
                (domains.len() == items.len()).then_some(())?;
                domains.into_iter().zip(&items).try_for_each(|(domain, item)| self.store(domain, item, results))
            }
        }
    }

    fn make(&mut self, rule: &Move) -> Option<Flow> {
        let spec = self.problem.spec;
        let mut flow = self.run(&spec.before)?;
        for step in &rule.steps {
            flow = match step {
                _ if flow != Flow::Next => break,
                Step::Run(stmt) => self.run(std::slice::from_ref(stmt))?,
                Step::Choose(binder) => self.choose(binder)?,
                Step::Repeat { .. } => return None,
            };
        }
        flow = if flow == Flow::Next { self.run(&spec.after)? } else { flow };
        spec.always.iter().try_fold(flow, |flow, test| if flow == Flow::Next { self.require(test) } else { Some(flow) })
    }

    fn choose(&mut self, binder: &Binder) -> Option<Flow> {
        let mut items = self.eval(&binder.source).and_then(|source| self.items(&source))?;
        if items.is_empty() {
            return Some(Flow::Refused);
        }
        self.slots[binder.slot] = items.swap_remove(self.fork(items.len()));
        binder.filter.as_ref().map_or(Some(Flow::Next), |filter| self.require(filter))
    }

    fn require(&mut self, test: &Expr) -> Option<Flow> {
        Some(if self.test(test)? { Flow::Next } else { Flow::Refused })
    }

    fn run(&mut self, body: &[Stmt]) -> Option<Flow> {
        body.iter().try_fold(Flow::Next, |flow, stmt| if flow == Flow::Next { self.execute(stmt) } else { Some(flow) })
    }

    fn execute(&mut self, stmt: &Stmt) -> Option<Flow> {
        match stmt {
            Stmt::Let(slot, value) => self.slots[*slot] = self.eval(value)?,
            Stmt::Assign(place, value) => self.eval(value).and_then(|value| self.assign(place, value))?,
            Stmt::Require(test) => return self.require(test),
            Stmt::If(test, then, otherwise) => {
                return self.test(test).and_then(|holds| self.run(if holds { then } else { otherwise }));
            }
            Stmt::For(binders, body) => {
                let continues = |flow| if flow == Flow::Jump(Jump::Continue) { Flow::Next } else { flow };
                let flow = self.each(binders, &mut |this| this.run(body).map(continues))?;
                return Some(if flow == Flow::Jump(Jump::Break) { Flow::Next } else { flow });
            }
            Stmt::Body(body) => {
                return self.run(body).map(|flow| if flow == Flow::Jump(Jump::Return) { Flow::Next } else { flow });
            }
            Stmt::Jump(jump) => return Some(Flow::Jump(*jump)),
            Stmt::Cost(amount) => {
                let amount = self.eval(amount).and_then(|amount| self.number(&amount))?;
                self.guards.interval(&amount).filter(|&[least, most]| least >= 0 && most <= i32::MAX.into())?;
            }
            _ => return None,
        }
        Some(Flow::Next)
    }

    fn each(&mut self, binders: &[Binder], body: &mut dyn FnMut(&mut Self) -> Option<Flow>) -> Option<Flow> {
        let Some((binder, inner)) = binders.split_first() else { return body(self) };
        for item in self.eval(&binder.source).and_then(|source| self.items(&source))? {
            self.slots[binder.slot] = item;
            let passes = binder.filter.as_ref().map_or(Some(true), |filter| self.test(filter))?;
            let flow = if passes { self.each(inner, body)? } else { Flow::Next };
            if flow != Flow::Next {
                return Some(flow);
            }
        }
        Some(Flow::Next)
    }

    fn assign(&mut self, place: &Place, value: Term) -> Option<()> {
        self.slots[place.slot] = match &place.path[..] {
            [] => value,
            [(Op::Index, index)] => {
                let (index, mut items) = (self.eval(&index[0])?, self.list(&self.slots[place.slot])?);
                *items.get_mut(position(&index)?)? = value;
                Term::List(items)
            }
            _ => return None,
        };
        Some(())
    }
}

fn position(index: &Term) -> Option<usize> {
    if let Term::Known(Value::Int(at)) = index { usize::try_from(*at).ok() } else { None }
}
