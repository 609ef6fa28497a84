//! Gives all the states that symmetries map onto each other one and the same form.
//!
//! Like things are sorted, and of the images under the other maps the least is taken. Both come from sums over the
//! variables: the words of an image, and how many like things have each value.

use super::Derived;
use crate::model::ground::{Additive, Bits, Code, LANES, Lanes, Var};
use crate::search::{Symmetry, at_full_speed};

/// Like things are counted by value if those are so few, and otherwise sorted.
const MAX_COUNTED_VALUES: usize = 16;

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
        orbits.lanes_each = 2 * words + counts.div_ceil(4);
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

    #[inline(always)]
    fn assemble(&self, lane: impl Fn(usize) -> u32, image: &mut [u64], codes: &mut Vec<Code>) {
        for (at, word) in image.iter_mut().enumerate() {
            *word = u64::from(lane(2 * at)) | u64::from(lane(2 * at + 1)) << 32;
        }
        for class in &self.counted {
            let mut smaller = 0;
            for count in class.first_count..class.first_count + class.values - 1 {
                smaller += usize::from((lane(2 * self.words + count / 4) >> (8 * (count % 4))) as u8);
                image.iter_mut().zip(&class.suffixes[smaller * self.words..]).for_each(|(word, ones)| *word += ones);
            }
        }
        for class in &self.sorted {
            codes.clear();
            codes.extend(class.iter().map(|bits| bits.read(image)));
            codes.sort_unstable();
            class.iter().zip(&*codes).for_each(|(bits, &code)| bits.write(image, code));
        }
    }

    #[inline(always)]
    fn canonicalize_batch(&self, states: &mut [u64], sums: &mut [Vec<Lanes>]) {
        for (additive, out) in self.sums.iter().zip(&mut *sums) {
            additive.sums(states, out);
        }
        let (mut image, mut codes) = (vec![0; self.words], Vec::new());
        if self.lanes_each == 2 && self.sorted.is_empty() {
            for block in &*sums {
                // Lanes past the last image hold the state itself.
                for (state, lanes) in states.iter_mut().zip(block) {
                    *state = bytemuck::cast::<Lanes, [u64; LANES / 2]>(*lanes).into_iter().fold(*state, u64::min);
                }
            }
            return;
        }
        for (at, state) in states.chunks_exact_mut(self.words).enumerate() {
            for first in (0..self.images).map(|image| image * self.lanes_each) {
                self.assemble(|lane| sums[(first + lane) / LANES][at][(first + lane) % LANES], &mut image, &mut codes);
                if first == 0 || *image < *state {
                    state.copy_from_slice(&image);
                }
            }
        }
    }
}

impl Symmetry for Orbits {
    fn canonicalize(&self, states: &mut [u64]) -> Result<(), crate::limits::Halt> {
        let mut sums = vec![Vec::new(); self.sums.len()];
        at_full_speed(
            #[inline(always)]
            || {
                for batch in states.chunks_mut(128 * self.words) {
                    self.canonicalize_batch(batch, &mut sums);
                }
            },
        );
        Ok(())
    }
}
