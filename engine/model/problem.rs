//! A spec fixed to one case: its layout, and its initial states.

use super::Task;
use super::domain::{Domain, bits_for, low_mask};
use super::facts::{RuleFacts, keep_to_tracks};
use super::group::{groups, renamed};
use super::layout::Layout;
use super::resolve::{MAX_STATE_BITS, Resolver, follows_initial, too_wide};
use crate::lang::check::order::kept_apart;
use crate::lang::check::spec;
use crate::lang::{Case, Cases, Diagnostic, Evaluated, Expr, Machine, Move, Spec, Step, Value, Variable, counted};
use crate::limits::{Budget, Halt};
use std::sync::Arc;

pub struct Problem<'c> {
    pub case: &'c Case,
    pub spec: &'c Spec,
    pub rule_facts: &'c Arc<RuleFacts>,
    pub layout: Layout,
    /// The values of `start`'s parameters, for each start.
    pub choices: Vec<Vec<Value>>,
    /// For each variable, which of its members are interchangeable. Empty if none can be.
    pub alike: Vec<Vec<bool>>,
    /// A warning for each that is kept apart all the same, because a rule picks it out.
    pub cautions: Vec<Diagnostic>,
    /// The value of each variable in the first start, names and all.
    pub initial: Vec<Value>,
}

