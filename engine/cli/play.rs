//! `engine play`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Play {}

impl Play {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`play` is not built yet").into())
    }
}
