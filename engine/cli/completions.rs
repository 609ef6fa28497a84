//! `engine completions`.

use super::{Arguments, Ended, Status, terminal};
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine completions bash > ~/.local/share/bash-completion/completions/engine")]
pub struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub(super) fn execute(self) -> Ended {
        // The generator panics if it cannot write, as it could not to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "engine", &mut script);
        terminal::print(&String::from_utf8_lossy(&script));
        Ok(Status::Answered)
    }
}
