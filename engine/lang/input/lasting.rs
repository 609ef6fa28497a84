//! The value of each `let` in the latest case. One that reads the same constants again, such as a list of primes, need
//! not be worked out again.

use crate::lang::{Board, Constants, Expr, Value, are_same};

struct Latest {
    board: Option<Board>,
    /// The constants that it read, with their values.
    read: Vec<(usize, Value)>,
    value: Value,
}

/// By constant.
#[derive(Default)]
pub struct Lasting(Vec<Option<Latest>>);

impl Lasting {
    /// The value, if it would be the same now. Either way it is no longer kept.
    pub fn take(&mut self, constant: usize, now: &Constants) -> Option<Value> {
        let latest = self.0.get_mut(constant)?.take()?;
        let is_alike =
            latest.board == now.board && latest.read.iter().all(|(at, value)| are_same(value, &now.values[*at]));
        is_alike.then_some(latest.value)
    }

    pub fn keep(&mut self, constant: usize, expr: &Expr, now: &Constants) {
        let mut read = Vec::new();
        expr.constants_read(&mut read);
        let read = read.into_iter().map(|at| (at, now.values[at].clone())).collect();
        self.0.resize_with(now.values.len(), || None);
        self.0[constant] = Some(Latest { board: now.board, read, value: now.values[constant].clone() });
    }
}
