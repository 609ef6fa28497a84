//! How the work of a search grows with its lower bound.

use crate::search::Progress;

/// Plans are compared on the way to a bound that would take the leader this many times its work so far.
const LOOKAHEAD: f64 = 4.0;
/// Growth is measured from a point that took so many times fewer steps.
const GROWTH_SPAN: f64 = 8.0;
/// Fewer steps than this say nothing about growth.
const LEAST_STEPS: f64 = 100.0;

/// The steps after which a search had proved each lower bound.
#[derive(Default)]
pub struct Curve {
    points: Vec<(u64, f64)>,
    /// The steps that it has taken, and those that it is about to.
    spent: f64,
    pub upcoming: f64,
}

impl Curve {
    pub fn note(&mut self, progress: Progress, steps: f64, weight: f64) {
        (self.spent, self.upcoming) = (self.spent + steps, progress.upcoming as f64 * weight);
        if self.points.last().is_none_or(|&(bound, _)| progress.bound > bound) {
            self.points.push((progress.bound, self.spent.max(LEAST_STEPS)));
        }
    }

    /// The steps so far, with a part of those that are only foreseen.
    pub fn projected(&self) -> f64 {
        self.spent + self.upcoming / 2.0
    }

    /// Its steps to a bound that lies some way ahead, as a share of those that the leader still needs to get there.
    pub fn share_of(&self, leader: &Curve, steps: f64, step_cost: Option<u64>) -> f64 {
        let stride = self.stride().max(leader.stride()).or(step_cost).unwrap_or(1);
        let target = leader.target(steps, stride).max(self.bound().saturating_add(stride));
        self.steps_to(target, stride) / (leader.steps_to(target, stride) - leader.spent).max(1.0)
    }

    pub fn bound(&self) -> u64 {
        self.points.last().map_or(0, |&(bound, _)| bound)
    }

    /// By how much the bound last rose.
    fn stride(&self) -> Option<u64> {
        self.points.windows(2).map(|two| two[1].0 - two[0].0).next_back()
    }

    /// How many times as many steps as another it takes, at the highest bound where the two can be compared.
    pub fn lag_behind(&self, other: &Curve) -> f64 {
        let (least, are_level) = (self.bound().min(other.bound()), self.bound() == other.bound());
        let steps = |curve: &Curve| {
            let point = curve.points.iter().find(|&&(bound, _)| bound > least || are_level && bound == least);
            point.map_or(curve.spent + curve.upcoming, |&(_, steps)| steps)
        };
        steps(self) / steps(other)
    }

    /// The first bound that would take several times these steps to prove. Plans are compared by their way to there.
    fn target(&self, steps: f64, stride: u64) -> u64 {
        let mut bounds =
            (1..32).map(|power| self.bound().saturating_add(stride.saturating_mul((1.5f64.powi(power) as u64).max(1))));
        bounds
            .find(|&bound| self.steps_to(bound, stride) >= LOOKAHEAD * steps)
            .unwrap_or(self.bound().saturating_add(stride))
    }

    /// The steps that proving a higher bound would take in all, if they go on growing as they lately have.
    ///
    /// Steps grow by a factor for each unit of the bound. That is measured from an earlier point to the last, and to the
    /// next, which takes at least the steps spent and foreseen. The forecast is the greater of those from the two.
    fn steps_to(&self, target: u64, stride: u64) -> f64 {
        let Some(&last) = self.points.last() else { return f64::INFINITY };
        let next = (last.0.saturating_add(self.stride().unwrap_or(stride)), self.spent + self.upcoming);
        let earlier = self.points.iter().rev().find(|(_, own)| GROWTH_SPAN * own <= last.1).unwrap_or(&self.points[0]);
        let rate_to = |bound: u64, steps: f64| (steps / earlier.1).ln() / (bound - earlier.0).max(1) as f64;
        let rate = rate_to(last.0, last.1).max(rate_to(next.0, next.1.max(last.1)));
        let forecast = |(bound, steps): (u64, f64)| steps * (rate * target.saturating_sub(bound) as f64).exp();
        forecast(last).max(forecast(next))
    }
}
