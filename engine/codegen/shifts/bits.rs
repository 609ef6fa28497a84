//! A table of bits that is read at a place for each cell: a term for its row plus a term for its column.

use crate::search::at_full_speed;
use crate::search::plane::STRIP_WIDTH;

/// From this row or column on, up to the next run, the terms begin at `first` and go up by `step`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Run {
    pub start: usize,
    pub first: i64,
    pub step: i64,
}

pub struct Bits {
    /// As many as a power of two. The table is read modulo its length.
    words: Vec<u64>,
    /// The same words by column, if rows of so many words have been read. Then the rows of a strip lie together.
    by_column: Option<(usize, Vec<u64>)>,
}

/// The terms as runs. Those of columns must go up by one.
pub fn runs(terms: &[i64], constant: i64, only_step: Option<i64>) -> Vec<Run> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while let [first, rest @ ..] = &terms[start..] {
        let step = only_step.or(rest.first().map(|next| next.wrapping_sub(*first))).unwrap_or(0);
        runs.push(Run { start, first: first.wrapping_add(constant), step });
        start += 1 + terms[start..].windows(2).take_while(|two| two[1].wrapping_sub(two[0]) == step).count();
    }
    runs
}

impl Bits {
    pub fn new(words: Vec<u64>) -> Bits {
        Bits { words, by_column: None }
    }

    /// Sets a word for each row to the bits of the strip that begins at the column `left`.
    pub fn read(&mut self, [rows, columns]: &[Vec<Run>; 2], left: usize, out: &mut [u64]) {
        let first = columns.partition_point(|run| run.start <= left) - 1;
        for column in columns[first..].iter().take_while(|run| run.start < left + STRIP_WIDTH) {
            let (own, along) =
                (!0 << column.start.saturating_sub(left), column.first.wrapping_add(left as i64 - column.start as i64));
            for (at, row) in rows.iter().enumerate() {
                let end = rows.get(at + 1).map_or(out.len(), |next| next.start);
                self.read_run(row.first.wrapping_add(along), row.step, own, &mut out[row.start..end]);
            }
        }
    }

    /// Replaces the bits `own` of each word with the 64 from a place on, which goes up by `step` from word to word.
    fn read_run(&mut self, mut place: i64, step: i64, own: u64, mut out: &mut [u64]) {
        let last = self.words.len() - 1;
        let merge =
            |old: u64, low: u64, high: u64, shift: i64| old & !own | (low >> shift | high << 1 << (63 - shift)) & own;
        let width = Some(step as usize / 64)
            .filter(|&width| step % 64 == 0 && width.is_power_of_two() && width <= last && out.len() >= 16);
        if let Some(width) = width
            && let Some(by_column) = self.by_column(width)
        {
            let height = (last + 1) / width;
            while !out.is_empty() {
                let column_from = |word: usize| &by_column[word % width * height..][word / width..height];
                let [lows, highs] = [0, 1].map(|next| column_from(((place >> 6) as usize).wrapping_add(next) & last));
                let rows = out.split_off_mut(..out.len().min(lows.len()).min(highs.len())).unwrap_or_default();
                at_full_speed(
                    #[inline(always)]
                    || {
                        for ((row, &low), &high) in rows.iter_mut().zip(lows).zip(highs) {
                            *row = merge(*row, low, high, place & 63);
                        }
                    },
                );
                place = place.wrapping_add(step * rows.len() as i64);
            }
        }
        for row in out {
            let word = (place >> 6) as usize;
            *row = merge(*row, self.words[word & last], self.words[word.wrapping_add(1) & last], place & 63);
            place = place.wrapping_add(step);
        }
    }

    /// `None` if the words are kept for rows of another width.
    fn by_column(&mut self, width: usize) -> Option<&[u64]> {
        let columns = || (0..width).flat_map(|column| self.words[column..].iter().step_by(width).copied()).collect();
        let (own, words) = self.by_column.get_or_insert_with(|| (width, columns()));
        (*own == width).then_some(words)
    }
}
