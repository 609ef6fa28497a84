//! Random processes with cycles, against every policy in exact fractions.

use super::*;
use crate::limits::{Budget, Limits};
use crate::search::{Field, Measure, Shape, Space, Successors};
use fastrand::Rng;
use num_rational::BigRational;

const PRIME: u64 = 998_244_353;
/// A state's word is its number, and then the gain, the share and the whole of the move to it.
const FIELDS: [Field; 4] = [byte(0), byte(1), byte(2), byte(3)];
const NO_GAIN: u64 = 8;
/// A state with no labels.
const PLAIN: u64 = NO_GAIN << 8 | 1 << 16 | 1 << 24;

const fn byte(at: u32) -> Field {
    Field { word: 0, shift: 8 * at, bits: 8 }
}

/// A target, a weight and a gain.
type Branch = (usize, u64, i64);
type Choice = Vec<Branch>;

/// The last state is the goal.
struct Dice(Vec<Vec<Choice>>);

impl Dice {
    fn random(random: &mut Rng, most_choices: usize, most_outcomes: usize, gains: std::ops::Range<i64>) -> Dice {
        let count = random.usize(2..7);
        let choices = |from: usize| {
            let choice = |random: &mut Rng| {
                (0..random.usize(1..=most_outcomes))
                    .map(|_| (random.usize(..count), random.u64(1..4), random.i64(gains.clone())))
                    .collect()
            };
            let all: Vec<Choice> = (0..random.usize(1..=most_choices)).map(|_| choice(random)).collect();
            all.into_iter().filter(|choice| from + 1 < count && choice.iter().any(|own| own.0 != from)).collect()
        };
        Dice((0..count).map(choices).collect())
    }

    fn process<'p>(&'p self, budget: &'p Budget, reward: Reward, maximizes: bool) -> Process<'p> {
        let (gain, odds) = (Some((FIELDS[1], NO_GAIN)), Some([FIELDS[2], FIELDS[3]]));
        Process { space: self, budget, reward, maximizes, has_goal: true, gain, odds, turn: None }
    }

    /// Each way to pick a choice in every state that has one.
    fn policies(&self) -> Vec<Vec<&[Branch]>> {
        self.0.iter().fold(vec![Vec::new()], |policies, choices| {
            let own: Vec<&[_]> =
                if choices.is_empty() { vec![&[]] } else { choices.iter().map(Vec::as_slice).collect() };
            policies.iter().flat_map(|policy| own.iter().map(|&choice| [&policy[..], &[choice]].concat())).collect()
        })
    }
}

impl Space for Dice {
    fn shape(&self) -> Shape {
        Shape { words: 1, bits: 32, step_cost: Some(1) }
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        out.clear();
        for &state in states {
            for choice in &self.0[FIELDS[0].read(&[state]) as usize] {
                let whole: u64 = choice.iter().map(|own| own.1).sum();
                out.states.extend(choice.iter().map(|&(to, share, gain)| {
                    to as u64 | NO_GAIN.wrapping_add_signed(gain) << 8 | share << 16 | whole << 24
                }));
            }
            out.ends.push(out.states.len() as u32);
        }
        Ok(())
    }

    fn measure(&self, _: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        *out = states.iter().map(|&state| (FIELDS[0].read(&[state]) as usize + 1 == self.0.len()).into()).collect();
        Ok(())
    }
}

fn exact(number: i64) -> BigRational {
    BigRational::from_integer(number.into())
}

/// The value of the first state under a policy, by Gauss and Jordan. `None` if play may not end where it must.
fn value_of(policy: &[&[Branch]], reward: Reward) -> Option<BigRational> {
    let count = policy.len();
    let leads = |from: usize, to: &dyn Fn(usize) -> bool| {
        let mut met = vec![from];
        (0..count).for_each(|_| {
            met = met
                .iter()
                .flat_map(|&own| policy[own].iter().map(|own| own.0).chain([own]))
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        });
        met.into_iter().any(to)
    };
    let can_end =
        |from| leads(from, &|own| if reward == Reward::Gain { policy[own].is_empty() } else { own + 1 == count });
    (reward == Reward::Success || !leads(0, &|own| !can_end(own))).then_some(())?;
    let mut rows = vec![vec![exact(0); count + 1]; count];
    for (from, row) in rows.iter_mut().enumerate() {
        (row[from], row[count]) = (exact(1), exact((reward == Reward::Success && from + 1 == count).into()));
        for &(to, share, gain) in policy[from].iter().filter(|_| can_end(from)) {
            let chance = exact(share as i64) / exact(policy[from].iter().map(|own| own.1 as i64).sum());
            row[count] += &chance * exact(if reward == Reward::Gain { gain } else { (reward == Reward::Cost).into() });
            row[to] -= chance;
        }
    }
    for pivot in 0..count {
        let own: Vec<BigRational> = rows[pivot].iter().map(|term| term / &rows[pivot][pivot]).collect();
        for row in &mut rows {
            *row = row.iter().zip(&own).map(|(term, own)| term - own * &row[pivot]).collect();
        }
        rows[pivot] = own;
    }
    Some(rows[0][count].clone())
}

