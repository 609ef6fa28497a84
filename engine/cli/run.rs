//! `engine run`.

mod all;

use super::batch::{Manner, Printed};
use super::flags::{CaseName, Flags, Level};
use super::scale::{Scale, Task, spelled};
use super::{Ended, Status, files, progress, report, terminal};
use crate::lang::pddl::{self, Keeping};
use crate::lang::{Case, Diagnostic, Evaluated, Source, Spec, Value, printable};
use crate::limits::{Budget, Halt, Limit, locked};
use crate::model::HintKind;
use crate::solve::replay::{self, Path, Printout, Walker};
use crate::solve::{Algorithm, Answer, Options, Outcome, Solver, Stats, advice_on_unproved};
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// Solve each case, and print the spec's output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine run puzzles/log.puz puzzles/log/forest.in --path")]
pub struct Run {
    #[command(flatten)]
    level: Level,
    /// Add a line of move labels: empty for no moves, `-` for no solution
    #[arg(long)]
    path: bool,
    /// For PDDL, write the solution to this file, in the planning competition's format
    #[arg(long, value_name = "FILE", conflicts_with_all = ["no_path", "checkpoint"])]
    plan: Option<std::path::PathBuf>,
    /// Draw every step of the solution
    #[arg(long, conflicts_with = "json")]
    show: bool,
    /// Add a line of move labels for every best solution
    #[arg(long, conflicts_with_all = ["path", "show", "checkpoint", "hosts"])]
    all: bool,
    /// With --all, list at most this many
    #[arg(long, value_name = "N", requires = "all")]
    most: Option<std::num::NonZeroU64>,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
    /// With --json, leave `moves` null, which saves the memory of a path
    #[arg(long, requires = "json", conflicts_with_all = ["path", "all"])]
    no_path: bool,
    /// Say what ran, why, and how long each phase took
    #[arg(long)]
    stats: bool,
    /// Take this case alone, by its number from 1 or its title
    #[arg(long, value_name = "CASE")]
    case: Option<CaseName>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    scale: Scale,
    /// Take any solution that is proved to cost at most so many times the least
    #[arg(long, value_name = "FACTOR", value_parser = factor, conflicts_with_all = ["all", "hosts"])]
    within: Option<f64>,
    /// Find a solution soon, and improve it. At a limit, print the best so far
    #[arg(long, conflicts_with_all = ["all", "hosts"])]
    anytime: bool,
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.trim().parse().ok().filter(|factor: &f64| factor.is_finite() && *factor >= 1.0);
    factor.ok_or("expected a factor of at least 1, such as 1.5 for half as much again")
}

impl Run {
    pub(super) fn execute(self) -> Ended {
        // A list of solutions may be too long to hold, so its lines are printed as they come, one case at a time.
        let manner = Manner { only: self.case.as_ref(), is_parallel: !self.all || self.json, tells_titles: !self.json };
        let keeping = if self.all || self.show { Keeping::All } else { Keeping::Relevant };
        let (spec, entries) = (files::spec_of(&self.level, &self.flags, keeping)?, Mutex::new(BTreeMap::new()));
        if self.all && spec.game.is_some() {
            return Err(error!("--all lists the solutions of a puzzle, and this is a game")
                .hint("`analyze` rates each first move")
                .into());
        }
        if self.all && spec.valuation.is_some() {
            return Err(error!("--all lists the cheapest solutions, and this spec has `gain` or `roll`").into());
        } else if (self.path || self.show) && spec.has_chance() {
            return Err(error!("with `roll` there is no one path to show")
                .hint("`play` rolls the dice, and rates each choice")
                .into());
        }
        self.check_plan_file(&spec)?;
        let options = Options { within: self.within, is_anytime: self.anytime, ..self.flags.options() };
        let form =
            spelled("run", &[("path", self.path), ("show", self.show), ("json", self.json), ("no-path", self.no_path)]);
        let task =
            Task { spec: &spec, level: &self.level, flags: &self.flags, options, manner, form, has_stats: self.stats };
        let work = |solver: &Solver, case: &Case, budget: &Budget| {
            let answer = solver.run(
                case,
                budget,
                self.path || self.show || self.plan.is_some() || self.json && !self.no_path,
            )?;
            if let Some((file, path)) = self.plan.as_ref().zip(answer.path.as_ref()) {
                let has_unit_costs = path.turns.iter().all(|turn| turn.cost == 1);
                files::write(file, &pddl::plan(path.labels(), path.cost(), has_unit_costs))?;
            }
            let entry = answer.entry.clone();
            Ok((self.printed(answer, solver, case, budget)?, entry))
        };
        let keep = |number, entry| locked(&entries).extend(spec.summary.as_ref().map(|_| (number, entry)));
        let status = self.scale.each_case(task, &work, &keep)?;
        if spec.summary.is_none() || self.case.is_some() || !self.scale.prints() {
            return Ok(status);
        }
        let entries = std::mem::take(&mut *locked(&entries)).into_values().collect();
        self.summarize(&Solver::new(&spec, self.flags.options()), entries, status)
    }

