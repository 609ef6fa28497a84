//! The tasks of a search: moves with their choices, and the numbers that a state is given.

use super::{Lowerer, Val};
use crate::codegen::middle::{Int, Service};
use crate::lang::eval::MAX_ROUNDS;
use crate::lang::{COST, Expr, Move, Slot, Step, Stmt, Type};
use crate::model::{Problem, Task};
use crate::search::DEAD;

/// A move, with the rules that go round it.
pub struct Rule<'r> {
    pub own: &'r Move,
    pub after: &'r [Stmt],
    pub always: &'r [Expr],
    /// What is done once the player has chosen and before any dice are thrown, and with the state that is made.
    pub chosen: &'r dyn Fn(),
    pub made: &'r dyn Fn(),
}

impl<'b> Lowerer<'b> {
    pub fn task(&self, problem: &Problem, task: Task) -> Int<'b> {
        let (spec, result) = (self.spec, self.code.variable(0));
        let raise = |bound: Int<'b>| result.set(result.max(bound));
        let rule = |(number, own): (usize, &Move), before, after, always| {
            let made = || {
                let codes = self.encode_state(problem, &own.writes);
                self.code.service(Service::Emit, &[self.int(number as i64), codes, self.slot(COST).word()]);
            };
            self.rule(&Rule { own, after, always, chosen: &|| {}, made: &made }, before);
        };
        match task {
            Task::Moves => spec
                .moves
                .values()
                .enumerate()
                .for_each(|own| rule(own, &spec.before[..], &spec.after[..], &spec.always[..])),
            Task::Images => spec.hints.symmetries.iter().enumerate().for_each(|own| rule(own, &[], &[], &[])),
            Task::Goal => spec.goal.iter().for_each(|goal| result.set(self.test(goal))),
            Task::Objective => spec.objective.iter().for_each(|objective| result.set(self.number(&objective.value))),
            Task::Best => spec.hints.best.iter().for_each(|best| result.set(self.number(best))),
            Task::Dead => {
                spec.hints.dead.iter().for_each(|test| self.code.when(!result, || raise(self.test(test) * DEAD)))
            }
            Task::Bound => spec.hints.bounds.iter().for_each(|bound| {
                let bound = self.typed(bound, &Type::Int);
                raise(self.is_none(&bound).select(DEAD, bound.word()));
            }),
        }
        result
    }

    pub fn rule(&self, rule: &Rule, before: &[Stmt]) {
        self.slot(COST).word().set(rule.own.base_cost);
        self.branch(rule, before, &rule.own.steps);
    }

    /// Runs `first` and then `steps` on copies of the slots that the move may assign. Guards need no copies.
    fn branch(&self, rule: &Rule, first: &[Stmt], steps: &[Step]) {
        let outer = self.slots.borrow().clone();
        self.code.block(|refused| {
            let run = || {
                let steps = self.after_guards(steps, |_| first.is_empty());
                for (slot, value) in rule.own.writes.iter().filter_map(|slot| Some((*slot, outer.get(slot)?))) {
                    self.assign(&self.new_owner(slot), value.shared());
                }
                self.run(first);
                self.advance(rule, steps);
            };
            self.with_exit(|exits| exits.refusal = Some(refused), run);
        });
        self.slots.replace(outer);
    }

    /// Runs the `require`s that the steps begin with, as long as they are wanted, and gives the rest.
    fn after_guards<'s>(&self, mut steps: &'s [Step], is_wanted: impl Fn(&Expr) -> bool) -> &'s [Step] {
        while let [Step::Run(guard @ Stmt::Require(test)), rest @ ..] = steps
            && is_wanted(test)
        {
            self.run(std::slice::from_ref(guard));
            steps = rest;
        }
        steps
    }

    fn advance(&self, rule: &Rule, steps: &[Step]) {
        let (code, Some((step, rest))) = (self.code, steps.split_first()) else { return self.commit(rule) };
        match step {
            Step::Run(stmt) => {
                self.run(std::slice::from_ref(stmt));
                self.advance(rule, rest);
            }
            Step::Choose(binder) => {
                if steps.iter().filter(|step| matches!(step, Step::Choose(_))).count() == rule.own.rolls {
                    (rule.chosen)();
                }
                // A guard that has no regard to the choice refuses all the choices at once.
                let is_common = |test: &Expr| binder.filter.is_none() && !test.reads.contains(&binder.slot);
                let round = || self.branch(rule, &[], self.after_guards(rest, is_common));
                self.each_binding(std::slice::from_ref(binder), &|_| false, &round)
            }
            Step::Repeat { slot, least, most, body } => {
                let (least, most) = (code.variable(self.number(least)), self.number(most).min(i64::MAX - 1));
                code.count(0, most + 1, |round| {
                    code.ensure(round.le(MAX_ROUNDS as i64));
                    self.step();
                    self.bind(*slot, Val::int(round));
                    code.when(round, || self.run(body));
                    code.when(least.le(round), || self.branch(rule, &[], rest));
                });
            }
        }
    }

    fn commit(&self, rule: &Rule) {
        self.run(rule.after);
        for condition in rule.always {
            self.mark(condition.span);
            self.require(condition);
        }
        if rule.own.rolls == 0 {
            (rule.chosen)();
        }
        (rule.made)();
    }

    /// If this slot stands for the reached states: writes `body` for the record of each, as the host hands them over.
    pub fn each_reached(&self, slot: Slot, body: &dyn Fn(Val<'b>)) -> Option<()> {
        if self.is_standalone() {
            return self.each_streamed(slot, body);
        }
        let (problem, (_, record)) = self.reached.zip(self.spec.reached().filter(|(own, _)| *own == slot))?;
        let (port, number) = (self.codes_buffer(problem), self.code.variable(0));
        let round = || {
            let outer = self.slots.take();
            self.decode_state(problem, port + 1);
            self.bind(COST, Val::int(port.load(0)));
            let record = self.expr(record);
            self.slots.replace(outer);
            number.set(number + 1);
            body(record.shared());
        };
        self.code.as_long_as(|| self.code.service(Service::Reached, &[port, number]), round);
        Some(())
    }
}
