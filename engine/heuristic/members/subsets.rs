//! `keeps any N`: the cost of the puzzle with only a few members of a set left, for every such few.

use super::split::{MAX_MEMBERS, Split, choose};
use crate::lang::Evaluated;
use crate::limits::Budget;
use crate::search::graph::CostTable;
use crate::search::store::{Pages, append, prefetch};
use crate::search::{DEAD, Space, Successors};

/// The most members that are taken together.
pub const MAX_TOGETHER: usize = 4;
const MAX_STATES: usize = 1 << 25;
const BATCH: usize = 64;
/// The entry of a dead state.
const NO_WAY: u8 = u8::MAX;

pub struct Subsets {
    split: Split,
    /// `offsets[k][m]` is what member `m` adds to an index as the `k`th least: subsets are numbered with no gaps.
    offsets: Vec<Vec<usize>>,
    entries: Pages,
    /// What one in an entry stands for. Costs are rounded down to fit a byte.
    unit: i64,
}

impl Subsets {
    /// The least costs to a goal, with 0 for what no start leads to. `None` if the table would be too large.
    pub fn new(
        split: &Split,
        together: usize,
        space: &dyn Space,
        starts: &[u64],
        budget: &Budget,
    ) -> Evaluated<Option<Subsets>> {
        let Some(length) = split.entries(together) else { return Ok(None) };
        let thinned = split.thinned(starts, space.words(), together, budget)?;
        let Some(table) = CostTable::new(space, &thinned, MAX_STATES, budget)? else { return Ok(None) };
        let mut subsets = Subsets::zeroed(split, together, length, budget)?;
        let greatest = table.costs.iter().copied().filter(|&cost| cost != DEAD).max().unwrap_or(0);
        subsets.unit = greatest / i64::from(NO_WAY) + 1;
        for (state, &cost) in table.states.states().chunks(space.words()).zip(&table.costs) {
            if let Some(index) = subsets.index(state) {
                subsets.entries_mut()[index] = if cost == DEAD { NO_WAY } else { (cost / subsets.unit) as u8 };
            }
        }
        Ok(Some(subsets))
    }

    /// The fewest moves from a start, for a search that goes backwards. What no start leads to is dead.
    pub fn from_starts(
        split: &Split,
        together: usize,
        space: &dyn Space,
        starts: &[u64],
        budget: &Budget,
    ) -> Evaluated<Option<Subsets>> {
        let Some(length) = split.entries(together) else { return Ok(None) };
        let (mut subsets, words) = (Subsets::zeroed(split, together, length, budget)?, space.words());
        subsets.entries_mut().fill(NO_WAY);
        let (mut layer, mut successors, mut depth) = (Vec::new(), Successors::default(), 0);
        subsets.enter(&split.thinned(starts, words, together, budget)?, words, depth, &mut layer);
        while !layer.is_empty() {
            depth += 1;
            if depth / subsets.unit == i64::from(NO_WAY) {
                subsets.double_unit();
            }
            for batch in std::mem::take(&mut layer).chunks(BATCH * words) {
                space.expand(batch, &mut successors)?;
                subsets.enter(&successors.states, words, depth, &mut layer);
                budget.poll()?;
            }
        }
        Ok(Some(subsets))
    }

    fn zeroed(split: &Split, together: usize, length: usize, budget: &Budget) -> Evaluated<Subsets> {
        let offsets = |rank| (0..split.places).map(|member| choose(member, rank) << split.rest_bits).collect();
        let entries = Pages::zeroed(length.div_ceil(8), budget)?;
        Ok(Subsets { split: split.clone(), offsets: (1..=together).map(offsets).collect(), entries, unit: 1 })
    }