    fn check_plan_file(&self, spec: &Spec) -> Result<(), Diagnostic> {
        let Some(file) = &self.plan else { return Ok(()) };
        let is_read = |source: &Source| same_file::is_same_file(file, &source.name).unwrap_or(false);
        if !spec.is_pddl {
            Err(error!("--plan is for PDDL").hint("--path prints the moves of a spec"))
        } else if spec.sources.files.iter().any(is_read) {
            Err(error!("the plan would replace {}, which it is made from", file.display()))
        } else {
            Ok(())
        }
    }

    /// A total that lacks a case would be wrong.
    fn summarize(&self, solver: &Solver, entries: Vec<Value>, status: Status) -> Ended {
        let made = (status == Status::Answered).then(|| solver.summary(&self.flags.settings(), entries));
        let (summary, status) = match made {
            Some(Ok(summary)) => (summary.unwrap_or_default(), status),
            Some(Err(Halt::Fault(fault))) => return Err(fault.into()),
            Some(Err(Halt::Limit(limit))) => (Printout::of("stopped".to_owned()), report::status_of(limit)),
            None => (Printout::of("stopped".to_owned()), status),
        };
        let line = if self.json { format!("{}\n", json!({ "summary": summary.text })) } else { summary.lines() };
        terminal::print(&terminal::guarded(&line));
        Ok(status)
    }

    fn printed(
        &self,
        mut answer: Answer,
        solver: &Solver,
        case: &Case,
        budget: &Budget,
    ) -> Result<Printed, Diagnostic> {
        answer.path.take_if(|_| self.no_path);
        let labels = answer.path.iter().flat_map(Path::labels);
        if let Err(limit) = budget.room_for(labels.map(|label| report::ITEM_BYTES + 3 * label.len()).sum()) {
            answer = Answer::stopped(limit, answer.stats);
        }
        let mut printed = Printed { results: String::new(), notes: Vec::new(), status: Status::Answered };
        let warnings = answer.stats.warnings().map(|warning| solver.explained(warning.clone(), case));
        printed.notes.extend(warnings.map(|warning| terminal::rendered(&warning)));
        printed.results = if self.json {
            format!("{}\n", as_json(case, &answer, &solver.options))
        } else {
            terminal::guarded(&answer.output.lines()).into_owned()
        };
        if self.all {
            let listing = all::Listing { solver, case, budget, most: self.most.map_or(u64::MAX, u64::from) };
            listing.add_to(&mut printed, answer.outcome, self.json.then(|| as_json(case, &answer, &solver.options)))?;
        }
        if self.path && !self.json {
            let labels =
                answer.path.as_ref().map_or("-".to_owned(), |path| path.labels().collect::<Vec<_>>().join(" "));
            printed.results += &format!("{}\n", terminal::guarded(&labels));
        }
        let mut stop = if let Outcome::Stopped(limit) = answer.outcome { Some(limit) } else { None };
        if let (true, Some(path)) = (self.show, &answer.path) {
            match draw_steps(solver, case, path, budget, &mut printed.results) {
                Err(Halt::Fault(fault)) => return Err(solver.explained(fault, case)),
                Err(Halt::Limit(limit)) => stop = Some(limit),
                Ok(()) => {}
            }
        }
        if let Some(limit) = stop {
            printed.notes.push(stopped_note(solver, case, limit, &answer.stats));
            printed.status = report::status_of(limit);
        }
        if let (Some(gap), Outcome::Solved(verdict)) = (answer.stats.gap, answer.outcome) {
            printed.notes.push(report::gap(case.number, verdict, gap, &solver.options, &answer.stats));
            printed.status = gap.limit.map_or(printed.status, report::status_of);
        }
        let is_slow = printed.status != Status::Answered || progress::was_slow_unseen(answer.stats.time());
        if !answer.stats.unproved.is_empty() && (is_slow || self.stats) {
            printed.notes.push(format!("note: {}", advice_on_unproved(&answer.stats.unproved)));
        }
        if self.stats {
            printed.notes.extend(report::stats_lines(case.number, &answer.stats));
        }
        Ok(printed)
    }
}

