//! `engine analyze`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Analyze {}

impl Analyze {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`analyze` is not built yet").into())
    }
}
