//! Sets up what a plan calls for on one problem: its starts, its heuristic and its reductions.

use super::algorithms::Method;
use super::job::{Extras, Job};
use super::knowledge::{Learned, RelaxedGoal};
use super::plan::{Plan, Question, Room, Wants};
use super::planner::Planner;
use super::replay::{Findings, Walker};
use super::solving::Solving;
use super::{Algorithm, Solver, Stats};
use crate::checkpoint::CaseCheckpoint;
use crate::codegen::Rules;
use crate::heuristic::{LandmarkCut, MemberTables, Setting, SubsetCache};
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt, locked};
use crate::model::{Basis, Facts, HintKind, Problem, Task};
use crate::search::branch_and_bound::Optimism;
use crate::search::capped::Capped;
use crate::search::nodes::{HashedNodes, Stop};
use crate::search::{Aim, Greatest, Heuristic, Query, Reduced, Solution, Space, Successors, Symmetry, astar, finish};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// One question about one problem.
pub struct Search<'s> {
    pub solver: &'s Solver,
    pub problem: &'s Problem<'s>,
    pub budget: &'s Budget,
    pub rules: Rules<'s>,
    pub question: Question,
    pub starts: Vec<u64>,
    pub checkpoint: Option<CaseCheckpoint>,
    pub notes: Mutex<Notes>,
    hopeful: OnceLock<Vec<u64>>,
    subsets: SubsetCache,
}

/// A plan, with the facts that it was made from and what was derived for it.
#[derive(Clone)]
pub struct Attempt {
    pub plan: Plan,
    pub facts: Facts,
    pub learned: Learned,
}

/// What attempts have to say, beside a solution.
#[derive(Default)]
pub struct Notes {
    remarks: Vec<String>,
    /// The states that a census has counted at each depth.
    pub by_depth: Vec<u64>,
    /// The time spent on reasoning and on tables.
    pub deriving: Duration,
    pub building: Duration,
}

impl Notes {
    pub fn remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}

/// What a caller asks of a search.
#[derive(Clone, Copy)]
pub struct Request {
    aim: Aim,
    wants: Wants,
    room: Room,
    moves_made: u64,
}

impl Solving<'_> {
    /// By the planner.
    pub fn search(&mut self, wants_path: bool) -> Evaluated<Findings> {
        let (solver, problem) = (self.solver, self.walker.problem);
        // An incumbent is improved along its path.
        let wants = if wants_path || solver.options.approximates() { Wants::Path } else { Wants::Cost };
        let request = Request { room: self.room, ..solver.request(wants) };
        let search = Search::new(solver, problem, self.budget, request, self.walker.start_states()?)?;
        let (Some(found), attempt) = search.solve(self.stats)? else { return Ok(Findings::default()) };
        solver.shared.order.leave(problem.case.number);
        let stands_for = |real: &[u64], found: &[u64]| search.stands_for(&attempt, real, found);
        let path = wants_path.then(|| self.walker.follow_images(&found.states, stands_for));
        Ok(Findings::of(found.cost, found.best, path.transpose()?))
    }
}

impl Solver {
    pub(super) fn request(&self, wants: Wants) -> Request {
        let at_goal = self.spec.goal.is_some();
        let aim = self.spec.objective.as_ref().map_or(Aim::Goal, |best| Aim::Best { maximize: best.maximize, at_goal });
        Request { aim, wants, room: Room::Memory, moves_made: 0 }
    }

