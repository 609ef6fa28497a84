//! Runs each move again and again, on ever narrower branches, until every branch has ended in a rule, a refusal or a hazard.

use super::branch::{Branch, Choice, Exit, Ran};
use super::term::{Tabulation, Term};
use super::variable::Structure;
use super::{Cause, Code, Codes, Conditions, Ground, Hazard, NO_CODE, Piece, Rule, Var, Variable, Write, codes_of};
use crate::lang::eval::MAX_ROUNDS;
use crate::lang::{COST, Expr, Move, Step, Type, Value};
use crate::limits::Effort;
use crate::model::Problem;
use crate::sorting::SharedSort;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Splits nest by recursion, and a rule that needs more is of no use to a proof.
const MAX_DEPTH: usize = 2000;
const MAX_SPLIT_CODES: usize = 8;
const MAX_RULES: usize = 1 << 17;

/// What is run.
#[derive(Clone, Copy)]
enum Subject<'s> {
    Move(&'s Move),
    /// The states that pass it come out as rules that do nothing.
    Goal(Option<&'s Expr>),
    /// It gives pieces, and no rules.
    Estimate(&'s Expr),
}

struct Explorer<'a> {
    problem: &'a Problem<'a>,
    structures: &'a [Structure],
    branch: Branch<'a>,
    /// By the spec's variable.
    initial: Vec<Term>,
    /// By ground variable: the codes that stand for a value.
    valid: Vec<Codes>,
    /// By the address of a variable's table: the code of each value.
    codes: FxHashMap<*const Tabulation, FxHashMap<&'a Value, Code>>,
    /// The choices that this branch makes, and how many of them the current run has used.
    choices: Vec<Choice>,
    chosen: usize,
    pieces: Vec<Piece>,
}

/// `None` if the effort does not suffice.
pub fn rules(
    problem: &Problem,
    variables: &[Variable],
    structures: &[Structure],
    effort: &Effort,
) -> Option<(Vec<Rule>, Vec<Hazard>)> {
    let (mut explorer, mut rules) = (explorer(problem, variables, structures, effort), Vec::new());
    for rule in problem.spec.moves.values() {
        rules.extend(explorer.explore(Subject::Move(rule), 0)?);
    }
    Some((rules, explorer.branch.hazards))
}

/// Those in which the variables of each `distinct` class have different values, and perhaps others.
pub fn goals(
    problem: &Problem,
    test: Option<&Expr>,
    ground: &Ground,
    distinct: &[Vec<Var>],
    effort: &Effort,
) -> Option<(Vec<Conditions>, Vec<Hazard>)> {
    let mut explorer = explorer(problem, &ground.variables, &ground.structures, effort);
    // A goal that puts items in order would split without end, so it is first made to narrow them for as long as it can.
    explorer.branch.narrowing = Some(distinct);
    loop {
        let mark = explorer.branch.mark();
        match explorer.run(Subject::Goal(test)) {
            Err(Exit::Refused) => return Some((Vec::new(), explorer.branch.hazards)),
            Err(Exit::Spent) => return None,
            _ if explorer.branch.mark() == mark => break,
            _ => {}
        }
    }
    explorer.branch.narrowing = None;
    let goals = explorer.explore(Subject::Goal(test), 0)?.into_iter().map(|goal| goal.conditions).collect();
    Some((goals, explorer.branch.hazards))
}

pub fn pieces(
    problem: &Problem,
    estimate: &Expr,
    ground: &Ground,
    effort: &Effort,
) -> Option<(Vec<Piece>, Vec<Hazard>)> {
    let mut explorer = explorer(problem, &ground.variables, &ground.structures, effort);
    explorer.explore(Subject::Estimate(estimate), 0)?;
    Some((explorer.pieces, explorer.branch.hazards))
}

fn explorer<'a>(
    problem: &'a Problem,
    variables: &'a [Variable],
    structures: &'a [Structure],
    effort: &'a Effort,
) -> Explorer<'a> {
    let mut explorer = Explorer {
        problem,
        structures,
        branch: Branch::new(variables, problem.machine(effort.budget), effort),
        initial: structures.iter().map(|structure| Term::of_state(structure, variables)).collect(),
        valid: variables.iter().map(|variable| variable.valid().clone()).collect(),
        codes: FxHashMap::default(),
        choices: Vec::new(),
        chosen: 0,
        pieces: Vec::new(),
    };
    for Variable { table, .. } in variables {
        let codes = || table.defined.ones().map(|code| (&table.values[code], code as Code)).collect();
        explorer.codes.entry(Arc::as_ptr(table)).or_insert_with(codes);
    }
    explorer
}

/// Every state that is reached meets these conditions without an error, so a rule may ask for them too. Its inverse will.
fn assume_always(branch: &mut Branch, conditions: &[Expr]) -> Ran<()> {
    let hazards = branch.hazards.len();
    let met = conditions.iter().try_for_each(|condition| branch.require(condition, true));
    branch.hazards.truncate(hazards);
    met.map_err(|exit| if matches!(exit, Exit::Failed) { Exit::Refused } else { exit })
}

