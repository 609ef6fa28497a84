//! Runs one move in every way that its choices allow.

use super::statement::{Exit, endless};
use super::{Evaluated, MAX_ROUNDS, Machine};
use crate::lang::{COST, Expr, Move, Slot, Spec, Step, Stmt, Value};
use crate::limits::Halt;

#[derive(Clone, Copy)]
pub enum Attempt<'m> {
    /// The slots hold the new state, and the move's cost.
    Made,
    /// The slots are as they were when this condition failed.
    Refused(&'m Expr),
}

type Visit<'v, 'a, 'm> = &'v mut dyn FnMut(&mut Machine<'a>, Attempt<'m>) -> Evaluated<()>;

struct Run<'v, 'a, 'm> {
    rule: &'m Move,
    after: &'m [Stmt],
    always: &'m [Expr],
    /// The only label that is wanted, and the slot of the choice that settles the label.
    only: Option<(&'v str, Slot)>,
    visit: Visit<'v, 'a, 'm>,
}

/// The last choice that the label reads, if it reads nothing else.
fn last_labelled_choice(rule: &Move) -> Option<Slot> {
    let chosen =
        rule.steps.iter().filter_map(|step| if let Step::Choose(binder) = step { Some(binder.slot) } else { None });
    let read: Vec<Slot> =
        chosen.filter(|slot| rule.label.reads.contains(slot) && !rule.writes.contains(slot)).collect();
    read.last().copied().filter(|_| read.len() == rule.label.reads.len())
}

impl<'a> Machine<'a> {
    /// Tries a move from the state in the slots, and leaves that state there.
    pub fn attempt<'m>(&mut self, spec: &'m Spec, rule: &'m Move, visit: Visit<'_, 'a, 'm>) -> Evaluated<()> {
        self.attempt_as(spec, rule, None, visit)
    }

    /// As `attempt`, but it may skip choices that have another label.
    pub fn attempt_as<'v, 'm>(
        &mut self,
        spec: &'m Spec,
        rule: &'m Move,
        label: Option<&'v str>,
        visit: Visit<'v, 'a, 'm>,
    ) -> Evaluated<()> {
        let only = label.and_then(|label| Some((label, last_labelled_choice(rule)?)));
        self.slots[COST] = Value::Int(rule.base_cost);
        self.branch(&mut Run { rule, after: &spec.after, always: &spec.always, only, visit }, &spec.before, &rule.steps)
    }

    /// As `attempt`, with none of the rules that go around a move.
    pub fn transform<'m>(&mut self, rule: &'m Move, visit: Visit<'_, 'a, 'm>) -> Evaluated<()> {
        self.slots[COST] = Value::Int(0);
        self.branch(&mut Run { rule, after: &[], always: &[], only: None, visit }, &[], &rule.steps)
    }

    /// Runs `first` and then `steps`, and undoes what they assigned.
    fn branch<'m>(&mut self, run: &mut Run<'_, 'a, 'm>, first: &'m [Stmt], steps: &'m [Step]) -> Evaluated<()> {
        let mark = self.saved.len();
        self.saved.extend(run.rule.writes.iter().map(|&slot| self.slots[slot].clone()));
        let result = match self.run(first).and_then(|()| self.advance(run, steps)) {
            // The checker lets no jump lead out of a rule.
            Ok(()) | Err(Exit::Jump(_)) => Ok(()),
            Err(Exit::Refused(condition)) => (run.visit)(self, Attempt::Refused(condition)),
            Err(Exit::Halt(halt)) => Err(halt),
        };
        for (&slot, value) in run.rule.writes.iter().zip(self.saved.drain(mark..)) {
            self.slots[slot] = value;
        }
        result
    }

    fn advance<'m>(&mut self, run: &mut Run<'_, 'a, 'm>, steps: &'m [Step]) -> Result<(), Exit<'m>> {
        for (at, step) in steps.iter().enumerate() {
            let rest = &steps[at + 1..];
            match step {
                Step::Run(stmt) => self.run(std::slice::from_ref(stmt))?,
                Step::Choose(binder) => {
                    self.each::<Halt>(std::slice::from_ref(binder), &mut |machine| {
                        let wanted = run.only.filter(|(_, slot)| *slot == binder.slot);
                        if wanted
                            .is_some_and(|(wanted, _)| machine.text(&run.rule.label).is_ok_and(|own| own != wanted))
                        {
                            return Ok(true);
                        }
                        machine.branch(run, &[], rest).map(|()| true)
                    })?;
                    return Ok(());
                }
                Step::Repeat { slot, least, most, body } => {
                    let (span, least, most) = (most.span, self.int(least)?, self.int(most)?);
                    for round in 0..=most {
                        if round as u64 > MAX_ROUNDS {
                            return Err(endless(span).into());
                        }
                        self.step()?;
                        self.slots[*slot] = Value::Int(round);
                        self.run(if round == 0 { &[] } else { body })?;
                        if round >= least {
                            self.branch(run, &[], rest)?;
                        }
                    }
                    return Ok(());
                }
            }
        }
        self.run(run.after)?;
        for condition in run.always {
            if !self.test(condition)? {
                return Err(Exit::Refused(condition));
            }
        }
        Ok((run.visit)(self, Attempt::Made)?)
    }
}
