//! `engine graph`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Graph {}

impl Graph {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`graph` is not built yet").into())
    }
}
