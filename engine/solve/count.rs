//! Works out what an output asks for beyond one solution: counts, and the states that can be reached.

use super::algorithms::Method;
use super::candidates::Role;
use super::planner::in_turn;
use super::replay::{Findings, Verdict, Walker};
use super::{Room, Shortcut, Solver, Stats, Wants};
use crate::lang::{Asked, Column, CountView, Evaluated, Expr, Value, counts};
use crate::limits::{Budget, Halt};
use crate::search::counting::{self, Counting, Counts, GivesUp, Survey, Ways};
use crate::search::{Aim, Measure, Query, Shape, Space, Successors};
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

impl Solver {
    pub(super) fn asks(&self, test: fn(&Asked) -> bool) -> bool {
        self.spec.asked.iter().any(|(_, asked)| test(asked))
    }

    pub(super) fn counts(&self) -> bool {
        self.asks(|asked| matches!(asked, Asked::Solutions(_) | Asked::Goals))
    }

    pub(super) fn query<T>(
        &self,
        walker: &mut Walker,
        space: &dyn Space,
        budget: &Budget,
        wants_path: bool,
        run: impl FnOnce(&Query) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let (starts, threads) = (&walker.start_states()?, &|| self.free_threads());
        budget.recount();
        run(&Query { space, heuristic: None, starts, budget, aim: Aim::Goal, wants_path, threads, share: None })
    }

    /// The search that counts finds the solution too, once the best value is known.
    pub(super) fn count(
        &self,
        walker: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<Findings> {
        let has_objective = self.spec.objective.is_some();
        let best = has_objective.then(|| self.search(walker, budget, false, room, stats)).transpose()?;
        let best = best.and_then(|findings| findings.verdict?.best);
        let rules = self.rules(walker.problem, budget)?;
        let at_best = best.map(|best| AtBest { inner: &rules, needs_goal: self.spec.goal.is_some(), best });
        let counting = Counting {
            modulus: self.shared_modulus(walker)?,
            wants_goals: self.asks(|asked| matches!(asked, Asked::Goals)),
            max_moves: walker.move_cap()?,
        };
        let space = at_best.as_ref().map_or(&rules as &dyn Space, |space| space);
        let wants = if wants_path || counting.wants_goals { Wants::Path } else { Wants::Cost };
        let (methods, fields) =
            (self.methods(Role::Count, &rules, wants, counting.max_moves), walker.problem.layout.fields());
        let Counts { solution, solutions, goals } = self.query(walker, space, budget, wants_path, |query| {
            in_turn(methods, &rules, budget, stats, |method, _| match method {
                Method::Backtracking => counting::depth_first(query, counting),
                Method::Sweep => counting::swept(query, counting, &fields),
                Method::SmallDijkstra => counting::stored(query, counting, GivesUp::OnManyStates),
                Method::DijkstraUnlessTree => counting::stored(query, counting, GivesUp::OnTrees),
                _ => counting::stored(query, counting, GivesUp::Never),
            })
        })?;
        let mut values = Vec::new();
        for (slot, asked) in &self.spec.asked {
            match asked {
                Asked::Solutions(view) => values.push((*slot, viewed(&solutions, view, walker)?)),
                Asked::Goals => values.push((*slot, Value::Int(goals.unwrap_or(0) as i64))),
                _ => {}
            }
        }
        let states = solution.as_ref().filter(|_| wants_path).map(|solution| &solution.states);
        let path = states.map(|states| walker.follow_states(states, |real, own| Ok(real == own))).transpose()?;
        Ok(Findings {
            verdict: solution.map(|solution| Verdict { cost: solution.cost, best }),
            path,
            values,
            ..Findings::default()
        })
    }

    /// The number to count modulo, if that is all that is asked of the solutions.
    fn shared_modulus(&self, walker: &mut Walker) -> Evaluated<Option<u64>> {
        let mut moduli = Vec::new();
        for (_, asked) in &self.spec.asked {
            match asked {
                Asked::Solutions(CountView::Modulo(modulus)) => moduli.push(modulus_of(modulus, walker)?),
                Asked::Solutions(_) => return Ok(None),
                _ => {}
            }
        }
        moduli.dedup();
        Ok(if moduli.len() > 1 { None } else { Some(moduli.pop().unwrap_or(1)) })
    }

    /// Adds the number of states, and the list of them.
    pub(super) fn survey(
        &self,
        walker: &mut Walker,
        budget: &Budget,
        room: Room,
        findings: &mut Findings,
        stats: &mut Stats,
    ) -> Evaluated<()> {
        let (lists, cap) = (self.asks(|asked| matches!(asked, Asked::Reached(_))), walker.move_cap()?);
        let survey = if lists
            || (cap.is_some() || self.spec.stops_at_ties) && self.asks(|asked| matches!(asked, Asked::States))
        {
            let rules = self.rules(walker.problem, budget)?;
            let survey = self.query(walker, &rules, budget, false, |query| {
                if self.spec.stops_at_ties
                    || self.asks(|asked| matches!(asked, Asked::Column(Column::Ways | Column::Starts)))
                {
                    counting::arrivals(query, self.spec.stops_at_ties)
                } else {
                    counting::survey(query, cap, self.options.allows(Shortcut::Bitmap))
                }
            });
            (stats.algorithm, stats.can_spill) =
                (if self.spec.game.is_some() { stats.algorithm } else { "dijkstra" }, false);
            stats.note_rules(&rules, budget);
            Some(survey?)
        } else {
            None
        };
        for (slot, asked) in &self.spec.asked {
            let value = match (asked, &survey) {
                (Asked::States, Some(survey)) => Value::Int(survey.costs.len() as i64),
                (Asked::Column(Column::Ways), Some(survey)) => {
                    Value::list(survey.arrivals.iter().map(|(ways, _)| Value::text(&ways.to_string())))
                }
                (Asked::Column(Column::Starts), Some(survey)) => first_starts(survey, walker)?,
                (Asked::Column(Column::Value), Some(survey)) => {
                    Value::list(self.results(walker.problem, &survey.states, budget)?)
                }
                (Asked::States, None) => {
                    budget.recount();
                    Value::Int(self.census(walker.problem, budget, room, stats)?.iter().sum::<u64>() as i64)
                }
                _ => continue,
            };
            findings.values.push((*slot, value));
        }
        findings.reached = survey.filter(|_| lists).map(Arc::new);
        Ok(())
    }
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
