//! A plan is data: a method, its store, and which bounds, tests and symmetries it uses.

use super::algorithms::Method;
use super::candidates::{Role, candidates, plans};
use super::{Backend, Options, Shortcut};
use crate::lang::Diagnostic;
use crate::model::{Basis, Facts};
use crate::search::nodes::{BlockNodes, suits_table};
use crate::search::store::Visited;
use crate::search::{Aim, Shape};

/// On a smaller board, making the masks for tiles takes as long as they save.
const MIN_TILED_CELLS: usize = 1 << 15;
/// The most states in the memo of iterative deepening.
const MEMO_STATES: usize = 1 << 24;
pub const WENT_TO_DISK: &str = "memory was full, so the layers went to disk";

#[derive(Clone, Copy)]
pub struct Question {
    pub shape: Shape,
    pub aim: Aim,
    pub wants: Wants,
    /// The most moves that a solution may have.
    pub cap: Option<u64>,
    pub room: Room,
    pub offers: Offers,
}

/// What could be searched in place of the spec's own rules.
#[derive(Clone, Copy, Default)]
pub struct Offers {
    /// Regions that spread whatever the move.
    pub has_spreading: bool,
    /// Where counters go on whatever the move, the bits of the rest of a state.
    pub bits_beside_counters: Option<usize>,
    /// The bits of the variables whose values come in one order.
    pub autonomous_bits: usize,
    /// Lists whose order no rule can see.
    pub has_unordered_lists: bool,
}

impl Question {
    /// For a way to a goal, with all the memory.
    pub fn new(shape: Shape, wants: Wants, cap: Option<u64>) -> Question {
        Question { shape, aim: Aim::Goal, wants, cap, room: Room::Memory, offers: Offers::default() }
    }

    /// For the choices that come before any state is laid out.
    pub fn of_offers(offers: Offers) -> Question {
        Question { offers, ..Question::new(Shape { words: 0, bits: 0, step_cost: None }, Wants::Cost, None) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wants {
    Cost,
    /// A path, in which a state may stand for any of its images.
    Path,
    /// A path of the very states that its moves lead to.
    ExactPath,
    /// The least cost of every state that may lie on a best solution.
    EveryPath,
}

/// How much of the machine a search has. A case that runs out of one is tried again with the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    Memory,
    /// The same memory, but for breadth-first search, which takes the least for each state.
    Tight,
    Disk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    Hash,
    Bitmap,
    Tiles,
    Table,
    Blocks,
    Ranked,
    Disk,
}

#[derive(Clone, Copy)]
pub struct Choice<T> {
    pub value: T,
    pub why: &'static str,
}

/// Which sources of bounds are asked, of those that the facts offer.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Bounds {
    pub is_stated: bool,
    /// The number of the derived bound, or 0 for none.
    pub derived: usize,
    pub is_relaxed: bool,
    pub has_patterns: bool,
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub method: Choice<Method>,
    pub store: Choice<Store>,
    /// What the search begins again with, if it outgrows that store.
    pub next_store: Store,
    /// What guides the search, and what drops dead states before it meets them.
    pub heuristic: Bounds,
    pub pruning: Bounds,
    /// Which symmetries merge states.
    pub symmetry: Basis,
    pub tries_beams: bool,
    /// A cap on moves is one of these: a depth for breadth-first search, and otherwise a count in the state.
    pub max_depth: Option<u64>,
    pub max_moves: Option<u64>,
    pub memo_states: usize,
    /// The effort to spend on the tables of patterns before the search, if they are not to be earned by it.
    pub prepaid_effort: Option<u64>,
}

impl Plan {
    /// The plan to begin with.
    pub fn new(facts: &Facts, question: &Question, options: &Options) -> Result<Plan, Diagnostic> {
        candidates(facts, question, options).map(|plans| plans[plans.len() - 1])
    }

    /// The plan for searches that seek a good solution and not the best: every bound, and no merging of states.
    pub fn approximate(facts: &Facts, question: &Question, options: &Options, effort: u64) -> Plan {
        let question = &Question { wants: Wants::ExactPath, ..*question };
        let plan = plans(Role::Inexact, facts, question, options).next().expect("a beam always applies");
        Plan { prepaid_effort: Some(effort), ..plan }
    }

    pub fn is_memoless(&self) -> bool {
        self.method.value == Method::MemolessIdastar
    }

    pub fn is_sweep(&self) -> bool {
        self.method.value == Method::Sweep
    }

    pub fn has_method_of(&self, other: &Plan) -> bool {
        self.method.value == other.method.value
    }

    /// Whether the two would search in the same way.
    pub fn is_like(&self, other: &Plan) -> bool {
        let way = |plan: &Plan| (plan.method.value, plan.store.value, plan.heuristic, plan.pruning, plan.symmetry);
        way(self) == way(other)
    }

