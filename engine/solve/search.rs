//! Runs a general search on one case, with the hints and the cap on moves that apply.

use super::strategy::{Traits, goal_states};
use super::{Algorithm, Room, Solver, Stats};
use crate::codegen::Rules;
use crate::heuristic::{Informed, Setting};
use crate::lang::check::spec::{Keeps, Step};
use crate::lang::eval::Evaluated;
use crate::lang::source::Diagnostic;
use crate::limits::{Budget, Halt};
use crate::model::Problem;
use crate::search::bfs::Layered;
use crate::search::space::{Capped, Hinted, Space, Successors, orbit};
use crate::search::{Aim, Query, Searched, best_first, bfs, bidirectional, deepening, spill};
use crate::solve::replay::{Path, Verdict, Walker};

/// The most states in the memo of iterative deepening.
const MEMO_STATES: usize = 1 << 24;

impl Solver {
    pub(super) fn search(
        &self,
        walker: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<(Option<Verdict>, Option<Path>)> {
        let (problem, hints) = (walker.problem, &self.spec.hints);
        let trusts = self.trusts_hints();
        let rules = self.rules(problem, budget)?;
        let goals = if trusts && hints.reversible.is_some() { goal_states(problem, budget)? } else { None };
        let cap = self.move_cap(walker)?;
        let traits = Traits {
            has_equal_costs: rules.step_cost().is_some(),
            seeks_best: self.spec.objective.is_some(),
            is_capped: cap.is_some(),
            has_bound: trusts && !(hints.bounds.is_empty() && hints.patterns.is_empty()),
            is_reversible: trusts && hints.reversible.is_some(),
            has_goal_state: goals.is_some(),
            bits: problem.layout.bits,
        };
        stats.can_spill = traits.has_equal_costs && matches!(self.options.algorithm, Algorithm::Auto | Algorithm::Bfs);
        let (algorithm, why) = match room {
            Room::Memory => traits.choose(self.options.algorithm)?,
            Room::Tight | Room::Disk => (Algorithm::Bfs, "the first choice ran out of memory"),
        };
        stats.algorithm = algorithm.name();
        stats.remarks.push(format!("{}, because {why}", algorithm.name()));
        let mut starts = self.starts(walker, trusts)?;
        let merges = trusts && algorithm != Algorithm::Bidirectional && has_symmetry(walker)?;
        let is_guided = matches!(algorithm, Algorithm::Astar | Algorithm::Idastar);
        let marks_dead = !is_guided && hints.patterns.iter().any(|hint| matches!(hint.keeps, Keeps::Any(_)));
        let has_patterns =
            trusts && !hints.patterns.is_empty() && !starts.states.is_empty() && (is_guided || marks_dead);
        let mut pattern_starts = Vec::new();
        for start in starts.states.chunks(rules.words()).filter(|_| has_patterns) {
            pattern_starts.extend(if merges {
                orbit(&rules, start)?.into_iter().flatten().collect()
            } else {
                start.to_vec()
            });
        }
        // With equal costs, iterative deepening finds the first best path in the order of the moves, whatever its bound.
        let is_opportunist = !wants_path || algorithm == Algorithm::Idastar && traits.has_equal_costs;
        let setting = Setting {
            problem,
            space: &rules,
            starts: &pattern_starts,
            budget,
            shelf: &self.shelf,
            is_opportunist,
            marks_dead,
        };
        let informed = has_patterns.then(|| Informed::new(setting)).transpose()?;
        let inner = informed.as_ref().map_or(setting.space, |informed| informed);
        let hinted =
            Hinted { inner, drops_dead: trusts && !hints.dead.is_empty() || has_patterns && marks_dead, merges };
        let space = if hinted.drops_dead || merges { &hinted } else { inner };
        hinted.reduce(&mut starts)?;
        stats.end_phase("setup", budget.elapsed().saturating_sub(rules.compile_time()));

        let query = Query {
            space,
            starts: &starts.states,
            budget,
            aim: self.aim(),
            wants_path,
            threads: &|| self.free_threads(),
        };
        let plan = match algorithm {
            Algorithm::Bfs | Algorithm::Auto => {
                self.breadth_first(&query, cap, room, stats).map(|layered| layered.plan)
            }
            Algorithm::Bidirectional => bidirectional::search(&query, &goals.unwrap_or_default()),
            Algorithm::Dijkstra => with_cap(&query, cap, |query| best_first::search(query, false)),
            Algorithm::Iddfs => with_cap(&query, cap, |query| deepening::search(query, false, MEMO_STATES)),
            Algorithm::Astar => with_cap(&query, cap, |query| best_first::search(query, traits.has_bound)),
            Algorithm::Idastar => {
                with_cap(&query, cap, |query| deepening::search(query, traits.has_bound, MEMO_STATES))
            }
        };
        if let Some((remarks, building)) = informed.map(Informed::finish) {
            stats.remarks.extend(remarks);
            stats.add_phase("tables", building);
        }
        record(&rules, budget, stats);
        let Some(plan) = plan? else { return Ok((None, None)) };
        let stands_for =
            |real: &[u64], found: &[u64]| Ok(real == found || merges && orbit(&rules, real)?.contains(found));
        let path = wants_path.then(|| walker.follow_states(&plan.states, stands_for)).transpose()?;
        Ok((Some(Verdict { cost: plan.cost, best: plan.best }), path))
    }

    pub(super) fn census(
        &self,
        problem: &Problem,
        budget: &Budget,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<Vec<u64>> {
        if !matches!(self.options.algorithm, Algorithm::Auto | Algorithm::Bfs) {
            return Err(Diagnostic::error("states are counted by depth, which takes `bfs`")
                .hint("leave the algorithm to `auto`")
                .into());
        }
        (stats.algorithm, stats.can_spill) = (Algorithm::Bfs.name(), true);
        let starts = self.starts(&mut Walker::new(problem, budget), false)?;
        stats.end_phase("setup", budget.elapsed());
        let rules = self.rules(problem, budget)?;
        let query = Query {
            space: &rules,
            starts: &starts.states,
            budget,
            aim: Aim::Census,
            wants_path: false,
            threads: &|| self.free_threads(),
        };
        let layered = self.breadth_first(&query, None, room, stats);
        record(&rules, budget, stats);
        Ok(layered?.by_depth)
    }

    fn breadth_first(&self, query: &Query, cap: Option<u64>, room: Room, stats: &mut Stats) -> Evaluated<Layered> {
        if room != Room::Disk {
            return bfs::search(query, cap);
        }
        stats.remarks.push("memory was full, so the layers went to disk".to_owned());
        let folder = self.options.spill_folder.clone().unwrap_or_else(std::env::temp_dir);
        spill::search(query, cap, &folder, self.options.disk_cap())
    }

    /// The start states, as the successors of one state that does not exist.
    pub(super) fn starts(&self, walker: &mut Walker, trusts_hints: bool) -> Evaluated<Successors> {
        let (mut starts, mut count) = (Successors::default(), 0);
        for index in 0..walker.problem.choices.len() {
            let Some(position) = walker.start(index)? else { continue };
            let mut is_hopeless = false;
            for test in self.spec.hints.unsolvable.iter().filter(|_| trusts_hints) {
                walker.load(&position.state);
                is_hopeless |= walker
                    .machine
                    .test(test)
                    .map_err(|halt| walker.problem.in_context(halt, "in a hint", &position.state))?;
            }
            if !is_hopeless {
                starts.states.extend(position.state);
                count += 1;
            }
        }
        starts.ends.push(count);
        Ok(starts)
    }

    /// A search for the best value must visit every state, so it takes no hints.
    pub fn trusts_hints(&self) -> bool {
        !self.options.ignores_hints && self.spec.objective.is_none()
    }

    pub fn aim(&self) -> Aim {
        self.spec.objective.as_ref().map_or(Aim::Goal, |objective| Aim::Best {
            maximize: objective.maximize,
            at_goal: self.spec.goal.is_some(),
        })
    }

    /// The spec's limit on moves.
    pub fn move_cap(&self, walker: &mut Walker) -> Evaluated<Option<u64>> {
        let Some(limit) = &self.spec.move_limit else { return Ok(None) };
        let moves = walker.machine.int(limit)?;
        u64::try_from(moves)
            .map(Some)
            .map_err(|_| Diagnostic::error(format!("the limit of {moves} moves is negative")).at(limit.span).into())
    }
}

/// Whether some symmetry may apply to this case. Most boards have none, and then nothing is spent on them.
fn has_symmetry(walker: &mut Walker) -> Evaluated<bool> {
    for rule in &walker.problem.spec.hints.symmetries {
        let Some(Step::Choose(binder)) = rule.steps.first() else { return Ok(true) };
        let mut reads = binder.source.reads.iter().chain(binder.filter.iter().flat_map(|filter| &filter.reads));
        let mut applies = reads.any(|&slot| slot != binder.slot);
        if !applies {
            walker
                .machine
                .each::<Halt>(std::slice::from_ref(binder), &mut |_| Ok(!std::mem::replace(&mut applies, true)))?;
        }
        if applies {
            return Ok(true);
        }
    }
    Ok(false)
}

fn record(rules: &Rules, budget: &Budget, stats: &mut Stats) {
    (stats.backend, stats.bits) = (rules.name(), Some(rules.bits()));
    stats.remarks.extend(rules.remarks());
    stats.add_phase("compile", rules.compile_time());
    stats.end_phase("search", budget.elapsed());
}

/// Runs a search that goes by cost, within a cap on moves if there is one.
pub fn with_cap(query: &Query, cap: Option<u64>, search: impl Fn(&Query) -> Searched) -> Searched {
    let Some(most) = cap else { return search(query) };
    let capped = Capped { inner: query.space, most };
    let plan = search(&Query { space: &capped, starts: &capped.widened(query.starts), ..*query })?;
    Ok(plan.map(|plan| crate::search::Plan { states: capped.narrowed(&plan.states), ..plan }))
}
