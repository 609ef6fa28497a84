//! The planner. Facts, a question and the options go in, and a plan comes out as data. Every search begins here.

use super::algorithms::Entry;
use super::{Algorithm, Backend, Options, Shortcut};
use crate::lang::Diagnostic;
use crate::model::Facts;
use crate::search::nodes::{BlockNodes, suits_table};
use crate::search::store::Visited;
use crate::search::{Aim, Shape};

/// Past this many bits a reversible space is taken to be too large for A* to remember.
const MAX_ASTAR_BITS: usize = 48;
/// On a smaller board, making the masks for tiles takes as long as they save.
const MIN_TILED_CELLS: usize = 1 << 15;
/// The most states in the memo of iterative deepening.
const MEMO_STATES: usize = 1 << 24;

#[derive(Clone, Copy)]
pub struct Question {
    pub shape: Shape,
    pub aim: Aim,
    pub wants: Wants,
    /// The most moves that a solution may have.
    pub cap: Option<u64>,
    pub room: Room,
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
    Disk,
}

#[derive(Clone, Copy)]
pub struct Choice<T> {
    pub value: T,
    pub why: &'static str,
}

/// Which sources of bounds are asked, of those that the facts offer.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub is_stated: bool,
    pub has_patterns: bool,
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub algorithm: Choice<&'static Entry>,
    pub store: Choice<Store>,
    /// What the search begins again with, if it outgrows that store.
    pub next_store: Store,
    /// What guides the search, and what drops dead states before it meets them.
    pub heuristic: Bounds,
    pub pruning: Bounds,
    pub merges_symmetric: bool,
    pub tries_beams: bool,
    /// A cap on moves is one of these: a depth for breadth-first search, and otherwise a count in the state.
    pub max_depth: Option<u64>,
    pub max_moves: Option<u64>,
    pub memo_states: usize,
    /// Whether the result is the same whenever a table comes in, so that other cases may help to earn it.
    pub may_borrow_effort: bool,
}

impl Plan {
    pub fn new(facts: &Facts, question: &Question, options: &Options) -> Result<Plan, Diagnostic> {
        let algorithm = algorithm(facts, question, options.algorithm)?;
        let (kind, is_guided) = (algorithm.value.algorithm, algorithm.value.takes_heuristic);
        let has_equal_costs = question.shape.step_cost.is_some();
        let heuristic =
            Bounds { is_stated: is_guided && facts.has_bound, has_patterns: is_guided && facts.has_patterns };
        // With equal costs, every path of the least cost has as many moves, and so is within the cap.
        let cap = question.cap.filter(|_| question.wants != Wants::EveryPath || !has_equal_costs);
        let mut plan = Plan {
            algorithm,
            store: Choice { value: Store::Hash, why: "" },
            next_store: if kind == Algorithm::Bfs && suits_bitmap(question, options) {
                Store::Bitmap
            } else {
                Store::Hash
            },
            heuristic,
            pruning: Bounds { is_stated: facts.has_dead_test, has_patterns: !is_guided && facts.has_member_patterns },
            merges_symmetric: facts.is_symmetric
                && kind != Algorithm::Bidirectional
                && matches!(question.wants, Wants::Cost | Wants::Path),
            tries_beams: false,
            max_depth: cap.filter(|_| kind == Algorithm::Bfs),
            max_moves: cap.filter(|_| kind != Algorithm::Bfs),
            memo_states: MEMO_STATES,
            // With equal costs, iterative deepening finds the first best path in the order of the moves, whatever its bound.
            may_borrow_effort: matches!(question.wants, Wants::Cost | Wants::EveryPath)
                || kind == Algorithm::Idastar && has_equal_costs,
        };
        plan.store = plan.best_store(facts, question, options).unwrap_or(plan.store);
        let may_beam =
            kind == Algorithm::Astar && heuristic.are_any() && has_equal_costs && question.wants != Wants::EveryPath;
        plan.tries_beams =
            may_beam && matches!(plan.store.value, Store::Hash | Store::Table) && options.allows(Shortcut::Beam);
        Ok(plan)
    }

