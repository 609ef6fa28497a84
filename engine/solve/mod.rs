//! Case to answer: picks a back end and an algorithm, runs them, and replays what they find.

mod algorithms;
mod answer;
mod audit;
mod candidates;
mod case_order;
mod census;
mod checkpoint;
mod claims;
mod count;
mod cross_check;
mod explain;
mod game;
mod job;
pub mod kernels;
mod knowledge;
mod layered;
mod merged;
mod options;
mod plan;
mod planner;
pub mod replay;
mod search;
#[cfg(test)]
mod tests;
mod timed;
mod unfolded;
mod value;

pub use algorithms::Algorithm;
pub use answer::{Answer, Census, Gap, Outcome, Stats};
pub use explain::Explanation;
pub use game::{Prospect, game_of};
pub use job::Job;
pub use options::{Backend, Options, Shortcut};
pub use plan::{Plan, Question, Room, Wants};
pub use planner::advice_on_unproved;
pub use value::Ratings;

use crate::checkpoint::Fingerprint;
use crate::codegen::native::{CodeCache, Tiered};
use crate::codegen::{Interpreter, Rules};
use crate::lang::{Asked, Case, Cases, Diagnostic, ErrorKind, Evaluated, Reader, Settings, Spec, Value};
use crate::limits::{Budget, Halt, Limit};
use crate::model::{HintKind, Problem, RuleFacts};
use case_order::{CaseOrder, Place};
use kernels::{Kernel, Reply};
use replay::{Findings, Printout, Verdict, Walker};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// Solves the cases of one spec, from any number of threads, and keeps what they can share.
pub struct Solver {
    pub spec: Arc<Spec>,
    pub options: Options,
    rule_facts: Arc<RuleFacts>,
    kernel: OnceLock<Option<Kernel>>,
    /// For the rules with clocks, if the spec has such: in place of spreading regions, and of autonomous variables.
    timed: OnceLock<Box<Solver>>,
    unfolded: OnceLock<Box<Solver>>,
    /// For the rules with its unordered lists sorted.
    merged: OnceLock<Box<Solver>>,
    fingerprint: OnceLock<Fingerprint>,
    code: CodeCache,
    library: knowledge::Library,
    order: CaseOrder,
    threads: OnceLock<usize>,
    /// The cases under way, which share the threads, and how many have been begun in all.
    busy: Arc<AtomicUsize>,
    begun: AtomicUsize,
    /// Held alone by a case that needs all of the memory.
    memory: RwLock<()>,
}

impl Solver {
    pub fn new(spec: &Arc<Spec>, options: Options) -> Solver {
        let (kernel, threads, busy, begun, memory) = Default::default();
        let (spec, rule_facts) = (spec.clone(), Arc::new(RuleFacts::of(spec)));
        Solver {
            spec,
            options,
            rule_facts,
            kernel,
            timed: OnceLock::new(),
            unfolded: OnceLock::new(),
            merged: OnceLock::new(),
            fingerprint: OnceLock::new(),
            code: CodeCache::default(),
            library: Default::default(),
            order: CaseOrder::default(),
            threads,
            busy,
            begun,
            memory,
        }
    }

    /// For a rewriting of the spec, whose cases are this solver's own.
    fn for_rules(&self, spec: &Arc<Spec>) -> Box<Solver> {
        Box::new(Solver { busy: self.busy.clone(), ..Solver::new(spec, self.options.clone()) })
    }

    /// Hints speak of the spec's own states, checkpoints and processes hold those, and an incumbent is shown with its labels.
    fn may_rewrite(&self) -> bool {
        let (options, hints) = (&self.options, &self.spec.hints);
        let has_no_hints = options.ignores_hints || HintKind::of(&self.spec).is_empty() && hints.patterns.is_empty();
        has_no_hints && options.peers.is_none() && options.checkpoint.is_none() && !options.approximates()
    }

    pub fn problem<'c>(&'c self, case: &'c Case, budget: &Budget) -> Evaluated<Problem<'c>> {
        Problem::new(case, &self.rule_facts, budget)
    }

    /// The budget of a case, less what reading it has used.
    pub fn budget(&self, case: &Case) -> Budget {
        Budget::resumed(&self.options.limits, case.spent)
    }

