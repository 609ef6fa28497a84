//! `engine fmt`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Fmt {}

impl Fmt {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`fmt` is not built yet").into())
    }
}
