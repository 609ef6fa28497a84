//! Ground rules: a case as variables with small domains, and rules that test and set them. All proofs reason on this form.
//!
//! They are had by running each move on unknown values, so they do not depend on how the spec is worded. A way through
//! a move that ends in an error, or cannot be followed, is no rule but a hazard. The rules are exact in all other states.

mod additive;
pub mod affine;
mod branch;
mod execute;
mod explore;
mod index;
mod operation;
mod rule;
mod term;
mod variable;

pub use additive::{Additive, LANES, Lanes};
pub use index::RuleIndex;
pub use rule::{Conditions, NO_CODE, Rule, Write, allowed_by, conditions_hold};
pub use variable::{Bits, Stack, Variable};

use super::Problem;
use crate::lang::{Expr, Span};
use crate::limits::Effort;
use fixedbitset::FixedBitSet;

/// An index into `Ground::variables`.
pub type Var = usize;
/// One value of a variable, as it is stored.
pub type Code = u16;
pub type Codes = FixedBitSet;

#[derive(Debug)]
pub struct Ground {
    pub variables: Vec<Variable>,
    pub rules: Vec<Rule>,
    /// A state is a goal if it meets any of these. They do not overlap.
    pub goals: Vec<Conditions>,
    /// The swaps of interchangeable members, which the real moves make by themselves to keep them in order.
    pub swaps: Vec<Rule>,
    /// Those of the moves, and of every test that goals were found for.
    pub hazards: Vec<Hazard>,
    structures: Vec<variable::Structure>,
}

/// States of which the ground rules do not tell the whole truth.
#[derive(Clone, Debug)]
pub struct Hazard {
    pub conditions: Conditions,
    pub cause: Cause,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The interpreter may report an error there.
    Error,
    NotFollowed,
}

/// Some states, and what an estimate of the cost to a goal is in them.
pub struct Piece {
    pub conditions: Conditions,
    /// `None` if it says that there is no way.
    pub sum: Option<Vec<Addend>>,
}

pub enum Addend {
    Constant(i64),
    /// A number for each code.
    Of(Var, Vec<i64>),
}

/// Why a case has no ground rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Ungrounded {
    #[display("a variable has too many values, or the state too many variables")]
    TooWide,
    /// More effort may do.
    #[display("they take too long to work out, as when one result depends on many variables")]
    TooLong,
    #[display("the ground rules differ from them, which is a bug in the engine")]
    Unfaithful,
}

impl Ground {
    /// It has no goals yet.
    pub fn new(problem: &Problem, effort: &Effort) -> Result<Ground, Ungrounded> {
        let (variables, structures) = variable::of_problem(problem, effort)
            .ok_or_else(|| if effort.is_spent() { Ungrounded::TooLong } else { Ungrounded::TooWide })?;
        let (rules, hazards) = explore::rules(problem, &variables, &structures, effort).ok_or(Ungrounded::TooLong)?;
        let swaps =
            variable::member_pairs(problem, &structures).iter().map(|pairs| Rule::swap(pairs, &variables)).collect();
        Ok(Ground { swaps, variables, rules, goals: Vec::new(), hazards, structures })
    }

    /// Takes for goals those that pass the test, among the states in which the variables of each class have different values.
    pub fn find_goals(
        &mut self,
        problem: &Problem,
        test: Option<&Expr>,
        distinct: &[Vec<Var>],
        effort: &Effort,
    ) -> Option<()> {
        let (goals, hazards) = explore::goals(problem, test, self, distinct, effort)?;
        self.goals = goals;
        self.hazards.extend(hazards);
        Some(())
    }

    /// A bound, or a test for dead states, piece by piece. No state is left out but those of the hazards.
    pub fn pieces(&self, problem: &Problem, estimate: &Expr, effort: &Effort) -> Option<(Vec<Piece>, Vec<Hazard>)> {
        explore::pieces(problem, estimate, self, effort)
    }

    /// The lists of varying length whose items are one variable each.
    pub fn stacks(&self) -> Vec<Stack> {
        self.structures.iter().flat_map(variable::Structure::stacks).collect()
    }

    pub fn codes(&self, state: &[u64]) -> Vec<Code> {
        self.each_code(state).collect()
    }

    pub fn each_code(&self, state: &[u64]) -> impl Iterator<Item = Code> {
        self.variables.iter().map(|variable| variable.bits.read(state))
    }

    /// Whether a state meets some goal, with the conditions that `is_waived` passes left out.
    pub fn is_goal(&self, state: &[u64], is_waived: impl Fn(Var, &Codes) -> bool) -> bool {
        let meets = |(var, codes): &(Var, Codes)| {
            codes.contains(self.variables[*var].bits.read(state).into()) || is_waived(*var, codes)
        };
        self.goals.iter().any(|goal| goal.iter().all(meets))
    }

    pub fn packed(&self, codes: &[Code], words: usize) -> Vec<u64> {
        let mut state = vec![0; words];
        self.variables.iter().zip(codes).for_each(|(variable, &code)| variable.bits.write(&mut state, code));
        state
    }

    /// The names of the spec's variables that these belong to, each once.
    pub fn owners(&self, variables: impl IntoIterator<Item = Var>) -> Vec<String> {
        let owners: indexmap::IndexSet<_> = variables.into_iter().map(|var| &self.variables[var].owner).collect();
        owners.into_iter().map(|owner| format!("`{owner}`")).collect()
    }
}

/// The set of some of `size` codes.
pub fn codes_of(size: usize, codes: impl IntoIterator<Item = usize>) -> Codes {
    let mut set = Codes::with_capacity(size);
    codes.into_iter().for_each(|code| set.insert(code));
    set
}

/// The one code of a set that has no other.
pub fn only(codes: &Codes) -> Option<Code> {
    codes.minimum().filter(|&least| Some(least) == codes.maximum()).map(|code| code as Code)
}
