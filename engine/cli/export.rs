//! `engine export`.

use super::flags::{Flags, assignment, size};
use super::{Ended, Status, files, terminal};
use crate::codegen::cpp;
use crate::lang::{Diagnostic, pddl};
use crate::limits::Halt;
use std::path::PathBuf;

/// Print one C++17 program that answers as `run` does, to submit to a judge
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine export log > log.cpp")]
pub struct Export {
    /// A .puz file, or the name of a shipped puzzle
    spec: PathBuf,
    /// Set a parameter of the spec
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Ban a move, or only some of its choices, as in 'step where d == up'
    #[arg(long, value_name = "MOVE")]
    without: Vec<String>,
    /// Add a condition that every state must meet
    #[arg(long, value_name = "TEST")]
    always: Vec<String>,
    /// Let the spec's hints decide the answer, which a false one can then change
    #[arg(long)]
    trust_hints: bool,
    /// The judge's limit, which says when states are kept in an array [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
}

impl Export {
    pub(super) fn execute(self) -> Ended {
        let source = files::source(&self.spec)?;
        if pddl::is_pddl(&source) {
            return Err(cpp::refusal_of_pddl().into());
        }
        let flags = Flags { set: self.set, without: self.without, always: self.always, ..Flags::default() };
        let spec = files::spec_from(&source, &flags)?;
        let program =
            cpp::export(&spec, &flags.settings(), self.trust_hints, self.max_memory).map_err(|halt| match halt {
                Halt::Fault(fault) => fault,
                Halt::Limit(limit) => error!("the parameters cannot be worked out within the {} limit", limit.name()),
            })?;
        if program.len() > cpp::USUAL_MAX_BYTES {
            let warning = Diagnostic::warning(format!(
                "the program has {} bytes, which is more than many judges take",
                program.len()
            ));
            terminal::diagnose(&warning.hint("the comment at its top can go"));
        }
        terminal::print(&program);
        Ok(Status::Answered)
    }
}
