//! `engine verify`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Verify {}

impl Verify {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`verify` is not built yet").into())
    }
}