    /// The states at each depth.
    pub(super) fn census(
        &self,
        problem: &Problem,
        budget: &Budget,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<Vec<u64>> {
        let request = Request { aim: Aim::Census, room, ..self.request(Wants::Cost) };
        let search = Search::new(self, problem, budget, request, Walker::new(problem, budget).start_states()?)?;
        search.begin(stats);
        let mut planner = Planner::new(&search, search.facts(&[])?, &[], f64::INFINITY);
        let ended = planner.run();
        planner.leader.iter().for_each(|attempt| search.record(attempt, stats));
        ended.map(|_| std::mem::take(&mut locked(&search.notes).by_depth))
    }

    /// A best way on from a state that so many moves have led to.
    pub fn search_from(
        &self,
        problem: &Problem,
        state: &[u64],
        moves_made: u64,
        budget: &Budget,
    ) -> Evaluated<Option<Solution>> {
        let request = Request { moves_made, ..self.request(Wants::ExactPath) };
        Ok(Search::new(self, problem, budget, request, state.to_vec())?.solve(&mut Stats::default())?.0)
    }

    /// Finds the least cost of every state that may lie on a solution of this cost. `work` gets them, and their space.
    pub fn with_least_costs<T>(
        &self,
        walker: &mut Walker,
        cost: u64,
        budget: &Budget,
        work: impl Fn(&Query, &HashedNodes) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let search = Search::new(self, walker.problem, budget, self.request(Wants::EveryPath), walker.start_states()?)?;
        let attempt = search.with_known_bounds(search.first_attempt(&search.trusted_for_listing()?)?)?;
        finish(search.with_job(&attempt, async |job| {
            let capped = Capped::new(job.query, job.plan.max_moves);
            let query = &Query { aim: Aim::Census, ..capped.query() };
            let mut nodes = HashedNodes::new(query, Some(cost));
            if let Err(Stop::Halt(halt)) = astar::search(query, &mut nodes, false).await {
                return Err(halt);
            }
            work(query, &nodes)
        }))
    }
}

impl<'s> Search<'s> {
    pub fn new(
        solver: &'s Solver,
        problem: &'s Problem<'s>,
        budget: &'s Budget,
        request: Request,
        starts: Vec<u64>,
    ) -> Evaluated<Search<'s>> {
        let Request { aim, wants, room, moves_made } = request;
        let rules = solver.rules(problem, budget)?;
        let cap = if aim == Aim::Census { None } else { problem.move_cap(budget)? };
        let cap = cap.map(|cap| cap.saturating_sub(moves_made));
        let question = Question { aim, room, ..Question::new(rules.shape(), wants, cap) };
        let checkpoint = solver.checkpoint(problem.case)?.inspect(CaseCheckpoint::note_strangers);
        Ok(Search {
            solver,
            problem,
            budget,
            rules,
            question,
            starts,
            checkpoint,
            notes: Mutex::default(),
            hopeful: OnceLock::new(),
            subsets: SubsetCache::default(),
        })
    }

    pub fn facts(&self, trusted: &[HintKind]) -> Evaluated<Facts> {
        Facts::proved(self.problem, self.budget).with_hints(trusted, self.problem, self.budget)
    }

    /// What runs before anything is derived.
    pub fn first_attempt(&self, trusted: &[HintKind]) -> Evaluated<Attempt> {
        let facts = self.facts(trusted)?;
        Ok(Attempt {
            plan: Plan::new(&facts, &self.question, &self.solver.options)?,
            facts,
            learned: Learned::default(),
        })
    }

