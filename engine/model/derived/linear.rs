//! Sums that no move changes, modulo a prime: a weight for each value of each variable, and for each permutation's parity.
//!
//! What a rule does to such a sum is a linear form in the weights. The invariants are the weights on which all these
//! forms vanish, and are found by starting from all weights and eliminating one form at a time.

use super::{Conserved, Derived, Reachable, routing};
use crate::limits::Effort;
use crate::model::ground::{Code, Codes, Conditions, Ground, Hazard, Rule, Var, only};
use indexmap::IndexSet;

const MAX_ATOMS: usize = 4096;
/// The most numbers that are added up in listing the sums of one goal.
const MAX_LISTED: usize = 1 << 16;
/// Modulo so large a prime, a sum is in effect kept exactly.
const LARGE_PRIME: u32 = (1 << 31) - 1;

/// By atom, and then by permutation. Parities have weights only modulo 2.
type Weights = Vec<u32>;
/// Positions among the weights, each to be added or subtracted.
type Form = Vec<(usize, bool)>;

/// The sums that are kept modulo one prime.
#[derive(Clone, Debug)]
pub struct Invariant {
    pub modulus: u32,
    pub basis: Vec<Weights>,
}

pub fn inverse_modulo(number: u32, prime: u32) -> u32 {
    let (mut result, mut square, prime) = (1, u64::from(number), u64::from(prime));
    for bit in 0..32 {
        result = if (prime - 2) >> bit & 1 == 1 { result * square % prime } else { result };
        square = square * square % prime;
    }
    result as u32
}

/// Whether it takes an odd number of swaps to sort these different numbers.
pub fn is_odd(order: &[usize]) -> bool {
    (0..order.len()).map(|at| order[..at].iter().filter(|&&earlier| earlier > order[at]).count()).sum::<usize>() % 2
        == 1
}

impl Invariant {
    fn value(&self, weights: &Weights, form: &Form) -> u32 {
        let term =
            |&(at, is_added): &(usize, bool)| if is_added { i64::from(weights[at]) } else { -i64::from(weights[at]) };
        match form.iter().map(term).sum::<i64>() {
            0 => 0,
            sum => sum.rem_euclid(self.modulus.into()) as u32,
        }
    }

    /// Keeps the weights on which the form vanishes, and gives the steps that this took.
    fn eliminate(&mut self, form: &Form) -> usize {
        let (values, modulus): (Vec<u32>, _) =
            (self.basis.iter().map(|own| self.value(own, form)).collect(), self.modulus);
        let mut steps = values.len() * form.len() / 16;
        let Some(pivot) = values.iter().rposition(|&value| value != 0) else { return steps };
        let (dropped, scale) = (self.basis.remove(pivot), u64::from(inverse_modulo(values[pivot], modulus)));
        let terms: Vec<(usize, u32)> = dropped.into_iter().enumerate().filter(|(_, weight)| *weight != 0).collect();
        for (weights, &value) in self.basis.iter_mut().zip(&values[..pivot]).filter(|(_, value)| **value != 0) {
            let times = u64::from(modulus - value) * scale % u64::from(modulus);
            for &(at, weight) in &terms {
                weights[at] = ((u64::from(weights[at]) + times * u64::from(weight)) % u64::from(modulus)) as u32;
            }
            steps += terms.len() / 8;
        }
        steps
    }

    /// The sum of a state, under each weights of the basis.
    pub fn sums(&self, derived: &Derived, codes: &[Code]) -> Vec<u32> {
        let form = of_state(&derived.reachable, &derived.conserved, codes);
        self.basis.iter().map(|weights| self.value(weights, &form)).collect()
    }

    /// The sum, in words. `None` if it is the same for every state, whatever the moves.
    pub fn describe(&self, weights: &Weights, derived: &Derived) -> Option<String> {
        let (Derived { ground, reachable, conserved, .. }, mut parts) = (derived, Vec::new());
        let parities =
            conserved.permutations.iter().zip(&weights[reachable.atoms()..]).filter(|(_, weight)| **weight != 0);
        parts.extend(parities.map(|(class, _)| {
            format!("the parity of the order of {}", ground.owners(class.iter().copied()).join(", "))
        }));
        let counts = |&var: &Var| reachable.atoms_of(var).map(|atom| weights[atom]).collect::<IndexSet<_>>().len() > 1;
        let summed = ground.owners(reachable.varying().filter(counts));
        parts.extend((!summed.is_empty()).then(|| format!("a weighted sum over {}", summed.join(", "))));
        let modulo = if self.modulus == LARGE_PRIME { String::new() } else { format!(" modulo {}", self.modulus) };
        (!parts.is_empty()).then(|| format!("no move changes {}{modulo}", parts.join(" plus ")))
    }
}