#[test]
fn intervals_hold_the_exact_value_and_are_narrow() {
    let (budget, mut checked) = (Budget::new(&Limits::default()), [0; 2]);
    for seed in 0..1500 {
        let (reward, maximizes) = [
            (Reward::Success, true),
            (Reward::Success, false),
            (Reward::Cost, false),
            (Reward::Gain, true),
            (Reward::Gain, false),
        ][seed % 5];
        let dice = Dice::random(&mut Rng::with_seed(seed as u64), 1 + seed % 2, 3, -4..5);
        let graph = Graph::new(&dice.process(&budget, reward, maximizes), &[PLAIN], usize::MAX).unwrap().unwrap();
        let (found, all) = (
            graph.values(&Expectation { reward, is_game: false }),
            Vec::from_iter(dice.policies().iter().map(|policy| value_of(policy, reward))),
        );
        if reward == Reward::Gain && all.contains(&None) {
            continue;
        }
        let ([low, high], all) = (found.unwrap()[0], all.into_iter().flatten());
        let Some(expected) = (if maximizes { all.max() } else { all.min() }) else {
            assert_eq!(low, f64::INFINITY, "seed {seed}");
            checked[0] += 1;
            continue;
        };
        let [least, most] = [low, high].map(|end| BigRational::from_float(end).unwrap());
        assert!(
            least <= expected && expected <= most && high - low < 1e-8,
            "seed {seed}: {expected} is not in {low}..{high}"
        );
        if seed % 2 == 0 {
            let residue = graph.values(&Modular::new(PRIME)).unwrap()[0];
            assert_eq!((expected.denom() * residue - expected.numer()) % PRIME, 0.into(), "seed {seed}");
        }
        checked[1] += 1;
    }
    assert!(checked[0] > 20 && checked[1] > 800, "{checked:?}");
}

#[test]
fn longest_paths_are_those_of_a_plain_search_by_length() {
    let (budget, mut kinds) = (Budget::new(&Limits::default()), [0; 3]);
    for seed in 0..1000 {
        let dice = Dice::random(&mut Rng::with_seed(seed), 3, 1, -6..4);
        // The most that a way of at most so many moves gains.
        let most = |moves: usize| {
            let extend = |best: Vec<Option<i64>>, _| {
                let own = |from: usize| {
                    dice.0[from]
                        .iter()
                        .filter_map(|choice| Some(choice[0].2 + best[choice[0].0]?))
                        .max()
                        .max(best[from])
                };
                (0..best.len()).map(own).collect()
            };
            (0..moves).fold((1..=dice.0.len()).map(|number| (number == dice.0.len()).then_some(0)).collect(), extend)[0]
        };
        let process = Process { odds: None, ..dice.process(&budget, Reward::Gain, true) };
        let space = Process { space: &Unlabelled(&dice), ..process };
        let found =
            Graph::new(&space, &[PLAIN & 0xffff], usize::MAX).unwrap().unwrap().values(&Totals::new(false)).unwrap()[0];
        match most(6) {
            None => assert_eq!(found, Totals::NO_WAY, "seed {seed}"),
            gain if gain < most(600) => assert_eq!(found, Totals::UNBOUNDED, "seed {seed}"),
            gain => assert!(Some(found[0]) == gain && found[1] >= 0, "seed {seed}"),
        }
        kinds[-found[1].min(0) as usize] += 1;
    }
    assert!(kinds.iter().all(|&count| count > 20), "{kinds:?}");
}

/// The same moves, with no odds in their states.
struct Unlabelled<'d>(&'d Dice);

impl Space for Unlabelled<'_> {
    fn shape(&self) -> Shape {
        self.0.shape()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.0.expand(states, out).map(|()| out.states.iter_mut().for_each(|state| *state &= 0xffff))
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.0.measure(what, states, out)
    }
}