    /// Sets up all that an attempt needs, for as long as `work` runs.
    pub async fn with_job<T>(&self, attempt: &Attempt, work: impl AsyncFnOnce(&Job) -> Evaluated<T>) -> Evaluated<T> {
        let Attempt { plan, facts, learned } = attempt;
        let (rules, budget, starts) = (&self.rules, self.budget, self.hopeful(facts)?);
        let (bound, dead, best) =
            (rules.heuristic(Task::Bound), rules.heuristic(Task::Dead), rules.heuristic(Task::Best));
        let mut heuristic = plan.heuristic.is_stated.then_some(&bound as &dyn Heuristic);
        let mut dead_test = plan.pruning.is_stated.then_some(&dead as &dyn Heuristic);
        let has_patterns = (plan.heuristic.has_patterns || plan.pruning.has_patterns) && !starts.is_empty();
        let pattern_starts = if has_patterns { self.with_images(plan, learned, starts)? } else { Vec::new() };
        let relaxed = RelaxedGoal::new(rules, facts, learned);
        let log = &|remark, time| {
            let mut notes = locked(&self.notes);
            notes.remark(remark);
            notes.building += time;
        };
        let cache = self.solver.options.approximates().then_some(&self.subsets);
        let setting =
            Setting { problem: self.problem, facts, space: &relaxed, starts: &pattern_starts, budget, cache, log };
        // The tables raise the heuristic if there is one, and otherwise they only find dead states.
        let raised = if plan.heuristic.has_patterns { &mut heuristic } else { &mut dead_test };
        let patterns = has_patterns.then(|| MemberTables::new(setting, *raised)).transpose()?;
        patterns.iter().zip(plan.prepaid_effort).try_for_each(|(patterns, effort)| patterns.settle(effort))?;
        *raised = patterns.as_ref().map(|patterns| patterns as _).or(*raised);
        let derived =
            learned.bound.as_deref().filter(|_| plan.heuristic.derived > 0).map(|bound| bound as &dyn Heuristic);
        let relaxation = learned.relaxation.as_ref().filter(|_| plan.heuristic.is_relaxed);
        let cuts = relaxation.map(|own| LandmarkCut { relaxed: &own.relaxed, words: rules.words(), budget });
        let with_tables = cuts.as_ref().zip(derived).filter(|_| plan.method.value == Method::AstarWithCuts);
        let with_tables = with_tables.map(|(cuts, tables)| Greatest(cuts, tables));
        let derived = with_tables.as_ref().map(|both| both as _).or(cuts.as_ref().map(|cuts| cuts as _)).or(derived);
        let both = heuristic.zip(derived).map(|(stated, derived)| Greatest(stated, derived));

        let symmetry = self.symmetry(plan, learned);
        let forward = Reduced { inner: rules, dead_test, symmetry };
        let is_reduced = dead_test.is_some() || symmetry.is_some();
        let predecessors = learned.predecessors().filter(|_| facts.reversible != Basis::Proved);
        let backward = predecessors.map_or(Reduced { ..forward }, |inner| Reduced { inner, dead_test: None, symmetry });
        let mut starts = Successors::of_nothing(starts, rules.words());
        forward.reduce(&mut starts)?;
        let mut goals =
            facts.goal_states.as_deref().filter(|_| plan.method.value == Method::Bidirectional).map(<[u64]>::to_vec);
        goals.iter_mut().zip(symmetry).try_for_each(|(goals, symmetry)| symmetry.canonicalize(goals))?;

        let query = &Query {
            space: if is_reduced { &forward } else { rules },
            heuristic: both.as_ref().map(|both| both as _).or(heuristic).or(derived),
            starts: &starts.states,
            budget,
            aim: self.question.aim,
            wants_path: self.question.wants != Wants::Cost,
            threads: &|| self.solver.free_threads(),
            share: None,
        };
        let extras = Extras {
            block_heuristic: patterns.as_ref().map(|patterns| patterns as _),
            far_end: goals.as_deref().map(|goals| (goals, &backward as _)),
            redundant: learned.redundant().filter(|_| !is_reduced && plan.max_moves.is_none()),
            optimism: Optimism {
                gains: learned.gains.as_deref().map(|gains| gains as _),
                stated: facts.has_best_bound.then_some(&best as _),
            },
            ranking: learned.ranks.as_deref().map(|ranks| ranks as _),
            derived: learned.derived(),
            least: Some(budget.bound()),
            checkpoint: self.checkpoint.as_ref(),
            peers: self.solver.options.peers.as_deref(),
            notes: Some(&self.notes),
            may_spill: Some(&|| self.solver.may_spill()),
        };
        work(&Job { plan, query, facts, options: &self.solver.options, runner: Some(&*rules.runner), extras }).await
    }

