//! Quantifiers as word-parallel operations: tests on neighbouring fields of one word are made all at once.

use super::{Binary, Builder, Node, Part, Unary, V};
use crate::model::domain::low_mask;

/// A test of whether a field equals, or differs from, something.
#[derive(Clone, Copy)]
struct Lane {
    field: Part,
    against: V,
    is_equal: bool,
}

/// Tests, of which each has the top bit of one lane of a word.
struct Run {
    mask: V,
    lanes: usize,
    bits: u32,
}

impl Builder {
    fn lane(&self, test: V) -> Lane {
        let (value, against, is_equal) = match self.node(test) {
            Node::Binary(op @ (Binary::Eq | Binary::Ne), value, against) => (value, against, op == Binary::Eq),
            Node::Binary(Binary::Xor, value, V::ONE) => (value, V::ZERO, true),
            _ => (test, V::ONE, true),
        };
        let mut field = self.as_field(value);
        if let (0.., high) = self.range(field.value) {
            // The top field of a word needs no mask, and is as wide as what is left.
            field.bits = field.bits.min((64 - high.leading_zeros()).saturating_sub(field.shift));
        }
        Lane { field, against, is_equal }
    }

    fn runs(&mut self, tests: &[V]) -> Vec<Run> {
        let (lanes, mut runs, mut at): (Vec<Lane>, _, _) =
            (tests.iter().map(|&test| self.lane(test)).collect(), Vec::new(), 0);
        while let Some(first) = lanes.get(at) {
            let Part { value: word, shift, bits } = first.field;
            let fits = |v: V| bits < 63 && self.range(v).0 >= 0 && self.range(v).1 >> bits == 0;
            let follows = |(lane, rank): &(&Lane, u32)| {
                let same_kind = lane.against == first.against
                    || [lane, first].iter().all(|each| self.constant(each.against).is_some());
                let place = Part { value: word, shift: shift + rank * bits, bits };
                bits > 0 && lane.field == place && lane.is_equal == first.is_equal && same_kind && fits(lane.against)
            };
            let count = lanes[at..].iter().zip(0..).take_while(follows).count();
            if count < 3 {
                runs.push(Run { mask: tests[at], lanes: 1, bits: 1 });
                at += 1;
                continue;
            }
            let spread =
                |each: &dyn Fn(usize) -> i64| (0..count).fold(0, |all, rank| all | each(rank) << (rank as u32 * bits));
            let (ones, rest) = (spread(&|_| 1), spread(&|_| low_mask(bits - 1) as i64));
            let wanted = match self.constant(first.against) {
                Some(_) => self.int(spread(&|rank| self.constant(lanes[at + rank].against).unwrap_or(0))),
                None => self.mul(first.against, ones),
            };
            let lined_up = self.shr(word, i64::from(shift));
            let difference = self.xor(lined_up, wanted);
            // Adding all the low bits of a lane carries into its top bit unless they were zero.
            let low = self.and(difference, rest);
            let carried = self.add(low, rest);
            let (differs, tops) = (self.or(carried, difference), self.int(ones << (bits - 1)));
            let mask = if first.is_equal { self.without(tops, differs) } else { self.and(differs, tops) };
            runs.push(Run { mask, lanes: count, bits });
            at += count;
        }
        runs
    }

    pub fn any(&mut self, tests: &[V]) -> V {
        let masks: Vec<V> = self.runs(tests).into_iter().map(|run| run.mask).collect();
        let all = self.joined(Binary::Or, &masks, V::ZERO);
        self.ne(all, 0)
    }

    /// The same conjunction, with all the fields of a word of the state that must equal constants compared at once.
    fn gathered(&mut self, tests: &[V]) -> Vec<V> {
        let (mut words, mut others) = (Vec::<(V, u64, u64, V)>::new(), Vec::new());
        for &test in tests {
            let Lane { field: Part { value, shift, bits }, against, is_equal } = self.lane(test);
            let wanted = self.constant(against).map(|wanted| wanted as u64).filter(|&wanted| wanted <= low_mask(bits));
            let (Some(wanted), true, Node::State(_)) = (wanted, is_equal, self.node(value)) else {
                others.push(test);
                continue;
            };
            let (mask, wanted) = (low_mask(bits) << shift, wanted << shift);
            match words.iter_mut().find(|(word, known, ..)| *word == value && known & mask == 0) {
                Some((_, known, all, joint)) => {
                    (*known, *all) = (*known | mask, *all | wanted);
                    let fields = self.and(value, *known as i64);
                    *joint = self.eq(fields, *all as i64);
                }
                None => words.push((value, mask, wanted, test)),
            }
        }
        others.extend(words.into_iter().map(|(.., joint)| joint));
        others
    }

    pub fn all(&mut self, tests: &[V]) -> V {
        let tests = &self.gathered(tests);
        let opposites: Vec<V> = tests.iter().map(|&test| self.not(test)).collect();
        if self.runs(&opposites).len() == tests.len() {
            return self.joined(Binary::And, tests, V::ONE);
        }
        let fails = self.any(&opposites);
        self.not(fails)
    }

    pub fn count(&mut self, tests: &[V]) -> V {
        let runs = self.runs(tests);
        let counts: Vec<V> = runs
            .into_iter()
            .map(|run| if run.lanes == 1 { run.mask } else { self.unary(Unary::Ones, run.mask) })
            .collect();
        self.joined(Binary::Add, &counts, V::ZERO)
    }

    /// The index of the first test that holds, or else their number.
    pub fn first(&mut self, tests: &[V]) -> V {
        let (mut end, mut result) = (tests.len(), self.int(tests.len() as i64));
        for run in self.runs(tests).into_iter().rev() {
            let (is_last, top) = (end == tests.len(), run.lanes as u32 * run.bits);
            end -= run.lanes;
            if run.lanes == 1 {
                result = self.select(run.mask, end as i64, result);
                continue;
            }
            // With no bit set, the count of zeros falls in the lane after the last.
            let fenced = self.or(run.mask, 1i64.checked_shl(top).unwrap_or(0));
            let zeros = self.unary(Unary::TrailingZeros, fenced);
            let lane = self.apply(Binary::Quotient, zeros, i64::from(run.bits));
            let lane = self.min(lane, run.lanes as i64);
            let (index, is_here) = (self.add(lane, end as i64), self.ne(run.mask, 0));
            result = if is_last { index } else { self.select(is_here, index, result) };
        }
        result
    }
}
