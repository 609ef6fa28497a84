//! Pattern databases: lower bounds from simpler puzzles, which the spec's own moves solve in full.
//!
//! A search starts with no table. Each is built once the search has done about as much work as building it takes, and
//! is used from then on. Every algorithm stays exact when its bound grows under way.

mod blind;
mod blurred;
mod items;
mod ranked;
mod shelf;
mod subsets;
mod survey;
mod values;

pub use shelf::Shelf;
pub use survey::Survey;

use crate::lang::check::spec::Keeps;
use crate::lang::eval::Evaluated;
use crate::lang::source::{Diagnostic, Span};
use crate::limits::{Budget, Halt, Limit};
use crate::model::{Domain, Problem};
use crate::search::space::{DEAD, Field, Measure, Space, Successors};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;
use subsets::{MAX_TOGETHER, Split, Subsets};
use values::{Recipe, Values};

/// How many places of a block take as much searching as one state by itself.
const BLOCK_SPEEDUP: usize = 12;

#[derive(Clone, Copy)]
pub struct Setting<'s> {
    pub problem: &'s Problem<'s>,
    pub space: &'s dyn Space,
    pub starts: &'s [u64],
    pub budget: &'s Budget,
    pub shelf: &'s Shelf,
    /// Whether what other cases have done may bring a table in sooner. That must not change which path is found.
    pub is_opportunist: bool,
    /// Whether `Measure::Dead` asks the tables too, for a search that takes no bound.
    pub marks_dead: bool,
}

enum Order {
    Values(Recipe),
    Subsets(Split, usize),
}

enum Bound {
    Values(Values),
    Subsets(Subsets),
}

#[derive(Default)]
struct Stock {
    /// Each with its price and the index of its hint, the dearest first.
    orders: Vec<(u64, usize, Order)>,
    /// By hint.
    bounds: Vec<Option<Bound>>,
    remarks: Vec<String>,
    building: Duration,
}

/// A space whose bound is raised by the spec's patterns.
pub struct Informed<'s> {
    setting: Setting<'s>,
    judged: AtomicU64,
    /// The price of the next table.
    due: AtomicU64,
    stock: RwLock<Stock>,
    /// All of the state but a set, if that is one field and the set's patterns are the only bound.
    busy_field: Option<Field>,
}

impl<'s> Informed<'s> {
    pub fn new(setting: Setting<'s>) -> Evaluated<Informed<'s>> {
        let (problem, mut stock) = (setting.problem, Stock::default());
        for (at, hint) in problem.spec.hints.patterns.iter().enumerate() {
            stock.bounds.push(None);
            match &hint.keeps {
                Keeps::Values(groups) => match Recipe::new(hint, groups, &setting)? {
                    recipe if recipe.is_empty() => {
                        stock.remarks.push(remark(problem, at, "is unused: the goal gives its variable no value"))
                    }
                    recipe => stock.orders.push((recipe.price(&setting), at, Order::Values(recipe))),
                },
                Keeps::Any(count) => {
                    let most = problem.machine(setting.budget).int(count)?;
                    if !(1..=MAX_TOGETHER as i64).contains(&most) {
                        let error = format!("a pattern keeps from 1 to {MAX_TOGETHER} members, not {most}");
                        return Err(Diagnostic::error(error).at(count.span).into());
                    }
                    let domain = problem.layout.variables.get(hint.variable).map(|stored| &stored.domain);
                    if !matches!(domain, Some(Domain::Subset(_) | Domain::Area(_))) {
                        return Err(Diagnostic::error("this set must never be `none`, to have patterns")
                            .at(hint.span)
                            .into());
                    }
                    let split = Split::new(&problem.layout, hint.variable);
                    let order =
                        |together| Some((split.entries(together)? as u64, at, Order::Subsets(split.clone(), together)));
                    stock.orders.extend(
                        (1..=split.members(setting.starts, problem.layout.words).min(most as usize)).filter_map(order),
                    );
                }
            }
        }
        stock.orders.sort_by_key(|(price, ..)| std::cmp::Reverse(*price));
        let judged =
            if setting.is_opportunist && stock.has_values() { setting.shelf.effort.swap(0, Relaxed) } else { 0 };
        let busy_field = match (&problem.spec.hints.patterns[..], &stock.orders[..]) {
            ([_], [(.., Order::Subsets(split, _)), ..]) if problem.spec.hints.bounds.is_empty() => {
                split.only_other_field()
            }
            _ => None,
        };
        Ok(Informed { setting, busy_field, judged: judged.into(), due: stock.due().into(), stock: stock.into() })
    }

    /// Builds every table whose price is no more than this.
    #[cold]
    pub fn stock_up(&self, effort: u64) -> Evaluated<()> {
        let (setting, stock) = (&self.setting, &mut *self.stock.write().unwrap_or_else(PoisonError::into_inner));
        while let Some((price, hint, order)) = stock.orders.pop_if(|(price, ..)| *price <= effort) {
            let began = setting.budget.elapsed();
            let built = match &order {
                Order::Values(recipe) => recipe.build(setting).map(|built| built.map(Bound::Values)),
                Order::Subsets(split, together) => {
                    Subsets::new(split, *together, setting.space, setting.starts, setting.budget)
                        .map(|built| built.map(Bound::Subsets))
                }
            };
            stock.building += setting.budget.elapsed() - began;
            let outcome = match built {
                Ok(Some(bound)) => {
                    stock.bounds[hint] = Some(bound);
                    let kept = if let Order::Subsets(_, together) = order {
                        format!(", keeping {together},")
                    } else {
                        String::new()
                    };
                    format!(
                        "came in{kept} {}",
                        if price == 0 { "at once".to_owned() } else { format!("after {price} states") }
                    )
                }
                Ok(None) => "would need too large a table".to_owned(),
                Err(Halt::Limit(Limit::Memory)) => "would need more memory".to_owned(),
                Err(Halt::Fault(_)) => "is unused: the moves do not work on what it keeps".to_owned(),
                Err(limit) => return Err(limit),
            };
            stock.remarks.push(remark(setting.problem, hint, &outcome));
        }
        self.due.store(stock.due(), Relaxed);
        Ok(())
    }

    /// The hint whose tables give this state the greatest bound.
    pub fn strongest(&self, state: &[u64]) -> Option<(i64, Span)> {
        let stock = self.stock.read().unwrap_or_else(PoisonError::into_inner);
        let hints = stock.bounds.iter().zip(&self.setting.problem.spec.hints.patterns);
        let each = hints.filter_map(|(bound, hint)| {
            let mut own = [0];
            bound.as_ref()?.raise(state, state.len(), &mut own);
            Some((own[0], hint.span))
        });
        each.max_by_key(|(bound, _)| *bound)
    }

    /// What became of each hint, and the time spent on tables.
    pub fn finish(self) -> (Vec<String>, Duration) {
        let stock = self.stock.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Many small searches repay a table as well as one large one does.
        if stock.has_values() {
            self.setting.shelf.effort.fetch_add(self.judged.into_inner(), Relaxed);
        }
        (stock.remarks, stock.building)
    }

    /// The tables, with any that so much more work has earned.
    fn stock_after(&self, states: usize) -> Evaluated<RwLockReadGuard<'_, Stock>> {
        let due = self.due.load(Relaxed);
        if due < u64::MAX {
            let judged = self.judged.fetch_add(states as u64, Relaxed);
            if judged >= due {
                self.stock_up(judged)?;
            }
        }
        Ok(self.stock.read().unwrap_or_else(PoisonError::into_inner))
    }

