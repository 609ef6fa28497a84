//! Random walks from the starts, which give a sample of the states that a search will meet. They are the same on every run.

use super::store::hash;
use super::{Space, Successors};
use crate::limits::{Budget, Halt};

/// A state of a walk, and what the move to it cost.
pub type Visit = (Vec<u64>, u64);

/// A walk ends early where it has no move.
pub fn random_walks(
    space: &dyn Space,
    starts: &[u64],
    count: usize,
    length: usize,
    budget: &Budget,
) -> Result<Vec<Vec<Visit>>, Halt> {
    let (words, mut successors) = (space.words(), Successors::default());
    let mut walks: Vec<Vec<Visit>> =
        starts.chunks(words).cycle().take(count).map(|start| vec![(start.to_vec(), 0)]).collect();
    for step in 0..length {
        budget.poll()?;
        let states: Vec<u64> =
            walks.iter().filter_map(|walk| walk.get(step)).flat_map(|(state, _)| state).copied().collect();
        space.expand(&states, &mut successors)?;
        for (at, walk) in walks.iter_mut().filter(|walk| walk.len() > step).enumerate() {
            let is_new =
                |&next: &usize| walk.iter().rev().take(2).all(|(earlier, _)| earlier != successors.state(next, words));
            let next =
                successors.of(at).max_by_key(|&next| (is_new(&next), hash(&[step as u64, at as u64, next as u64])));
            walk.extend(
                next.map(|next| {
                    (successors.state(next, words).to_vec(), successors.cost(next, space.shape().step_cost))
                }),
            );
        }
    }
    Ok(walks)
}