fn of_state(reachable: &Reachable, conserved: &Conserved, codes: &[Code]) -> Form {
    let atom = |var: Var| reachable.atom(var, codes[var].into());
    let order = |class: &Vec<Var>| class.iter().filter_map(|&var| conserved.kind_of[atom(var)]).collect::<Vec<_>>();
    let odd = conserved.permutations.iter().enumerate().filter(|(_, class)| is_odd(&order(class)));
    (0..codes.len()).map(atom).chain(odd.map(|(at, _)| reachable.atoms() + at)).map(|at| (at, true)).collect()
}

fn minus(form: &Form, other: &Form) -> Form {
    form.iter().copied().chain(other.iter().map(|&(at, is_added)| (at, !is_added))).collect()
}

/// What the rule adds in one state, and what more it adds for each other value of each variable.
fn of_rule(rule: &Rule, ground: &Ground, reachable: &Reachable, conserved: &Conserved) -> Vec<Form> {
    let change = |var: Var, code: usize| -> Form {
        let readers = rule.effects.iter().filter(|(target, write)| write.source().unwrap_or(*target) == var);
        let made = readers.map(|(target, write)| (reachable.atom(*target, write.of(code).into()), true));
        made.chain(rule.effect(var).map(|_| (reachable.atom(var, code), false))).collect()
    };
    let involved: IndexSet<Var> =
        rule.effects.iter().flat_map(|(target, write)| [*target, write.source().unwrap_or(*target)]).collect();
    let (mut forms, mut base) = (Vec::new(), Form::new());
    for var in involved {
        let mut changes = reachable.allowed(rule, var).ones().map(|code| change(var, code));
        let first = changes.next().unwrap_or_default();
        forms.extend(changes.map(|other| minus(&other, &first)));
        base.extend(first);
    }
    let sources = routing(rule, ground, reachable);
    for (at, class) in conserved.permutations.iter().enumerate() {
        let order: Vec<Var> = sources.iter().copied().filter(|source| class.contains(source)).collect();
        base.extend(is_odd(&order).then_some((reachable.atoms() + at, true)));
    }
    forms.push(base);
    forms
}

pub fn invariants(ground: &Ground, reachable: &Reachable, conserved: &Conserved, effort: &Effort) -> Vec<Invariant> {
    let mut forms: IndexSet<Form, rustc_hash::FxBuildHasher> = IndexSet::default();
    for rule in ground.rules.iter().chain(&ground.swaps) {
        let own = of_rule(rule, ground, reachable, conserved);
        if reachable.atoms() > MAX_ATOMS || effort.spend(4 * own.len()).is_none() {
            return Vec::new();
        }
        forms.extend(own);
    }
    let has_size = |prime: &u32| reachable.values.iter().any(|values| values.count_ones(..) == *prime as usize);
    let moduli = [2, 3].into_iter().chain([5, 7, 11, 13].into_iter().filter(has_size)).chain([LARGE_PRIME]);
    let kept_modulo = |modulus: u32| {
        let length = reachable.atoms() + conserved.permutations.len();
        // The first value of a variable needs no weight, since adding one number to all its weights tells nothing.
        let atoms = reachable.varying().flat_map(|var| reachable.atoms_of(var).skip(1));
        let unit = |at: usize| (0..length).map(|own| u32::from(own == at)).collect();
        effort.spend(length * length / 64)?;
        let basis = atoms.chain((reachable.atoms()..length).filter(|_| modulus == 2)).map(unit).collect();
        let mut invariant = Invariant { modulus, basis };
        forms.iter().try_for_each(|form| effort.spend(1 + invariant.eliminate(form)))?;
        Some(invariant).filter(|invariant| !invariant.basis.is_empty())
    };
    moduli.filter_map(kept_modulo).collect()
}

/// For each goal, an invariant that tells it from the state, in words. `None` if some goal has none.
pub fn obstacles(derived: &Derived, codes: &[Code]) -> Option<Vec<String>> {
    let apart = |goal| derived.invariants.iter().find_map(|invariant| obstacle(derived, invariant, goal, codes));
    let reasons: IndexSet<String> = derived.ground.goals.iter().map(apart).collect::<Option<_>>()?;
    Some(reasons.into_iter().collect())
}

