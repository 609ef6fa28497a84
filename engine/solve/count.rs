//! Works out what an output asks for beyond one solution: counts, and the states that can be reached.

use super::algorithms::Method;
use super::candidates::{Role, methods};
use super::planner::in_turn;
use super::replay::{Findings, Walker};
use super::solving::Solving;
use super::{Question, Shortcut, Wants};
use crate::lang::{Asked, Column, CountView, Evaluated, Expr, Value, counts};
use crate::limits::Halt;
use crate::search::counting::{self, Counting, Counts, GivesUp, Survey, Ways};
use crate::search::{Measure, Query, Shape, Space, Successors};
use std::sync::Arc;

/// A space whose goals are the states that have the best value.
struct AtBest<'s> {
    inner: &'s dyn Space,
    needs_goal: bool,
    best: i64,
}

impl Space for AtBest<'_> {
    fn shape(&self) -> Shape {
        self.inner.shape()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.inner.expand(states, out)
    }

    fn measure(&self, _: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let mut value = Vec::new();
        self.inner.measure(Measure::Goal, states, out)?;
        for (state, is_goal) in
            states.chunks(self.words()).zip(out).filter(|(_, is_goal)| !self.needs_goal || **is_goal != 0)
        {
            self.inner.measure(Measure::Objective, state, &mut value)?;
            *is_goal = i64::from(value[0] == self.best);
        }
        Ok(())
    }
}

impl Solving<'_> {
    /// The search that counts finds the solution too, once the best value is known.
    pub fn count(&mut self) -> Evaluated<Findings> {
        let Solving { solver, budget, wants_path, walker: Walker { problem, .. }, .. } = *self;
        let best = problem.spec.objective.is_some().then(|| self.search(false)).transpose()?;
        let (best, rules) = (best.and_then(|findings| findings.verdict?.best), solver.rules(problem, budget)?);
        let at_best = best.map(|best| AtBest { inner: &rules, needs_goal: problem.spec.goal.is_some(), best });
        let counting = Counting {
            modulus: shared_modulus(&mut self.walker)?,
            wants_goals: problem.spec.asks(|asked| matches!(asked, Asked::Goals)),
            max_moves: self.walker.move_cap()?,
        };
        let wants = if wants_path || counting.wants_goals { Wants::Path } else { Wants::Cost };
        let methods = methods(Role::Count, &Question::new(rules.shape(), wants, counting.max_moves), &solver.options);
        let space = at_best.as_ref().map_or(&rules as &dyn Space, |space| space);
        let Counts { solution, solutions, goals } = self.query(space, |query, stats| {
            in_turn(methods, &rules, budget, stats, |method, _| match method {
                Method::Backtracking => counting::depth_first(query, counting),
                Method::Sweep => counting::swept(query, counting, &problem.layout.fields()),
                Method::SmallDijkstra => counting::stored(query, counting, GivesUp::OnManyStates),
                Method::DijkstraUnlessTree => counting::stored(query, counting, GivesUp::OnTrees),
                _ => counting::stored(query, counting, GivesUp::Never),
            })
        })?;
        let mut findings = Findings::default();
        for (slot, asked) in &problem.spec.asked {
            match asked {
                Asked::Solutions(view) => findings.values.push((*slot, viewed(&solutions, view, &mut self.walker)?)),
                Asked::Goals => findings.values.push((*slot, Value::Int(goals.unwrap_or(0) as i64))),
                _ => {}
            }
        }
        let Some(solution) = solution else { return Ok(findings) };
        let path = wants_path.then(|| self.walker.follow_states(&solution.states)).transpose()?;
        Ok(Findings { values: findings.values, ..Findings::of(solution.cost, best, path) })
    }

    /// Adds the number of states, and the list of them.
    pub fn survey(&mut self, findings: &mut Findings) -> Evaluated<()> {
        let (problem, cap) = (self.walker.problem, self.walker.move_cap()?);
        let (spec, lists) = (problem.spec, problem.spec.asks(|asked| matches!(asked, Asked::Reached(_))));
        let is_partial = (cap.is_some() || spec.stops_at_ties) && spec.asks(|asked| matches!(asked, Asked::States));
        let survey = (lists || is_partial).then(|| self.reached(cap)).transpose()?;
        for (slot, asked) in &spec.asked {
            let value = match (asked, &survey) {
                (Asked::States, Some(survey)) => Value::Int(survey.costs.len() as i64),
                (Asked::Column(Column::Ways), Some(survey)) => {
                    Value::list(survey.arrivals.iter().map(|(ways, _)| Value::text(&ways.to_string())))
                }
                (Asked::Column(Column::Starts), Some(survey)) => first_starts(survey, &mut self.walker)?,
                (Asked::Column(Column::Value), Some(survey)) => Value::list(self.results(&survey.states)?),
                (Asked::States, None) => {
                    self.budget.recount();
                    let by_depth = self.solver.census(problem, self.budget, self.room, self.stats)?;
                    Value::Int(by_depth.iter().sum::<u64>() as i64)
                }
                _ => continue,
            };
            findings.values.push((*slot, value));
        }
        findings.reached = survey.filter(|_| lists).map(Arc::new);
        Ok(())
    }

    /// Every state that so many moves lead to, with its least cost.
    fn reached(&mut self, cap: Option<u64>) -> Evaluated<Survey> {
        let (solver, spec) = (self.solver, self.walker.problem.spec);
        let rules = solver.rules(self.walker.problem, self.budget)?;
        let wants_arrivals = spec.asks(|asked| matches!(asked, Asked::Column(Column::Ways | Column::Starts)));
        let survey = self.query(&rules, |query, _| {
            let query = &Query { wants_path: false, ..*query };
            if spec.stops_at_ties || wants_arrivals {
                counting::arrivals(query, spec.stops_at_ties)
            } else {
                counting::survey(query, cap, solver.options.allows(Shortcut::Bitmap))
            }
        });
        if spec.game.is_none() {
            self.stats.algorithm = Method::Dijkstra.name();
        }
        self.stats.can_spill = false;
        self.stats.note_rules(&rules, self.budget);
        survey
    }
}

