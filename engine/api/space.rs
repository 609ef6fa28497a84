use super::{Error, Options, Outcome};
use crate::limits::{Budget, Halt, locked};
use crate::model::Facts;
use crate::search::{self as packed, Aim, DEAD, Heuristic, Measure, Query, Searched, Shape, Successors};
use crate::solve::{self, Algorithm, Job, Plan, Question, Wants};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard};

/// A search problem over a state type of your own. Each method must give the same answer whenever it is asked.
///
/// ```
/// use puz::{Options, Outcome, Space};
///
/// /// Reach a number from 1 by doubling, at a cost of 2, or by adding one.
/// struct Count(u32);
///
/// impl Space for Count {
///     type State = u32;
///
///     fn starts(&self) -> impl IntoIterator<Item = u32> {
///         [1]
///     }
///
///     fn moves(&self, &n: &u32) -> impl IntoIterator<Item = (u32, u64)> {
///         [(n * 2, 2), (n + 1, 1)].into_iter().filter(|&(next, _)| next <= self.0)
///     }
///
///     fn is_goal(&self, &n: &u32) -> bool {
///         n == self.0
///     }
/// }
///
/// let Outcome::Solved(route) = puz::search(&Count(13), &Options::new())? else { panic!("13 can be reached") };
/// assert_eq!((route.cost, route.states), (7, vec![1, 2, 3, 6, 12, 13]));
/// # Ok::<(), puz::Error>(())
/// ```
pub trait Space: Sync {
    /// States that are equal are one state.
    type State: Clone + Eq + Hash + Send;

    /// Where a route may begin.
    fn starts(&self) -> impl IntoIterator<Item = Self::State>;

    /// The states that are one move away, each with the cost of that move.
    fn moves(&self, state: &Self::State) -> impl IntoIterator<Item = (Self::State, u64)>;

    /// Whether a route may end here.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// A cost that no way from here to a goal is below. If it is ever too high, the route may not be the cheapest.
    fn bound(&self, _state: &Self::State) -> u64 {
        0
    }
}

/// A cheapest way through a [`Space`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route<S> {
    /// The total cost of its moves.
    pub cost: u64,
    /// From a start to a goal, both included.
    pub states: Vec<S>,
}

/// Finds a cheapest route, on the calling thread and within the limits of `options`.
///
/// [`Algorithm::Auto`] is A*. [`Algorithm::Bfs`] is an error if it meets a move that does not cost 1, and
/// [`Algorithm::Bidirectional`] always is. Every algorithm keeps one copy of each state that it meets.
pub fn search<S: Space>(space: &S, options: &Options) -> Result<Outcome<Route<S::State>>, Error> {
    let (options, budget) = (&options.solving, Budget::new(&options.solving.limits));
    let is_breadth_first = options.algorithm == Algorithm::Bfs;
    let numbered =
        Numbered { space, budget: &budget, step_cost: is_breadth_first.then_some(1), known: Mutex::default() };
    match numbered.search(options) {
        Ok(Some(found)) => {
            let known = numbered.known();
            let states = found.states.iter().map(|&number| known[number as usize].clone()).collect();
            Ok(Outcome::Solved(Route { cost: found.cost, states }))
        }
        Ok(None) => Ok(Outcome::Unsolvable),
        Err(Halt::Limit(limit)) => Ok(Outcome::Stopped(limit)),
        Err(fault) => Err(Error::of(fault)),
    }
}

type Known<S> = IndexSet<S, FxBuildHasher>;

/// The caller's space as the searches want it: a state is one word, its number in the order met.
struct Numbered<'s, S: Space> {
    space: &'s S,
    budget: &'s Budget,
    step_cost: Option<u64>,
    known: Mutex<Known<S::State>>,
}

impl<S: Space> Numbered<'_, S> {
    fn search(&self, options: &solve::Options) -> Searched {
        if options.algorithm == Algorithm::Bidirectional {
            return Err(error!("`bidirectional` needs a spec: a `Space` does not list its goals").into());
        }
        let starts = self.space.starts().into_iter().map(|state| self.number(&mut self.known(), state));
        let starts = &starts.collect::<Result<Vec<u64>, Halt>>()?;
        let facts = &Facts { has_bound: !options.ignores_hints, ..Facts::default() };
        let question = Question::new(packed::Space::shape(self), Wants::Path, None);
        // The states are all kept anyway, so the memo need have no cap.
        let plan = &Plan { memo_states: usize::MAX, ..Plan::new(facts, &question, options)? };
        let heuristic = plan.heuristic.is_stated.then_some(self as &dyn Heuristic);
        // With one thread the numbers, and so the route, are the same on every run.
        let query = &Query {
            space: self,
            heuristic,
            starts,
            budget: self.budget,
            aim: Aim::Goal,
            wants_path: true,
            threads: &|| 1,
            share: None,
        };
        packed::finish(Job { plan, query, facts, options, runner: None, extras: Default::default() }.solve())
    }

    fn known(&self) -> MutexGuard<'_, Known<S::State>> {
        locked(&self.known)
    }

    fn number(&self, known: &mut Known<S::State>, state: S::State) -> Result<u64, Halt> {
        if known.len() == known.capacity() {
            self.budget.room_for(2 * known.len() * (size_of::<S::State>() + 2 * size_of::<usize>()))?;
        }
        let (number, is_new) = known.insert_full(state);
        if is_new && number.is_multiple_of(64) {
            self.budget.poll()?;
        }
        Ok(number as u64)
    }
}

impl<S: Space> packed::Space for Numbered<'_, S> {
    fn shape(&self) -> Shape {
        Shape { words: 1, bits: 64, step_cost: self.step_cost }
    }

    fn expand(&self, numbers: &[u64], out: &mut Successors) -> Result<(), Halt> {
        let mut known = self.known();
        out.clear();
        for &number in numbers {
            self.budget.poll_clock()?;
            let state = known[number as usize].clone();
            for (next, cost) in self.space.moves(&state) {
                match self.step_cost {
                    Some(each) if cost != each => {
                        return Err(error!("`bfs` cannot give the exact answer: a move costs {cost}").into());
                    }
                    Some(_) => {}
                    // Any cost past the greatest is an overflow, and this one can still be added to another.
                    None => out.costs.push(cost.min(1 << 63)),
                }
                out.states.push(self.number(&mut known, next)?);
            }
            out.ends.push(out.states.len() as u32);
        }
        Ok(())
    }

    fn measure(&self, _: Measure, numbers: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let known = self.known();
        out.clear();
        out.extend(numbers.iter().map(|&number| i64::from(self.space.is_goal(&known[number as usize]))));
        Ok(())
    }
}

impl<S: Space> Heuristic for Numbered<'_, S> {
    fn bounds(&self, numbers: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let known = self.known();
        out.clear();
        out.extend(numbers.iter().map(|&number| self.space.bound(&known[number as usize]).min(DEAD as u64 - 1) as i64));
        Ok(())
    }
}
