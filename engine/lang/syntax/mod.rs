//! Text to syntax tree, and back to text in the one layout. pest's types stay in here.

pub mod ast;
pub mod habit;
mod layout;
mod parse;
pub(super) mod scan;

pub use layout::format;
pub use parse::{DECLARATIONS, MAX_DEPTH, STATEMENTS, chains, parse, parse_around_mistakes};
pub use scan::code_holds;
