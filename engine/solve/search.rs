//! Sets up what a plan calls for on one problem: its starts, its heuristic and its reductions.

use super::algorithms::Job;
use super::plan::{Plan, Question, Room, Wants};
use super::replay::{Path, Verdict, Walker};
use super::{Algorithm, Solver, Stats};
use crate::codegen::Rules;
use crate::heuristic::{PatternDatabases, Setting};
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt};
use crate::model::{Facts, Problem, Task};
use crate::search::capped::within_cap;
use crate::search::nodes::{HashedNodes, Stop};
use crate::search::{Aim, Heuristic, Query, Reduced, Solution, Space, Successors, Symmetry, astar};

/// One search of one problem, planned and not yet begun.
struct Search<'s> {
    solver: &'s Solver,
    problem: &'s Problem<'s>,
    budget: &'s Budget,
    rules: Rules<'s>,
    facts: Facts,
    question: Question,
    plan: Plan,
}

/// What a caller asks of a search.
#[derive(Clone, Copy)]
struct Request {
    aim: Aim,
    wants: Wants,
    room: Room,
    moves_made: u64,
}

impl Solver {
    fn request(&self, wants: Wants) -> Request {
        let at_goal = self.spec.goal.is_some();
        let aim = self.spec.objective.as_ref().map_or(Aim::Goal, |best| Aim::Best { maximize: best.maximize, at_goal });
        Request { aim, wants, room: Room::Memory, moves_made: 0 }
    }

