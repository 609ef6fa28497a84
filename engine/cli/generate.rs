//! `engine generate`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Generate {}

impl Generate {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`generate` is not built yet").into())
    }
}