/// The number to count modulo, if that is all that is asked of the solutions.
fn shared_modulus(walker: &mut Walker) -> Evaluated<Option<u64>> {
    let mut moduli = Vec::new();
    for (_, asked) in &walker.problem.spec.asked {
        match asked {
            Asked::Solutions(CountView::Modulo(modulus)) => moduli.push(modulus_of(modulus, walker)?),
            Asked::Solutions(_) => return Ok(None),
            _ => {}
        }
    }
    moduli.dedup();
    Ok(if moduli.len() > 1 { None } else { Some(moduli.pop().unwrap_or(1)) })
}

/// For each state, the values of the parameters of the starts that arrive first.
fn first_starts(survey: &Survey, walker: &mut Walker) -> Evaluated {
    let choices = &walker.problem.choices;
    let named = |(index, _): (usize, _)| match &choices[index][..] {
        [only] => only.clone(),
        all => Value::record(all.iter().cloned()),
    };
    let starts = Vec::from_iter(walker.starts()?.into_iter().map(named));
    let of = |(_, origins): &(_, Vec<u32>)| Value::list(origins.iter().map(|&at| starts[at as usize].clone()));
    Ok(Value::list(survey.arrivals.iter().map(of)))
}

pub(super) fn modulus_of(modulus: &Expr, walker: &mut Walker) -> Evaluated<u64> {
    Ok(counts::modulus(walker.machine.int(modulus)?).map_err(|error| error.at(modulus.span))?)
}

fn viewed(ways: &Ways, view: &CountView, walker: &mut Walker) -> Evaluated {
    let digits = ways.to_string();
    Ok(match view {
        CountView::Digits => Value::text(&digits),
        CountView::Modulo(modulus) => {
            counts::remainder(&digits, modulus_of(modulus, walker)?).map_err(|error| error.at(modulus.span))?
        }
    })
}
