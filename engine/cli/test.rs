//! `engine test`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Test {}

impl Test {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`test` is not built yet").into())
    }
}