    pub(super) fn by(method: Choice<Method>, facts: &Facts, question: &Question, options: &Options) -> Plan {
        let (kind, is_guided) = (method.value, method.value.takes_heuristic());
        let has_equal_costs = question.shape.step_cost.is_some();
        let takes_gains = kind.takes_dominance() && question.aim != Aim::Goal;
        let heuristic = Bounds {
            is_stated: is_guided && facts.has_bound,
            derived: if is_guided || takes_gains { facts.derived_bounds } else { 0 },
            is_relaxed: kind == Method::AstarWithCuts,
            has_patterns: is_guided && facts.has_patterns(),
        };
        // Derived bounds hold only of states that the rules lead to, which a claimed image need not be.
        let may_merge = match facts.symmetry {
            Basis::Claimed => kind != Method::Bidirectional && heuristic.derived == 0 && !heuristic.is_relaxed,
            _ => {
                !matches!(kind, Method::MemolessIdastar | Method::BranchAndBound | Method::Elimination | Method::Sweep)
                    && question.aim == Aim::Goal
            }
        };
        // With equal costs, every path of the least cost has as many moves, and so is within the cap.
        let cap = question.cap.filter(|_| question.wants != Wants::EveryPath || !has_equal_costs);
        let mut plan = Plan {
            method,
            store: Choice { value: Store::Hash, why: "" },
            next_store: if kind == Method::Bfs && suits_bitmap(question, options) {
                Store::Bitmap
            } else {
                Store::Hash
            },
            heuristic,
            pruning: Bounds {
                is_stated: facts.has_dead_test,
                derived: 0,
                is_relaxed: false,
                has_patterns: !is_guided && facts.has_patterns(),
            },
            symmetry: if may_merge && matches!(question.wants, Wants::Cost | Wants::Path) {
                facts.symmetry
            } else {
                Basis::Unknown
            },
            tries_beams: false,
            max_depth: cap.filter(|_| kind == Method::Bfs),
            max_moves: cap.filter(|_| kind != Method::Bfs),
            memo_states: MEMO_STATES,
            prepaid_effort: None,
        };
        plan.store = plan.best_store(facts, question, options).unwrap_or(plan.store);
        let may_beam =
            kind == Method::Astar && heuristic.are_any() && has_equal_costs && question.wants != Wants::EveryPath;
        plan.tries_beams =
            may_beam && matches!(plan.store.value, Store::Hash | Store::Table) && options.allows(Shortcut::Beam);
        plan
    }

    /// `None` for the hash table, which suits every search.
    fn best_store(&self, facts: &Facts, question: &Question, options: &Options) -> Option<Choice<Store>> {
        let has_large_plane = facts.plane.is_some_and(|plane| plane.cells() >= MIN_TILED_CELLS)
            && options.backend != Backend::Interpreter
            && options.peers.is_none()
            && cfg!(hosted);
        let takes_every_move =
            !self.pruning.are_any() && self.symmetry == Basis::Unknown && !matches!(question.aim, Aim::Best { .. });
        let has_small_field = facts.block_field.is_some_and(|field| field.bits <= BlockNodes::MAX_FIELD_BITS);
        let (value, why) = match self.method.value {
            Method::Bfs if question.room == Room::Disk => (Store::Disk, WENT_TO_DISK),
            Method::Bfs if facts.is_ranked && question.aim == Aim::Census => (
                Store::Ranked,
                "each state takes two bits, because the moves only rearrange things, which gives it a number",
            ),
            Method::Bfs if has_large_plane && takes_every_move && options.allows(Shortcut::Tiles) => {
                (Store::Tiles, "moves are made from a tile of cells at once, because a piece is on a large board")
            }
            Method::Bfs if suits_bitmap(question, options) => {
                (Store::Bitmap, "a bitmap takes over from the hash table once it is not much larger")
            }
            _ if question.aim == Aim::Census || question.wants == Wants::EveryPath || self.max_moves.is_some() => {
                return None;
            }
            Method::Astar if question.aim == Aim::Goal && has_small_field && options.allows(Shortcut::Blocks) => {
                (Store::Blocks, "states are kept in blocks, because the patterns leave one small field")
            }
            Method::Astar | Method::Dijkstra if suits_table(question.shape) && options.allows(Shortcut::Table) => {
                (Store::Table, "a table of every state takes over from the hash table once it is not much larger")
            }
            _ => return None,
        };
        Some(Choice { value, why })
    }

    /// The plan to go on with, once the space has outgrown this one's store.
    pub fn with_next_store(self) -> Plan {
        let why = "that way of keeping the states did not suit the space, so the search began again without it";
        Plan { store: Choice { value: self.next_store, why }, ..self }
    }

    /// The choices, in words.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = vec![format!("{}, because {}", self.method.value.name(), self.method.why)];
        remarks.extend((self.store.value != Store::Hash).then(|| self.store.why.to_owned()));
        remarks.extend(
            (self.symmetry == Basis::Proved)
                .then(|| "states that a proved symmetry maps onto each other are merged".to_owned()),
        );
        remarks
            .extend(self.tries_beams.then(|| "beams are tried while the estimate stays at its first value".to_owned()));
        remarks
    }
}

impl Bounds {
    pub fn are_any(self) -> bool {
        self.is_stated || self.derived > 0 || self.is_relaxed || self.has_patterns
    }
}

fn suits_bitmap(question: &Question, options: &Options) -> bool {
    options.allows(Shortcut::Bitmap) && Visited::may_be_bitmap(question.shape)
}
