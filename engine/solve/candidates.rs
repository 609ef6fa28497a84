//! The one table of which methods suit which question, and why.

use super::algorithms::Method::{self, *};
use super::plan::{Choice, Plan, Question, Room, Wants};
use super::{Algorithm, Options};
use crate::lang::Diagnostic;
use crate::model::{Basis, Facts};
use crate::search::Aim;
use Role::*;

/// A counter gives way only where the rest of a state is so small that no bound would do better than a first arrival.
const MAX_BITS_BESIDE_COUNTERS: usize = 26;
/// Variables that fit in a word are cheap as they are.
const MAX_CHEAP_BITS: usize = 64;
/// Past this many bits a reversible space is taken to be too large for A* to remember.
const MAX_ASTAR_BITS: usize = 48;
/// A sweep takes every state. Past these sizes, a search that leaves most of them out may do better.
const MAX_SWEPT_BITS: usize = 30;
const MAX_SWEPT_GAME_BITS: usize = 26;
const LEADS_ON: &str = "every move leads on in one order of the states, so an array can be swept once";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// These two are tried in turn before any plan, each until it finds that it does not suit. `{}` in a reason is a name.
    HandTuned,
    Rewritten,
    /// The question leaves no choice, whatever algorithm was asked for.
    Forced,
    /// No other could do better, so none is tried.
    Sure,
    /// It gets a trial in each round, and leads if it measures best.
    Rival,
    /// The first of these leads until a rival does better.
    Opening,
    /// It follows A*, once that has filled memory and no rival can.
    Fallback,
    /// The first of these seeks a good solution beside the leader, for `--within` and `--anytime`.
    Inexact,
    /// A count, a game and a value have no bound to compare. Their methods run in turn, each until it finds that it does not suit.
    Count,
    Game,
    Value,
}

type Condition = fn(&Facts, &Question) -> bool;

/// A row that may lead also needs its method to be exact: see `Method::objection`.
#[rustfmt::skip]
const CANDIDATES: &[(Role, Method, Condition, &str)] = &[
    (HandTuned, Kernel, |_, _| true,
        "the rules are those of the {} kernel"),
    (Rewritten, FirstArrival, |_, question| question.offers.has_spreading,
        "bfs, with a clock in place of {}: it spreads whatever the move, so only a first arrival counts"),
    (Rewritten, FirstArrival, |_, question| question.offers.bits_beside_counters.is_some_and(|bits| bits <= MAX_BITS_BESIDE_COUNTERS),
        "bfs, with a clock in place of {}: it counts whatever the move, so only a first arrival counts"),
    (Rewritten, Unfolded, |_, question| question.offers.autonomous_bits > MAX_CHEAP_BITS,
        "a clock stands in place of {}, whose values come in one order whatever the moves"),
    (Rewritten, Merged, |_, question| question.offers.has_unordered_lists,
        "states that differ only in the order of {} are merged"),
    (Forced, Bfs, |_, question| question.aim == Aim::Census,
        "states are counted by depth"),
    (Forced, Astar, |facts, question| question.wants == Wants::EveryPath && has_heuristic(facts),
        "every best solution is wanted"),
    (Forced, Dijkstra, |_, question| question.wants == Wants::EveryPath,
        "every best solution is wanted"),
    (Forced, Bfs, |_, question| question.room != Room::Memory,
        "the first choice ran out of memory"),
    (Sure, Sweep, |facts, question| facts.is_ordered && may_sweep(facts, question),
        LEADS_ON),
    (Sure, BranchAndBound, |facts, question| question.aim != Aim::Goal && (facts.has_best_bound || has_dominance(facts)) && question.cap.is_none(),
        "states that cannot give the best value can be dropped"),
    (Sure, Elimination, |facts, question| facts.is_linear && question.cap.is_none(),
        "the moves commute, so how often to make each is a system of equations"),
    (Rival, Astar, |facts, _| facts.derived_bounds > 0,
        "it measured best with the derived bound"),
    (Rival, AstarWithCuts, |facts, _| facts.has_cuts,
        "LM-cut gave a higher bound than the tables"),
    (Rival, MemolessIdastar, repeats_little,
        "it measured best: the bound is good, and few ways lead to each state"),
    (Rival, Bidirectional, |_, _| true,
        "it measured best, and the moves can be read backwards from the goal"),
    (Rival, BranchAndBound, |facts, question| has_dominance(facts) && question.cap.is_none(),
        "it measured best, and dominated states can be dropped"),
    (Opening, Idastar, |facts, question| has_heuristic(facts) && is_said_to_be_vast(facts, question),
        "there is a lower bound, and the space is reversible and too large to remember"),
    (Opening, Astar, |facts, _| has_heuristic(facts),
        "there is a lower bound"),
    (Opening, Bidirectional, |facts, _| facts.reversible == Basis::Claimed,
        "the moves are reversible and the goal is one state"),
    (Opening, Bfs, |_, _| true,
        "all moves cost the same"),
    (Opening, Dijkstra, |_, _| true,
        "moves differ in cost"),
    (Fallback, Idastar, |_, _| true,
        "A* filled memory"),
    (Inexact, WeightedAstar, |_, question| question.aim == Aim::Goal,
        "a solution that is not proved best will do"),
    (Inexact, Beam, |_, _| true,
        "a solution that is not proved best will do"),
    (Count, SmallDijkstra, |_, question| question.wants == Wants::Cost && question.cap.is_none(),
        "the states are few"),
    (Count, Sweep, |_, question| question.wants == Wants::Cost && question.cap.is_none(),
        LEADS_ON),
    (Count, DijkstraUnlessTree, |_, question| question.shape.step_cost.is_some(),
        "each state can keep its count"),
    (Count, Backtracking, |_, question| question.shape.step_cost.is_some(),
        "the states are many and seldom repeat"),
    (Count, Dijkstra, |_, _| true,
        "each state can keep its count"),
    (Game, SmallRetrograde, |_, _| true,
        "the positions are few"),
    (Game, Sweep, |_, question| question.shape.words == 1 && question.shape.bits <= MAX_SWEPT_GAME_BITS,
        LEADS_ON),
    (Game, SweepWithoutScore, |_, question| question.wants == Wants::Cost,
        "the score is a running total, and without it every move leads on in one order of the states"),
    (Game, AlphaBeta, |_, _| true,
        "the positions are many, and play ends"),
    (Game, Retrograde, |_, _| true,
        "play may go round in circles, or last too long for a depth-first search"),
    (Value, SmallComponents, |_, question| question.wants == Wants::Cost,
        "the states are few"),
    (Value, Sweep, |_, question| question.wants == Wants::Cost,
        LEADS_ON),
    (Value, Components, |_, _| true,
        "each state's value follows from those that it leads to"),
];

