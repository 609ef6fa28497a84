//! A bound for lists that moves change only at their ends, as stacks of crates are: the items that lie on a wrong one
//! must come off, and some of those twice.

use crate::model::derived::Derived;
use crate::model::ground::{Bits, Code, Codes, Conditions, Rule, Stack, Write, allowed_by, only};

const MAX_GOALS: usize = 4;

pub struct Stacks {
    /// The length and the places of each stack.
    stacks: Vec<(Bits, Vec<Bits>)>,
    goals: Vec<Goal>,
    /// No move costs less than so much for each item that it takes off, plus so much for each that it puts on.
    prices: [u64; 2],
}

struct Goal {
    /// By stack: its least length, and the codes that each place may have, as far as its greatest length.
    stacks: Vec<(usize, Vec<Codes>)>,
    /// By code: the stack and the place, if it has only one. It is empty unless every move carries one item across.
    homes: Vec<Option<(usize, usize)>>,
}

/// What a rule does to one stack: it keeps so many items of the old, and has so many in the end.
struct Change {
    old: usize,
    kept: usize,
    new: usize,
}

fn change(stack: &Stack, rule: &Rule, derived: &Derived) -> Option<Change> {
    let lowest = stack.items.iter().position(|&item| rule.effect(item).is_some());
    if lowest.is_none() && rule.effect(stack.length).is_none() {
        return Some(Change { old: 0, kept: 0, new: 0 });
    }
    let old = usize::from(only(derived.reachable.allowed(rule, stack.length))?);
    let new = rule.effect(stack.length).map_or(old, |write| write.of(old).into());
    let is_own = rule.effect(stack.length).and_then(Write::source).is_none_or(|source| source == stack.length);
    is_own.then_some(Change { old, kept: lowest.unwrap_or(old).min(old).min(new), new })
}

/// Whether the rule leaves the stacks alone, or takes the top item of one and puts it on another as it is.
fn carries_one(stacks: &[Stack], changes: &[Change], rule: &Rule, derived: &Derived) -> bool {
    let moved = |count: fn(&Change) -> usize| {
        Vec::from_iter(stacks.iter().zip(changes).flat_map(|(stack, own)| &stack.items[own.kept..count(own)]))
    };
    match (&moved(|own| own.old)[..], &moved(|own| own.new)[..]) {
        ([], []) => true,
        (&[&from], &[&to]) if from != to => {
            let source = rule.effect(to).and_then(Write::source);
            // A place past the end has the code 0, so there is no effect where that is the item's.
            let written = |code: usize| rule.effect(to).map_or(0, |write| usize::from(write.of(code)));
            source.is_none_or(|source| source == from)
                && derived.reachable.allowed(rule, from).ones().all(|code| written(code) == code)
        }
        _ => false,
    }
}

impl Goal {
    fn new(goal: &Conditions, stacks: &[Stack], has_homes: bool, derived: &Derived) -> Goal {
        let allowed = |var| allowed_by(goal, var, &derived.reachable.values);
        let each = |stack: &Stack| {
            let (least, most) = (allowed(stack.length).minimum(), allowed(stack.length).maximum());
            (
                least.unwrap_or(0),
                Vec::from_iter(stack.items[..most.unwrap_or(0)].iter().map(|&item| allowed(item).clone())),
            )
        };
        let stacks = Vec::from_iter(stacks.iter().map(each));
        let home = |code: usize| {
            let mut places = stacks.iter().enumerate().flat_map(|(stack, (_, places))| {
                (0..places.len()).filter(move |&at| places[at].contains(code)).map(move |at| (stack, at))
            });
            places.next().filter(|_| places.next().is_none())
        };
        let codes = stacks.iter().flat_map(|(_, places)| places).map(Codes::len).max().filter(|_| has_homes);
        Goal { homes: (0..codes.unwrap_or(0)).map(home).collect(), stacks }
    }

    /// How many items must be taken off, and how many put on. `lowest` is scratch, by stack.
    fn work(&self, number: usize, items: &[Code], lowest: &mut [usize]) -> [usize; 2] {
        let (least, places) = &self.stacks[number];
        let kept = items.iter().zip(places).take_while(|(code, allowed)| allowed.contains((**code).into())).count();
        lowest.fill(usize::MAX);
        // An item cannot go straight home if that is this stack, or is above the home of one that lies under it.
        let homes = items[kept..].iter().filter_map(|&code| *self.homes.get(usize::from(code))?);
        let detours = homes.filter(|&(stack, at)| {
            lowest[stack] = lowest[stack].min(at);
            stack == number || lowest[stack] < at
        });
        [items.len() - kept + detours.count(), least.saturating_sub(kept)]
    }
}

impl Stacks {
    pub fn new(derived: &Derived) -> Option<Stacks> {
        let (ground, stacks) = (&derived.ground, derived.ground.stacks());
        (!stacks.is_empty() && ground.swaps.is_empty() && (1..=MAX_GOALS).contains(&ground.goals.len()))
            .then_some(())?;
        let table = |stack: &Stack| std::sync::Arc::as_ptr(&ground.variables[stack.items[0]].table);
        let (mut has_homes, mut moves) = (stacks.iter().all(|stack| table(stack) == table(&stacks[0])), Vec::new());
        for rule in &ground.rules {
            let changes = stacks.iter().map(|stack| change(stack, rule, derived)).collect::<Option<Vec<_>>>()?;
            has_homes &= carries_one(&stacks, &changes, rule, derived);
            let total =
                |count: fn(&Change) -> usize| changes.iter().map(|own| (count(own) - own.kept) as u64).sum::<u64>();
            moves.push((total(|own| own.old), total(|own| own.new), rule.cost));
        }
        let off = moves.iter().filter_map(|&(off, _, cost)| cost.checked_div(off)).min().unwrap_or(0);
        let on = moves.iter().filter_map(|&(taken, on, cost)| (cost - taken * off).checked_div(on)).min().unwrap_or(0);
        let bits = |var: &usize| ground.variables[*var].bits;
        (off + on > 0).then(|| Stacks {
            goals: ground.goals.iter().map(|goal| Goal::new(goal, &stacks, has_homes, derived)).collect(),
            stacks: stacks.iter().map(|stack| (bits(&stack.length), stack.items.iter().map(bits).collect())).collect(),
            prices: [off, on].map(|price| price.min(u32::MAX.into())),
        })
    }

    pub fn raise(&self, states: &[u64], words: usize, bounds: &mut [i64]) {
        let (mut items, mut lowest) = (Vec::new(), vec![0; self.stacks.len()]);
        for (state, bound) in states.chunks_exact(words).zip(bounds) {
            let mut totals = [0; MAX_GOALS];
            for (number, (length, places)) in self.stacks.iter().enumerate() {
                items.clear();
                items.extend(places.iter().take(length.read(state).into()).map(|place| place.read(state)));
                for (total, goal) in totals.iter_mut().zip(&self.goals) {
                    let [off, on] = goal.work(number, &items, &mut lowest);
                    *total += off as u64 * self.prices[0] + on as u64 * self.prices[1];
                }
            }
            *bound = totals[..self.goals.len()].iter().min().map_or(0, |&least| least as i64).max(*bound);
        }
    }
}
