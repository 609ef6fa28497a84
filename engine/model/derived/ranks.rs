//! A perfect ranking of states of one word that hold a permutation: its Lehmer code, and then the other variables.
//!
//! Where an invariant ties the permutation's parity to the rest, the order of two things is left out, which halves it.

use super::Derived;
use crate::model::ground::{Additive, Code, Var};
use crate::search::at_full_speed;
use crate::search::layers::Ranking;

/// A place takes four bits of a word.
const MAX_THINGS: usize = 16;
const MAX_REST: usize = 1 << 16;
/// The states that are worked on side by side, so that the loops become vector instructions.
const LANES: usize = 64;
const COUNTING: u64 = 0xfedc_ba98_7654_3210;

pub struct Ranks {
    /// The two halves of a word with the place of each thing, and the number of the rest.
    parts: Additive,
    /// The state's bits for each thing at each place, and for each number of the rest. Each comes with its term in the parity.
    things: Vec<[(u64, u64); MAX_THINGS]>,
    rest: Vec<(u64, u64)>,
    /// How many digits the code has. If it leaves out the last that counts, this is the parity of every state.
    digits: usize,
    parity: Option<u64>,
}

impl Ranks {
    pub fn new(derived: &Derived, starts: &[u64]) -> Option<Ranks> {
        let Derived { ground, reachable, conserved, .. } = derived;
        let class = conserved
            .permutations
            .iter()
            .max_by_key(|class| class.len())
            .filter(|class| (3..=MAX_THINGS).contains(&class.len()))?;
        let mut things: Vec<&[(Var, Code)]> =
            conserved.kinds.iter().map(|kind| &kind.places[..]).filter(|places| class.contains(&places[0].0)).collect();
        let is_plain = things.iter().all(|places| places.chunk_by(|a, b| a.0 == b.0).all(|own| own.len() == 1));
        let others: Vec<Var> = (0..ground.variables.len()).filter(|var| !class.contains(var)).collect();
        let rest =
            others.iter().try_fold(1, |count: usize, &var| count.checked_mul(reachable.values[var].count_ones(..)));
        let rest = rest.filter(|&count| count <= MAX_REST && is_plain && ground.swaps.is_empty())?;
        let weights = halving(derived, class, &mut things, starts);
        let term = |var: Var, code: Code| {
            let mut state = [0];
            ground.variables[var].bits.write(&mut state, code);
            (state[0], weights.map_or(0, |weights| weights[reachable.atom(var, code.into())].into()))
        };
        let mut lanes = vec![[0; 3]; reachable.atoms()];
        let mut placed = vec![[(0, 0); MAX_THINGS]; things.len()];
        for (thing, &(var, code)) in
            things.iter().enumerate().flat_map(|(thing, places)| places.iter().map(move |place| (thing, place)))
        {
            let place = class.binary_search(&var).ok()?;
            lanes[reachable.atom(var, code.into())][thing / 8] = (place as u32) << (4 * (thing % 8));
            placed[thing][place] = term(var, code);
        }
        let mut numbered = Vec::with_capacity(rest);
        numbered.push((0, 0));
        for &var in &others {
            reachable
                .atoms_of(var)
                .enumerate()
                .for_each(|(digit, atom)| lanes[atom][2] = (digit * numbered.len()) as u32);
            let terms = reachable.values[var].ones().map(|code| term(var, code as Code));
            numbered = terms
                .flat_map(|own| numbered.iter().map(move |low: &(u64, u64)| (low.0 | own.0, low.1 ^ own.1)))
                .collect();
        }
        let parts = Additive::new(&ground.variables, 1, |var, code| {
            std::array::from_fn(|lane| *lanes[reachable.atom(var, code.into())].get(lane).unwrap_or(&0))
        });
        let digits = things.len() - 1 - usize::from(weights.is_some());
        let ranks = Ranks { parts, things: placed, rest: numbered, digits, parity: weights.map(|_| 0) };
        (ranks.count() <= u32::MAX.into()).then(|| ranks.calibrated(starts[0]))
    }

    /// With the parity that gives this state back from its rank.
    fn calibrated(self, state: u64) -> Ranks {
        let (mut rank, mut again) = (Vec::new(), Vec::new());
        self.rank(&[state], &mut rank);
        self.unrank(&rank, &mut again);
        Ranks { parity: self.parity.map(|_| u64::from(again != [state])), ..self }
    }

    #[inline(always)]
    fn rank_lanes(&self, parts: &[[u32; 8]], out: &mut Vec<u64>) {
        let (mut places, mut smaller, mut ranks) = ([0; LANES], [COUNTING; LANES], [0; LANES]);
        places.iter_mut().zip(parts).for_each(|(places, own)| *places = u64::from(own[0]) | u64::from(own[1]) << 32);
        for digit in 0..self.digits {
            let radix = (self.things.len() - digit) as u32;
            for lane in 0..LANES {
                let shift = 4 * (places[lane] & 15);
                ranks[lane] = u64::from(ranks[lane] as u32) * u64::from(radix) + (smaller[lane] >> shift & 15);
                smaller[lane] = smaller[lane].wrapping_sub(0x1111_1111_1111_1110 << shift);
                places[lane] >>= 4;
            }
        }
        out.extend(ranks.iter().zip(parts).map(|(rank, own)| rank * self.rest.len() as u64 + u64::from(own[2])));
    }

