//! What a forward sweep keeps of a state: two numbers, of which the greater is the better, and the first decides.
//!
//! | Carried | The first | The second |
//! | --- | --- | --- |
//! | `Nothing` | The greatest less the cost | 0 |
//! | `Ways` | The same | The count, which is added up among equals |
//! | `Sum` | The middle, plus how much better the sum is than at the start | The greatest less the cost |

use crate::search::Field;

/// The bits for the cost in a cell of one word that has a sum.
const LEAST_COST_BITS: u32 = 22;
const WAYS_BITS: u32 = 32;

/// What goes along with a state's cost.
#[derive(Clone, Copy)]
pub enum Carried {
    Nothing,
    /// The number of cheapest paths, modulo a number if one is given.
    Ways(Option<u64>),
    Sum(Sum),
}

/// A field that moves only add to. It is no part of the key.
#[derive(Clone, Copy)]
pub struct Sum {
    pub field: Field,
    pub is_more_better: bool,
    /// The greatest code of a running total. `None` for a gain, which each move counts afresh.
    pub greatest: Option<u64>,
}

impl Sum {
    /// The two in the order in which their difference is greater if the first is better.
    pub fn oriented<T>(&self, [a, b]: [T; 2]) -> [T; 2] {
        if self.is_more_better { [a, b] } else { [b, a] }
    }
}

/// One that has not been reached is all zeros.
pub type Cell = [i64; 2];

#[derive(Clone, Copy)]
pub struct Format {
    pub carried: Carried,
    /// The code of the sum at the start.
    pub origin: u64,
    /// The bits of the second number, if both share a word.
    pub low_bits: Option<u32>,
}

impl Format {
    pub fn narrowest(carried: Carried, start: &[u64]) -> Format {
        let (origin, low_bits) = match carried {
            Carried::Nothing => (0, Some(0)),
            Carried::Ways(modulus) => (0, modulus.filter(|&modulus| modulus <= 1 << WAYS_BITS).map(|_| WAYS_BITS)),
            Carried::Sum(Sum { field, .. }) => {
                (field.read(start), Some(61u32.saturating_sub(field.bits).max(LEAST_COST_BITS)))
            }
        };
        Format { carried, origin, low_bits }
    }

    pub fn words(&self) -> usize {
        if self.low_bits.is_some() { 1 } else { 2 }
    }

    pub fn greatest(&self) -> Cell {
        self.low_bits.map_or([i64::MAX; 2], |bits| [i64::MAX >> bits, (1 << bits) - 1])
    }

    pub fn middle(&self) -> i64 {
        self.greatest()[0] / 2
    }

    #[inline]
    pub fn read(&self, words: &[u64]) -> Cell {
        match self.low_bits {
            Some(bits) => [(words[0] >> bits) as i64, words[0] as i64 & self.greatest()[1]],
            None => [words[0] as i64, words[1] as i64],
        }
    }

    #[inline]
    pub fn write(&self, [first, second]: Cell, words: &mut [u64]) {
        match self.low_bits {
            Some(bits) => words[0] = (first << bits | second) as u64,
            None => words[..2].copy_from_slice(&[first as u64, second as u64]),
        }
    }

    pub fn cost(&self, cell: Cell) -> u64 {
        let at = usize::from(matches!(self.carried, Carried::Sum(_)));
        (self.greatest()[at] - cell[at]) as u64
    }

    /// What has been added to the sum since the start.
    pub fn added(&self, sum: Sum, cell: Cell) -> i64 {
        let [minuend, subtrahend] = sum.oriented([cell[0], self.middle()]);
        minuend - subtrahend
    }

    /// Gives a state what its key lacks.
    pub fn complete(&self, cell: Cell, state: &mut [u64]) {
        if let Carried::Sum(sum) = self.carried {
            sum.field.write(state, self.origin.wrapping_add_signed(sum.greatest.map_or(0, |_| self.added(sum, cell))));
        }
    }

    /// This, `after` and `merged` give `None` for what does not fit.
    pub fn of_start(&self, start: &[u64]) -> Option<Cell> {
        match self.carried {
            Carried::Nothing => Some([self.greatest()[0], 0]),
            Carried::Ways(modulus) => Some([self.greatest()[0], i64::from(modulus != Some(1))]),
            Carried::Sum(sum) => {
                self.with_change(sum, [self.middle(), self.greatest()[1]], [self.origin, sum.field.read(start)])
            }
        }
    }

    /// The sum in `from` may be out of date, since only what the move adds is read.
    #[inline]
    pub fn after(&self, [first, second]: Cell, [from, to]: [&[u64]; 2], cost: u64) -> Option<Cell> {
        let cost = i64::try_from(cost).ok()?;
        let Carried::Sum(sum) = self.carried else { return (first > cost).then(|| [first - cost, second]) };
        (second >= cost)
            .then(|| self.with_change(sum, [first, second - cost], [from, to].map(|own| sum.field.read(own))))?
    }

    #[inline]
    fn with_change(&self, sum: Sum, [first, second]: Cell, [before, after]: [u64; 2]) -> Option<Cell> {
        let change = i64::try_from(i128::from(after) - i128::from(before)).ok()?;
        let first = if sum.is_more_better { first.checked_add(change) } else { first.checked_sub(change) };
        let cell = [first.filter(|first| (1..=self.greatest()[0]).contains(first))?, second];
        let is_in_range = |most| self.origin.checked_add_signed(self.added(sum, cell)).is_some_and(|code| code <= most);
        sum.greatest.is_none_or(is_in_range).then_some(cell)
    }

    /// What a state has, once a second way leads to it.
    #[inline]
    pub fn merged(&self, known: Cell, offered: Cell) -> Option<Cell> {
        match self.carried {
            Carried::Ways(modulus) if known[0] == offered[0] => {
                let sum = known[1] as u64 + offered[1] as u64;
                Some([known[0], modulus.map_or(sum, |modulus| sum.min(sum.wrapping_sub(modulus))).try_into().ok()?])
            }
            _ => Some(known.max(offered)),
        }
    }
}
