//! What best play makes of every position of a game.

use super::{Node, Reach, StateGraph};
use crate::lang::{Evaluated, Spec, counted};
use crate::limits::Budget;
use crate::search::game::Retrograde;
use crate::solve::replay::{Walker, outcome};
use crate::solve::{Solver, game_of};

#[derive(Clone, Copy, PartialEq)]
pub struct Worth {
    /// The score, or else 1, 0 or -1 for a win of the first player, a draw or a win of the second.
    pub result: i64,
    /// The moves until the win, where the game has no score.
    pub moves: Option<u64>,
}

impl Worth {
    pub fn described(self, spec: &Spec) -> String {
        let delay = self.moves.filter(|&moves| moves > 0).map(|moves| format!(" in {}", counted(moves, "move")));
        outcome(spec, self.result) + &delay.unwrap_or_default()
    }
}

/// Its goals are the endings.
pub struct GameGraph {
    pub graph: StateGraph,
    /// By node.
    pub worths: Vec<Worth>,
}

impl GameGraph {
    pub fn of(solver: &Solver, walker: &mut Walker, reach: Reach, budget: &Budget) -> Evaluated<GameGraph> {
        GameGraph::on(StateGraph::of(solver, walker, reach, budget)?, solver, walker, budget)
    }

    pub fn on(graph: StateGraph, solver: &Solver, walker: &Walker, budget: &Budget) -> Evaluated<GameGraph> {
        let rules = solver.rules(walker.problem, budget)?;
        let game = game_of(walker.problem, &rules, budget).ok_or_else(|| error!("this spec is no game"))?;
        budget.room_for(graph.len() * size_of::<Worth>())?;
        let values = Retrograde::new(&game, &graph)?.values.into_iter();
        Ok(GameGraph {
            worths: values.map(|value| Worth { result: game.result(value), moves: game.moves_left(value) }).collect(),
            graph,
        })
    }

    pub fn worth(&self, state: &[u64]) -> Option<Worth> {
        self.graph.find(state).map(|node| self.worths[node as usize])
    }

    pub fn is_best(&self, from: Node, to: Node) -> bool {
        let after = self.worths[to as usize];
        self.worths[from as usize] == Worth { moves: after.moves.map(|moves| moves + 1), ..after }
    }

    /// The positions that favour the first player, neither, and the second.
    pub fn census(&self) -> [usize; 3] {
        [1, 0, -1].map(|side| self.worths.iter().filter(|worth| worth.result.signum() == side).count())
    }
}