impl Explorer<'_> {
    /// The rules on this branch.
    fn explore(&mut self, subject: Subject, depth: usize) -> Option<Vec<Rule>> {
        let (mark, mut rules) = (self.branch.mark(), Vec::new());
        let ran = self.run(subject);
        // What was assumed on the way holds for every branch that goes on from here.
        let assumed = self.branch.mark();
        match ran {
            Ok(rule) => rules.push(rule),
            Err(Exit::Refused | Exit::Jump(_)) => {}
            Err(Exit::Choose(options)) if depth < MAX_DEPTH => {
                for choice in options {
                    self.choices.push(choice);
                    rules.extend(self.explore(subject, depth + 1)?);
                    self.choices.pop();
                }
            }
            Err(Exit::Split(var, classes)) if depth < MAX_DEPTH => {
                let mut fruitful = 0;
                for class in classes {
                    self.branch.restrict(var, &class).ok()?;
                    let own = self.explore(subject, depth + 1)?;
                    self.branch.go_back(assumed);
                    fruitful += usize::from(!own.is_empty());
                    rules.extend(own);
                }
                if fruitful > 1 {
                    let width = self.valid[var].len() / 8;
                    self.branch.effort.spend(rules.iter().map(|rule| 8 + width + rule.conditions.len()).sum())?;
                    rules = Rule::merged(rules, var, &self.valid);
                }
            }
            Err(Exit::Failed) => self.branch.note_hazard(self.branch.conditions(), Cause::Error).ok()?,
            Err(Exit::NotFollowed | Exit::Choose(_) | Exit::Split(..)) => {
                self.branch.note_hazard(self.branch.conditions(), Cause::NotFollowed).ok()?
            }
            Err(Exit::Spent) => return None,
        }
        self.branch.go_back(mark);
        (rules.len().max(self.branch.hazards.len()).max(self.pieces.len()) <= MAX_RULES).then_some(rules)
    }

    fn run(&mut self, subject: Subject) -> Ran<Rule> {
        let (spec, branch) = (self.problem.spec, &mut self.branch);
        branch.spend(8)?;
        self.chosen = 0;
        for (variable, initial) in spec.variables.values().zip(&self.initial) {
            branch.slots[variable.slot] = initial.clone();
        }
        assume_always(branch, &spec.always)?;
        match subject {
            Subject::Move(rule) => self.make(rule),
            Subject::Goal(test) => {
                test.iter().try_for_each(|test| branch.require(test, true))?;
                Ok(Rule::testing(branch.conditions()).normalized(&self.valid))
            }
            Subject::Estimate(estimate) => self.add_piece(estimate).and(Err(Exit::Refused)),
        }
    }

    fn add_piece(&mut self, estimate: &Expr) -> Ran<()> {
        let branch = &mut self.branch;
        let value = match estimate.ty {
            Type::Bool => (!branch.test(estimate)?).then(|| Term::int(0)),
            _ => {
                let value = branch.eval(estimate)?;
                (!branch.is_none(&value)?).then_some(value)
            }
        };
        let (conditions, sum) = (branch.conditions(), value.map(|value| value.addends()));
        branch.spend(8 + conditions.len())?;
        self.pieces.push(Piece { conditions, sum });
        Ok(())
    }

    fn make(&mut self, rule: &Move) -> Ran<Rule> {
        let (spec, branch) = (self.problem.spec, &mut self.branch);
        branch.slots[COST] = Term::int(rule.base_cost);
        branch.run(&spec.before)?;
        rule.steps.iter().try_for_each(|step| self.step(step))?;
        self.branch.run(&spec.after)?;
        spec.always.iter().try_for_each(|condition| self.branch.require(condition, true))?;
        self.commit()
    }

    /// A narrower branch may list fewer options, so a choice is remembered as the option itself.
    fn choose(&mut self, options: impl FnOnce(&mut Branch) -> Ran<Vec<Choice>>) -> Ran<Choice> {
        self.chosen += 1;
        match self.choices.get(self.chosen - 1) {
            Some(choice) => Ok(choice.clone()),
            None => Err(Exit::Choose(options(&mut self.branch)?)),
        }
    }

    fn step(&mut self, step: &Step) -> Ran<()> {
        match step {
            Step::Run(stmt) => self.branch.run(std::slice::from_ref(stmt)),
            Step::Choose(binder) => {
                let (item, is_in) = self.choose(|branch| branch.source(binder))?;
                self.branch.assume(&is_in, true)?;
                self.branch.slots[binder.slot] = item;
                binder.filter.iter().try_for_each(|filter| self.branch.require(filter, true))
            }
            Step::Repeat { slot, least, most, body } => {
                let (least, most) = (self.branch.number(least)?, self.branch.number(most)?);
                for round in 0..=most {
                    self.branch.spend(1)?;
                    if round as u64 > MAX_ROUNDS {
                        return Err(Exit::Failed);
                    }
                    self.branch.slots[*slot] = Term::int(round);
                    self.branch.run(if round == 0 { &[] } else { body })?;
                    let either =
                        |_: &mut Branch| Ok([true, false].map(|ends| (Term::truth(ends), Term::truth(true))).to_vec());
                    if round >= least && self.choose(either).and_then(|(ends, _)| self.branch.decide(&ends))? {
                        return Ok(());
                    }
                }
                Err(Exit::Refused)
            }
        }
    }

    /// The rule that leads to the values in the slots.
    fn commit(&mut self) -> Ran<Rule> {
        let mut rule = Rule { cost: self.branch.int(&self.branch.slots[COST].clone())? as u64, ..Rule::default() };
        for (at, variable) in self.problem.spec.variables.values().enumerate() {
            let (before, after) = (self.initial[at].clone(), self.branch.slots[variable.slot].clone());
            self.branch.at = variable.span;
            self.store(&self.structures[at], &before, &after, &mut rule)?;
        }
        rule.conditions = self.branch.conditions();
        rule.effects.sort_on(|(target, _)| *target);
        self.branch.spend(8 + 2 * rule.conditions.len() + 8 * rule.effects.len())?;
        let rule = rule.normalized(&self.valid);
        // A value that is moved stays unknown. One that is only read is decided, so that each variable can be followed alone.
        // So is one that a test has left few values.
        let is_nearly_known = |var: Var| {
            (2..=MAX_SPLIT_CODES.min(self.valid[var].len() / 2)).contains(&self.branch.allowed[var].count_ones(..))
        };
        let mut sources =
            rule.effects.iter().filter_map(|(target, write)| write.source().filter(|source| source != target));
        match sources.find(|&source| rule.effect(source).is_none() || is_nearly_known(source)) {
            Some(var) => Err(self.branch.split_by_code(var)),
            None => Ok(rule),
        }
    }

    /// Adds the effects that turn `before` into `after`.
    fn store(&mut self, structure: &Structure, before: &Term, after: &Term, rule: &mut Rule) -> Ran<()> {
        if before.is(after) {
            return Ok(());
        }
        match (structure, before) {
            (Structure::One(var), _) => rule.effects.push((*var, self.write(*var, after)?)),
            (Structure::Parts(form, parts), Term::Items(_, before)) => {
                let (own, after) = self.branch.taken_apart(after)?;
                if own != *form || after.len() != parts.len() {
                    return Err(Exit::Failed);
                }
                (0..parts.len()).try_for_each(|at| self.store(&parts[at], &before[at], &after[at], rule))?;
            }
            (Structure::Prefix(length, items), Term::Prefix(_, earlier)) => {
                let (old, new) = (self.branch.taken_apart(before)?.1, self.branch.taken_apart(after)?.1);
                rule.effects.push((*length, self.write(*length, &Term::int(new.len() as i64))?));
                (0..new.len()).try_for_each(|at| self.store(&items[at], &earlier[at], &new[at], rule))?;
                let emptied = items.iter().take(old.len()).skip(new.len()).flat_map(Structure::variables);
                rule.effects.extend(emptied.map(|var| (var, Write::Constant(0))));
            }
            (Structure::Members(members), Term::Set(before)) => {
                let mut present = vec![Term::truth(false); members.len()];
                for (member, is_in) in self.branch.items(after)? {
                    let member = self.branch.force(&member)?;
                    match members.binary_search_by(|(own, _)| own.cmp(&member)) {
                        Ok(at) => present[at] = is_in,
                        Err(_) => self.keep_out(&is_in)?,
                    }
                }
                for (at, (_, var)) in members.iter().enumerate() {
                    self.store(&Structure::One(*var), &before[at].1, &present[at], rule)?;
                }
            }
            _ => rule.gain = self.branch.int(after)?,
        }
        Ok(())
    }

    /// A member that a set's domain lacks is an error wherever it is in the set.
    fn keep_out(&mut self, is_in: &Term) -> Ran<()> {
        match is_in.conditions(false) {
            Some(conditions) => conditions.iter().try_for_each(|(var, codes)| self.branch.fail_unless(*var, codes)),
            None if self.branch.decide(is_in)? => Err(Exit::Failed),
            None => Ok(()),
        }
    }

    /// A value outside the variable's domain is an error.
    fn write(&mut self, target: Var, value: &Term) -> Ran<Write> {
        let value = self.branch.on_one_variable(value)?;
        let codes = &self.codes[&Arc::as_ptr(&self.branch.variables[target].table)];
        let Term::Of(source, table) = &value else {
            return codes.get(&self.branch.force(&value)?).map(|code| Write::Constant(*code)).ok_or(Exit::Failed);
        };
        let mut map = vec![NO_CODE; table.values.len()];
        for code in self.branch.allowed[*source].ones() {
            map[code] = codes.get(&table.values[code]).copied().unwrap_or(NO_CODE);
        }
        self.branch.spend(map.len())?;
        self.branch.fail_unless(*source, &codes_of(map.len(), (0..map.len()).filter(|&code| map[code] != NO_CODE)))?;
        Ok(Write::Mapped(*source, map.into()))
    }
}
