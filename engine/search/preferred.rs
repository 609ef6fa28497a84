//! Greedy best-first search with preferred moves, for a guess that takes long (Richter and Helmert, 2009). A state waits
//! under its parent's guess, and gets its own only once it is taken.

use super::store::{Interner, PagedList};
use super::weighted_astar::solution_along;
use super::{Measure, Query, Searched, Successors, Tally};
use crate::limits::Halt;
use std::collections::{BTreeMap, VecDeque};

/// The turns that the queue of preferred states gains with each best guess yet.
const BOOST: i64 = 1000;
const NO_PARENT: u32 = u32::MAX;

pub trait Guide {
    /// Less is nearer to a goal. `None` only if none can be reached.
    fn guess(&mut self, state: &[u64]) -> Option<i64>;

    /// Of a successor of the state that was last guessed.
    fn prefers(&self, next: &[u64]) -> bool;
}

#[derive(Default)]
struct Queue {
    by_guess: BTreeMap<i64, VecDeque<u32>>,
    turns: i64,
}

impl Queue {
    fn pop(&mut self) -> Option<u32> {
        let mut least = self.by_guess.first_entry()?;
        let number = least.get_mut().pop_front();
        if least.get().is_empty() {
            least.remove();
        }
        self.turns += 1;
        number
    }
}

struct Frontier {
    states: Interner,
    parents: PagedList<u32>,
    is_closed: PagedList<u8>,
    /// Of all states, and of the preferred ones.
    queues: [Queue; 2],
}

/// `Ok(None)` proves that there is no solution.
pub async fn search(query: &Query<'_>, guide: &mut dyn Guide) -> Searched {
    let (space, mut tally, mut goals, mut best) = (query.space, Tally::new(query), Vec::new(), i64::MAX);
    let (states, parents, is_closed) = (Interner::new(space.words()), PagedList::new(), PagedList::new());
    let (mut frontier, mut successors) =
        (Frontier { states, parents, is_closed, queues: Default::default() }, Successors::default());
    frontier.open(query, NO_PARENT, query.starts, 0, |_| false)?;
    while let Some(number) = frontier.take() {
        query.budget.poll()?;
        let state = frontier.states.state(number);
        space.measure(Measure::Goal, state, &mut goals)?;
        if goals[0] != 0 {
            let parent = |&child: &u32| Some(frontier.parents[child as usize]).filter(|&up| up != NO_PARENT);
            let backwards = Vec::from_iter(std::iter::successors(Some(number), parent));
            return solution_along(space, &frontier.states, &backwards).map(Some);
        }
        let Some(guess) = guide.guess(state) else { continue };
        if guess < best {
            (best, frontier.queues[1].turns) = (guess, frontier.queues[1].turns - BOOST);
        }
        space.expand(state, &mut successors)?;
        frontier.open(query, number, &successors.states, guess, |next| guide.prefers(next))?;
        if tally.add(&successors) {
            tally.report(0).await?;
        }
    }
    Ok(None)
}

impl Frontier {
    /// Closes the best state of the queue that has had the fewest turns.
    fn take(&mut self) -> Option<u32> {
        loop {
            let waiting = self.queues.iter_mut().filter(|queue| !queue.by_guess.is_empty());
            let number = waiting.min_by_key(|queue| queue.turns)?.pop()?;
            if std::mem::replace(&mut self.is_closed[number as usize], 1) == 0 {
                return Some(number);
            }
        }
    }

    fn open(
        &mut self,
        query: &Query,
        parent: u32,
        states: &[u64],
        guess: i64,
        prefers: impl Fn(&[u64]) -> bool,
    ) -> Result<(), Halt> {
        for state in states.chunks_exact(query.space.words()) {
            let (number, is_new) = self.states.intern(state, query.budget)?;
            if is_new {
                self.parents.append(&[parent], query.budget)?;
                self.is_closed.append(&[0], query.budget)?;
                query.budget.count(1)?;
            }
            if self.is_closed[number as usize] == 0 {
                let queues = &mut self.queues[..1 + usize::from(prefers(state))];
                queues.iter_mut().for_each(|queue| queue.by_guess.entry(guess).or_default().push_back(number));
            }
        }
        Ok(())
    }
}
