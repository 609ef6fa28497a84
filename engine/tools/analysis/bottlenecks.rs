//! The states that every solution passes through, best or not.

use super::{Node, StateGraph, pace, table};
use crate::limits::{Budget, Limit};

/// In the order in which they are passed, leaving out starts and goals.
///
/// Each lies on `solution`. One sweep along it finds them in linear time: a state is one if nothing before it leads,
/// off the solution, to a later state of it or to a goal.
pub fn bottlenecks(graph: &StateGraph, solution: &[Node], budget: &Budget) -> Result<Vec<Node>, Limit> {
    const UNSEEN: u32 = u32::MAX;
    // A state's place on the solution. One that is off it has place 0 once it is seen.
    let mut places = table(UNSEEN, graph.len(), budget)?;
    solution.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
    let (mut found, mut farthest, mut step) = (Vec::new(), 0, 0);
    let mut stack: Vec<Node> = graph.starts().collect();
    for (&passed, place) in solution.iter().zip(0..) {
        while let Some(node) = stack.pop() {
            step += 1;
            pace(step, budget)?;
            match places[node as usize] {
                _ if graph.is_goal[node as usize] => return Ok(found),
                UNSEEN => {
                    places[node as usize] = 0;
                    stack.extend(graph.forward.targets(node).iter().filter(|&&next| places[next as usize] != 0));
                }
                reached => farthest = farthest.max(reached),
            }
        }
        if farthest == place && !graph.starts().contains(&passed) {
            found.push(passed);
        }
        stack.extend(graph.forward.targets(passed));
    }
    Ok(found)
}
