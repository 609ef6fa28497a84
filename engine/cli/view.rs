//! `engine view`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct View {}

impl View {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`view` is not built yet").into())
    }
}