    /// `None` for the hash table, which suits every search.
    fn best_store(&self, facts: &Facts, question: &Question, options: &Options) -> Option<Choice<Store>> {
        let has_large_plane = facts.plane.is_some_and(|plane| plane.cells() >= MIN_TILED_CELLS)
            && options.backend != Backend::Interpreter
            && cfg!(hosted);
        let takes_every_move =
            !self.pruning.are_any() && !self.merges_symmetric && !matches!(question.aim, Aim::Best { .. });
        let has_small_field = facts.block_field.is_some_and(|field| field.bits <= BlockNodes::MAX_FIELD_BITS);
        let (value, why) = match self.algorithm.value.algorithm {
            Algorithm::Bfs if question.room == Room::Disk => {
                (Store::Disk, "memory was full, so the layers went to disk")
            }
            Algorithm::Bfs if has_large_plane && takes_every_move && options.allows(Shortcut::Tiles) => {
                (Store::Tiles, "moves are made from a tile of cells at once, because a piece is on a large board")
            }
            Algorithm::Bfs if suits_bitmap(question, options) => {
                (Store::Bitmap, "a bitmap takes over from the hash table once it is not much larger")
            }
            _ if question.aim == Aim::Census || question.wants == Wants::EveryPath || self.max_moves.is_some() => {
                return None;
            }
            Algorithm::Astar if question.aim == Aim::Goal && has_small_field && options.allows(Shortcut::Blocks) => {
                (Store::Blocks, "states are kept in blocks, because the patterns leave one small field")
            }
            Algorithm::Astar | Algorithm::Dijkstra
                if suits_table(question.shape) && options.allows(Shortcut::Table) =>
            {
                (Store::Table, "a table of every state takes over from the hash table once it is not much larger")
            }
            _ => return None,
        };
        Some(Choice { value, why })
    }

    /// The plan to go on with, once the space has outgrown this one's store.
    pub fn with_next_store(self) -> Plan {
        let why = "that store did not suit the space, so the search began again without it";
        Plan { store: Choice { value: self.next_store, why }, ..self }
    }

    /// The choices, in words.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = vec![format!("{}, because {}", self.algorithm.value.name, self.algorithm.why)];
        remarks.extend((self.store.value != Store::Hash).then(|| self.store.why.to_owned()));
        remarks
            .extend(self.tries_beams.then(|| "beams are tried while the estimate stays at its first value".to_owned()));
        remarks
    }
}

impl Bounds {
    pub fn are_any(self) -> bool {
        self.is_stated || self.has_patterns
    }
}

fn suits_bitmap(question: &Question, options: &Options) -> bool {
    options.allows(Shortcut::Bitmap) && Visited::may_be_bitmap(question.shape)
}

fn algorithm(facts: &Facts, question: &Question, asked: Algorithm) -> Result<Choice<&'static Entry>, Diagnostic> {
    let objection = |algorithm: Algorithm| (algorithm.entry()?.objection)(facts, question);
    let (is_informed, has_equal_costs) = (facts.has_bound || facts.has_patterns, question.shape.step_cost.is_some());
    let (algorithm, why) = match asked {
        _ if question.aim == Aim::Census && !matches!(asked, Algorithm::Auto | Algorithm::Bfs) => {
            let error = error!("states are counted by depth, which takes `bfs`");
            return Err(error.hint("leave the algorithm to `auto`"));
        }
        _ if question.aim == Aim::Census => (Algorithm::Bfs, "states are counted by depth"),
        _ if question.wants == Wants::EveryPath && is_informed => (Algorithm::Astar, "every best solution is wanted"),
        _ if question.wants == Wants::EveryPath => (Algorithm::Dijkstra, "every best solution is wanted"),
        _ if question.room != Room::Memory => (Algorithm::Bfs, "the first choice ran out of memory"),
        _ if let Some(why) = objection(asked) => {
            let error = error!("`{}` cannot give the exact answer: {why}", asked.name());
            return Err(error.hint("leave the choice to `auto`"));
        }
        Algorithm::Auto
            if is_informed && facts.is_reversible && question.shape.bits > MAX_ASTAR_BITS && has_equal_costs =>
        {
            (Algorithm::Idastar, "there is a lower bound, and the space is reversible and too large to remember")
        }
        Algorithm::Auto if is_informed => (Algorithm::Astar, "there is a lower bound"),
        Algorithm::Auto if objection(Algorithm::Bidirectional).is_none() => {
            (Algorithm::Bidirectional, "the moves are reversible and the goal is one state")
        }
        Algorithm::Auto if has_equal_costs => (Algorithm::Bfs, "all moves cost the same"),
        Algorithm::Auto => (Algorithm::Dijkstra, "moves differ in cost"),
        _ => (asked, "it was asked for"),
    };
    Ok(Choice { value: algorithm.entry().expect("`auto` has been replaced"), why })
}
