//! A breadth-first walk over positions. Each state is met once, with its pieces named as the first way to it left them.

use super::Node;
use crate::limits::{Budget, Limit};
use crate::search::store::Interner;
use crate::solve::replay::{Position, Walker};
use std::collections::VecDeque;

pub struct Tour<'b> {
    seen: Interner,
    waiting: VecDeque<(Node, Position)>,
    budget: &'b Budget,
}

impl<'b> Tour<'b> {
    pub fn new(walker: &Walker, budget: &'b Budget) -> Tour<'b> {
        Tour { seen: Interner::new(walker.problem.layout.words), waiting: VecDeque::new(), budget }
    }

    /// The state's number on this tour. Numbers count from 0, in the order of the visits.
    pub fn add(&mut self, position: &Position) -> Result<Node, Limit> {
        let (number, is_new) = self.seen.intern(&position.state, self.budget)?;
        self.waiting.extend(is_new.then(|| (number, position.clone())));
        Ok(number)
    }

    pub fn visit(&mut self) -> Result<Option<(Node, Position)>, Limit> {
        self.budget.poll()?;
        Ok(self.waiting.pop_front())
    }
}
