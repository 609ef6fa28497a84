//! Gives all the states that symmetries map onto each other one and the same form.
//!
//! Like things are sorted, and of the images under the other maps the least is taken. Both come from sums over the
//! variables: the words of an image, and how many like things have each value.

use super::Derived;
use crate::model::ground::{Additive, Bits, Code, LANES, Lanes, Var};
use crate::search::{Symmetry, at_full_speed};
use std::hint::select_unpredictable;

/// Like things are counted by value if those are so few, and otherwise sorted.
const MAX_COUNTED_VALUES: usize = 16;

const BATCH: usize = 128;

pub struct Orbits {
    words: usize,
    images: usize,
    /// The lanes hold the halves of each image's words, and from this one on a byte for each count of each image. Kept
    /// apart like this, like things add to few blocks of lanes, and take few lookups.
    first_count_lane: usize,
    count_lanes: usize,
    sums: Vec<Additive>,
    counted: Vec<Counted>,
    sorted: Vec<Vec<Bits>>,
}

/// A class of like things with few values.
struct Counted {
    first_count: usize,
    values: usize,
    /// For each number of things, the state in which all the later ones have the code 1.
    suffixes: Vec<u64>,
}

impl Orbits {
    pub fn new(derived: &Derived, words: usize) -> Orbits {
        let Derived { ground, reachable, symmetries, .. } = derived;
        let mut orbits = Orbits {
            words,
            images: symmetries.maps.len() + 1,
            first_count_lane: 0,
            count_lanes: 0,
            sums: Vec::new(),
            counted: Vec::new(),
            sorted: Vec::new(),
        };
        let (mut first_counts, mut counts) = (vec![None; ground.variables.len()], 0);
        for class in &symmetries.alike {
            let (bits, values): (Vec<Bits>, _) =
                (class.iter().map(|&var| ground.variables[var].bits).collect(), ground.variables[class[0]].size());
            if values > MAX_COUNTED_VALUES || class.len() > u8::MAX.into() || bits.iter().any(|own| own.high.bits > 0) {
                orbits.sorted.push(bits);
                continue;
            }
            let mut suffixes = vec![0; (class.len() + 1) * words];
            suffixes
                .chunks_mut(words)
                .enumerate()
                .for_each(|(at, state)| bits[at..].iter().for_each(|own| own.write(state, 1)));
            class.iter().for_each(|&var| first_counts[var] = Some(counts));
            orbits.counted.push(Counted { first_count: counts, values, suffixes });
            counts += values;
        }
        let (word_lanes, count_lanes) = (2 * words * orbits.images, counts.div_ceil(4));
        let all_lanes = word_lanes + count_lanes * orbits.images;
        let first_count_lane = if all_lanes > LANES { word_lanes.next_multiple_of(LANES) } else { word_lanes };
        (orbits.first_count_lane, orbits.count_lanes) = (first_count_lane, count_lanes);
        let term = |var: Var, code: Code, lane: usize| {
            let is_count = lane >= first_count_lane && count_lanes > 0;
            let (lane, each) = if is_count { (lane - first_count_lane, count_lanes) } else { (lane, 2 * words) };
            let (image, lane, atom) = (lane / each, lane % each, reachable.atom(var, code.into()));
            let (var, code) = reachable.parts(symmetries.maps.get(image).map_or(atom, |map| map[atom]));
            match first_counts[var].map(|first| first + code) {
                Some(count) if is_count => u32::from(lane == count / 4) << (8 * (count % 4)),
                None if !is_count => {
                    let mut state = vec![0; words];
                    ground.variables[var].bits.write(&mut state, code as Code);
                    (state[lane / 2] >> (32 * (lane % 2))) as u32
                }
                _ => 0,
            }
        };
        let block = |first: usize| {
            Additive::new(&ground.variables, words, |var, code| {
                std::array::from_fn(|lane| term(var, code, first + lane))
            })
        };
        orbits.sums = (0..first_count_lane + count_lanes * orbits.images).step_by(LANES).map(block).collect();
        orbits
    }

    /// About how many steps of effort it takes for a state.
    pub fn price(&self) -> f64 {
        let sorted: usize =
            self.sorted.iter().map(Vec::len).chain(self.counted.iter().map(|class| class.values / 2)).sum();
        (self.sums.iter().map(Additive::lookups).sum::<usize>() + self.images * (2 * self.words + 4 * sorted)) as f64
            / 40.0
    }

