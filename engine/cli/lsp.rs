//! `engine lsp`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Lsp {}

impl Lsp {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`lsp` is not built yet").into())
    }
}