    /// The case's rules on the chosen back end, with no hint and no cap on moves applied.
    pub fn rules<'p>(&'p self, problem: &'p Problem<'p>, budget: &'p Budget) -> Evaluated<Rules<'p>> {
        if self.options.backend == Backend::Kernel {
            let error = error!("a kernel only finds solutions, and does not list states");
            return Err(error.hint("leave the back end to `auto`").into());
        } else if self.spec.valuation.is_some() {
            let error = error!("this takes a graph of plain moves, and this spec has `gain` or `roll`");
            return Err(error
                .hint("`run`, `play` and `test` take it, and its output can read each state's `value`")
                .into());
        }
        self.general_rules(problem, budget)
    }

    /// As `rules`, for a caller that does not mind labels in the states.
    pub fn general_rules<'p>(&'p self, problem: &'p Problem<'p>, budget: &'p Budget) -> Evaluated<Rules<'p>> {
        let interpreter = Interpreter { problem, budget };
        Ok(match self.options.backend {
            Backend::Interpreter => Rules::new(interpreter),
            backend => {
                let (is_eager, specializes) = (backend == Backend::Native, self.options.allows(Shortcut::Specialize));
                Rules::new(Tiered::new(interpreter, &self.code, is_eager, specializes)?)
            }
        })
    }

    /// A fault as the user sees it.
    pub fn explained(&self, fault: Diagnostic, case: &Case) -> Diagnostic {
        let cause = if fault.span.is_some() { ErrorKind::Rule } else { ErrorKind::Usage };
        let fault = self.spec.sources.quoted(fault).blaming(cause);
        if case.number > 1 { fault.note(format!("in case {}", case.number)) } else { fault }
    }