/// What the search had shown when it was stopped, and what could help.
fn stopped_note(solver: &Solver, case: &Case, limit: Limit, stats: &Stats) -> String {
    let (spec, options) = (&solver.spec, &solver.options);
    let progress = match (&spec.objective, report::assumptions(&stats.assumes)) {
        (Some(_), _) => "the best value is not known until the search has ended".to_owned(),
        (None, None) => format!("lower bound: any solution costs at least {}", stats.bound),
        (None, Some(assumed)) => format!("lower bound: any solution costs at least {}\n  {assumed}", stats.bound),
    };
    let causes = report::slow_parts(limit, stats);
    let advice = match spec.objective {
        _ if limit == Limit::Time && !report::has_searched_long(stats) => "",
        _ if stats.bits.is_none()
            || spec.is_pddl
            || spec.game.is_some()
            || spec.valuation.is_some()
            || !spec.asked.is_empty()
            || limit == Limit::Interrupted =>
        {
            ""
        }
        _ if options.approximates() || options.peers.is_some() => "",
        _ if options.derives_nothing => ", or leave out --no-derive",
        _ if options.ignores_hints && !HintKind::of(spec).is_empty() => ", or leave out --no-hints",
        _ if options.algorithm != Algorithm::Auto => ", or leave the algorithm to `auto`",
        Some(_) if spec.hints.best.is_none() && spec.move_limit.is_none() => {
            ", or give the spec a `hint best`, and add --trust-hints"
        }
        None if spec.hints.bounds.is_empty() && spec.hints.dead.is_empty() => {
            ", or give the spec a `hint bound` or a `hint dead`"
        }
        _ => "",
    };
    report::stopped(case.number, limit, options, stats.states, stats.time().as_secs_f64(), &(progress + &causes))
        + advice
}

fn as_json(case: &Case, answer: &Answer, options: &Options) -> serde_json::Value {
    let status = match answer.outcome {
        Outcome::Solved(_) => "solved",
        Outcome::Unsolvable => "unsolvable",
        Outcome::Stopped(_) => "stopped",
    };
    let verdict = answer.verdict();
    let mut object = json!({
        "case": case.number,
        "title": case.title,
        "status": status,
        "cost": answer.cost(),
        "best": verdict.and_then(|verdict| verdict.best),
        "winner": verdict.and_then(|verdict| replay::winner(&case.spec, verdict.best?)),
        "moves": answer.path.as_ref().map(|path| path.labels().collect::<Vec<_>>()),
        "output": answer.output.text,
        "limit": answer.limit().map(Limit::name),
        "lower_bound": answer.lower_bound().filter(|_| verdict.is_none() || options.approximates()),
        "optimal": answer.is_optimal(),
        "assumes": answer.stats.assumes,
        "stats": report::stats_json(&answer.stats),
    });
    if options.approximates() {
        let proved = verdict.and_then(|verdict| verdict.best);
        object["best_bound"] = json!(answer.stats.gap.map_or(proved, |gap| gap.best_possible));
    }
    object
}

fn draw_steps(solver: &Solver, case: &Case, path: &Path, budget: &Budget, out: &mut String) -> Evaluated<()> {
    let problem = solver.problem(case, budget)?;
    let (mut walker, in_color) = (Walker::new(&problem, budget), terminal::wants_color(&std::io::stdout()));
    let opening =
        (path.start_label.as_ref().map_or("start".to_owned(), |label| format!("start: {label}")), &path.start);
    let steps = path.turns.iter().enumerate().map(|(at, turn)| (format!("{}. {}", at + 1, turn.label), &turn.to));
    for (heading, position) in std::iter::once(opening).chain(steps) {
        budget.poll()?;
        *out += &format!("\n{}\n{}\n", printable(&heading), terminal::picture(&walker.draw(position)?, in_color));
    }
    Ok(())
}
