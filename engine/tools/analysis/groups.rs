//! Best solutions that make the same moves in another order.

use super::{Best, Node};
use crate::lang::Evaluated;
use crate::limits::Budget;
use crate::solve::replay::{Position, Walker};
use crate::sorting::SharedSort;
use indexmap::{IndexMap, IndexSet};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

/// The work after which the groups are taken to be too many, in labels handled.
const MAX_WORK: usize = 1 << 22;

pub struct Group {
    pub solutions: BigUint,
    /// The labels of one of them.
    pub labels: Vec<String>,
}

/// How often each label has been played, by its number.
type Bag = Vec<(usize, u32)>;

/// The ways to a state that have one bag of labels, and the last step of one of them.
#[derive(Clone)]
struct Ways {
    count: BigUint,
    step: Option<usize>,
}

#[derive(Default)]
struct Grouping {
    labels: IndexSet<String>,
    /// A label, and the step before it.
    steps: Vec<(usize, Option<usize>)>,
    work: usize,
}

type Layer = IndexMap<Node, (Position, IndexMap<Bag, Ways>)>;

/// The largest first. `None` if they are too many, or the solutions are endless.
pub fn groups(best: &Best, walker: &mut Walker, budget: &Budget) -> Evaluated<Option<Vec<Group>>> {
    let (mut grouping, mut layer, mut ended) = (Grouping::default(), Layer::new(), IndexMap::new());
    for (index, start) in walker.starts()? {
        let Some(node) = best.graph.find(&start.state).filter(|&node| best.begins_at(node)) else { continue };
        let none = (Bag::new(), Ways { count: 1u8.into(), step: None });
        let first = walker.start_label(index)?.map_or(none.clone(), |label| grouping.extended(&none.0, &none.1, label));
        layer.entry(node).or_insert((start, IndexMap::from([first])));
    }
    while !layer.is_empty() {
        for (node, (position, bags)) in std::mem::take(&mut layer) {
            budget.poll()?;
            if best.graph.is_goal[node as usize] {
                bags.into_iter().for_each(|(bag, ways)| merge(&mut ended, bag, ways));
                continue;
            }
            let mut edges: FxHashMap<Node, u64> =
                best.graph.forward.from(node).filter(|&(to, cost)| best.takes(node, to, cost)).collect();
            for turn in walker.turns(&position)? {
                grouping.work += 32;
                let Some(to) = best.graph.find(&turn.to.state).filter(|to| edges.get(to) == Some(&turn.cost)) else {
                    continue;
                };
                edges.remove(&to);
                let (_, onward) = layer.entry(to).or_insert((turn.to, IndexMap::new()));
                for (bag, ways) in &bags {
                    let (bag, ways) = grouping.extended(bag, ways, turn.label.clone());
                    merge(onward, bag, ways);
                }
            }
            if grouping.work > MAX_WORK {
                return Ok(None);
            }
        }
    }
    let mut groups: Vec<Group> = ended.into_values().map(|ways| grouping.group(ways)).collect();
    groups.sort_with(|a, b| b.solutions.cmp(&a.solutions));
    Ok(Some(groups))
}

fn merge(bags: &mut IndexMap<Bag, Ways>, bag: Bag, ways: Ways) {
    bags.entry(bag).and_modify(|known| known.count += &ways.count).or_insert(ways);
}

impl Grouping {
    fn extended(&mut self, bag: &Bag, ways: &Ways, label: String) -> (Bag, Ways) {
        let (label, mut bag) = (self.labels.insert_full(label).0, bag.clone());
        match bag.binary_search_by_key(&label, |&(label, _)| label) {
            Ok(at) => bag[at].1 += 1,
            Err(at) => bag.insert(at, (label, 1)),
        }
        self.work += bag.len();
        self.steps.push((label, ways.step));
        (bag, Ways { count: ways.count.clone(), step: Some(self.steps.len() - 1) })
    }

    fn group(&self, ways: Ways) -> Group {
        let steps = std::iter::successors(ways.step, |&step| self.steps[step].1);
        let mut labels: Vec<String> = steps.map(|step| self.labels[self.steps[step].0].clone()).collect();
        labels.reverse();
        Group { solutions: ways.count, labels }
    }
}
