//! Solves a spec that has `gain` or `roll`.

use super::algorithms::Method;
use super::candidates::{Role, methods};
use super::count::modulus_of;
use super::planner::in_turn;
use super::replay::{Findings, Path, Turn, Verdict, Walker};
use super::solving::Solving;
use super::{Question, Solver, Wants, game_of};
use crate::lang::{Asked, BEST, COST, Column, Evaluated, Op, Sought, Value, decimals};
use crate::limits::Budget;
use crate::model::Problem;
use crate::search::counting::Survey;
use crate::search::graph::Node;
use crate::search::nodes::Stop;
use crate::search::sweep::Sample;
use crate::search::values::{self, Arithmetic, Expectation, Graph, Modular, Process, Reward, Total, Totals};
use crate::search::{Field, Space, finish};
use std::sync::Arc;

const FEW_EDGES: usize = 1 << 13;

/// A process for the first start, with every variable that is given here read as a label.
pub(super) fn process<'p>(
    problem: &Problem,
    space: &'p dyn Space,
    budget: &'p Budget,
    start: &[u64],
    reward: Reward,
    gain: Option<usize>,
) -> Process<'p> {
    let (spec, stored) = (problem.spec, &problem.layout.variables);
    let field_of = |slot| stored.iter().find(|own| own.slot == slot).map_or(Field::NONE, |own| own.fields[0]);
    let with_code = |field: Field| (field, field.read(start));
    Process {
        space,
        budget,
        reward,
        maximizes: spec.objective.as_ref().is_none_or(|objective| objective.maximize),
        has_goal: spec.goal.is_some(),
        gain: gain.map(field_of).map(with_code),
        odds: spec.valuation.and_then(|own| own.odds).map(|slots| slots.map(field_of)),
        turn: game_of(problem, space, budget).map(|game| game.turn),
    }
}

/// The value of the start, with no graph. It gives up unless every move leads on in some order.
pub(super) fn swept<A: Arithmetic>(
    process: &Process,
    fields: &[Field],
    start: &[u64],
    arithmetic: &A,
) -> Result<A::Value, Stop> {
    let fields = Vec::from_iter(fields.iter().copied().filter(|field| !process.is_label(*field)));
    let sample = Sample::new(process.space, start, process.budget);
    finish(sample.sweep(&fields, async |order| values::sweep(process, arithmetic, start, &order)))
}

/// A case with its process, and its graph unless it is to be swept.
struct Valuer<'v> {
    process: &'v Process<'v>,
    starts: &'v [u64],
    fields: &'v [Field],
    graph: Option<Graph<'v>>,
}

/// What every state is worth, for a player to go by.
pub struct Ratings<'r> {
    graph: Graph<'r>,
    worths: Vec<f64>,
    reward: Reward,
}

impl Ratings<'_> {
    /// What it is worth to the first player that a move from here turns out like this.
    pub fn worth(&self, turn: &Turn, by_first: bool) -> f64 {
        let reward = match self.reward {
            Reward::Gain if by_first => turn.gain as f64,
            Reward::Gain => -turn.gain as f64,
            Reward::Cost => turn.cost as f64,
            _ => 0.0,
        };
        reward + self.of(&turn.to.state)
    }

    /// It is not a number where no goal can be reached.
    pub fn of(&self, state: &[u64]) -> f64 {
        self.graph.states.find(state).map_or(f64::NAN, |node| self.worths[node as usize])
    }
}

impl Solving<'_> {
    pub fn valuate(&mut self) -> Evaluated<Findings> {
        let Solving { solver, budget, wants_path, walker: Walker { problem, .. }, .. } = *self;
        let (spec, starts) = (problem.spec, &self.walker.start_states()?);
        if starts.is_empty() {
            return Ok(Findings::default());
        }
        let lists = spec.asks(|asked| matches!(asked, Asked::Reached(_) | Asked::States));
        let has_line = wants_path && !spec.has_chance() || spec.seeks(Sought::Ratio);
        let wants = if lists || has_line || starts.len() > problem.layout.words { Wants::Path } else { Wants::Cost };
        solver.with_process(problem, starts, budget, |process, rules| {
            let methods = methods(Role::Value, &Question::new(rules.shape(), wants, None), &solver.options);
            in_turn(methods, rules, budget, self.stats, |method, _| {
                let graph = match method {
                    Method::Sweep => None,
                    Method::SmallComponents => Some(Graph::new(process, starts, FEW_EDGES)?.ok_or(Stop::Outgrown)?),
                    _ => Graph::new(process, starts, usize::MAX)?,
                };
                let valuer = Valuer { process, starts, fields: &problem.layout.fields(), graph };
                valuer.findings(&mut self.walker, wants_path)
            })
        })
    }
}

