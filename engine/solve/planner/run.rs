//! One plan's search under way, with a record of how its work has grown.

use super::curve::Curve;
use crate::lang::Diagnostic;
use crate::limits::{Budget, Halt, Limit};
use crate::model::Basis;
use crate::model::derived::Orbits;
use crate::search::{Pausable, Progress, Searched, Solution, resume};
use crate::solve::algorithms::Method;
use crate::solve::job::{Extras, Job};
use crate::solve::search::{Attempt, Search};

/// The steps that a state expanded or generated counts as, in a search that a heuristic guides.
pub const GUIDED_WEIGHT: f64 = 5.5;
/// Where a spec has very many moves, as a planning task has, so many add a step.
const MOVES_A_STEP: usize = 256;

pub enum Status {
    Running(Progress),
    Done(Option<Solution>),
    Stopped(Limit),
    Failed(Diagnostic),
}

pub struct Run<'r> {
    pub attempt: Attempt,
    pub curve: Curve,
    search: Pausable<'r, Searched>,
    budget: &'r Budget,
    weight: f64,
    /// What a trial does before its first report says nothing of how its work grows.
    is_setting_up: bool,
}

/// About how many steps a plan takes for each state that it expands or generates.
fn weight(Attempt { plan, learned, .. }: &Attempt) -> f64 {
    let merging = learned.orbits().filter(|_| plan.symmetry == Basis::Proved).map_or(0.0, Orbits::price);
    merging
        + match plan.method.value {
            Method::MemolessIdastar => 1.5,
            Method::Bfs => 0.8,
            Method::Sweep => 0.2,
            Method::Bidirectional if learned.predecessors().is_none() => 1.8,
            _ if plan.heuristic.are_any() => GUIDED_WEIGHT,
            _ => 5.0,
        }
}

pub fn weight_of_moves(search: &Search) -> f64 {
    (search.problem.spec.moves.len() / MOVES_A_STEP) as f64
}

impl<'r> Run<'r> {
    pub fn new(search: &'r Search<'r>, attempt: Attempt) -> Run<'r> {
        Run::begun(search, attempt, false)
    }

    /// It leaves nothing in a checkpoint, and begins at a bound of 0, to show how its work grows.
    pub fn trial(search: &'r Search<'r>, attempt: Attempt) -> Run<'r> {
        Run::begun(search, attempt, true)
    }

    fn begun(search: &'r Search<'r>, attempt: Attempt, is_trial: bool) -> Run<'r> {
        let (own, solve) = (attempt.clone(), async move |job: &Job| {
            let job =
                if is_trial { Job { extras: Extras { least: None, ..job.extras }, ..*job }.aside() } else { *job };
            job.solve().await
        });
        let paused = Box::pin(async move { search.with_job(&own, solve).await });
        let weight = weight(&attempt) + weight_of_moves(search);
        Run { attempt, curve: Curve::default(), search: paused, budget: search.budget, weight, is_setting_up: is_trial }
    }

    /// Whether a trial is the very search that a leader would be, so that it can go on as one.
    pub fn can_lead(&self) -> bool {
        matches!(
            self.attempt.plan.method.value,
            Method::Dijkstra | Method::Astar | Method::Bidirectional | Method::BranchAndBound
        )
    }

    /// Goes on to its next report, and then until it has had about so many steps in all. Adds what it takes to `spent`.
    pub fn step(&mut self, until: f64, spent: &mut f64) -> Status {
        let Run { attempt, curve, search, budget, weight, is_setting_up } = self;
        let (weight, mut counted, mut last) = (*weight, budget.work(), Progress::default());
        let (learned, mut relaxed) = (&attempt.learned, attempt.learned.relaxed_steps());
        let mut steps = || {
            let steps = budget.work().saturating_sub(std::mem::replace(&mut counted, budget.work())) as f64 * weight;
            let steps = steps + learned.relaxed_steps() - std::mem::replace(&mut relaxed, learned.relaxed_steps());
            *spent += steps;
            steps
        };
        let ended = resume(search.as_mut(), |progress| {
            let steps = steps();
            curve.note(progress, if std::mem::take(is_setting_up) { 0.0 } else { steps }, weight);
            last = progress;
            curve.projected() < until
        });
        steps();
        match ended {
            None => Status::Running(last),
            Some(Ok(found)) => Status::Done(found),
            Some(Err(Halt::Limit(limit))) => Status::Stopped(limit),
            Some(Err(Halt::Fault(fault))) => Status::Failed(fault),
        }
    }
}