    fn raise(&self, states: &[u64], bounds: &mut [i64]) -> Evaluated<()> {
        let stock = self.stock_after(bounds.len())?;
        stock.bounds.iter().flatten().for_each(|bound| bound.raise(states, self.words(), bounds));
        Ok(())
    }
}

fn remark(problem: &Problem, hint: usize, what: &str) -> String {
    format!("the pattern on line {} {what}", problem.spec.source.line_of(problem.spec.hints.patterns[hint].span))
}

impl Stock {
    fn due(&self) -> u64 {
        self.orders.last().map_or(u64::MAX, |(price, ..)| *price)
    }

    fn has_values(&self) -> bool {
        self.orders.iter().any(|(.., order)| matches!(order, Order::Values(_)))
    }
}

impl Bound {
    fn raise(&self, states: &[u64], words: usize, bounds: &mut [i64]) {
        match self {
            Bound::Values(tables) => tables.raise(states, words, bounds),
            Bound::Subsets(table) => table.raise(states, words, bounds),
        }
    }
}

impl Space for Informed<'_> {
    fn words(&self) -> usize {
        self.setting.problem.layout.words
    }

    fn bits(&self) -> usize {
        self.setting.space.bits()
    }

    fn step_cost(&self) -> Option<u64> {
        self.setting.space.step_cost()
    }

    fn bound_may_grow(&self) -> bool {
        true
    }

    fn busy_field(&self) -> Option<Field> {
        self.busy_field
    }

    fn bounds_of_block(&self, state: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let length = self.busy_field.map_or(0, |field| 1 << field.bits);
        out.clear();
        match &self.stock_after(length / BLOCK_SPEEDUP + 1)?.bounds[..] {
            [Some(Bound::Subsets(table))] => table.row(state, out),
            _ => out.resize(length, 0),
        }
        Ok(())
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.setting.space.expand(states, out)
    }

    fn images(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.setting.space.images(states, out)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.setting.space.measure(what, states, out)?;
        match what {
            Measure::Bound => self.raise(states, out),
            Measure::Dead if self.setting.marks_dead => {
                let mut bounds = vec![0; out.len()];
                self.raise(states, &mut bounds)?;
                out.iter_mut().zip(bounds).for_each(|(dead, bound)| *dead |= i64::from(bound == DEAD));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
