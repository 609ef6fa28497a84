//! Pattern databases for the members of a set, which the spec's own moves fill.
//!
//! A search starts with no table. Each is built once the search has done about as much work as building it takes, and
//! is used from then on. Every algorithm stays exact when its heuristic grows under way.

mod split;
mod subsets;

pub use split::Split;
pub use subsets::{MAX_TOGETHER, Subsets};

use crate::lang::{Evaluated, Expr, Keeps, Span};
use crate::limits::{Budget, Halt, Limit, locked};
use crate::model::{Domain, Facts, Problem};
use crate::search::{BlockHeuristic, Field, Heuristic, Space};
use crate::sorting::SharedSort;
use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

/// How many places of a block take as much searching as one state by itself.
const BLOCK_SPEEDUP: usize = 12;

#[derive(Clone, Copy)]
pub struct Setting<'s> {
    pub problem: &'s Problem<'s>,
    pub facts: &'s Facts,
    pub space: &'s dyn Space,
    pub starts: &'s [u64],
    pub budget: &'s Budget,
    /// Present if the case is to be searched many times.
    pub cache: Option<&'s SubsetCache>,
    /// Hears what became of each table, and how long it took.
    pub log: &'s (dyn Fn(String, Duration) + Sync),
}

/// By the set, the members kept together, the set that the goal asks no member of, and the starts. It holds `None` for a
/// table that would be too large, which takes as long to find out as building one.
pub type SubsetCache = Mutex<HashMap<(usize, usize, Option<usize>, Vec<u64>), Option<Arc<Subsets>>>>;

struct Pending {
    /// The work of building it, as a number of states that a search would evaluate in that time.
    price: u64,
    variable: usize,
    together: usize,
    /// `None` for the set that is proved to need no hint.
    hint: Option<Span>,
}

#[derive(Default)]
struct Tables {
    /// The dearest first.
    pending: Vec<Pending>,
    /// The largest so far for each hint.
    built: Vec<(Option<Span>, Arc<Subsets>)>,
}

/// The greatest of the bounds that the tables give, and of one other.
pub struct MemberTables<'s> {
    setting: Setting<'s>,
    other: Option<&'s dyn Heuristic>,
    /// The states evaluated so far, and how many earn the next table.
    effort: AtomicU64,
    next_price: AtomicU64,
    tables: RwLock<Tables>,
}

impl Setting<'_> {
    /// A table for one member, one for two, and so on.
    fn pending(&self, variable: usize, most: usize, hint: Option<Span>) -> impl Iterator<Item = Pending> {
        let split = Split::new(&self.problem.layout, variable);
        (1..=split.members(self.starts, self.problem.layout.words).min(most)).filter_map(move |together| {
            Some(Pending { price: split.entries(together)? as u64, variable, together, hint })
        })
    }

    fn members_kept(&self, variable: usize, count: &Expr, hint: Span) -> Evaluated<usize> {
        let most = self.problem.machine(self.budget).int(count)?;
        if !(1..=MAX_TOGETHER as i64).contains(&most) {
            return Err(error!("a pattern keeps from 1 to {MAX_TOGETHER} members, not {most}").at(count.span).into());
        } else if !matches!(self.problem.layout.variables[variable].domain, Domain::Subset(_) | Domain::Area(_)) {
            return Err(error!("this set must never be `none`, to have patterns").at(hint).into());
        }
        Ok(most as usize)
    }

    /// `None` if it would be too large.
    fn table(&self, &Pending { variable, together, .. }: &Pending) -> Evaluated<Option<Arc<Subsets>>> {
        let key = (variable, together, self.facts.member_set, self.starts.to_vec());
        if let Some(known) = self.cache.and_then(|cache| locked(cache).get(&key).cloned()) {
            return Ok(known);
        }
        let split = Split::new(&self.problem.layout, variable);
        let table = Subsets::new(&split, together, self.space, self.starts, self.budget)?.map(Arc::new);
        self.cache.map(|cache| locked(cache).insert(key, table.clone()));
        Ok(table)
    }

    fn name(&self, pending: &Pending) -> String {
        let spec = self.problem.spec;
        match (pending.hint, spec.variables.get_index(pending.variable)) {
            (Some(hint), _) => format!("the pattern on line {}", spec.sources.line_of(hint)),
            (None, set) => format!("a table for the members of `{}`", set.map_or("", |(name, _)| name)),
        }
    }
}