    fn symmetry<'a>(&'a self, plan: &Plan, learned: &'a Learned) -> Option<&'a dyn Symmetry> {
        match plan.symmetry {
            Basis::Unknown => None,
            Basis::Claimed => Some(&self.rules),
            Basis::Proved => learned.orbits().map(|orbits| orbits as _),
        }
    }

    /// Whether a real state is as good as one that an attempt has found.
    pub fn stands_for(&self, Attempt { plan, learned, .. }: &Attempt, real: &[u64], found: &[u64]) -> Evaluated<bool> {
        let mut image = real.to_vec();
        self.symmetry(plan, learned).map_or(Ok(()), |symmetry| symmetry.canonicalize(&mut image))?;
        Ok(image == found || plan.symmetry == Basis::Claimed && self.rules.orbit(real)?.contains(found))
    }

    /// The starts that no hint rules out.
    pub fn hopeful(&self, facts: &Facts) -> Evaluated<&[u64]> {
        if let Some(known) = if facts.has_start_test { self.hopeful.get() } else { Some(&self.starts) } {
            return Ok(known);
        }
        let (mut walker, mut hopeful) = (Walker::new(self.problem, self.budget), Vec::new());
        for start in self.starts.chunks(self.rules.words()) {
            walker.load(start);
            let mut tests = self.problem.spec.hints.unsolvable.iter();
            let is_hopeless = tests.try_fold(false, |any, test| Ok::<_, Halt>(walker.machine.test(test)? || any));
            if !is_hopeless.map_err(|halt| self.problem.in_context(halt, "in a hint", start))? {
                hopeful.extend(start);
            }
        }
        Ok(self.hopeful.get_or_init(|| hopeful))
    }

    /// Where states are merged, the search may go on from any image of a start, so the tables must cover them all.
    fn with_images(&self, plan: &Plan, learned: &Learned, starts: &[u64]) -> Evaluated<Vec<u64>> {
        let mut all = Vec::new();
        for start in starts.chunks(self.rules.words()) {
            match (plan.symmetry, learned.derived()) {
                (Basis::Claimed, _) => all.extend(self.rules.orbit(start)?.into_iter().flatten()),
                (Basis::Proved, Some(derived)) => all.extend(derived.images(start)),
                _ => all.extend(start),
            }
        }
        Ok(all)
    }

    /// Whether a solution will do that is not proved best.
    pub fn approximates(&self) -> bool {
        self.solver.options.approximates() && self.question.aim != Aim::Census
    }

    pub fn begin(&self, stats: &mut Stats) {
        let suits_layers = self.question.shape.step_cost.is_some() || self.question.aim == Aim::Census;
        stats.can_spill = suits_layers && matches!(self.solver.options.algorithm, Algorithm::Auto | Algorithm::Bfs);
        stats.cautions.clone_from(&self.problem.cautions);
        stats.end_phase("setup", self.budget.elapsed());
    }

    /// Says what the last attempt was, and where the time went.
    pub fn record(&self, Attempt { plan, learned, .. }: &Attempt, stats: &mut Stats) {
        let notes = &mut *locked(&self.notes);
        stats.algorithm = plan.method.value.name();
        stats.remarks.extend(plan.remarks());
        stats.remarks.extend(
            learned.bound_parts().iter().filter(|_| plan.heuristic.derived > 0).map(|part| format!("bound: {part}")),
        );
        stats.remarks.append(&mut notes.remarks);
        stats.remarks.extend(self.solver.options.peers.iter().map(|peers| {
            format!("process {} of {} has sent {} bytes so far", peers.rank(), peers.processes(), peers.bytes_sent())
        }));
        for (name, time) in [("derive", &mut notes.deriving), ("tables", &mut notes.building)] {
            if !time.is_zero() {
                stats.add_phase(name, std::mem::take(time));
            }
        }
        stats.note_rules(&self.rules, self.budget);
    }
}
