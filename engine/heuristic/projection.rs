//! The abstraction that keeps some factors and forgets the others, and a quick way to walk it.

use super::factor::{Factored, Label, Map, changed, is_identity};
use crate::limits::Effort;
use crate::model::domain::bits_for;
use crate::model::ground::{Code, Codes, NO_CODE};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// An abstract state has its index in these bits, and above them the value of each factor.
pub const INDEX_BITS: u32 = 30;
/// For so large a table it pays to look up the factors of a byte together.
const MIN_JOINED_ENTRIES: u64 = 1 << 14;
const MAX_STEPS: usize = 1 << 14;

/// Which moves a pattern pays for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    All,
    /// Those that change one of its factors past the first `shared`. If it `has_rest`, also those that change none
    /// but shared factors, which only one of the patterns that are added may pay for.
    Own {
        shared: usize,
        has_rest: bool,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step {
    /// By position in the pattern.
    pub maps: Vec<(usize, Map)>,
    pub price: u64,
}

#[derive(PartialEq, Eq)]
pub struct Projection {
    pub sizes: Vec<usize>,
    pub steps: IndexSet<Step, FxBuildHasher>,
    pub goals: IndexSet<Vec<Codes>, FxBuildHasher>,
}

/// Whether factors of these sizes fit in an abstract state.
pub fn fits(sizes: impl Iterator<Item = usize> + Clone) -> bool {
    sizes.clone().map(|size| bits_for(size as u64 - 1)).sum::<u32>() <= 64 - INDEX_BITS
        && sizes.map(|size| size as f64).product::<f64>() <= f64::from(1 << INDEX_BITS)
}

fn restricted(map: &Map, changes: bool) -> Map {
    map.iter()
        .enumerate()
        .map(|(value, &next)| if (usize::from(next) != value) == changes { next } else { NO_CODE })
        .collect()
}

impl Step {
    fn can_apply(&self) -> bool {
        self.maps.iter().all(|(_, map)| map.iter().any(|&next| next != NO_CODE))
    }

    /// The case in which, of the factors past the shared ones, just this one changes.
    fn changing_only(&self, mover: Option<usize>, shared: usize, price: u64) -> Step {
        let own = |(at, map): &(usize, Map)| {
            (*at, if *at < shared { map.clone() } else { restricted(map, Some(*at) == mover) })
        };
        Step { maps: self.maps.iter().map(own).collect(), price }
    }

    /// Steps that together lead from each state to all that this one leads there from.
    fn reversed(&self) -> Option<Vec<Step>> {
        let mut steps = vec![Step { maps: Vec::new(), price: self.price }];
        for (at, map) in &self.maps {
            let mut layers: Vec<Vec<Code>> = Vec::new();
            for (value, &next) in map.iter().enumerate().filter(|(_, next)| **next != NO_CODE) {
                let free = layers.iter().position(|layer| layer[usize::from(next)] == NO_CODE).unwrap_or(layers.len());
                layers.extend((free == layers.len()).then(|| vec![NO_CODE; map.len()]));
                layers[free][usize::from(next)] = value as Code;
            }
            if steps.len() * layers.len() > MAX_STEPS {
                return None;
            }
            let with =
                |step: &Step, layer: &Map| Step { maps: [&step.maps[..], &[(*at, layer.clone())]].concat(), ..*step };
            steps = layers
                .into_iter()
                .map(Map::from)
                .flat_map(|layer| steps.iter().map(move |step| with(step, &layer)))
                .collect();
        }
        Some(steps)
    }
}

impl Projection {
    pub fn new(
        view: &Factored,
        pattern: &[usize],
        share: Share,
        price: impl Fn(&Label) -> u64,
        effort: &Effort,
    ) -> Option<Projection> {
        let sizes: Vec<usize> = pattern.iter().map(|&at| view.factors[at].size()).collect();
        let goals = view.goals.iter().map(|goal| pattern.iter().map(|&at| goal[at].clone()).collect()).collect();
        let mut projection = Projection { sizes, steps: IndexSet::default(), goals };
        for label in &view.labels {
            let map = |(position, at): (usize, &usize)| {
                Some((position, label.maps.iter().find(|(own, _)| own == at)?.1.clone()))
            };
            let step = Step { maps: pattern.iter().enumerate().filter_map(map).collect(), price: price(label) };
            effort.spend(2 + step.maps.iter().map(|(_, map)| 4 + map.len() / 8).sum::<usize>())?;
            let Share::Own { shared, has_rest } = share else {
                projection.add(step);
                continue;
            };
            let is_rest = has_rest && label.changes.iter().flatten().all(|at| pattern[..shared].contains(at));
            projection.add(step.changing_only(None, shared, if is_rest { step.price } else { 0 }));
            for (mover, _) in step.maps.iter().filter(|(at, map)| *at >= shared && changed(map).next().is_some()) {
                projection.add(step.changing_only(Some(*mover), shared, step.price));
            }
        }
        (projection.steps.len() <= MAX_STEPS).then_some(projection)
    }

    fn add(&mut self, mut step: Step) {
        step.maps.retain(|(_, map)| !is_identity(map));
        if step.can_apply() && step.maps.iter().any(|(_, map)| changed(map).next().is_some()) {
            self.steps.insert(step);
        }
    }

    pub fn entries(&self) -> usize {
        self.sizes.iter().product()
    }

    pub fn reversed_steps(&self, effort: &Effort) -> Option<Vec<Step>> {
        let mut reversed = Projection { sizes: Vec::new(), steps: IndexSet::default(), goals: IndexSet::default() };
        for step in &self.steps {
            for back in step.reversed()? {
                effort
                    .spend(back.maps.iter().map(|(_, map)| 4 + map.len() / 8).sum())
                    .filter(|()| reversed.steps.len() < MAX_STEPS)?;
                reversed.add(back);
            }
        }
        Some(reversed.steps.into_iter().collect())
    }
}

/// A bit for each of so many steps.
type StepSet = [u64; 4];

/// One factor's value within an abstract state.
#[derive(Clone, Copy)]
struct Digit {
    shift: u32,
    mask: u64,
    /// What the state gains when the value does by one.
    unit: u64,
}

/// Steps, laid out to be applied to abstract states.
pub struct Stepper {
    digits: Vec<Digit>,
    /// For each 256 steps, each few factors and each of their values: the steps that allow those.
    allowing: Vec<Vec<(Digit, Vec<StepSet>)>>,
    /// For each step, its price and its part of `changes`.
    steps: Vec<(u64, std::ops::Range<usize>)>,
    /// A factor that a step changes, and where `deltas` has what each of its values adds to the state.
    changes: Vec<(Digit, usize)>,
    deltas: Vec<u64>,
}

impl Digit {
    #[inline(always)]
    fn of(self, state: u64) -> usize {
        (state >> self.shift & self.mask) as usize
    }
}

impl Stepper {
    pub fn new(sizes: &[usize], steps: &[Step]) -> Stepper {
        let (mut shift, mut stride, mut digits) = (INDEX_BITS, 1, Vec::new());
        for &size in sizes {
            let bits = bits_for(size as u64 - 1);
            digits.push(Digit { shift, mask: (1 << bits) - 1, unit: stride + (1 << shift) });
            (shift, stride) = (shift + bits, stride * size as u64);
        }
        let allowing = steps
            .chunks(256)
            .map(|steps| joined(&digits, Stepper::allowing(sizes, steps), stride >= MIN_JOINED_ENTRIES))
            .collect();
        let mut stepper = Stepper { digits, allowing, steps: Vec::new(), changes: Vec::new(), deltas: Vec::new() };
        for step in steps {
            let first = stepper.changes.len();
            for (at, map) in step.maps.iter().filter(|(_, map)| changed(map).next().is_some()) {
                let digit = stepper.digits[*at];
                stepper.changes.push((digit, stepper.deltas.len()));
                stepper.deltas.extend(
                    (0..)
                        .zip(map.iter())
                        .map(|(value, &next)| u64::from(next).wrapping_sub(value).wrapping_mul(digit.unit)),
                );
            }
            stepper.steps.push((step.price, first..stepper.changes.len()));
        }
        stepper
    }

    fn allowing(sizes: &[usize], steps: &[Step]) -> Vec<Vec<StepSet>> {
        let mut all = [0; 4];
        (0..steps.len()).for_each(|at| all[at / 64] |= 1 << (at % 64));
        let mut allowing: Vec<Vec<StepSet>> = sizes.iter().map(|&size| vec![all; size]).collect();
        for (at, step) in steps.iter().enumerate() {
            for (factor, map) in &step.maps {
                let forbidden = allowing[*factor].iter_mut().zip(map.iter()).filter(|(_, next)| **next == NO_CODE);
                forbidden.for_each(|(set, _)| set[at / 64] &= !(1 << (at % 64)));
            }
        }
        allowing
    }

    pub fn state(&self, values: impl IntoIterator<Item = usize>) -> u64 {
        self.digits.iter().zip(values).map(|(digit, value)| digit.unit * value as u64).sum()
    }

    /// Every state whose factors have values from these sets.
    pub fn states(&self, allowed: &[Codes]) -> Vec<u64> {
        self.digits.iter().zip(allowed).fold(vec![0], |states, (digit, values)| {
            values.ones().flat_map(|value| states.iter().map(move |state| state + digit.unit * value as u64)).collect()
        })
    }

    /// About how much work it is to find the steps from one state.
    pub fn overhead(&self) -> usize {
        self.allowing.iter().map(Vec::len).sum()
    }

    /// Visits the state that each step leads to, and its price.
    #[inline(always)]
    pub fn each(&self, state: u64, mut visit: impl FnMut(u64, u64)) {
        for (allowing, steps) in self.allowing.iter().zip(self.steps.chunks(256)) {
            let mut open: StepSet = [u64::MAX; 4];
            for (digit, sets) in allowing {
                let set = &sets[digit.of(state)];
                (0..4).for_each(|word| open[word] &= set[word]);
            }
            for (word, mut bits) in open.into_iter().enumerate() {
                while bits != 0 {
                    let (price, changes) = &steps[64 * word + bits.trailing_zeros() as usize];
                    let mut next = state;
                    for (digit, first) in &self.changes[changes.clone()] {
                        next = next.wrapping_add(self.deltas[first + digit.of(state)]);
                    }
                    visit(next, *price);
                    bits &= bits - 1;
                }
            }
        }
    }
}

#[inline(always)]
pub fn index_of(state: u64) -> usize {
    (state & ((1 << INDEX_BITS) - 1)) as usize
}

/// Pairs each factor with its sets of steps. With `joins`, neighbours that fit in a byte become one.
fn joined(digits: &[Digit], allowing: Vec<Vec<StepSet>>, joins: bool) -> Vec<(Digit, Vec<StepSet>)> {
    let mut all: Vec<(Digit, Vec<StepSet>)> = Vec::new();
    for (digit, mut sets) in digits.iter().zip(allowing) {
        sets.resize(digit.mask as usize + 1, [0; 4]);
        match all.last_mut() {
            Some((last, low)) if joins && low.len() * sets.len() <= 256 => {
                *low = sets
                    .iter()
                    .flat_map(|a| low.iter().map(|b| std::array::from_fn(|word| a[word] & b[word])))
                    .collect();
                last.mask = low.len() as u64 - 1;
            }
            _ => all.push((*digit, sets)),
        }
    }
    all
}
