//! Plays moves one at a time, keeping track of which interchangeable piece is which.

use super::steering::direction_of;
use crate::codegen::number_of;
use crate::lang::{Attempt, COST, Evaluated, Expr, Machine, Move, Point, Slot, Step, Stmt, Value, listed};
use crate::limits::{Budget, Halt};
use crate::model::{Problem, Task};

/// How far past a refusal the labels of a `repeat` are tried.
const MAX_LATER_ROUNDS: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// Packed, as searches see it.
    pub state: Vec<u64>,
    /// For each variable with interchangeable members, where each of them stood in the input.
    orders: Vec<Vec<usize>>,
}

/// One legal move.
#[derive(Clone, Debug)]
pub struct Turn {
    pub label: String,
    pub cost: u64,
    /// What the mover gains, and the share and the whole of the chance that the move turns out so.
    pub gain: i64,
    pub odds: [u64; 2],
    /// The index of the spec's `move`.
    pub rule: usize,
    /// The value of each parameter, `choose` and `repeat`. A parameter over a list of the state is an index into it.
    pub chosen: Vec<Value>,
    /// Which way it goes, if it says so.
    pub direction: Option<Point>,
    pub to: Position,
}

impl Turn {
    fn is_idle(&self, from: &Position) -> bool {
        self.to == *from && self.gain == 0 && self.odds[0] == self.odds[1]
    }
}

/// A condition that failed, and the slots as they were then.
type Failed<'p> = (&'p Expr, Vec<Value>);

pub enum Played<'p> {
    Made(Turn),
    Refused(Refusal<'p>),
}

/// Why a label is not a legal move.
pub struct Refusal<'p> {
    /// What stopped a move of this label.
    pub failed: Option<Failed<'p>>,
    /// Whether a move of this label ran to its end, and changed nothing.
    pub is_idle: bool,
    pub legal: Vec<String>,
}

pub struct Walker<'p> {
    pub problem: &'p Problem<'p>,
    pub machine: Machine<'p>,
    /// Holds the state before a move, with its names, for labels.
    labeller: Machine<'p>,
    codes: Vec<u64>,
    /// The last start that took moves to reach, with its index.
    opened: Option<(usize, Position)>,
}

