//! The algorithms that can be asked for, those that can run, and when each is exact.

use super::plan::Question;
use super::{Backend, Options, Shortcut};
use crate::model::{Basis, Facts};
use crate::search::Aim;

/// How to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Chosen from the spec and the case.
    #[default]
    Auto,
    /// Breadth-first search, for moves that all cost the same.
    Bfs,
    /// Iterative deepening with a memo table.
    Iddfs,
    /// Dijkstra's algorithm.
    Dijkstra,
    /// A*, guided by derived bounds and the spec's hints.
    Astar,
    /// Iterative-deepening A*, guided in the same way.
    Idastar,
    /// From both ends at once, for moves that can be read backwards and goals that can be listed.
    Bidirectional,
}

/// What a plan runs. Those that are no `Algorithm` are the planner's to take, where facts allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Kernel,
    /// Searches of rewritten rules: breadth first with clocks that only a first arrival sets; and by the planner, with a
    /// clock in place of autonomous variables, or with unordered lists sorted.
    FirstArrival,
    Unfolded,
    Merged,
    Bfs,
    Iddfs,
    Dijkstra,
    Astar,
    /// With LM-cut, which takes long for each state.
    AstarWithCuts,
    Idastar,
    /// It remembers no states, so it loses nothing by beginning again at the bound that has been reached.
    MemolessIdastar,
    Bidirectional,
    BranchAndBound,
    Elimination,
    Sweep,
    /// These two are not exact. `planner/approximation.rs` chooses each run's weight or width.
    WeightedAstar,
    Beam,
    /// For counts. The first gives up on many states, and the second on a space that is nearly a tree.
    SmallDijkstra,
    DijkstraUnlessTree,
    Backtracking,
    /// For games. The first gives up on a large graph.
    SmallRetrograde,
    AlphaBeta,
    Retrograde,
    /// A sweep of a game that leaves its score out of the positions.
    SweepWithoutScore,
    /// For values: one strong component of the graph at a time. The first gives up on a large graph.
    SmallComponents,
    Components,
}

const METHODS: [(Algorithm, Method); 6] = [
    (Algorithm::Bfs, Method::Bfs),
    (Algorithm::Iddfs, Method::Iddfs),
    (Algorithm::Dijkstra, Method::Dijkstra),
    (Algorithm::Astar, Method::Astar),
    (Algorithm::Idastar, Method::Idastar),
    (Algorithm::Bidirectional, Method::Bidirectional),
];

impl Algorithm {
    /// `None` for `Auto`.
    pub(super) fn method(self) -> Option<Method> {
        METHODS.into_iter().find(|(algorithm, _)| *algorithm == self).map(|(_, method)| method)
    }

    pub(crate) fn name(self) -> &'static str {
        self.method().map_or("auto", Method::name)
    }

    pub(crate) fn named() -> Vec<(&'static str, Algorithm)> {
        let all = [Algorithm::Auto].into_iter().chain(METHODS.map(|(algorithm, _)| algorithm));
        all.map(|algorithm| (algorithm.name(), algorithm)).collect()
    }
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Method::Kernel => "kernel",
            Method::Unfolded | Method::Merged => "auto",
            Method::Bfs | Method::FirstArrival => "bfs",
            Method::Iddfs => "iddfs",
            Method::Dijkstra | Method::SmallDijkstra | Method::DijkstraUnlessTree => "dijkstra",
            Method::Astar | Method::AstarWithCuts => "astar",
            Method::Idastar | Method::MemolessIdastar => "idastar",
            Method::Bidirectional => "bidirectional",
            Method::BranchAndBound => "branch-and-bound",
            Method::Elimination => "elimination",
            Method::WeightedAstar => "weighted-astar",
            Method::Beam => "beam",
            Method::Sweep | Method::SweepWithoutScore => "sweep",
            Method::SmallComponents | Method::Components => "components",
            Method::Backtracking => "dfs",
            Method::SmallRetrograde | Method::Retrograde => "retrograde",
            Method::AlphaBeta => "alpha-beta",
        }
    }

    /// Whether no option turns it off, or asks for what it cannot give.
    pub fn is_allowed(self, options: &Options) -> bool {
        use Method::*;
        let (is_auto, is_exact) = (options.algorithm == Algorithm::Auto, !options.approximates());
        // Checkpoints and processes hold the spec's own states, and an incumbent is shown with their labels.
        let may_rewrite = options.peers.is_none() && options.checkpoint.is_none();
        match self {
            // It has no solution to give until it has the best.
            Kernel => options.backend == Backend::Kernel || options.backend == Backend::Auto && is_auto && is_exact,
            FirstArrival => may_rewrite && is_auto && options.allows(Shortcut::Clock),
            Unfolded => may_rewrite && is_exact && options.allows(Shortcut::Clock),
            Merged => may_rewrite && is_exact && !options.derives_nothing,
            DijkstraUnlessTree | Backtracking => options.allows(Shortcut::DepthFirst),
            SmallDijkstra | SmallComponents | Sweep | SweepWithoutScore => options.allows(Shortcut::Sweep),
            SmallRetrograde => options.allows(Shortcut::Retrograde),
            AstarWithCuts => options.allows(Shortcut::Relaxation),
            AlphaBeta => options.allows(Shortcut::AlphaBeta),
            _ => true,
        }
    }

    pub fn takes_heuristic(self) -> bool {
        matches!(
            self,
            Method::Astar | Method::AstarWithCuts | Method::Idastar | Method::MemolessIdastar | Method::WeightedAstar
        )
    }

    pub fn takes_dominance(self) -> bool {
        matches!(self, Method::BranchAndBound | Method::Beam)
    }

    /// Why it would not give the exact answer, if it would not.
    pub fn objection(self, facts: &Facts, question: &Question) -> Option<&'static str> {
        match self {
            Method::Bfs => question.shape.step_cost.is_none().then_some("the moves of this spec differ in cost"),
            Method::Dijkstra | Method::BranchAndBound | Method::Beam | Method::Sweep => None,
            _ if question.aim != Aim::Goal => Some("this spec seeks the best value, so every state must be visited"),
            Method::Bidirectional if facts.reversible == Basis::Unknown && !facts.has_predecessors => {
                Some("the moves cannot be read backwards, and there is no `hint reversible` with --trust-hints")
            }
            Method::Bidirectional if facts.goal_states.is_none() => Some("the goal states are too many to list"),
            Method::Bidirectional => question.cap.map(|_| "this spec has a limit on moves"),
            _ => None,
        }
    }
}
