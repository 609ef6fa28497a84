//! Admissible heuristics, from abstractions of the ground rules.
//!
//! An abstraction is a lower bound by construction, so choosing one badly costs time and never truth.

mod breakpoints;
mod exclusive;
mod factor;
mod gains;
mod landmark_cut;
mod learner;
mod lookup;
mod members;
mod partition;
mod pattern_database;
mod projection;
mod relaxed;
mod relaxed_plan;
mod saturated;
mod stacks;
mod tour;

pub use gains::Gains;
pub use landmark_cut::LandmarkCut;
pub use learner::{DerivedBound, Learner, requests};
pub use members::{MAX_TOGETHER, MemberTables, Setting, Split, SubsetCache, Subsets};
pub use relaxed::DeleteRelaxation;
pub use relaxed_plan::RelaxedPlans;
