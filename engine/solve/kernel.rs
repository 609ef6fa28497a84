//! Asks a kernel, if the spec has its rules.

use super::candidates::{Role, methods};
use super::kernels::{Kernel, Reply};
use super::plan::Offers;
use super::{Algorithm, Backend, Question, Solver, Stats};
use crate::lang::{Case, Diagnostic, Evaluated};
use crate::limits::Budget;

impl Solver {
    /// The kernel that has the spec's rules, if the table allows one, and the reason in words.
    pub(super) fn kernel(&self) -> Option<(&Kernel, String)> {
        let chosen = methods(Role::HandTuned, &Question::of_offers(Offers::default()), &self.options).pop()?;
        let kernel = self.kernel.get_or_init(|| Kernel::matching(&self.spec)).as_ref()?;
        Some((kernel, chosen.why.replace("{}", kernel.name())))
    }

    /// `None` if the case is left to a general search.
    pub(super) fn ask_kernel(
        &self,
        case: &Case,
        budget: &Budget,
        wants_path: bool,
        stats: &mut Stats,
    ) -> Evaluated<Option<Reply>> {
        let (is_forced, asked) = (self.options.backend == Backend::Kernel, self.options.algorithm);
        let reason = match self.kernel() {
            None if !is_forced => return Ok(None),
            None => "no kernel has the rules of this spec".to_owned(),
            Some((kernel, _)) if asked != Algorithm::Auto && asked.name() != kernel.algorithm() => {
                format!("the kernel searches by {}, not by {}", kernel.algorithm(), asked.name())
            }
            Some((kernel, why)) => {
                (stats.backend, stats.algorithm) = (Backend::Kernel.name(), kernel.algorithm());
                match kernel.solve(case, wants_path, budget)? {
                    Reply::Declined(reason) => format!("the {} kernel does not fit this case: {reason}", kernel.name()),
                    reply => {
                        stats.remarks.push(why);
                        stats.end_phase("search", budget.elapsed());
                        return Ok(Some(reply));
                    }
                }
            }
        };
        if is_forced {
            return Err(Diagnostic::error(reason).hint("leave the back end to `auto`").into());
        }
        stats.remarks.push(reason);
        Ok(None)
    }
}
