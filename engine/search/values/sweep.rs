//! The value of the start, where every move leads on in an order. The states are marked, and then valued from the last.

use super::process::Moves;
use super::{Arithmetic, Process, Total, Totals, choice_ends};
use crate::search::graph::table;
use crate::search::nodes::Stop;
use crate::search::store::Pages;
use crate::search::sweep::{Carried, Failure, Order, Sample, Sum, forward};
use crate::search::{Aim, Field, Query, Shape, finish};

const BATCH: usize = 256;
const MAX_KEY_BITS: u32 = 30;

/// For one player and no dice, the gain goes forward with the cost, in one pass.
pub fn best_way(process: &Process, gain: Field, fields: &[Field], starts: &[u64]) -> Result<Total, Stop> {
    let Process { space, budget, maximizes, has_goal, .. } = *process;
    let aim = Aim::Best { maximize: maximizes, at_goal: has_goal };
    let query = &Query { space, heuristic: None, starts, budget, aim, wants_path: false, threads: &|| 1, share: None };
    let carried = Carried::Sum(Sum { field: gain, is_more_better: maximizes, greatest: None });
    let fields = Vec::from_iter(fields.iter().copied().filter(|field| *field != gain));
    let swept =
        finish(Sample::new(space, starts, budget).sweep(&fields, async |order| forward(query, order, carried).await))?;
    Ok(swept.solution.and_then(|found| Some([found.best?, found.cost as i64])).unwrap_or(Totals::NO_WAY))
}

pub fn sweep<A: Arithmetic>(
    process: &Process,
    arithmetic: &A,
    start: &[u64],
    order: &Order,
) -> Result<A::Value, Failure> {
    (order.bits <= MAX_KEY_BITS).then_some(()).ok_or(Stop::Outgrown)?;
    let (is_reached, longest_step) = reached(process, start, order)?;
    // A value is needed only until the sweep is a longest step past it.
    let length = (longest_step + 1).next_power_of_two();
    let mut ring = Pages::zeroed(length as usize * size_of::<A::Value>() / 8, process.budget)?;
    let (values, place): (&mut [A::Value], _) =
        (bytemuck::cast_slice_mut(&mut ring), |key: u64| (key & (length - 1)) as usize);
    let (mut keys, mut states, mut next_keys, mut moves, mut last) =
        (Vec::new(), Vec::new(), Vec::new(), Moves::default(), 0);
    let Shape { words, step_cost, .. } = process.space.shape();
    for (word, mut bits) in is_reached.into_iter().enumerate().rev() {
        while let Some(highest) = bits.checked_ilog2() {
            keys.push(64 * word as u64 + u64::from(highest));
            bits ^= 1 << highest;
        }
        if keys.len() < BATCH && word > 0 {
            continue;
        }
        process.budget.poll()?;
        states_of(process, order, &keys, &mut states);
        process.make_moves(&states, &mut moves)?;
        order.keys(&moves.successors.states, words, &mut next_keys)?;
        process.budget.tally(keys.len() as u64, next_keys.len() as u64);
        for (at, (key, state)) in keys.drain(..).zip(states.chunks_exact(words)).enumerate() {
            let (own, by_first, mut is_last) =
                (moves.successors.of(at), process.is_first_to_move(state), choice_ends());
            let position = process.position(state, moves.goals[at] != 0, !own.is_empty())?;
            let outcomes = own.filter_map(|to| {
                let (next, cost) = (moves.successors.state(to, words), moves.successors.cost(to, step_cost));
                let (mut outcome, stays) = (process.outcome(next, cost, by_first), next_keys[to] == key);
                outcome.is_last = process.odds.is_none() || is_last(outcome.share, outcome.whole);
                // Any other choice that always stays is left to the graph.
                let is_idle = stays && outcome.reward == 0 && process.may_stop();
                (!is_idle).then(|| (outcome, (!stays).then(|| values[place(next_keys[to])])))
            });
            values[place(key)] = arithmetic.value(position, outcomes)?.ok_or(Stop::Outgrown)?;
            last = key;
        }
    }
    Ok(values[place(last)])
}

fn states_of(process: &Process, order: &Order, keys: &[u64], states: &mut Vec<u64>) {
    let words = process.space.words();
    order.states(keys, words, states);
    states.chunks_exact_mut(words).for_each(|state| process.clear_labels(state));
}

/// A bit for the key of each state, and the most by which a move raises a key.
fn reached(process: &Process, start: &[u64], order: &Order) -> Result<(Vec<u64>, u64), Failure> {
    let (words, budget) = (start.len(), process.budget);
    let (mut seen, mut longest_step) = (table(0u64, (1usize << order.bits).div_ceil(64), budget)?, 0);
    let (mut pending, mut states, mut next_keys) = (Vec::new(), Vec::new(), Vec::new());
    let mut moves = Moves::default();
    order.keys(start, words, &mut pending)?;
    seen[pending[0] as usize / 64] = 1 << (pending[0] % 64);
    budget.recount();
    while !pending.is_empty() {
        let keys = pending.split_off(pending.len().saturating_sub(BATCH));
        budget.count(keys.len() as u64).and_then(|()| budget.poll())?;
        states_of(process, order, &keys, &mut states);
        process.make_moves(&states, &mut moves)?;
        let successors = &moves.successors;
        order.keys(&successors.states, words, &mut next_keys)?;
        for (at, &key) in keys.iter().enumerate() {
            for (to, &next) in successors.of(at).zip(&next_keys[successors.of(at)]) {
                if next < key {
                    return Err(Failure::Backwards(
                        [&states[at * words..][..words], successors.state(to, words)].map(<[u64]>::to_vec),
                    ));
                }
                let (word, bit) = (&mut seen[next as usize / 64], 1 << (next % 64));
                pending.extend((*word & bit == 0).then_some(next));
                (*word, longest_step) = (*word | bit, longest_step.max(next - key));
            }
        }
    }
    Ok((seen, longest_step))
}