    /// A caller that solves cases on several threads takes their places in order, so that its paths repeat.
    pub fn take_place(&self, case: &Case) -> Option<Place<'_>> {
        (self.spec.cases != Cases::One).then(|| self.order.enter(case, &self.rule_facts))?
    }

    pub fn run(&self, case: &Case, budget: &Budget, wants_path: bool) -> Result<Answer, Diagnostic> {
        let wants_path = wants_path || self.spec.needs_path();
        let _place = wants_path.then(|| self.take_place(case));
        let (result, stats) =
            self.with_room(case, budget, |room, stats| self.answer(case, budget, wants_path, room, stats));
        match result {
            Ok((Findings { verdict, path, values, reached, .. }, (output, entry))) => Ok(Answer {
                outcome: verdict.map_or(Outcome::Unsolvable, Outcome::Solved),
                output,
                entry,
                path,
                values,
                reached,
                stats,
            }),
            Err(Halt::Limit(limit)) => Ok(Answer::stopped(limit, stats)),
            Err(Halt::Fault(fault)) => Err(self.explained(fault, case)),
        }
    }

    /// What the spec prints after the last case, from each answer's entry.
    pub fn summary(&self, settings: &Settings, entries: Vec<Value>) -> Evaluated<Option<Printout>> {
        let mut reader = Reader::new(&self.spec, "", std::io::empty(), settings, &self.options.limits);
        replay::summary(reader.parameters()?, entries, &Budget::new(&self.options.limits))
    }

    pub fn explore(&self, case: &Case, budget: &Budget) -> Result<Census, Diagnostic> {
        let (result, stats) =
            self.with_room(case, budget, |room, stats| self.census(&self.problem(case, budget)?, budget, room, stats));
        match result {
            Ok(by_depth) => Ok(Census { by_depth: Ok(by_depth), stats }),
            Err(Halt::Limit(limit)) => Ok(Census { by_depth: Err(limit), stats }),
            Err(Halt::Fault(fault)) => Err(self.explained(fault, case)),
        }
    }

    /// Tries beside other cases. If memory runs out it tries again alone, and then on disk, so that whether a case is
    /// answered does not depend on its neighbours.
    fn with_room<T>(
        &self,
        case: &Case,
        budget: &Budget,
        work: impl Fn(Room, &mut Stats) -> Evaluated<T>,
    ) -> (Evaluated<T>, Stats) {
        let mut stats = Stats {
            backend: self.options.backend.name(),
            algorithm: self.options.algorithm.name(),
            ..Stats::default()
        };
        stats.end_phase("setup", case.spent);
        let is_short =
            |result: &Evaluated<T>| matches!(result, Err(Halt::Limit(Limit::Memory))) && case.stopped.is_none();
        let attempt = |room: Room, stats: &mut Stats| {
            budget.recount();
            stats.remarks.clear();
            stats.refutations.clear();
            let (others, ticket) = (self.busy.fetch_add(1, Relaxed), self.begun.fetch_add(1, Relaxed));
            let result = work(room, stats);
            self.busy.fetch_sub(1, Relaxed);
            (result, others > 0 || self.begun.load(Relaxed) > ticket + 1)
        };
        let shared = self.memory.read().unwrap_or_else(PoisonError::into_inner);
        let (mut result, had_company) = attempt(Room::Memory, &mut stats);
        drop(shared);
        if is_short(&result) {
            let had_tables = self.order.give_up();
            let _alone = self.memory.write().unwrap_or_else(PoisonError::into_inner);
            if (self.clear_libraries() || had_tables) && case.number > 1 || had_company {
                result = attempt(Room::Memory, &mut stats).0;
            }
            if is_short(&result) && stats.can_spill && stats.algorithm != Algorithm::Bfs.name() {
                result = attempt(Room::Tight, &mut stats).0;
            }
            if is_short(&result) && cfg!(hosted) && self.options.disk_cap() > 0 && stats.can_spill {
                result = attempt(Room::Disk, &mut stats).0;
            }
        }
        (stats.expanded, stats.generated) = budget.tallies();
        (stats.states, stats.bound) = (budget.states(), budget.bound());
        stats.cautions.extend(budget.take_warnings());
        stats.cautions.extend(self.options.checkpoint.iter().flat_map(|checkpoint| checkpoint.take_warnings()));
        stats.end_phase(if result.is_ok() { "replay" } else { "search" }, budget.elapsed());
        (result, stats)
    }

    /// Says whether any had something.
    fn clear_libraries(&self) -> bool {
        let rewritten = [&self.unfolded, &self.merged].into_iter().filter_map(OnceLock::get);
        rewritten.fold(self.library.clear(), |any, solver| solver.library.clear() | any)
    }

    /// As `CaseOrder::wait`. A case that waits uses neither its time nor its thread.
    fn wait_for_earlier(&self, case: &Case, distance: usize, budget: &Budget) -> Option<Arc<case_order::Series>> {
        self.busy.fetch_sub(1, Relaxed);
        let series = budget.off_the_clock(|| self.order.wait(case.number, distance));
        self.busy.fetch_add(1, Relaxed);
        series
    }

    /// A case that has company may fit in memory once it is alone.
    fn may_spill(&self) -> bool {
        self.options.disk_cap() > 0 && self.busy.load(Relaxed) == 1
    }

    fn free_threads(&self) -> usize {
        let others = self.busy.load(Relaxed).saturating_sub(1);
        self.threads.get_or_init(|| self.options.threads()).saturating_sub(others).max(1)
    }

    fn answer(
        &self,
        case: &Case,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<(Findings, (Printout, Value))> {
        if let Some(limit) = case.stopped {
            return Err(limit.into());
        }
        self.check_question()?;
        let mut findings = Findings::default();
        let by_kernel = match self.ask_kernel(case, budget, wants_path, stats)? {
            Reply::Solved(solution) => {
                findings.verdict = Some(Verdict { cost: solution.cost, best: None });
                Some(wants_path.then_some(solution))
            }
            Reply::Declined(_) => None,
            _ => Some(None),
        };
        if let Some(None) = by_kernel {
            return replay::output(case, &findings, None, budget).map(|output| (findings, output));
        }
        let problem = self.problem(case, budget)?;
        stats.widest = problem.widest();
        let walker = &mut Walker::new(&problem, budget);
        if self.spec.valuation.is_some() {
            let findings = self.valuate(walker, budget, wants_path, stats)?;
            return replay::output(case, &findings, Some(walker), budget).map(|output| (findings, output));
        }
        match by_kernel.flatten() {
            Some(solution) => findings.path = Some(walker.follow_choices(&solution.start, &solution.moves)?),
            None if self.spec.game.is_some() => findings = self.play_out(walker, budget, wants_path, stats)?,
            None if self.counts() => findings = self.count(walker, budget, wants_path, room, stats)?,
            None if let Some(found) = self.search_with_clocks(walker, budget, wants_path, stats)? => findings = found,
            None if let Some(found) = self.search_with_history(walker, budget, wants_path, room, stats)? => {
                findings = found
            }
            None if let Some(found) = self.search_merged(walker, budget, wants_path, room, stats)? => findings = found,
            None => findings = self.search(walker, budget, wants_path, room, stats)?,
        }
        if let (Some(verdict), Some(path), None) = (findings.verdict, &findings.path, &self.spec.game)
            && (path.cost() != verdict.cost || self.spec.goal.is_some() && !walker.is_goal(&path.end().state)?)
        {
            return Err(walker.lost().into());
        }
        self.survey(walker, budget, room, &mut findings, stats)?;
        replay::output(case, &findings, Some(walker), budget).map(|output| (findings, output))
    }

    fn check_algorithm(&self) -> Result<(), Diagnostic> {
        let mismatch = match self.options.algorithm {
            Algorithm::Auto => return Ok(()),
            _ if self.spec.valuation.is_some() => "finds the least cost, and this spec seeks a value",
            _ if self.spec.game.is_some() => "finds paths for one player, and this is a game",
            _ => return Ok(()),
        };
        Err(error!("`{}` {mismatch}", self.options.algorithm.name()).hint("leave the choice to `auto`"))
    }

    /// Only a search for one solution can settle for less, or be shared among processes.
    fn check_question(&self) -> Result<(), Diagnostic> {
        let what = match (self.options.approximates(), &self.options.peers) {
            (true, _) => "only a search for one solution can stop short of the best",
            (_, Some(_)) => "processes share only a breadth-first search for one solution",
            _ => return self.check_algorithm(),
        };
        if self.spec.valuation.is_some() {
            Err(error!("{what}, and this spec has `gain` or `roll`"))
        } else if self.spec.game.is_some() {
            Err(error!("{what}, and this is a game"))
        } else if self.spec.asked.iter().any(|(_, asked)| !matches!(asked, Asked::Path(_))) {
            Err(error!("{what}, and this spec's output counts or lists states"))
        } else {
            Ok(())
        }
    }

    /// The kernel that has the spec's rules, if the options allow one.
    fn kernel(&self) -> Option<&Kernel> {
        let Options { backend, algorithm, .. } = self.options;
        // A kernel has no solution to give until it has the best.
        let is_free = backend == Backend::Auto && algorithm == Algorithm::Auto && !self.options.approximates();
        let may_ask = backend == Backend::Kernel || is_free;
        may_ask.then(|| self.kernel.get_or_init(|| Kernel::matching(&self.spec)).as_ref())?
    }

    fn ask_kernel(&self, case: &Case, budget: &Budget, wants_path: bool, stats: &mut Stats) -> Evaluated<Reply> {
        let (is_forced, asked) = (self.options.backend == Backend::Kernel, self.options.algorithm);
        let reason = match self.kernel() {
            None if !is_forced => return Ok(Reply::Declined("none was asked")),
            None => "no kernel has the rules of this spec".to_owned(),
            Some(kernel) if asked != Algorithm::Auto && asked.name() != kernel.algorithm() => {
                format!("the kernel searches by {}, not by {}", kernel.algorithm(), asked.name())
            }
            Some(kernel) => {
                (stats.backend, stats.algorithm) = (Backend::Kernel.name(), kernel.algorithm());
                match kernel.solve(case, wants_path, budget)? {
                    Reply::Declined(reason) => format!("the {} kernel does not fit this case: {reason}", kernel.name()),
                    reply => {
                        stats.remarks.push(format!("the rules are those of the {} kernel", kernel.name()));
                        stats.end_phase("search", budget.elapsed());
                        return Ok(reply);
                    }
                }
            }
        };
        if is_forced {
            return Err(Diagnostic::error(reason).hint("leave the back end to `auto`").into());
        }
        stats.remarks.push(reason);
        Ok(Reply::Declined("it does not fit"))
    }
}