impl Solver {
    fn with_process<T>(
        &self,
        problem: &Problem,
        starts: &[u64],
        budget: &Budget,
        run: impl FnOnce(&Process, &crate::codegen::Rules) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let (rules, valuation) = (self.general_rules(problem, budget)?, self.spec.valuation);
        let reward = match valuation.map(|own| own.sought) {
            Some(Sought::Gain | Sought::Ratio) => Reward::Gain,
            Some(Sought::Cost) => Reward::Cost,
            Some(Sought::Chance) => Reward::Success,
            _ => Reward::Objective,
        };
        run(&process(problem, &rules, budget, starts, reward, valuation.and_then(|own| own.gain)), &rules)
    }

    /// Rates every state that the start leads to.
    pub fn with_ratings<T>(
        &self,
        problem: &Problem,
        start: &[u64],
        budget: &Budget,
        run: impl FnOnce(&Ratings) -> Evaluated<T>,
    ) -> Evaluated<T> {
        self.with_process(problem, start, budget, |process, _| {
            let graph = Graph::new(process, start, usize::MAX)?.ok_or(crate::limits::Limit::States)?;
            let (reward, is_game) = (process.reward, process.turn.is_some());
            let worths = if process.odds.is_some() {
                graph
                    .values(&Expectation { reward, is_game })?
                    .into_iter()
                    .map(|[low, high]| low.midpoint(high))
                    .collect()
            } else {
                let worth = |total| match total {
                    Totals::NO_WAY => f64::NAN,
                    Totals::UNBOUNDED => {
                        if process.maximizes {
                            f64::INFINITY
                        } else {
                            f64::NEG_INFINITY
                        }
                    }
                    [gain, _] => gain as f64,
                };
                graph.values(&Totals::new(is_game))?.into_iter().map(worth).collect()
            };
            run(&Ratings { graph, worths, reward })
        })
    }
}

