//! What a search may ask of a state.

/// The bound of a state from which no goal can be reached.
pub const DEAD: i64 = i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Moves,
    /// The states that the symmetries give.
    Images,
    Measure(Measure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// 1 for a goal, and otherwise 0.
    Goal,
    /// 1 if a hint says that no goal can be reached, and otherwise 0.
    Dead,
    /// A cost that no way to a goal is below: at least 0, and `DEAD` if there is no way.
    Bound,
    /// The value to maximize or minimize.
    Objective,
}

impl Task {
    pub const COUNT: usize = 6;

    #[inline]
    pub fn index(self) -> usize {
        match self {
            Task::Moves => 0,
            Task::Images => 1,
            Task::Measure(what) => 2 + what as usize,
        }
    }
}
