//! Gives all the states that symmetries map onto each other one and the same form.
//!
//! Like things are sorted, and of the images under the other maps the least is taken. Both come from sums over the
//! variables: the words of an image, and how many like things have each value.

use super::Derived;
use crate::model::ground::{Additive, Bits, Code, LANES, Lanes, Var};
use crate::search::{Symmetry, at_full_speed};

/// Like things are counted by value if those are so few, and otherwise sorted.
const MAX_COUNTED_VALUES: usize = 16;

const BATCH: usize = 128;

pub struct Orbits {
    words: usize,
    /// The halves of an image's words, and then a byte for each count.
    lanes_each: usize,
    images: usize,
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
            lanes_each: 0,
            images: symmetries.maps.len() + 1,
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
        orbits.lanes_each = 2 * (words + counts.div_ceil(8));
        let term = |var: Var, code: Code, lane: usize| {
            let (image, lane, atom) =
                (lane / orbits.lanes_each, lane % orbits.lanes_each, reachable.atom(var, code.into()));
            let (var, code) = reachable.parts(symmetries.maps.get(image).map_or(atom, |map| map[atom]));
            match first_counts[var].map(|first| first + code) {
                Some(count) => u32::from(lane == 2 * words + count / 4) << (8 * (count % 4)),
                None => {
                    let mut state = vec![0; words];
                    ground.variables[var].bits.write(&mut state, code as Code);
                    state.get(lane / 2).map_or(0, |word| (word >> (32 * (lane % 2))) as u32)
                }
            }
        };
        let block = |first: usize| {
            Additive::new(&ground.variables, words, |var, code| {
                std::array::from_fn(|lane| term(var, code, first + lane))
            })
        };
        orbits.sums = (0..orbits.images * orbits.lanes_each).step_by(LANES).map(block).collect();
        orbits
    }

    /// About how many steps of effort it takes for a state.
    pub fn price(&self) -> f64 {
        let sorted: usize =
            self.sorted.iter().map(Vec::len).chain(self.counted.iter().map(|class| class.values / 2)).sum();
        (self.sums.iter().map(Additive::lookups).sum::<usize>() + self.images * (2 * self.words + 4 * sorted)) as f64
            / 40.0
    }

    /// Finishes an image, of which `counts` has the like things.
    #[inline(always)]
    fn assemble(&self, image: &mut [u64], counts: &[u32], codes: &mut Vec<Code>) {
        for class in &self.counted {
            let mut smaller = 0;
            for count in class.first_count..class.first_count + class.values - 1 {
                smaller += usize::from((counts[count / 4] >> (8 * (count % 4))) as u8);
                let ones = &class.suffixes[smaller * image.len()..][..image.len()];
                (0..image.len()).for_each(|word| image[word] += ones[word]);
            }
        }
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
            least.fill(u64::MAX);
            for own in lanes.as_flattened().chunks_exact(self.lanes_each).take(self.images) {
                let (halves, counts) = own.split_at(2 * words);
                (0..words)
                    .for_each(|word| image[word] = u64::from(halves[2 * word]) | u64::from(halves[2 * word + 1]) << 32);
                self.assemble(image, counts, &mut codes);
                let is_less = (0..words)
                    .fold(false, |is_less, word| (image[word] < least[word]) | (image[word] == least[word]) & is_less);
                (0..words)
                    .for_each(|word| least[word] = std::hint::select_unpredictable(is_less, image[word], least[word]));
            }
            state.copy_from_slice(least);
        }
    }

    #[inline(always)]
    fn canonicalize_batch(&self, states: &mut [u64], sums: &mut [Vec<Lanes>]) {
        for (additive, out) in self.sums.iter().zip(&mut *sums) {
            additive.sums(states, out);
        }
        if self.lanes_each == 2 && self.sorted.is_empty() {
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
