//! Which facts a state must hold.

use super::Keeping;
use super::grounding::{Ground, Test};

/// Drops the changes of facts that neither the goal nor a useful action reads, and the actions that are left with none. It
/// gives, by fact, whether that is kept.
pub fn prune(ground: &mut Ground, keeping: Keeping) -> Vec<bool> {
    if keeping == Keeping::All {
        return vec![true; ground.facts.len()];
    }
    let (mut is_read, mut is_useful, mut setters) =
        (vec![false; ground.facts.len()], vec![false; ground.actions.len()], vec![Vec::new(); ground.facts.len()]);
    for (number, action) in ground.actions.iter().enumerate() {
        action.changes.iter().for_each(|(condition, fact, _)| setters[*fact].push((number, condition)));
    }
    let mut pending: Vec<&Test> = vec![&ground.goal];
    while let Some(test) = pending.pop() {
        test.each_literal(&mut |fact, _| {
            if std::mem::replace(&mut is_read[fact], true) {
                return;
            }
            pending.extend(ground.derived.get(&fact));
            for &(number, condition) in &setters[fact] {
                let (action, is_first) = (&ground.actions[number], !std::mem::replace(&mut is_useful[number], true));
                let own = action.costs.iter().map(|(condition, _)| condition).chain([&action.condition]);
                pending.extend(own.filter(|_| is_first).chain([condition]));
            }
        });
    }
    ground.actions.iter_mut().for_each(|action| action.changes.retain(|(_, fact, _)| is_read[*fact]));
    ground.actions.retain(|action| !action.changes.is_empty());
    is_read
}