    #[inline(always)]
    fn add_counted(&self, image: &mut [u64], counts: &[u32]) {
        for class in &self.counted {
            let mut smaller = 0;
            for count in class.first_count..class.first_count + class.values - 1 {
                smaller += usize::from((counts[count / 4] >> (8 * (count % 4))) as u8);
                let ones = &class.suffixes[smaller * image.len()..][..image.len()];
                (0..image.len()).for_each(|word| image[word] += ones[word]);
            }
        }
    }

    #[inline(always)]
    fn sort(&self, image: &mut [u64], codes: &mut Vec<Code>) {
        for class in &self.sorted {
            codes.clear();
            codes.extend(class.iter().map(|bits| bits.read(image)));
            codes.sort_unstable();
            class.iter().zip(&*codes).for_each(|(bits, &code)| bits.write(image, code));
        }
    }

    /// The scratch states are arrays where a state has few words, so that they stay in registers.
    #[inline(always)]
    fn take_least(&self, states: &mut [u64], sums: &[Vec<Lanes>], [least, image]: [&mut [u64]; 2]) {
        let (words, mut lanes, mut codes) = (least.len(), vec![[0; LANES]; sums.len()], Vec::new());
        for (at, state) in states.chunks_exact_mut(words).enumerate() {
            lanes.iter_mut().zip(sums).for_each(|(own, block)| *own = block[at]);
            let (halves, counts) = lanes.as_flattened().split_at(self.first_count_lane);
            let (counts_of, mut best) = (|image: usize| &counts[image * self.count_lanes..][..self.count_lanes], 0);
            for (number, halves) in halves.chunks_exact(2 * words).take(self.images).enumerate() {
                (0..words)
                    .for_each(|word| image[word] = u64::from(halves[2 * word]) | u64::from(halves[2 * word + 1]) << 32);
                self.sort(image, &mut codes);
                let by_counts = precedes(counts_of(number), counts_of(best), false);
                let is_less = (number == 0) | precedes(image, least, by_counts);
                (0..words).for_each(|word| least[word] = select_unpredictable(is_less, image[word], least[word]));
                best = select_unpredictable(is_less, number, best);
            }
            self.add_counted(least, counts_of(best));
            state.copy_from_slice(least);
        }
    }

    #[inline(always)]
    fn canonicalize_batch(&self, states: &mut [u64], sums: &mut [Vec<Lanes>]) {
        for (additive, out) in self.sums.iter().zip(&mut *sums) {
            additive.sums(states, out);
        }
        if self.words == 1 && self.counted.is_empty() && self.sorted.is_empty() {
            for block in &*sums {
                // Lanes past the last image hold the state itself.
                for (state, lanes) in states.iter_mut().zip(block) {
                    *state = bytemuck::cast::<Lanes, [u64; LANES / 2]>(*lanes).into_iter().fold(*state, u64::min);
                }
            }
            return;
        }
        match self.words {
            1 => self.take_least(states, sums, [&mut [0; 1], &mut [0; 1]]),
            2 => self.take_least(states, sums, [&mut [0; 2], &mut [0; 2]]),
            3 => self.take_least(states, sums, [&mut [0; 3], &mut [0; 3]]),
            words => self.take_least(states, sums, [&mut vec![0; words], &mut vec![0; words]]),
        }
    }
}

/// Compares from the last item down, without a branch.
#[inline(always)]
fn precedes<T: Ord>(a: &[T], b: &[T], if_equal: bool) -> bool {
    a.iter().zip(b).fold(if_equal, |is_less, (a, b)| (a < b) | (a == b) & is_less)
}

impl Symmetry for Orbits {
    fn canonicalize(&self, states: &mut [u64]) -> Result<(), crate::limits::Halt> {
        let mut sums = Vec::from_iter(self.sums.iter().map(|_| Vec::with_capacity(BATCH)));
        at_full_speed(
            #[inline(always)]
            || {
                for batch in states.chunks_mut(BATCH * self.words) {
                    self.canonicalize_batch(batch, &mut sums);
                }
            },
        );
        Ok(())
    }
}
