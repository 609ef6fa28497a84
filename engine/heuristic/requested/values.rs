//! `keeps [[...], ...]`: the patterns of one hint, and the bound that they give together.

use super::Setting;
use super::abstraction::{self, AbstractCosts};
use super::cache::{Key, Table};
use super::items::{Items, Kept};
use crate::heuristic::Request;
use crate::lang::{Diagnostic, Evaluated, Expr, Keeps, Patterns};
use crate::limits::Budget;
use crate::model::{PartialState, Problem, Signature, Task};
use crate::search::DEAD;
use std::sync::Arc;

/// What is to be built.
pub struct ValuePatterns {
    items: Items,
    patterns: Vec<Kept>,
    goal: PartialState,
    variable: usize,

    moves: Arc<Signature>,
}

pub struct Values {
    tables: Vec<Table>,
    is_additive: bool,
}

impl ValuePatterns {
    pub fn new(hint: &Patterns, groups: &Expr, setting: &Setting) -> Evaluated<ValuePatterns> {
        let (problem, spec) = (setting.problem, setting.problem.spec);
        let name = spec.variables.get_index(hint.variable).map_or("", |(name, _)| name);
        let refusal = |why: String| Diagnostic::error(why).at(hint.span);
        let items = Items::new(&problem.layout, hint.variable).ok_or_else(|| {
            refusal(format!("`{name}` must have a fixed length and hold single values, to have patterns"))
        })?;
        let mut machine = problem.machine(setting.budget);
        let mut lists = Vec::new();
        for group in machine.eval(groups).and_then(|groups| machine.context.listed(&groups))? {
            let mut codes = Vec::new();
            for value in machine.context.listed(&group)? {
                let code = items.domain.code(&value);
                let code = code.ok_or_else(|| refusal(format!("`{name}` never holds {}", value.brief())))?;
                codes.extend((!codes.contains(&code)).then_some(code));
            }
            lists.push(codes);
        }
        let named = setting.facts.rules.compared_values[hint.variable].as_ref();
        let named: Option<Vec<_>> = named.and_then(|all| all.iter().map(|value| machine.eval(value).ok()).collect());
        let mut common: Vec<u64> = named.iter().flatten().filter_map(|value| items.domain.code(value)).collect();
        let is_in_all = |code: &&u64| lists.len() > 1 && lists.iter().all(|codes| codes.contains(code));
        common.extend(lists.first().into_iter().flatten().filter(is_in_all));
        common.sort_unstable();
        common.dedup();
        lists.iter_mut().for_each(|codes| codes.retain(|code| !common.contains(code)));
        let mut owned = lists.concat();
        owned.sort_unstable();
        if let Some(twice) = owned.windows(2).find(|pair| hint.additive && pair[0] == pair[1]) {
            let error = refusal(format!(
                "two patterns keep {}, so their sum would pay for it twice",
                items.domain.value(twice[0]).brief()
            ));
            return Err(error.hint("keep it in one pattern, or in all, or take the `max`").into());
        }
        let kept = |own| Kept { common: common.clone(), own, is_additive: hint.additive };
        let goal = setting.facts.goal.clone();
        // A goal that is out of range fixes nothing, but then it is never met and no pattern is needed.
        let patterns = lists.into_iter().filter(|_| goal.variables[hint.variable]).map(kept).collect();
        let moves = Arc::new(Signature::new(problem, Task::Moves));
        Ok(ValuePatterns { items, patterns, goal, variable: hint.variable, moves })
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    fn key(&self, kept: &Kept) -> Key {
        let mut pattern = vec![self.variable as u64, kept.is_additive.into(), kept.common.len() as u64];
        pattern.extend(kept.common.iter().chain(&self.goal.state).chain(&self.goal.mask).chain(&kept.own));
        Key { moves: self.moves.clone(), pattern }
    }

    fn cached(&self, kept: &Kept, setting: &Setting) -> Option<Table> {
        setting.cache.find(&self.key(kept), |table| table.covers(setting.starts, setting.space.words()))
    }

    /// The work of building it, as a number of states that a search would evaluate in that time.
    pub fn price(&self, setting: &Setting) -> u64 {
        let price = |kept: &Kept| match setting.may_borrow_effort && self.cached(kept, setting).is_some() {
            true => 0.0,
            false => self.items.arrangements(kept, &self.goal.state).min(abstraction::MAX_STATES as f64),
        };
        self.patterns.iter().map(price).sum::<f64>() as u64
    }

    /// `None` if a table would be too large.
    pub fn build(&self, setting: &Setting) -> Evaluated<Option<Values>> {
        let tables = self.patterns.iter().map(|kept| self.table(kept, setting)).collect::<Evaluated<Option<_>>>()?;
        Ok(tables.map(|tables| Values { tables, is_additive: self.patterns.iter().all(|kept| kept.is_additive) }))
    }

    fn table(&self, kept: &Kept, setting: &Setting) -> Evaluated<Option<Table>> {
        let Setting { space, starts, budget, cache, .. } = *setting;
        let _turn = cache.turn(budget)?;
        if let Some(table) = self.cached(kept, setting) {
            return Ok(Some(table));
        }
        let table = AbstractCosts::new(&self.items, kept, space, starts, &self.goal, budget)?.map(Arc::new);
        Ok(table.inspect(|table| cache.put(self.key(kept), table.clone(), budget)))
    }
}

impl Values {
    pub fn raise(&self, states: &[u64], words: usize, bounds: &mut [i64]) {
        if !self.is_additive {
            return self.join(states, words, bounds, i64::max);
        }
        // A sum that overflows is still a cost, and not a proof that there is no way.
        let add = |a: i64, b: i64| a.saturating_add(b).min(a.max(b).max(DEAD - 1));
        for (states, bounds) in states.chunks(64 * words).zip(bounds.chunks_mut(64)) {
            let mut sums = [0; 64];
            self.join(states, words, &mut sums[..bounds.len()], add);
            bounds.iter_mut().zip(sums).for_each(|(bound, sum)| *bound = sum.max(*bound));
        }
    }

    fn join(&self, states: &[u64], words: usize, bounds: &mut [i64], join: impl Fn(i64, i64) -> i64) {
        self.tables.iter().for_each(|table| table.join(states, words, bounds, &join));
    }
}

/// The hints that keep values, as requests for derived tables.
pub fn requests(problem: &Problem, budget: &Budget) -> Vec<Request> {
    let mut machine = problem.machine(budget);
    let request = |hint: &Patterns| {
        let (Keeps::Values(groups), items) = (&hint.keeps, Items::new(&problem.layout, hint.variable)?) else {
            return None;
        };
        let codes =
            |group: &crate::lang::Value| group.as_slice()?.iter().map(|value| items.domain.code(value)).collect();
        let groups = machine.eval(groups).ok()?.as_slice()?.iter().map(codes).collect::<Option<_>>()?;
        Some(Request {
            owner: problem.spec.variables.get_index(hint.variable)?.0.clone(),
            groups,
            is_additive: hint.additive,
        })
    };
    problem.spec.hints.patterns.iter().filter_map(request).collect()
}
