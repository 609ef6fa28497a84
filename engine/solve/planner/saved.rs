//! The best solution so far, as a checkpoint keeps it: a line of labels, which means the same to every build.

use crate::checkpoint::Log;
use crate::lang::Evaluated;
use crate::model::Task;
use crate::search::{Aim, Solution};
use crate::solve::replay::{Played, Walker};
use crate::solve::search::Search;

impl Search<'_> {
    /// A solution whose labels cannot be made is not kept. It would not be printed either.
    pub(super) fn save_solution(&self, found: &Solution, log: &mut Log) {
        if let Ok(path) = Walker::new(self.problem, self.budget).follow_states(&found.states) {
            log.write(&[], path.labels().collect::<Vec<_>>().join(" ").as_bytes());
        }
    }

    pub(super) fn saved_solution(&self, log: &Log) -> Option<Solution> {
        let labels = String::from_utf8(log.body(log.entries.last()?).ok()?).ok()?;
        let found = self.budget.off_the_clock(|| self.replayed(&labels)).ok().flatten();
        if found.is_none() {
            let message =
                format!("the solution in the checkpoint {} does not replay, so it is not used", log.path.display());
            self.checkpoint.iter().for_each(|kept| kept.checkpoint.warn_once("solution", message.clone()));
        }
        found
    }

    /// `None` unless the labels are those of a solution.
    fn replayed(&self, labels: &str) -> Evaluated<Option<Solution>> {
        let (mut walker, mut labels) = (Walker::new(self.problem, self.budget), labels.split_whitespace());
        let wanted = self.problem.spec.start.label.as_ref().and_then(|_| labels.next());
        let mut starts = walker.starts()?.into_iter();
        let is_wanted = |(index, _): &(usize, _)| walker.start_label(*index).is_ok_and(|own| own.as_deref() == wanted);
        let Some((_, mut position)) = starts.find(is_wanted) else { return Ok(None) };
        let (mut found, mut moves) = (Solution { cost: 0, states: position.state.clone(), best: None }, 0);
        for label in labels {
            let Played::Made(turn) = walker.play(&position, label)? else { return Ok(None) };
            found.states.extend(&turn.to.state);
            (found.cost, moves, position) = (found.cost.saturating_add(turn.cost), moves + 1, turn.to);
        }
        if self.problem.spec.goal.is_some() && !walker.is_goal(&position.state)?
            || self.question.cap.is_some_and(|cap| moves > cap)
        {
            return Ok(None);
        }
        found.best =
            (self.question.aim != Aim::Goal).then(|| walker.number(Task::Objective, &position.state)).transpose()?;
        Ok(Some(found))
    }
}
