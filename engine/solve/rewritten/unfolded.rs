//! The rules with a clock in place of autonomous variables, whose values are worked out beforehand.

use crate::lang::check::autonomous::Autonomous;
use crate::lang::{Evaluated, Spec, Value};
use crate::limits::{Budget, Halt};
use crate::model::Problem;
use crate::search::nodes::Stop;
use crate::search::store::Interner;
use crate::solve::Solver;
use crate::solve::replay::{Findings, Walker};
use crate::solve::solving::Solving;

/// The work that the values are first worked out for, and the most. A search that outruns them begins again with more.
const WORK: [u64; 2] = [1 << 18, 1 << 28];
const WORK_GROWTH: u64 = 4;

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

/// Those of the autonomous variables.
pub fn names(spec: &Spec) -> Vec<String> {
    let is_autonomous = |slot| spec.autonomous.as_ref().is_some_and(|rules| rules.slots.contains(slot));
    spec.variables.iter().filter(|(_, own)| is_autonomous(&own.slot)).map(|(name, _)| name.clone()).collect()
}

impl Solving<'_> {
    pub(super) fn search_unfolded(&mut self, solver: &Solver) -> Result<Findings, Stop> {
        let (real, rules) = (self.walker.problem, self.solver.spec.autonomous.as_ref().ok_or(Stop::Outgrown)?);
        let (clock, earlier) = (rules.spec.variables.last().map(|(_, clock)| clock.span), self.stats.remarks.len());
        let (mut history, mut work) = (History::new(real, rules, self.budget)?, WORK[0]);
        loop {
            history.extend(work)?;
            let mut case = real.case.for_rules(&rules.spec);
            case.constants.values.extend(history.constants());
            let searched = self.by_rules(solver, &case, |unfolded, real| {
                let found = unfolded.search(unfolded.wants_path)?;
                let path = found.path.map(|path| real.follow_path(path, &mut unfolded.walker));
                Ok(Findings { path: path.transpose()?, ..found })
            });
            let has_outrun = matches!(&searched, Err(Stop::Halt(Halt::Fault(fault))) if fault.span == clock);
            if !has_outrun || !history.is_open() || work >= WORK[1] {
                return searched;
            }
            self.budget.recount();
            self.stats.remarks.truncate(earlier);
            work *= WORK_GROWTH;
        }
    }
}