impl Valuer<'_> {
    /// By node. A sweep gives that of the start alone.
    fn values<A: Arithmetic>(&self, arithmetic: &A) -> Result<Vec<A::Value>, Stop> {
        match &self.graph {
            Some(graph) => Ok(graph.values(arithmetic)?),
            None => Ok(vec![swept(self.process, self.fields, self.starts, arithmetic)?]),
        }
    }

    fn start_nodes(&self) -> std::ops::Range<Node> {
        self.graph.as_ref().map_or(0..1, |graph| graph.starts.clone())
    }

    fn findings(&self, walker: &mut Walker, wants_path: bool) -> Result<Findings, Stop> {
        let spec = walker.problem.spec;
        let mut findings = match &self.graph {
            Some(graph) if spec.seeks(Sought::Ratio) => self.best_ratio(graph, walker, wants_path)?,
            _ if spec.has_chance() => self.expectation(walker)?,
            _ => self.best_total(walker, wants_path)?,
        };
        if wants_path && findings.path.is_none() && findings.verdict.is_some() {
            // There is no one line of play, so the path stays at the start.
            findings.path = Some(walker.follow_states(&self.starts[..self.process.space.words()])?);
        }
        for (graph, (slot, asked)) in self.graph.iter().flat_map(|graph| spec.asked.iter().map(move |own| (graph, own)))
        {
            match asked {
                Asked::States => findings.values.push((*slot, Value::Int(graph.len() as i64))),
                Asked::Reached(_) => {
                    let (states, costs) = (graph.states.states().to_vec(), graph.depths.clone());
                    findings.reached = Some(Arc::new(Survey { states, costs, ..Survey::default() }));
                }
                _ => {}
            }
        }
        Ok(findings)
    }

    fn best_total(&self, walker: &mut Walker, wants_path: bool) -> Result<Findings, Stop> {
        let (totals, mut findings) = (Totals::new(self.process.turn.is_some()), Findings::default());
        let values = match (&self.graph, self.process.gain) {
            (None, Some((gain, _))) if self.process.may_stop() && self.process.reward == Reward::Gain => {
                vec![values::best_way(self.process, gain, self.fields, self.starts)?]
            }
            _ => self.values(&totals)?,
        };
        let start = self.graph.as_ref().and_then(|graph| totals.best_start(graph, &values)).unwrap_or(0);
        let (total, finite) = (values[start as usize], |[gain, cost]: Total| (cost >= 0).then_some(gain));
        for (slot, asked) in &walker.problem.spec.asked {
            let value = match asked {
                Asked::IsUnbounded => Value::Bool(total == Totals::UNBOUNDED),
                Asked::Column(Column::Value) => {
                    Value::list(values.iter().map(|&own| finite(own).map_or(Value::None, Value::Int)))
                }
                _ => continue,
            };
            findings.values.push((*slot, value));
        }
        if total == Totals::UNBOUNDED {
            (findings.verdict, findings.worded) = (Some(Verdict { cost: 0, best: None }), Some("unbounded".to_owned()));
            findings.values.push((COST, Value::None));
        } else if let Some(gain) = finite(total) {
            findings.verdict = Some(Verdict { cost: total[1] as u64, best: Some(gain) });
            let graph = self.graph.as_ref().filter(|_| wants_path);
            findings.path = graph.map(|graph| self.line(graph, &values, start, walker)).transpose()?;
        }
        Ok(findings)
    }

    fn best_ratio(&self, graph: &Graph, walker: &mut Walker, wants_path: bool) -> Evaluated<Findings> {
        let Some((values, start)) = values::best_ratio(graph, self.process.maximizes)? else {
            return Ok(Findings::default());
        };
        let [gain, cost] = values[start as usize];
        Ok(Findings {
            verdict: Some(Verdict { cost: cost as u64, best: None }),
            path: wants_path.then(|| self.line(graph, &values, start, walker)).transpose()?,
            values: vec![(BEST, Value::Int(gain))],
            worded: worded(walker, &[&Value::Int(gain), &Value::Int(cost)])?,
            reached: None,
        })
    }

    fn line(&self, graph: &Graph, values: &[Total], start: Node, walker: &mut Walker) -> Evaluated<Path> {
        let nodes = Totals::line(graph, values, start)?;
        let start = walker.starts()?.into_iter().find(|(_, own)| own.state == graph.states.state(start));
        walker.follow(start, nodes.windows(2), |turn, step| {
            let ([gain, cost], [gain_after, cost_after]) = (values[step[0] as usize], values[step[1] as usize]);
            let sign = if self.process.is_first_to_move(graph.states.state(step[0])) { 1 } else { -1 };
            let is_best = sign * turn.gain == gain - gain_after && turn.cost as i64 == cost - cost_after;
            Ok(is_best && turn.to.state == graph.states.state(step[1]))
        })
    }

    fn expectation(&self, walker: &mut Walker) -> Result<Findings, Stop> {
        let (process, better) = (self.process, if self.process.maximizes { f64::max } else { f64::min });
        let values = self.values(&Expectation { reward: process.reward, is_game: process.turn.is_some() })?;
        let starts = self.start_nodes().map(|start| values[start as usize]);
        let best = starts.reduce(|a, b| [better(a[0], b[0]), better(a[1], b[1])]).unwrap_or(values[0]);
        let (is_finite, best) = (best[0].is_finite(), decimals::between(best));
        let mut findings = Findings {
            verdict: (is_finite || process.reward != Reward::Cost).then_some(Verdict { cost: 0, best: None }),
            values: vec![(COST, Value::None)],
            worded: worded(walker, &[&best])?,
            ..Findings::default()
        };
        for (slot, asked) in &walker.problem.spec.asked {
            let value = match asked {
                Asked::Expectation => best.clone(),
                Asked::Column(Column::Value) => Value::list(values.iter().copied().map(decimals::between)),
                Asked::Residue(_) if !is_finite => Value::None,
                Asked::Residue(modulus) => Value::Int(self.residue(modulus_of(modulus, walker)?)? as i64),
                _ => continue,
            };
            findings.values.push((*slot, value));
        }
        Ok(findings)
    }

    fn residue(&self, modulus: u64) -> Result<u64, Stop> {
        if self.start_nodes().len() > 1 {
            return Err(error!("a value modulo a prime cannot say which start is best").into());
        }
        Ok(self.values(&Modular::new(modulus))?[0])
    }
}

/// The decimal that a spec with no `output` prints.
fn worded(walker: &Walker, number: &[&Value]) -> Evaluated<Option<String>> {
    let (context, places) = (walker.machine.context, Value::Int(decimals::DEFAULT_PLACES));
    let text = || context.apply(Op::Rounded, &[number, &[&places]].concat()).map(|text| text.to_string());
    walker.problem.spec.output.is_none().then(text).transpose()
}