impl<'c> Problem<'c> {
    pub fn new(case: &'c Case, rule_facts: &'c Arc<RuleFacts>, budget: &Budget) -> Evaluated<Problem<'c>> {
        if let Some(limit) = case.stopped {
            return Err(limit.into());
        }
        let spec = &*case.spec;
        let mut machine = Machine::new(spec, &case.constants, budget);
        let layout = Layout::new(Vec::new(), false);
        let mut problem = Problem {
            case,
            spec,
            rule_facts,
            layout,
            choices: Vec::new(),
            alike: Vec::new(),
            cautions: Vec::new(),
            initial: Vec::new(),
        };
        machine.each::<Halt>(&spec.start.binders, &mut |machine| {
            machine.context.room_for(problem.choices.len())?;
            problem.choices.push(spec.start.binders.iter().map(|binder| machine.slots[binder.slot].clone()).collect());
            Ok(true)
        })?;
        if !problem.choices.is_empty() {
            problem.lay_out(&mut machine)?;
        }
        Ok(problem)
    }

    fn lay_out(&mut self, machine: &mut Machine) -> Evaluated<()> {
        let spec = self.spec;
        let variables = || spec.variables.values();
        self.initialise(0, machine)?;
        self.initial = variables().map(|variable| machine.slots[variable.slot].clone()).collect();
        self.alike = variables().map(|variable| alike(variable, machine)).collect::<Evaluated<_>>()?;
        let mut samples = vec![Vec::new(); self.initial.len()];
        for start in
            0..if variables().any(|variable| follows_initial(&variable.domain)) { self.choices.len() } else { 0 }
        {
            self.initialise(start, machine)?;
            for (at, variable) in variables().enumerate().filter(|(_, variable)| follows_initial(&variable.domain)) {
                samples[at].push(self.nameless(at, &machine.slots[variable.slot]));
            }
        }
        let (mut stored, mut fields) = (Vec::new(), 0);
        for (at, variable) in variables().enumerate() {
            let samples: Vec<&Value> = samples[at].iter().collect();
            let domain = Resolver { machine, facts: self.rule_facts }.domain(
                &variable.domain,
                &samples,
                !self.alike[at].is_empty(),
            );
            let mut domain = domain.map_err(|halt| halt.at(variable.span))?;
            if let [only] = samples[..] {
                machine.slots[variable.slot] = only.clone();
                keep_to_tracks(&mut domain, variable.slot, self, machine);
            }
            fields += domain.fields();
            if fields > MAX_STATE_BITS {
                return Err(too_wide().at(variable.span).into());
            }
            let groups = groups(&domain, &self.sortable(at, machine));
            stored.push((variable.slot, domain, groups));
        }
        self.layout = Layout::new(stored, self.spec.cases != Cases::One);
        let widest = self.layout.variables.iter().zip(variables()).max_by_key(|(stored, _)| stored.bits());
        match widest {
            Some((_, variable)) if self.layout.bits > MAX_STATE_BITS => Err(too_wide().at(variable.span).into()),
            _ => Ok(()),
        }
    }

    /// Which members of a variable are interchangeable, and told apart by no rule.
    fn sortable(&mut self, variable: usize, machine: &mut Machine) -> Vec<bool> {
        let Some((name, Variable { interchangeable: Some(declared), .. })) = self.spec.variables.get_index(variable)
        else {
            return Vec::new();
        };
        let mut sortable: Vec<bool> =
            self.alike[variable].iter().map(|&is_alike| is_alike && declared.order_seen.is_none()).collect();
        for index in &declared.singled_out {
            let member = machine.int(index).ok().and_then(|at| sortable.get_mut(at as usize));
            self.cautions.extend(member.is_some_and(std::mem::take).then(|| kept_apart(name, index.span)));
        }
        sortable
    }

    /// The name of the variable that takes the most bits, and those.
    pub fn widest(&self) -> Option<(String, usize)> {
        let stated = self.spec.stated_variables().zip(&self.layout.variables);
        stated.max_by_key(|(_, stored)| stored.bits()).map(|((name, _), stored)| (name.clone(), stored.bits()))
    }

    pub fn machine<'a>(&'a self, budget: &'a Budget) -> Machine<'a> {
        Machine::new(self.spec, &self.case.constants, budget)
    }

    /// If a variable is declared as a range of numbers: that range, widened to all that its bits can hold, and the
    /// expression for its true end. Cases that differ only in such ends store their states alike.
    pub fn widened_range(&self, variable: usize) -> Option<(Domain, &'c Expr)> {
        let (spec::Domain::Among(values), &Domain::Range { low, high }) =
            (&self.spec.variables[variable].domain, &self.layout.variables[variable].domain)
        else {
            return None;
        };
        let high = low.checked_add_unsigned(low_mask(bits_for(high.abs_diff(low))))?;
        Some((Domain::Range { low, high }, values.as_range()?.1))
    }

    /// Whether each state that the task gives comes with a cost of its own.
    pub fn gives_costs(&self, task: Task) -> bool {
        task == Task::Moves && self.rule_facts.step_cost.is_none()
    }

    /// The spec's limit on moves.
    pub fn move_cap(&self, budget: &Budget) -> Evaluated<Option<u64>> {
        let Some(limit) = &self.spec.move_limit else { return Ok(None) };
        let moves = self.machine(budget).int(limit)?;
        let negative = |_| error!("the limit of {moves} moves is negative").at(limit.span);
        Ok(Some(u64::try_from(moves).map_err(negative)?))
    }

    /// Puts a start's parameters and initial values in the slots, with their names.
    pub fn initialise(&self, start: usize, machine: &mut Machine) -> Evaluated<()> {
        machine.step()?;
        for (binder, value) in self.spec.start.binders.iter().zip(&self.choices[start]) {
            machine.slots[binder.slot] = value.clone();
        }
        for variable in self.spec.variables.values() {
            machine.slots[variable.slot] = machine.eval(&variable.initial)?;
        }
        machine.run_all(&self.spec.start.rules)
    }

    /// A variable's value as rules see it.
    pub fn nameless(&self, variable: usize, value: &Value) -> Value {
        self.with_names(variable, value, |_| None)
    }

    /// A variable's value as people see it. `order` says where each member stood in the input.
    pub fn named(&self, variable: usize, value: &Value, order: &[usize]) -> Value {
        self.with_names(variable, value, |at| self.initial[variable].as_slice()?.get(*order.get(at)?))
    }

    fn with_names<'v>(&self, variable: usize, value: &Value, name: impl Fn(usize) -> Option<&'v Value>) -> Value {
        match (value, &self.alike[variable]) {
            (Value::List(members), alike) if alike.len() == members.len() && !alike.is_empty() => Value::list(
                members
                    .iter()
                    .enumerate()
                    .map(|(at, member)| if alike[at] { renamed(member, name(at)) } else { member.clone() }),
            ),
            _ => value.clone(),
        }
    }

    /// Packs one variable from its slot into `state`.
    pub fn store(
        &self,
        variable: usize,
        slots: &[Value],
        state: &mut [u64],
        codes: &mut Vec<u64>,
        order: Option<&mut Vec<usize>>,
    ) -> Evaluated<()> {
        let stored = &self.layout.variables[variable];
        let value = &slots[stored.slot];
        stored.pack(value, state, codes, order).map_err(|part| self.out_of_range(variable, value, part).into())
    }

    fn out_of_range(&self, variable: usize, value: &Value, part: &Value) -> Diagnostic {
        let Some((name, declared)) = self.spec.variables.get_index(variable) else {
            return error!("no such variable");
        };
        if variable >= self.spec.stated_variables().count() {
            return error!("{name} cannot be {value}")
                .at(declared.span)
                .note("a gain is within 2^61 of 0, and weights are from 0 to 2^62");
        }
        let verb = if std::ptr::eq(value, part) { "be" } else { "hold" };
        let error =
            error!("`{name}` cannot {verb} {}", part.brief()).at(declared.span).label("its range is declared here");
        let off_board = |cell| self.case.constants.board.is_some_and(|board| board.size.index(cell).is_none());
        match (part, &self.layout.variables[variable].domain) {
            (Value::None, _) => error.hint("to let it be `none`, put `optional` before its range"),
            (Value::Cell(cell), _) if off_board(*cell) => {
                error.hint("that cell is off the board: `require` that the move stays on it")
            }
            (Value::Piece(_), _) => error
                .hint("a piece keeps its shape and stays on the board: `require` that it is `within` the free cells"),
            (Value::List(items), _) => error.note(format!("that is {}", counted(items.len(), "item"))),
            (_, Domain::Range { low, high }) => {
                error.hint(format!("its range is {low}..={high}: widen it, or add a `require` that forbids the move"))
            }
            _ => error.hint("widen its range, or add a `require` that forbids the move"),
        }
    }

    /// Adds to a fault the rule that was running and the state that it began from.
    pub fn in_context(&self, halt: Halt, doing: &str, state: &[u64]) -> Halt {
        halt.map_fault(|fault| {
            let mut slots = vec![Value::None; self.spec.slots];
            self.layout.unpack(state, &mut slots, self.case.constants.board.as_ref(), &mut Vec::new());
            let values: Vec<String> = self
                .spec
                .stated_variables()
                .map(|(name, variable)| format!("{name} = {}", slots[variable.slot].brief().replace('\n', " / ")))
                .collect();
            fault.note(doing).note(format!("in the state {}", values.join(", ")))
        })
    }

    /// The values that a move has chosen, as they are in the slots.
    pub fn chosen(rule: &Move, slots: &[Value]) -> Vec<Value> {
        let slot = |step: &Step| match step {
            Step::Choose(binder) => Some(binder.slot),
            Step::Repeat { slot, .. } => Some(*slot),
            Step::Run(_) => None,
        };
        rule.steps.iter().filter_map(slot).map(|slot| slots[slot].clone()).collect()
    }

    /// Words for a fault in a move: its name, and its label if that can still be made.
    pub fn in_move(name: &str, rule: &Move, machine: &mut Machine) -> String {
        match machine.text(&rule.label) {
            Ok(label) if label != name && !label.contains("none") => format!("in the move `{name}`, as {label}"),
            _ => format!("in the move `{name}`"),
        }
    }
}

fn alike(variable: &Variable, machine: &mut Machine) -> Evaluated<Vec<bool>> {
    let (Some(interchangeable), Value::List(members)) =
        (&variable.interchangeable, machine.slots[variable.slot].clone())
    else {
        return Ok(Vec::new());
    };
    let passes = |member: &Value| match &interchangeable.test {
        Some((slot, test)) => {
            machine.slots[*slot] = member.clone();
            machine.test(test)
        }
        None => Ok(true),
    };
    members.iter().map(passes).collect()
}
