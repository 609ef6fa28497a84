//! Numbers that are known to lie between two floats.

use super::elimination::Numbers;
use crate::limits::Halt;

/// The least and the greatest that it may be.
pub type Interval = [f64; 2];

/// Arithmetic that rounds outwards.
pub struct Intervals;

fn spanning(results: [f64; 4]) -> Interval {
    [
        results.into_iter().fold(f64::INFINITY, f64::min).next_down(),
        results.into_iter().fold(f64::NEG_INFINITY, f64::max).next_up(),
    ]
}

impl Numbers for Intervals {
    type Number = Interval;

    fn of(&self, number: i64) -> Interval {
        if number.unsigned_abs() < 1 << f64::MANTISSA_DIGITS {
            [number as f64; 2]
        } else {
            spanning([number as f64; 4])
        }
    }

    fn add(&self, a: Interval, b: Interval) -> Interval {
        if a == [0.0; 2] { b } else { [(a[0] + b[0]).next_down(), (a[1] + b[1]).next_up()] }
    }

    fn multiply(&self, a: Interval, b: Interval) -> Interval {
        if a == [0.0; 2] || b == [0.0; 2] {
            [0.0; 2]
        } else {
            spanning([a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]])
        }
    }

    fn inverse(&self, [low, high]: Interval) -> Result<Interval, Halt> {
        (low > 0.0).then_some(()).ok_or_else(|| error!("a chance here is too small to work with"))?;
        Ok([(1.0 / high).next_down(), (1.0 / low).next_up()])
    }
}
