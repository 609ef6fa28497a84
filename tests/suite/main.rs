//! One test binary, since each binary takes seconds to link.

mod analysis;
mod authoring;
mod catalogue;
mod counting;
mod damage;
mod deriving;
mod designing;
mod faults;
mod formatter;
mod games;
mod generate;
mod harness;
mod hints;
mod input;
mod kernels;
mod language;
mod limits;
mod lowered;
mod lsp;
mod manual;
mod mistakes;
mod native;
mod page;
mod pddl;
mod play;
mod releases;
mod rewrites;
mod run;
mod running;
mod scale;
mod stress;
#[cfg(target_os = "linux")]
mod system;
mod tiles;
mod unseen;
mod values;