fn obstacle(derived: &Derived, invariant: &Invariant, goal: &Conditions, codes: &[Code]) -> Option<String> {
    let (Derived { reachable, conserved, .. }, goal) = (derived, Rule::testing(goal.clone()));
    let mut known = invariant.clone();
    for (at, class) in conserved.permutations.iter().enumerate() {
        if class.iter().any(|&var| only(reachable.allowed(&goal, var)).is_none()) {
            known.eliminate(&vec![(reachable.atoms() + at, true)]);
        }
    }
    // For each variable that the goal leaves open, what each other value of it adds to a sum.
    let mut choices = Vec::new();
    for var in reachable.varying() {
        let mut atoms = reachable.allowed(&goal, var).ones().map(|code| reachable.atom(var, code));
        let first = atoms.next()?;
        choices.push(Vec::from_iter(atoms.map(|atom| vec![(atom, true), (first, false)])));
    }
    let difference =
        minus(&of_state(reachable, conserved, codes), &of_state(reachable, conserved, &reachable.witness(&goal)));
    let telling =
        |sums: &Invariant| sums.describe(sums.basis.iter().find(|own| sums.value(own, &difference) != 0)?, derived);
    let mut fixed = known.clone();
    choices.iter().flatten().for_each(|choice| _ = fixed.eliminate(choice));
    telling(&fixed).or_else(|| (!known.can_add_up(&choices, &difference)).then(|| telling(&known))?)
}

impl Invariant {
    /// Whether at most one form of each choice can come to the total, in every sum at once. It is taken to, where there
    /// are too many ways. This is the colouring argument: wherever a tour ends, it has met the colours in turn.
    fn can_add_up(&self, choices: &[Vec<Form>], total: &Form) -> bool {
        let values = |form: &Form| Vec::from_iter(self.basis.iter().map(|weights| self.value(weights, form)));
        let (mut reached, mut listed) = (IndexSet::from([values(&Form::new())]), 0);
        for choice in choices {
            listed += reached.len() * choice.len() * self.basis.len();
            if listed > MAX_LISTED {
                return true;
            }
            let (steps, before): (IndexSet<_>, _) = (choice.iter().map(values).collect(), reached.len());
            for (step, at) in steps.iter().flat_map(|step| (0..before).map(move |at| (step, at))) {
                reached.insert(reached[at].iter().zip(step).map(|(sum, step)| (sum + step) % self.modulus).collect());
            }
        }
        reached.contains(&values(total))
    }
}

impl Derived {
    /// Drops the hazards in which some kept sum is too small or too large to be what it is at a start.
    pub(super) fn retain_within_sums(&self, hazards: &mut Vec<&Hazard>, starts: &[Vec<Code>], effort: &Effort) {
        let reachable = &self.reachable;
        let exact = self.invariants.iter().filter(|invariant| invariant.modulus == LARGE_PRIME);
        for weights in exact.flat_map(|invariant| &invariant.basis) {
            let steps = reachable.atoms() + hazards.iter().map(|hazard| 2 * hazard.conditions.len()).sum::<usize>();
            if hazards.is_empty() || effort.spend(steps + starts.len() * reachable.values.len()).is_none() {
                return;
            }
            let weights = whole_numbers(weights);
            let span = |var: Var, codes: &Codes| {
                let each = || codes.ones().map(|code| weights[reachable.atom(var, code)]);
                [each().min().unwrap_or(0), each().max().unwrap_or(0)]
            };
            let spans: Vec<[i64; 2]> = reachable.values.iter().enumerate().map(|(var, all)| span(var, all)).collect();
            let widest = [0, 1].map(|end| spans.iter().map(|span| span[end]).sum::<i64>());
            let sum = |start: &Vec<Code>| {
                start.iter().enumerate().map(|(var, &code)| weights[reachable.atom(var, code.into())]).sum()
            };
            let sums: IndexSet<i64> = starts.iter().map(sum).collect();
            hazards.retain(|hazard| {
                let [least, most] = hazard.conditions.iter().fold(widest, |total, (var, codes)| {
                    let own = span(*var, codes);
                    [0, 1].map(|end| total[end] - spans[*var][end] + own[end])
                });
                // The sum is only known to be kept modulo the prime.
                sums.iter().any(|sum| (sum - least).rem_euclid(LARGE_PRIME.into()) <= most - least)
            });
        }
    }
}

/// A multiple of the weights that has them near zero, if they stand for fractions with small denominators.
fn whole_numbers(weights: &Weights) -> Vec<i64> {
    let prime = i64::from(LARGE_PRIME);
    let times = |scale: i64, weight: u32| (scale * i64::from(weight) + prime / 2) % prime - prime / 2;
    let scale = weights.iter().fold(1, |scale, &weight| scale * denominator(times(scale, weight).abs()) % prime);
    weights.iter().map(|&weight| times(scale, weight)).collect()
}

/// Rational reconstruction, by Euclid's algorithm: a number whose product with this one is small modulo the prime.
fn denominator(number: i64) -> i64 {
    let (mut remainders, mut factors) = ([i64::from(LARGE_PRIME), number], [0, 1]);
    while remainders[1] > i64::from(LARGE_PRIME / 2).isqrt() {
        let quotient = remainders[0] / remainders[1];
        remainders = [remainders[1], remainders[0] % remainders[1]];
        factors = [factors[1], factors[0] + quotient * factors[1]];
    }
    factors[1]
}