impl<'s> MemberTables<'s> {
    pub fn new(setting: Setting<'s>, other: Option<&'s dyn Heuristic>) -> Evaluated<MemberTables<'s>> {
        let mut pending = Vec::from_iter(
            setting.facts.member_set.into_iter().flat_map(|set| setting.pending(set, MAX_TOGETHER, None)),
        );
        for hint in setting.facts.patterns.iter().map(|&at| &setting.problem.spec.hints.patterns[at]) {
            if let Keeps::Any(count) = &hint.keeps {
                let most = setting.members_kept(hint.variable, count, hint.span)?;
                pending.extend(setting.pending(hint.variable, most, Some(hint.span)));
            }
        }
        pending.sort_on(|pending| std::cmp::Reverse(pending.price));
        let next_price = pending.last().map_or(u64::MAX, |next| next.price).into();
        let tables = Tables { pending, built: Vec::new() }.into();
        Ok(MemberTables { setting, other, effort: AtomicU64::new(0), next_price, tables })
    }

    /// Builds every table whose price is no more than this.
    #[cold]
    fn build_up_to(&self, effort: u64) -> Evaluated<()> {
        let (setting, tables) = (&self.setting, &mut *self.tables.write().unwrap_or_else(PoisonError::into_inner));
        while let Some(pending) = tables.pending.pop_if(|pending| pending.price <= effort) {
            let began = setting.budget.elapsed();
            let outcome = match setting.table(&pending) {
                Ok(Some(table)) => {
                    tables.built.retain(|(hint, _)| *hint != pending.hint);
                    tables.built.push((pending.hint, table));
                    format!("came in, keeping {}, after {} states", pending.together, pending.price)
                }
                Ok(None) => "would need too large a table".to_owned(),
                Err(Halt::Limit(Limit::Memory)) => "would need more memory".to_owned(),
                Err(Halt::Fault(_)) => "is unused: the moves do not work on what it keeps".to_owned(),
                Err(limit) => return Err(limit),
            };
            (setting.log)(format!("{} {outcome}", setting.name(&pending)), setting.budget.elapsed() - began);
        }
        self.next_price.store(tables.pending.last().map_or(u64::MAX, |next| next.price), Relaxed);
        Ok(())
    }

    /// Builds what so much effort pays for, and nothing later: a search that compares old guesses with new ones needs
    /// them all on one scale.
    pub fn settle(&self, effort: u64) -> Evaluated<()> {
        self.build_up_to(effort).map(|()| self.next_price.store(u64::MAX, Relaxed))
    }

    /// The hint whose table gives this state the greatest bound.
    pub fn strongest(&self, state: &[u64]) -> Option<(i64, Span)> {
        let each = |(hint, table): &(Option<Span>, Arc<Subsets>)| {
            let mut own = [0];
            table.raise(state, state.len(), &mut own);
            Some((own[0], (*hint)?))
        };
        self.tables().built.iter().filter_map(each).max_by_key(|(bound, _)| *bound)
    }

    fn tables(&self) -> RwLockReadGuard<'_, Tables> {
        self.tables.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The tables, with any that so much more work has earned.
    fn tables_after(&self, states: usize) -> Evaluated<RwLockReadGuard<'_, Tables>> {
        let price = self.next_price.load(Relaxed);
        if price < u64::MAX {
            let effort = self.effort.fetch_add(states as u64, Relaxed);
            if effort >= price {
                self.build_up_to(effort)?;
            }
        }
        Ok(self.tables())
    }
}

impl Heuristic for MemberTables<'_> {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let words = self.setting.problem.layout.words;
        out.clear();
        out.resize(states.len() / words, 0);
        self.other.map_or(Ok(()), |other| other.bounds(states, out))?;
        self.tables_after(out.len())?.built.iter().for_each(|(_, table)| table.raise(states, words, out));
        Ok(())
    }

    fn guesses(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let words = self.setting.problem.layout.words;
        out.clear();
        out.resize(states.len() / words, 0);
        self.other.map_or(Ok(()), |other| other.guesses(states, out))?;
        self.tables().built.iter().for_each(|(_, table)| table.add_all(states, words, out));
        Ok(())
    }
}

impl BlockHeuristic for MemberTables<'_> {
    fn block_bounds(&self, state: &[u64], field: Field, out: &mut Vec<i64>) -> Result<(), Halt> {
        out.clear();
        match self.tables_after((1 << field.bits) / BLOCK_SPEEDUP + 1)?.built.first() {
            Some((_, table)) => table.row(state, out),
            None => out.resize(1 << field.bits, 0),
        }
        Ok(())
    }
}
