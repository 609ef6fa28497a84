//! Searches the rules that have a clock in place of autonomous variables, and replays the path on the spec's own.

use super::replay::{Findings, Walker};
use super::{Room, Shortcut, Solver, Stats};
use crate::lang::check::autonomous::Autonomous;
use crate::lang::{Evaluated, Value, listed};
use crate::limits::{Budget, Halt};
use crate::model::Problem;
use crate::search::store::Interner;

/// The work that the values are first worked out for, and the most. A search that outruns them begins again with more.
const WORK: [u64; 2] = [1 << 18, 1 << 28];
const WORK_GROWTH: u64 = 4;
/// Variables that fit in a word are cheap as they are.
const LEAST_BITS: usize = 65;

/// The values of the variables at each tick so far.
struct History<'h> {
    problem: &'h Problem<'h>,
    rules: &'h Autonomous,
    walker: Walker<'h>,
    values: Vec<Vec<Value>>,
    packed: Interner,
    /// The tick that follows the last, if that is an earlier one.
    repeats: Option<usize>,
    has_failed: bool,
}

impl<'h> History<'h> {
    fn new(problem: &'h Problem<'h>, rules: &'h Autonomous, budget: &'h Budget) -> Evaluated<History<'h>> {
        let (mut walker, values) = (Walker::new(problem, budget), vec![Vec::new(); rules.slots.len()]);
        problem.initialise(0, &mut walker.machine)?;
        let packed = Interner::new(problem.layout.words);
        let mut history = History { problem, rules, walker, values, packed, repeats: None, has_failed: false };
        history.record().map(|()| history)
    }

    fn ticks(&self) -> usize {
        self.values[0].len()
    }

    fn is_open(&self) -> bool {
        self.repeats.is_none() && !self.has_failed
    }

    fn record(&mut self) -> Evaluated<()> {
        let (layout, machine) = (&self.problem.layout, &mut self.walker.machine);
        let mut state = vec![0; layout.words];
        for at in (0..layout.variables.len()).filter(|&at| self.rules.slots.contains(&layout.variables[at].slot)) {
            self.problem.store(at, &machine.slots, &mut state, &mut Vec::new(), None)?;
        }
        match self.packed.intern(&state, machine.context.budget)? {
            (tick, false) => self.repeats = Some(tick as usize),
            _ => self
                .values
                .iter_mut()
                .zip(&self.rules.slots)
                .for_each(|(all, &slot)| all.push(machine.slots[slot].clone())),
        }
        Ok(())
    }

    /// An error ends it, and is left to a search that comes so far.
    fn extend(&mut self, work: u64) -> Evaluated<()> {
        while self.is_open()
            && self.walker.machine.steps + (self.ticks() * (8 + self.problem.layout.words)) as u64 <= work
        {
            self.walker.machine.context.budget.poll()?;
            match self
                .walker
                .machine
                .try_all(&self.rules.update)
                .and_then(|has_ended| has_ended.then(|| self.record()).transpose())
            {
                Err(Halt::Limit(limit)) => return Err(limit.into()),
                ended => self.has_failed = !matches!(ended, Ok(Some(()))),
            }
        }
        Ok(())
    }

    /// Where the last tick has no follower, it is an error to go on from it.
    fn constants(&self) -> Vec<Value> {
        let followers = (1..self.ticks()).chain(self.repeats).map(|tick| Value::Int(tick as i64));
        self.values.iter().map(|all| Value::list(all.iter().cloned())).chain([Value::list(followers)]).collect()
    }
}

impl Solver {
    fn autonomous(&self, problem: &Problem) -> Option<&Autonomous> {
        let is_free = self.options.allows(Shortcut::Clock) && self.may_rewrite() && !problem.choices.is_empty();
        let rules = self.spec.autonomous.as_ref().filter(|_| is_free)?;
        let stored = problem.layout.variables.iter().filter(|stored| rules.slots.contains(&stored.slot));
        (stored.map(|stored| stored.bits()).sum::<usize>() >= LEAST_BITS).then_some(rules)
    }

    pub(super) fn remark_on_history(&self, problem: &Problem) -> Option<String> {
        let slots = &self.autonomous(problem)?.slots;
        let own = self.spec.variables.iter().filter(|(_, variable)| slots.contains(&variable.slot));
        let names = listed(&Vec::from_iter(own.map(|(name, _)| format!("`{name}`"))), "and");
        Some(format!("a clock stands in place of {names}, whose values come in one order whatever the moves"))
    }

    /// `None` if there is no such clock. An error is left to the search of the spec's own rules, which can say where it is.
    pub(super) fn search_with_history(
        &self,
        real: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<Option<Findings>> {
        let Some(rules) = self.autonomous(real.problem) else { return Ok(None) };
        let solver = self.unfolded.get_or_init(|| self.for_rules(&rules.spec));
        let clock = rules.spec.variables.last().map(|(_, clock)| clock.span);
        let (mut history, mut work) = (History::new(real.problem, rules, budget)?, WORK[0]);
        loop {
            history.extend(work)?;
            let mut case = real.problem.case.for_rules(&rules.spec);
            case.constants.values.extend(history.constants());
            stats.remarks = Vec::from_iter(self.remark_on_history(real.problem));
            let searched = solver.problem(&case, budget).and_then(|problem| {
                let walker = &mut Walker::new(&problem, budget);
                let found = solver.search(walker, budget, wants_path, room, stats)?;
                Ok(Findings { path: found.path.map(|path| real.follow_path(path, walker)).transpose()?, ..found })
            });
            let Err(Halt::Fault(fault)) = searched else { return searched.map(Some) };
            budget.recount();
            if fault.span != clock || !history.is_open() || work >= WORK[1] {
                stats.remarks.clear();
                return Ok(None);
            }
            work *= WORK_GROWTH;
        }
    }
}
