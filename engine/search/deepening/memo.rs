//! A transposition table, which keeps the least cost at which each state was entered.
//!
//! A state is passed over if it was entered more cheaply, or as cheaply in this pass. Once the memo is full, another is
//! passed over only if it lies on its own path. Either way every pass ends, and so does a search with no solution.

use super::{Node, Stack};
use crate::limits::{Budget, Limit};
use crate::search::store::{Interner, PagedList, same};
use crate::search::{DEAD, Query};

pub struct Memo {
    states: Interner,
    /// The least cost of entering each state, and the last pass that did.
    entries: PagedList<[u64; 2]>,
    capacity: usize,
    pass: u64,
}

impl Memo {
    pub fn new(query: &Query, capacity: usize) -> Memo {
        let words = query.space.words();
        let affordable = query.budget.limits.max_memory.map_or(usize::MAX, |cap| cap as usize / 2 / (8 * words + 64));
        Memo { states: Interner::new(words), entries: PagedList::new(), capacity: capacity.min(affordable), pass: 0 }
    }

    pub fn begin_pass(&mut self) {
        self.pass += 1;
    }

    /// Makes dead the bound of each offered state that is to be passed over, and remembers those that will be entered.
    pub fn drop_repeats(
        &mut self,
        query: &Query,
        (states, nodes): (&[u64], &[Node]),
        bounds: &mut [i64],
        stack: &Stack,
        [threshold, next_threshold]: [u64; 2],
    ) -> Result<(), Limit> {
        let offered = || states.chunks_exact(query.space.words()).zip(nodes);
        for ((state, _), _) in offered().zip(&*bounds).filter(|((_, node), bound)| node.estimate(**bound) <= threshold)
        {
            self.states.prefetch(state);
        }
        for ((state, node), bound) in
            offered().zip(bounds).filter(|((_, node), bound)| node.estimate(**bound) < next_threshold)
        {
            let known = self.states.find(state).map(|number| number as usize);
            let is_repeat = match known.map(|number| self.entries[number]) {
                Some([least, pass]) => least < node.cost || least == node.cost && pass == self.pass,
                None => self.is_full() && stack.ancestors(node.parent, state.len()).any(|earlier| same(earlier, state)),
            };
            if is_repeat {
                *bound = DEAD;
            } else if node.estimate(*bound) <= threshold {
                self.remember(known, state, node.cost, query.budget)?;
            }
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.entries.len() >= self.capacity
    }

    fn remember(&mut self, known: Option<usize>, state: &[u64], cost: u64, budget: &Budget) -> Result<(), Limit> {
        match known {
            Some(number) => self.entries[number] = [cost, self.pass],
            None if self.is_full() => {}
            None => {
                match self.entries.append(&[[cost, self.pass]], budget).and_then(|()| self.states.intern(state, budget))
                {
                    Err(Limit::Memory) => self.capacity = self.states.len(),
                    interned => interned.map(drop)?,
                }
            }
        }
        Ok(())
    }
}
