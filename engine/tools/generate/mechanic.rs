//! A rule that a level must need: with it switched off, the level is dearer or has no solution.

use crate::lang::{Diagnostic, Evaluated, Reader, Settings, Type};
use crate::limits::Limits;
use crate::solve::Solver;
use crate::tools::inputs::{cost_of, solved};
use crate::tools::testing::amended;

pub struct Mechanic {
    /// With the rule switched off.
    solver: Solver,
    settings: Settings,
}

impl Mechanic {
    /// `rule` is a parameter with the value that switches it off, one that is off when false, or what `without` takes.
    pub fn new(rule: &str, solver: &Solver, settings: &Settings) -> Result<Mechanic, Diagnostic> {
        let (spec, mut settings) = (&solver.spec, settings.clone());
        let (name, value) = rule.split_once('=').map_or((rule, None), |(name, value)| (name, Some(value.trim())));
        let banned = match (spec.params.get(name.trim()), value) {
            (Some(param), None) if spec.constants[param.constant].1 != Type::Bool => {
                return Err(error!("`{name}` is no bool")
                    .hint(format!("give the value that switches it off, as `{name}=VALUE`")));
            }
            (Some(_), _) => {
                settings.params.push((name.trim().to_owned(), value.unwrap_or("false").to_owned()));
                None
            }
            (None, _) => amended(solver, &[format!("without {rule}")])?,
        };
        Ok(Mechanic { solver: banned.unwrap_or_else(|| Solver::new(spec, solver.options.clone())), settings })
    }

    /// A level needs to break this condition if it is dearer when every state must meet it.
    pub fn breaking(test: &str, solver: &Solver, settings: &Settings) -> Result<Mechanic, Diagnostic> {
        let bound = amended(solver, &[format!("always {test}")])?;
        let solver = bound.unwrap_or_else(|| Solver::new(&solver.spec, solver.options.clone()));
        Ok(Mechanic { solver, settings: settings.clone() })
    }

    /// `cost` is that of the input's one case with the rule on.
    pub fn is_needed(&self, input: &str, cost: u64, limits: &Limits) -> Evaluated<bool> {
        let mut cases = Reader::new(&self.solver.spec, "<generated>", input.as_bytes(), &self.settings, limits);
        let Some(case) = cases.next().transpose()? else { return Ok(false) };
        Ok(cost_of(&solved(&self.solver, &case, limits, false)?).is_none_or(|without| without > cost))
    }
}