impl<'p> Walker<'p> {
    pub fn new(problem: &'p Problem<'p>, budget: &'p Budget) -> Walker<'p> {
        Walker {
            problem,
            machine: problem.machine(budget),
            labeller: problem.machine(budget),
            codes: Vec::new(),
            opened: None,
        }
    }

    /// Each start that meets the `always` conditions, with its index among the problem's choices.
    pub fn starts(&mut self) -> Evaluated<Vec<(usize, Position)>> {
        let mut starts = Vec::new();
        for index in 0..self.problem.choices.len() {
            starts.extend(self.start(index)?.map(|position| (index, position)));
        }
        Ok(starts)
    }

    /// The same starts, end to end.
    pub fn start_states(&mut self) -> Evaluated<Vec<u64>> {
        let mut states = Vec::new();
        for index in 0..self.problem.choices.len() {
            states.extend(self.start(index)?.into_iter().flat_map(|start| start.state));
        }
        Ok(states)
    }

    pub fn start(&mut self, index: usize) -> Evaluated<Option<Position>> {
        let (problem, spec) = (self.problem, self.problem.spec);
        let at_start = |halt: Halt| halt.map_fault(|fault| fault.note("at the start"));
        problem.initialise(index, &mut self.machine).map_err(at_start)?;
        for (at, stored) in problem.layout.variables.iter().enumerate() {
            self.machine.slots[stored.slot] = problem.nameless(at, &self.machine.slots[stored.slot]);
        }
        for condition in &spec.always {
            if !self.machine.test(condition).map_err(at_start)? {
                return Ok(None);
            }
        }
        let mut position = self.position(vec![0; problem.layout.words]);
        for (at, order) in position.orders.iter_mut().enumerate() {
            problem
                .store(at, &self.machine.slots, &mut position.state, &mut self.codes, Some(order))
                .map_err(at_start)?;
        }
        let Some(opening) = &spec.start.after else { return Ok(Some(position)) };
        if let Some((_, known)) = self.opened.as_ref().filter(|(own, _)| *own == index) {
            return Ok(Some(known.clone()));
        }
        let labels = self.machine.eval(opening)?;
        for (number, label) in self.machine.context.listed(&labels)?.iter().enumerate() {
            position = match self.play(&position, &label.to_string())? {
                Played::Made(turn) => turn.to,
                Played::Refused(refusal) => {
                    let error = error!("move {} before the start, `{label}`, is not legal", number + 1);
                    return Err(error.at(opening.span).note(refusal.alternatives()).into());
                }
            };
        }
        self.opened = Some((index, position.clone()));
        Ok(Some(position))
    }

    /// The label of a start, if the spec may have several.
    pub fn start_label(&mut self, index: usize) -> Evaluated<Option<String>> {
        let Some(label) = &self.problem.spec.start.label else { return Ok(None) };
        self.problem.initialise(index, &mut self.labeller)?;
        checked_label(&mut self.labeller, label).map(Some)
    }

    /// A state with its interchangeable members taken to stand in the input's order.
    pub fn position(&self, state: Vec<u64>) -> Position {
        Position { state, orders: self.problem.alike.iter().map(|alike| (0..alike.len()).collect()).collect() }
    }

    /// Unpacks a state into the machine, as rules see it.
    pub fn load(&mut self, state: &[u64]) {
        self.machine.numbers.clear();
        self.problem.layout.unpack(state, &mut self.machine.slots, self.machine.context.board, &mut self.codes);
    }

    /// Unpacks a position into the machine as people see it: members with their names, in the input's order.
    pub fn present(&mut self, position: &Position) {
        self.load(&position.state);
        for (at, (stored, order)) in self
            .problem
            .layout
            .variables
            .iter()
            .zip(&position.orders)
            .enumerate()
            .filter(|(_, (_, order))| !order.is_empty())
        {
            let named = self.problem.named(at, &self.machine.slots[stored.slot], order);
            let mut members: Vec<_> = order.iter().zip(named.as_slice().unwrap_or_default()).collect();
            members.sort_unstable();
            self.machine.slots[stored.slot] = Value::list(members.into_iter().map(|(_, member)| member.clone()));
        }
    }

    pub fn number(&mut self, task: Task, state: &[u64]) -> Evaluated<i64> {
        self.load(state);
        number_of(self.problem.spec, task, &mut self.machine)
            .map_err(|halt| self.problem.in_context(halt, "in the goal or a hint", state))
    }

    /// In a game, the player whose turn it is.
    pub fn mover(&mut self, state: &[u64]) -> Option<String> {
        let slot = self.problem.spec.variables[self.problem.spec.game.as_ref()?.turn].slot;
        self.load(state);
        Some(self.machine.slots[slot].to_string())
    }

    pub fn move_cap(&self) -> Evaluated<Option<u64>> {
        self.problem.move_cap(self.machine.context.budget)
    }

    pub fn is_goal(&mut self, state: &[u64]) -> Evaluated<bool> {
        self.number(Task::Goal, state).map(|goal| goal != 0)
    }

    /// The legal moves, in the order in which searches try them. One that only swaps interchangeable members is legal,
    /// though it leads to the same state.
    pub fn turns(&mut self, from: &Position) -> Evaluated<Vec<Turn>> {
        let mut turns = Vec::new();
        self.attempts(from, None, &mut |turn, _| turns.extend(turn.filter(|turn| !turn.is_idle(from))))?;
        Ok(turns)
    }

    /// Of moves that share the label and lead to one position, as parallel roads do, this takes the best.
    pub fn play(&mut self, from: &Position, label: &str) -> Evaluated<Played<'p>> {
        let (mut found, mut refusal) =
            (Vec::<Turn>::new(), Refusal { failed: None, is_idle: false, legal: Vec::new() });
        // A plan may have a step that changes nothing.
        let allows_idle = self.problem.spec.is_pddl;
        self.attempts(from, Some(label), &mut |turn, failed| match turn {
            Some(turn) if turn.is_idle(from) && !allows_idle => refusal.is_idle = true,
            Some(turn) => found.push(turn),
            None => refusal.failed = failed,
        })?;
        if let Some(rival) = found.iter().find(|turn| turn.to != found[0].to) {
            return Err(self.ambiguous(rival, from));
        }
        if found.is_empty() {
            refusal.legal = self.turns(from)?.into_iter().map(|turn| turn.label).collect();
        }
        let maximizes = self.problem.spec.objective.as_ref().is_some_and(|objective| objective.maximize);
        Ok(found
            .into_iter()
            .min_by_key(|turn| (if maximizes { -turn.gain } else { turn.gain }, turn.cost))
            .map_or(Played::Refused(refusal), Played::Made))
    }

    pub fn ambiguous(&self, turn: &Turn, from: &Position) -> Halt {
        let error = error!("two different moves have the label `{}`", turn.label);
        let error = error
            .at(self.problem.spec.moves[turn.rule].label.span)
            .hint("put every parameter of the move in its label");
        self.problem.in_context(error.into(), "a label must pick out one move", &from.state)
    }