/// A sweep keeps no path, and breadth-first search to a goal is as quick.
pub fn may_sweep(facts: &Facts, question: &Question) -> bool {
    let total_bits = facts.dominance.total.map_or(0, |(field, _)| field.bits as usize);
    (question.wants == Wants::Cost && question.cap.is_none() && question.shape.bits - total_bits <= MAX_SWEPT_BITS)
        && (matches!(question.aim, Aim::Best { .. }) || question.aim == Aim::Goal && question.shape.step_cost.is_none())
        && !(facts.has_bound || facts.has_best_bound || facts.has_patterns())
}

fn has_heuristic(facts: &Facts) -> bool {
    facts.has_bound || facts.has_patterns() || facts.derived_bounds > 0
}

fn has_dominance(facts: &Facts) -> bool {
    facts.dominance != Default::default()
}

/// With like things, or moves of many prices, a search that remembers nothing repeats too much.
fn repeats_little(facts: &Facts, question: &Question) -> bool {
    facts.derived_bounds > 0 && !facts.has_like_things && question.shape.step_cost.is_some()
}

fn is_said_to_be_vast(facts: &Facts, question: &Question) -> bool {
    facts.reversible == Basis::Claimed && question.shape.bits > MAX_ASTAR_BITS && question.shape.step_cost.is_some()
}

fn rows<'r>(
    wanted: Role,
    facts: &'r Facts,
    question: &'r Question,
    options: &'r Options,
) -> impl Iterator<Item = Choice<Method>> + 'r {
    let may_run = move |method: Method| {
        method.is_allowed(options)
            && (!matches!(wanted, Sure | Rival | Opening) || method.objection(facts, question).is_none())
    };
    CANDIDATES
        .iter()
        .filter(move |&&(role, method, applies, _)| role == wanted && applies(facts, question) && may_run(method))
        .map(|&(_, value, _, why)| Choice { value, why })
}

/// For the roles whose methods run in turn, and lean on no facts.
pub fn methods(role: Role, question: &Question, options: &Options) -> Vec<Choice<Method>> {
    rows(role, &Facts::default(), question, options).collect()
}

pub fn plans<'r>(
    role: Role,
    facts: &'r Facts,
    question: &'r Question,
    options: &'r Options,
) -> impl Iterator<Item = Plan> + 'r {
    rows(role, facts, question, options).map(|method| Plan::by(method, facts, question, options))
}

/// The plans that may be the best. The last is the one to begin with, and the others are its rivals.
pub fn candidates(facts: &Facts, question: &Question, options: &Options) -> Result<Vec<Plan>, Diagnostic> {
    let plans_of = |role| plans(role, facts, question, options);
    if question.aim == Aim::Census && !matches!(options.algorithm, Algorithm::Auto | Algorithm::Bfs) {
        return Err(error!("counting every state takes `bfs`").hint("leave the algorithm to `auto`"));
    } else if let Some(forced) = plans_of(Forced).next() {
        return Ok(vec![forced]);
    } else if let Some(asked) = options.algorithm.method() {
        let memoless = plans_of(Rival).filter(|rival| asked == Idastar && rival.is_memoless());
        return Ok(memoless.chain([as_asked(asked, facts, question, options)?]).collect());
    }
    // Each trial would build the tables for a set's members anew.
    if let Some(sure) = plans_of(Sure).next().or_else(|| plans_of(Opening).next().filter(|_| facts.has_patterns())) {
        return Ok(vec![sure]);
    }
    // A derived bound must win a trial, since it may cost more than it saves.
    let underived = &Facts { derived_bounds: 0, ..facts.clone() };
    let opening = plans(Opening, underived, question, options).next().expect("Dijkstra's algorithm always applies");
    let rivals = plans_of(Rival).filter(|rival| question.aim == Aim::Goal && !rival.is_like(&opening));
    Ok(rivals.chain([opening]).collect())
}

fn as_asked(method: Method, facts: &Facts, question: &Question, options: &Options) -> Result<Plan, Diagnostic> {
    let Some(why) = method.objection(facts, question) else {
        return Ok(Plan::by(Choice { value: method, why: "it was asked for" }, facts, question, options));
    };
    Err(error!("`{}` cannot give the exact answer: {why}", method.name()).hint(match options.peers {
        Some(_) => "processes share no other search, so run this on one machine",
        None => "leave the choice to `auto`",
    }))
}
