//! `engine completions`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Completions {}

impl Completions {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`completions` is not built yet").into())
    }
}