    /// Reports each move that is made, or if a label is given each of that label, made or refused.
    fn attempts(
        &mut self,
        from: &Position,
        only: Option<&str>,
        report: &mut dyn FnMut(Option<Turn>, Option<Failed<'p>>),
    ) -> Evaluated<()> {
        self.load(&from.state);
        let Walker { problem, machine, labeller, codes, .. } = self;
        machine.uses_indexes = machine.constants.uses_indexes && only.is_none();
        let variables = || problem.layout.variables.iter().zip(&from.orders).enumerate();
        let before: Vec<Value> =
            variables().map(|(at, (stored, order))| problem.named(at, &machine.slots[stored.slot], order)).collect();
        labeller.numbers = variables()
            .filter(|(_, (_, order))| !order.is_empty())
            .map(|(_, (stored, order))| (stored.slot, order.clone()))
            .collect();
        for (index, (name, rule)) in problem.spec.moves.iter().enumerate() {
            let ran = machine.attempt_as(problem.spec, rule, only, &mut |machine, attempt| {
                if only.is_none() && matches!(attempt, Attempt::Refused(_)) {
                    return Ok(());
                }
                for &slot in &rule.label.reads {
                    let variable = problem.layout.variables.iter().position(|stored| stored.slot == slot);
                    labeller.slots[slot] = variable.map_or(&machine.slots[slot], |at| &before[at]).clone();
                }
                let label = checked_label(labeller, &rule.label);
                match attempt {
                    Attempt::Refused(condition)
                        if label.as_deref().ok() == only
                            || is_later_round(labeller, machine, rule, condition, only) =>
                    {
                        report(None, Some((condition, machine.slots.clone())))
                    }
                    Attempt::Made if only.is_none_or(|only| label.as_ref().map_or(true, |label| label == only)) => {
                        let mut to = from.clone();
                        for (at, order) in to
                            .orders
                            .iter_mut()
                            .take(problem.spec.stated_variables().count())
                            .enumerate()
                            .filter(|(at, _)| rule.writes.contains(&problem.layout.variables[*at].slot))
                        {
                            problem.store(at, &machine.slots, &mut to.state, codes, Some(order))?;
                        }
                        let (cost, chosen) =
                            (machine.slots[COST].as_int().unwrap_or(0) as u64, Problem::chosen(rule, &machine.slots));
                        let (label, shown) = (label?, rule.label.reads.iter().map(|&slot| &machine.slots[slot]));
                        let direction = direction_of(&label, &chosen, shown);
                        let (valuation, number) =
                            (problem.spec.valuation, |slot: Slot| machine.slots[slot].as_int().unwrap_or(0));
                        let gain = valuation.and_then(|own| own.gain).map_or(0, number);
                        let odds = valuation
                            .and_then(|own| own.odds)
                            .map_or([1; 2], |slots| slots.map(|slot| number(slot) as u64));
                        report(Some(Turn { label, cost, gain, odds, rule: index, chosen, direction, to }), None);
                    }
                    _ => {}
                }
                Ok(())
            });
            ran.map_err(|halt| problem.in_context(halt, &Problem::in_move(name, rule, machine), &from.state))?;
        }
        Ok(())
    }
}

/// Whether `condition` ended a `repeat`, and a round that was never reached would have had the `wanted` label.
fn is_later_round(
    labeller: &mut Machine,
    machine: &mut Machine,
    rule: &Move,
    condition: &Expr,
    wanted: Option<&str>,
) -> bool {
    rule.steps.iter().any(|step| {
        let Step::Repeat { slot, least, most, body } = step else { return false };
        let mut is_inside = false;
        Stmt::walk(body, &mut |stmt| is_inside |= matches!(stmt, Stmt::Require(test) if std::ptr::eq(test, condition)));
        let (true, Some(round), Ok(least), Ok(most)) =
            (is_inside, machine.slots[*slot].as_int(), machine.int(least), machine.int(most))
        else {
            return false;
        };
        (round.max(least)..=most).take(MAX_LATER_ROUNDS).any(|later| {
            labeller.slots[*slot] = Value::Int(later);
            checked_label(labeller, &rule.label).as_deref().ok() == wanted
        })
    })
}

fn checked_label(machine: &mut Machine, label: &Expr) -> Evaluated<String> {
    let text = machine.text(label)?;
    if text.is_empty() || text == "-" || text.contains(char::is_whitespace) {
        let error = error!("`{text}` cannot be a label").at(label.span);
        return Err(error
            .note("a label has no white space, and is neither empty nor `-`")
            .hint("write a list as `{join(list, '+')}`")
            .into());
    }
    Ok(text)
}

impl Refusal<'_> {
    /// The moves that could be made instead, in words.
    pub fn alternatives(&self) -> String {
        const SHOWN: usize = 20;
        let mut labels: Vec<String> = self.legal.iter().take(SHOWN).cloned().collect();
        labels.extend((self.legal.len() > SHOWN).then(|| format!("{} more", self.legal.len() - SHOWN)));
        if labels.is_empty() {
            "no move is legal there".to_owned()
        } else {
            format!("the legal moves are {}", listed(&labels, "and"))
        }
    }
}
