//! The text that a case prints, and the summary after the last.

use super::{Path, Walker};
use crate::lang::{
    Asked, BEST, COST, Case, Diagnostic, Evaluated, Expr, ExprKind, MAX_ITEMS, MOVES, Machine, Mark, Op, Slot, Spec,
    Value,
};
use crate::limits::Budget;
use crate::search::counting::Survey;
use std::sync::Arc;

/// What is known of a solution without its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub cost: u64,
    /// The value reached, if the spec maximizes or minimizes one. In a game, the result.
    pub best: Option<i64>,
}

/// What the searches have found of a case.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// `None` if there is no solution.
    pub verdict: Option<Verdict>,
    pub path: Option<Path>,
    /// For the slots of what else the output asks for.
    pub values: Vec<(Slot, Value)>,
    pub reached: Option<Arc<Survey>>,
    /// A best value that is no int, as it is printed unless the spec says how.
    pub worded: Option<String>,
}

impl Findings {
    pub fn of(cost: u64, best: Option<i64>, path: Option<Path>) -> Findings {
        Findings { verdict: Some(Verdict { cost, best }), path, ..Findings::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Printout {
    /// Without the last line end.
    pub text: String,
    /// Whether there is no line at all.
    pub is_silent: bool,
}

impl Printout {
    pub fn of(text: String) -> Printout {
        Printout { text, is_silent: false }
    }

    /// With the last line end.
    pub fn lines(&self) -> String {
        if self.is_silent { String::new() } else { format!("{}\n", self.text) }
    }
}

/// The printout, and what the summary keeps of the case. The walker is needed if `Spec::needs_path` says so.
pub fn output(
    case: &Case,
    findings: &Findings,
    mut walker: Option<&mut Walker>,
    budget: &Budget,
) -> Evaluated<(Printout, Value)> {
    let (spec, verdict) = (&case.spec, findings.verdict);
    if spec.output.is_none() && spec.summary.is_none() {
        return Ok((by_default(spec, findings), Value::None));
    }
    let mut machine = Machine::new(spec, &case.constants, budget);
    if let Some((walker, path)) = walker.as_deref_mut().zip(findings.path.as_ref()).filter(|_| spec.needs_path()) {
        fill_from_path(&mut machine, walker, path)?;
    }
    machine.slots[COST] = verdict.map_or(Value::None, |verdict| Value::Int(verdict.cost as i64));
    machine.slots[BEST] = verdict.and_then(|verdict| verdict.best).map_or(Value::None, Value::Int);
    findings.values.iter().for_each(|(slot, value)| machine.slots[*slot] = value.clone());
    if let Some((walker, survey)) = walker.zip(findings.reached.as_ref()) {
        if let Some(printout) = streamed(&mut machine, walker, survey, verdict.is_some()) {
            return Ok((printout?, Value::None));
        }
        for (slot, asked) in &spec.asked {
            if let Asked::Reached(record) = asked {
                machine.slots[*slot] = records(survey, record, &findings.values, walker)?;
            }
        }
    }
    let entry = spec.summary.as_ref().map_or(Ok(Value::None), |summary| machine.eval(&summary.entry));
    machine.context.refuses_none = verdict.is_none();
    // An output that does not ask whether the gain is unbounded has no number to print then.
    let may_print =
        findings.worded.is_none() || spec.asked.iter().any(|(_, asked)| matches!(asked, Asked::IsUnbounded));
    let printout = match spec.output.as_ref().filter(|_| may_print) {
        Some(output) => {
            let is_drawn =
                |verdict: Verdict| spec.game.as_ref().is_some_and(|game| !game.is_scored) && verdict.best == Some(0);
            let otherwise = output.unsolvable.as_ref().filter(|_| verdict.is_none_or(is_drawn));
            printed(spec, &mut machine, otherwise.unwrap_or(&output.solved))
        }
        None => Ok(by_default(spec, findings)),
    };
    let unsolved = |fault: Diagnostic| if verdict.is_none() { fault.note("the case has no solution") } else { fault };
    printout.and_then(|printout| Ok((printout, entry?))).map_err(|halt| halt.map_fault(unsolved))
}

/// `parameters` is any case of the input, and `entries` has what was kept of each.
pub fn summary(parameters: &Case, entries: Vec<Value>, budget: &Budget) -> Evaluated<Option<Printout>> {
    let Some(summary) = &parameters.spec.summary else { return Ok(None) };
    let mut machine = Machine::new(&parameters.spec, &parameters.constants, budget);
    machine.slots[summary.cases] = Value::list(entries);
    let explained =
        |fault| parameters.spec.sources.quoted(fault).note("in the summary, where a case with no solution has `none`");
    printed(&parameters.spec, &mut machine, &summary.text).map(Some).map_err(|halt| halt.map_fault(explained))
}

/// The player that a game's result favours.
pub fn winner(spec: &Spec, result: i64) -> Option<String> {
    spec.game.as_ref().filter(|_| result != 0).map(|game| game.players[usize::from(result < 0)].to_string())
}

/// A game's result, in words.
pub fn outcome(spec: &Spec, result: i64) -> String {
    match spec.game.as_ref().is_some_and(|game| game.is_scored) {
        true => format!("the score is {result}"),
        false => winner(spec, result).map_or("it is a draw".to_owned(), |winner| format!("{winner} wins")),
    }
}

fn by_default(spec: &Spec, findings: &Findings) -> Printout {
    let number = findings.verdict.map_or(-1, |verdict| verdict.best.unwrap_or(verdict.cost as i64));
    Printout::of(match &spec.game {
        _ if let Some(worded) = &findings.worded => worded.clone(),
        Some(game) if !game.is_scored => winner(spec, number).unwrap_or("draw".to_owned()),
        _ => number.to_string(),
    })
}

fn printed(spec: &Spec, machine: &mut Machine, text: &Expr) -> Evaluated<Printout> {
    machine.eval_once(spec, text).and_then(|value| printout(machine, text, &value))
}

/// What an output has printed in coming to this value, or else the value itself.
fn printout(machine: &mut Machine, text: &Expr, value: &Value) -> Evaluated<Printout> {
    if !matches!(text.kind, ExprKind::Block(..)) {
        return Ok(Printout::of(machine.context.apply(Op::Format, &[value])?.to_string()));
    }
    let line = |mark| if let Mark::Line(line) = mark { Some(line) } else { None };
    let lines: Vec<String> = machine.marks.drain(..).filter_map(line).collect();
    Ok(Printout { text: lines.join("\n"), is_silent: lines.is_empty() })
}

/// The output by machine code, which is handed the reached states as they are. `None` if it needs their records.
#[cfg_attr(not(hosted), expect(unused_variables))]
fn streamed(machine: &mut Machine, walker: &Walker, survey: &Survey, is_solved: bool) -> Option<Evaluated<Printout>> {
    let spec = walker.problem.spec;
    let output = spec.output.as_ref().filter(|_| spec.summary.is_none() && machine.constants.evaluator.is_some())?;
    spec.asked.iter().all(|(_, asked)| !matches!(asked, Asked::Column(_))).then_some(())?;
    let text = output.unsolvable.as_ref().filter(|_| !is_solved).unwrap_or(&output.solved);
    machine.context.refuses_none = !is_solved;
    #[cfg(hosted)]
    let value =
        crate::codegen::baseline::evaluate_with_reached(walker.problem, machine, text, &survey.states, &survey.costs);
    #[cfg(not(hosted))]
    let value: Option<Evaluated> = None;
    machine.context.refuses_none = false;
    Some(value?.and_then(|value| printout(machine, text, &value)))
}

fn records(survey: &Survey, record: &Expr, values: &[(Slot, Value)], walker: &mut Walker) -> Evaluated {
    if survey.costs.len() > MAX_ITEMS {
        return Err(error!("more than {MAX_ITEMS} states can be reached, which is too many to list")
            .at(record.span)
            .into());
    }
    let mut all = Vec::new();
    let columns = Vec::from_iter(values.iter().filter(|(slot, _)| *slot != COST && record.reads.contains(slot)));
    for (at, (state, &cost)) in survey.states.chunks(walker.problem.layout.words).zip(&survey.costs).enumerate() {
        for (slot, column) in &columns {
            walker.machine.slots[*slot] = column.as_slice().map_or(Value::None, |column| column[at].clone());
        }
        walker.machine.step()?;
        walker.present(&walker.position(state.to_vec()));
        walker.machine.slots[COST] = Value::Int(cost as i64);
        all.push(walker.machine.eval(record)?);
    }
    Ok(Value::list(all))
}

fn fill_from_path(machine: &mut Machine, walker: &mut Walker, path: &Path) -> Evaluated<()> {
    walker.present(path.end());
    machine.slots.clone_from(&walker.machine.slots);
    machine.slots[MOVES] = Value::list(path.labels().map(Value::text));
    for (slot, asked) in &walker.problem.spec.asked {
        let Asked::Path(record) = asked else { continue };
        let (mut records, mut cost) = (Vec::new(), 0);
        for (position, price) in
            std::iter::once((&path.start, 0)).chain(path.turns.iter().map(|turn| (&turn.to, turn.cost)))
        {
            cost += price;
            walker.machine.step()?;
            walker.present(position);
            walker.machine.slots[COST] = Value::Int(cost as i64);
            records.push(walker.machine.eval(record)?);
        }
        machine.slots[*slot] = Value::list(records);
    }
    Ok(())
}