    fn entries_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.entries)
    }

    /// `None` unless the state has as many members as the table keeps.
    #[inline(always)]
    fn index(&self, state: &[u64]) -> Option<usize> {
        let (mut count, mut first) = (0, 0);
        let rest = self.split.visit(state, |member| {
            first += self.offsets.get(count).map_or(0, |offsets| offsets[member]);
            count += 1;
        });
        (count == self.offsets.len()).then_some(first + rest)
    }

    /// Gives this cost to the states that have none, and appends those.
    fn enter(&mut self, states: &[u64], words: usize, cost: i64, fresh: &mut Vec<u64>) {
        let fetched = |state| self.index(state).inspect(|index| prefetch(&self.entries, index / 8));
        let indexes: Vec<Option<usize>> = states.chunks_exact(words).map(fetched).collect();
        let (entry, entries) = ((cost / self.unit) as u8, self.entries_mut());
        for (state, index) in states.chunks_exact(words).zip(indexes) {
            if let Some(index) = index.filter(|&index| entries[index] == NO_WAY) {
                entries[index] = entry;
                append(fresh, state);
            }
        }
    }

    fn double_unit(&mut self) {
        self.unit *= 2;
        self.entries_mut().iter_mut().for_each(|entry| *entry = if *entry == NO_WAY { NO_WAY } else { *entry / 2 });
    }

    pub fn raise(&self, states: &[u64], words: usize, bounds: &mut [i64]) {
        let (entries, mut members): (&[u8], _) = (bytemuck::cast_slice(&self.entries), [0; MAX_MEMBERS]);
        for (state, bound) in states.chunks_exact(words).zip(bounds) {
            let ((members, rest), mut greatest) = (self.split.read(state, &mut members), 0);
            self.each_subset(members, |first| greatest = entries[first + rest].max(greatest));
            *bound = self.bound(greatest).max(*bound);
        }
    }

    /// Adds the costs of all the subsets. The greatest alone shows no progress until the farthest members have moved.
    pub fn add_all(&self, states: &[u64], words: usize, guesses: &mut [i64]) {
        let (entries, mut members): (&[u8], _) = (bytemuck::cast_slice(&self.entries), [0; MAX_MEMBERS]);
        for (state, guess) in states.chunks_exact(words).zip(guesses) {
            let ((members, rest), mut greatest, mut sum) = (self.split.read(state, &mut members), 0, 0);
            self.each_subset(members, |first| {
                greatest = entries[first + rest].max(greatest);
                sum += i64::from(entries[first + rest]);
            });
            *guess = if greatest == NO_WAY || *guess == DEAD { DEAD } else { guess.saturating_add(sum).min(DEAD - 1) };
        }
    }

    /// Appends the state's bound for every value of the rest, which must be a byte at most, unless the state is dead.
    pub fn row(&self, state: &[u64], out: &mut Vec<i64>) {
        let (entries, mut members): (&[u8], _) = (bytemuck::cast_slice(&self.entries), [0; MAX_MEMBERS]);
        let ((members, rest), mut greatest) = (self.split.read(state, &mut members), 0);
        self.each_subset(members, |first| greatest = entries[first + rest].max(greatest));
        if greatest != NO_WAY {
            let row = &mut [0; 256][..1 << self.split.rest_bits];
            self.each_subset(members, |first| {
                row.iter_mut().zip(&entries[first..]).for_each(|(most, &own)| *most = own.max(*most))
            });
            out.extend(row.iter().map(|&greatest| self.bound(greatest)));
        }
    }

    fn bound(&self, entry: u8) -> i64 {
        if entry == NO_WAY { DEAD } else { i64::from(entry) * self.unit }
    }

    /// Visits the index of the first entry of each subset of the members.
    #[inline(always)]
    fn each_subset(&self, members: &[usize], mut visit: impl FnMut(usize)) {
        // A rank that the table lacks is passed through once, with all the members left for the ranks below it.
        let choices = |rank: usize, below: usize| {
            let offsets = self.offsets.get(rank);
            let range = if offsets.is_some() { rank..below } else { below..below + 1 };
            range.map(move |at| (at, offsets.map_or(0, |offsets| offsets[members[at]])))
        };
        for (fourth, a) in choices(3, members.len()) {
            for (third, b) in choices(2, fourth) {
                for (second, c) in choices(1, third) {
                    members[..second].iter().for_each(|member| visit(a + b + c + (member << self.split.rest_bits)));
                }
            }
        }
    }
}