    pub(super) fn search(
        &self,
        walker: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<(Option<Verdict>, Option<Path>)> {
        let request = Request { room, ..self.request(if wants_path { Wants::Path } else { Wants::Cost }) };
        let search = Search::new(self, walker.problem, budget, request)?;
        let starts = walker.start_states()?;
        let Some(found) = search.carry_out(starts, stats, |job, remarks| job.solve(remarks))? else {
            return Ok((None, None));
        };
        let stands_for = |real: &[u64], found: &[u64]| {
            Ok(real == found || search.plan.merges_symmetric && search.rules.orbit(real)?.contains(found))
        };
        let path = wants_path.then(|| walker.follow_states(&found.states, stands_for)).transpose()?;
        Ok((Some(Verdict { cost: found.cost, best: found.best }), path))
    }

    /// The states at each depth.
    pub(super) fn census(
        &self,
        problem: &Problem,
        budget: &Budget,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<Vec<u64>> {
        let search =
            Search::new(self, problem, budget, Request { aim: Aim::Census, room, ..self.request(Wants::Cost) })?;
        let starts = Walker::new(problem, budget).start_states()?;
        search.carry_out(starts, stats, |job, remarks| job.census(remarks))
    }

    /// A best way on from a state that so many moves have led to.
    pub fn search_from(
        &self,
        problem: &Problem,
        state: &[u64],
        moves_made: u64,
        budget: &Budget,
    ) -> Evaluated<Option<Solution>> {
        let search = Search::new(self, problem, budget, Request { moves_made, ..self.request(Wants::ExactPath) })?;
        search.carry_out(state.to_vec(), &mut Stats::default(), |job, remarks| job.solve(remarks))
    }

    /// Finds the least cost of every state that may lie on a solution of this cost. `work` gets them, and their space.
    pub fn with_least_costs<T>(
        &self,
        walker: &mut Walker,
        cost: u64,
        budget: &Budget,
        work: impl Fn(&Query, &HashedNodes) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let exhaust = |query: &Query| {
            let query = &Query { aim: Aim::Census, ..*query };
            let mut nodes = HashedNodes::new(query, Some(cost));
            if let Err(Stop::Halt(halt)) = astar::search(query, &mut nodes, false) {
                return Err(halt);
            }
            work(query, &nodes)
        };
        let search = Search::new(self, walker.problem, budget, self.request(Wants::EveryPath))?;
        search.carry_out(walker.start_states()?, &mut Stats::default(), |job, _| match job.plan.max_moves {
            Some(most) => within_cap(job.query, most, exhaust),
            None => exhaust(job.query),
        })
    }
}

impl<'s> Search<'s> {
    fn new(
        solver: &'s Solver,
        problem: &'s Problem<'s>,
        budget: &'s Budget,
        request: Request,
    ) -> Evaluated<Search<'s>> {
        let Request { aim, wants, room, moves_made } = request;
        let rules = solver.rules(problem, budget)?;
        let mut facts = Facts::proved(problem, budget);
        // Hints speak of reaching a goal. Any other aim takes every state.
        if aim == Aim::Goal && !solver.options.ignores_hints {
            facts = facts.with_hints(problem, budget)?;
        }
        let cap = if aim == Aim::Census { None } else { problem.move_cap(budget)? };
        let question =
            Question { shape: rules.shape(), aim, wants, cap: cap.map(|cap| cap.saturating_sub(moves_made)), room };
        let plan = Plan::new(&facts, &question, &solver.options)?;
        Ok(Search { solver, problem, budget, rules, facts, question, plan })
    }

    /// `work` gets the job, and the remarks to add to.
    fn carry_out<T>(
        &self,
        starts: Vec<u64>,
        stats: &mut Stats,
        work: impl FnOnce(&Job, &mut Vec<String>) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let (plan, rules, budget, options) = (&self.plan, &self.rules, self.budget, &self.solver.options);
        let suits_layers = self.question.shape.step_cost.is_some() || self.question.aim == Aim::Census;
        stats.can_spill = suits_layers && matches!(options.algorithm, Algorithm::Auto | Algorithm::Bfs);
        stats.algorithm = plan.algorithm.value.name;
        stats.remarks.extend(plan.remarks());

        let starts = self.hopeful(starts)?;
        let (bound, dead) = (rules.heuristic(Task::Bound), rules.heuristic(Task::Dead));
        let mut heuristic = plan.heuristic.is_stated.then_some(&bound as &dyn Heuristic);
        let mut dead_test = plan.pruning.is_stated.then_some(&dead as &dyn Heuristic);
        let has_patterns = (plan.heuristic.has_patterns || plan.pruning.has_patterns) && !starts.is_empty();
        let pattern_starts = if has_patterns { self.with_images(&starts)? } else { Vec::new() };
        // The tables raise the heuristic if there is one, and otherwise they only find dead states.
        let raised = if plan.heuristic.has_patterns { &mut heuristic } else { &mut dead_test };
        let patterns =
            has_patterns.then(|| PatternDatabases::new(self.setting(&pattern_starts), *raised)).transpose()?;
        *raised = patterns.as_ref().map(|patterns| patterns as _).or(*raised);

        let reduced = Reduced { inner: rules, dead_test, symmetry: plan.merges_symmetric.then_some(rules) };
        let mut starts = Successors::of_nothing(&starts, rules.words());
        reduced.reduce(&mut starts)?;
        stats.end_phase("setup", budget.elapsed().saturating_sub(rules.runner.report().compile_time));

        let query = &Query {
            space: if dead_test.is_some() || plan.merges_symmetric { &reduced } else { rules },
            heuristic,
            starts: &starts.states,
            budget,
            aim: self.question.aim,
            wants_path: self.question.wants != Wants::Cost,
            threads: &|| self.solver.free_threads(),
        };
        let block_heuristic = patterns.as_ref().map(|patterns| patterns as _);
        let result = work(
            &Job { plan, query, facts: &self.facts, options, runner: Some(&*rules.runner), block_heuristic },
            &mut stats.remarks,
        );
        self.record(patterns.as_ref(), stats);
        result
    }

    /// The starts that no hint rules out.
    fn hopeful(&self, starts: Vec<u64>) -> Evaluated<Vec<u64>> {
        if !self.facts.has_start_test {
            return Ok(starts);
        }
        let (mut walker, mut hopeful) = (Walker::new(self.problem, self.budget), Vec::new());
        for start in starts.chunks(self.rules.words()) {
            walker.load(start);
            let mut tests = self.problem.spec.hints.unsolvable.iter();
            let is_hopeless = tests.try_fold(false, |any, test| Ok::<_, Halt>(walker.machine.test(test)? || any));
            if !is_hopeless.map_err(|halt| self.problem.in_context(halt, "in a hint", start))? {
                hopeful.extend(start);
            }
        }
        Ok(hopeful)
    }

    /// Where states are merged, the search may go on from any image of a start, so the tables must cover them all.
    fn with_images(&self, starts: &[u64]) -> Evaluated<Vec<u64>> {
        if !self.plan.merges_symmetric {
            return Ok(starts.to_vec());
        }
        let orbits = starts.chunks(self.rules.words()).map(|start| self.rules.orbit(start));
        Ok(orbits.collect::<Evaluated<Vec<_>>>()?.into_iter().flatten().flatten().collect())
    }

    fn setting<'t>(&'t self, starts: &'t [u64]) -> Setting<'t> {
        let Search { problem, facts, budget, .. } = self;
        let (cache, may_borrow_effort) = (&self.solver.tables, self.plan.may_borrow_effort);
        Setting { problem, facts, space: &self.rules, starts, budget, cache, may_borrow_effort }
    }

    fn record(&self, patterns: Option<&PatternDatabases>, stats: &mut Stats) {
        if let Some((remarks, building)) = patterns.map(PatternDatabases::finish) {
            stats.remarks.extend(remarks);
            stats.add_phase("tables", building);
        }
        let report = self.rules.runner.report();
        (stats.backend, stats.bits) = (report.backend, Some(self.question.shape.bits));
        stats.remarks.extend(report.remarks);
        stats.add_phase("compile", report.compile_time);
        stats.end_phase("search", self.budget.elapsed());
    }
}