    #[inline(always)]
    fn unrank_lanes(&self, ranks: &[u64], out: &mut Vec<u64>) {
        let (mut left, mut digits, mut rests) = ([0.0; LANES], [0; LANES], [0; LANES]);
        left.iter_mut().zip(ranks).for_each(|(left, &rank)| *left = f64::from(rank as u32));
        divide(&mut left, self.rest.len(), &mut rests);
        for digit in (0..self.digits).rev() {
            digits.iter_mut().for_each(|digits| *digits <<= 4);
            divide(&mut left, self.things.len() - digit, &mut digits);
        }
        let (mut free, mut places, mut signs) = ([COUNTING; LANES], [0; LANES], [0; LANES]);
        for thing in 0..self.things.len() {
            for lane in 0..LANES {
                let shift = 4 * (digits[lane] & 15);
                let low = (1 << shift) - 1;
                places[lane] |= (free[lane] >> shift & 15) << (4 * thing);
                free[lane] = free[lane] & low | free[lane] >> 4 & !low;
                signs[lane] ^= digits[lane] & 1;
                digits[lane] >>= 4;
            }
        }
        out.extend((0..ranks.len()).map(|lane| self.assembled(places[lane], rests[lane] as usize, signs[lane])));
    }

    #[inline(always)]
    fn assembled(&self, places: u64, rest: usize, sign: u64) -> u64 {
        let (place, last) = (|thing: usize| (places >> (4 * thing) & 15) as usize, self.things.len() - 1);
        let (mut state, mut parity) = self.rest[rest];
        for (thing, terms) in self.things.iter().enumerate() {
            (state, parity) = (state | terms[place(thing)].0, parity ^ terms[place(thing)].1);
        }
        let both = |a: usize, b: usize| self.things[last - 1][place(a)].0 | self.things[last][place(b)].0;
        let is_swapped = self.parity.is_some_and(|wanted| parity ^ sign != wanted);
        std::hint::select_unpredictable(is_swapped, state ^ both(last - 1, last) ^ both(last, last - 1), state)
    }
}

/// Leaves the quotients, and adds the remainders to `digits`. Floating point is exact here, and has vector division.
#[inline(always)]
fn divide(numbers: &mut [f64; LANES], radix: usize, digits: &mut [u64; LANES]) {
    /// Adding this leaves a small whole number in the low bits.
    const SHIFTER: f64 = (1u64 << 52) as f64;
    let (radix, inverse) = (radix as f64, 1.0 / radix as f64);
    for lane in 0..LANES {
        let quotient = ((numbers[lane] + 0.5) * inverse).floor();
        digits[lane] |= (numbers[lane] - quotient * radix + SHIFTER).to_bits() & u64::from(u32::MAX);
        numbers[lane] = quotient;
    }
}

/// The weights of an invariant that every start agrees on, and that swapping two things breaks. Those are put last.
fn halving<'d>(
    derived: &'d Derived,
    class: &[Var],
    things: &mut [&[(Var, Code)]],
    starts: &[u64],
) -> Option<&'d [u32]> {
    let (Derived { reachable, conserved, .. }, invariant) =
        (derived, derived.invariants.iter().find(|own| own.modulus == 2)?);
    let has_only_this_parity = |weights: &Vec<u32>| {
        conserved
            .permutations
            .iter()
            .zip(&weights[reachable.atoms()..])
            .all(|(own, &weight)| (own == class) == (weight == 1))
    };
    let at = invariant.basis.iter().position(has_only_this_parity)?;
    let (weights, sum) =
        (&invariant.basis[at], |&start: &u64| invariant.sums(derived, &derived.ground.codes(&[start]))[at]);
    let weight = |&(var, code): &(Var, Code)| weights[reachable.atom(var, code.into())];
    let weigh_alike = |a: &[(Var, Code)], b: &[(Var, Code)]| {
        a.len() == class.len()
            && b.len() == class.len()
            && a.iter().zip(b).all(|(own, other)| weight(own) ^ weight(other) == weight(&a[0]) ^ weight(&b[0]))
    };
    let first = (0..things.len() - 1)
        .rfind(|&at| weigh_alike(things[at], things[at + 1]))
        .filter(|_| starts.iter().all(|start| sum(start) == sum(&starts[0])))?;
    things[first..].rotate_left(2);
    Some(weights)
}

impl Ranking for Ranks {
    fn count(&self) -> u64 {
        (0..self.digits).fold(self.rest.len() as u64, |count, digit| count * (self.things.len() - digit) as u64)
    }

    fn rank(&self, states: &[u64], out: &mut Vec<u64>) {
        let mut parts = Vec::with_capacity(LANES);
        out.clear();
        at_full_speed(
            #[inline(always)]
            || {
                for states in states.chunks(LANES) {
                    self.parts.sums(states, &mut parts);
                    self.rank_lanes(&parts, out);
                }
            },
        );
    }

    fn unrank(&self, ranks: &[u64], out: &mut Vec<u64>) {
        out.clear();
        at_full_speed(
            #[inline(always)]
            || {
                for ranks in ranks.chunks(LANES) {
                    self.unrank_lanes(ranks, out);
                }
            },
        );
    }
}
