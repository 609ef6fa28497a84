//! `engine list`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct List {}

impl List {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`list` is not built yet").into())
    }
}
