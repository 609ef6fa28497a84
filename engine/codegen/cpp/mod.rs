//! A spec as one C++17 file: its standalone program in the middle IR, and the parts of the runtime that it needs.
//!
//! `middle/lower/standalone` lowers a whole spec with no case at hand: reading, the packing of states, the rules and the
//! output. The definitions in `runtime` hold the heap, the stores and the searches, and know nothing of the language. A blank
//! line ends a definition there. `plan.rs` chooses the search.

mod expression;
mod flow;
mod functions;
mod linking;
mod names;
mod plan;
mod simplify;
mod squeeze;
mod statement;
#[cfg(test)]
mod tests;
mod tree;
mod usage;
mod widths;

use super::middle::lower::standalone::{self, Question};
use crate::lang::{Diagnostic, Evaluated, Reader, Settings, Spec};
use crate::limits::Limits;
use linking::{definitions_in, linked};
use plan::Plan;
use std::sync::Arc;

/// What most judges allow.
pub const DEFAULT_MAX_MEMORY: u64 = 256 << 20;

/// Many judges take no longer a source.
pub const USUAL_MAX_BYTES: usize = 64_000;

const HEADERS: [&str; 17] = [
    "algorithm",
    "charconv",
    "climits",
    "cmath",
    "cstdio",
    "cstdlib",
    "cstring",
    "deque",
    "iterator",
    "map",
    "memory",
    "numeric",
    "queue",
    "string",
    "unordered_map",
    "utility",
    "vector",
];

/// What the spec's functions call, and what calls them.
const SUPPORT: [&str; 4] = [
    include_str!("runtime/words.hpp"),
    include_str!("runtime/heap.hpp"),
    include_str!("runtime/input.hpp"),
    include_str!("runtime/grids.hpp"),
];
const NARROW_STATES: &str = include_str!("runtime/narrow.hpp");
const WIDE_STATES: &str = include_str!("runtime/wide.hpp");
const STORES: [&str; 3] =
    [include_str!("runtime/states.hpp"), include_str!("runtime/table.hpp"), include_str!("runtime/answer.hpp")];
const SEARCHES: [&str; 5] = [
    include_str!("runtime/moves.hpp"),
    include_str!("runtime/shortest.hpp"),
    include_str!("runtime/counting.hpp"),
    include_str!("runtime/values.hpp"),
    include_str!("runtime/chance.hpp"),
];
const MAIN: &str = include_str!("runtime/main.hpp");

pub fn refusal_of_pddl() -> Diagnostic {
    error!("a planning task has no input to read, so it cannot be exported")
}

/// `settings` gives the parameters, and `max_memory` is the judge's limit.
pub fn export(spec: &Arc<Spec>, settings: &Settings, trusts_hints: bool, max_memory: Option<u64>) -> Evaluated<String> {
    if spec.is_pddl {
        return Err(refusal_of_pddl().into());
    }
    let mut reader = Reader::new(spec, "", std::io::empty(), settings, &Limits::default());
    let parameters = reader.parameters().map_err(|halt| halt.map_fault(|fault| spec.sources.quoted(fault)))?;
    let question = &Question::new(spec, parameters.constants.values.clone(), trusts_hints);
    let (lowered, plan) =
        (standalone::lower(question).map_err(|refusal| spec.sources.quoted(refusal))?, Plan::new(question));
    let runtime = |files: &[&str]| Vec::from_iter(files.iter().flat_map(|file| definitions_in(file)));
    let definitions = [
        plan.constants(max_memory.unwrap_or(DEFAULT_MAX_MEMORY)),
        runtime(&SUPPORT),
        runtime(&[if plan.is_narrow() { NARROW_STATES } else { WIDE_STATES }]),
        runtime(&STORES),
        functions::definitions(&lowered),
        plan.switches(),
        runtime(&SEARCHES),
        plan.steps(),
        runtime(&[MAIN]),
    ];
    let headers: String = HEADERS.iter().map(|name| format!("#include <{name}>\n")).collect();
    let opening = format!("{}\n{headers}", opening(spec, settings));
    let code = squeeze::to_fit(&linked(&definitions.concat()), USUAL_MAX_BYTES.saturating_sub(opening.len()));
    Ok(opening + &code)
}

/// The spec comes first, so that its lines keep their numbers.
fn opening(spec: &Spec, settings: &Settings) -> String {
    let own = spec.sources.files.iter().flat_map(|file| file.text.lines().map(str::to_owned));
    let about = [
        "",
        "`engine export` wrote this program from the spec above. A name that ends in `_` comes from the spec, or serves it.",
    ];
    let parameters = settings.params.iter().map(|(name, value)| format!("It has {name} = {value}."));
    own.chain(about.map(str::to_owned)).chain(parameters).map(|line| names::comment(&line) + "\n").collect()
}
