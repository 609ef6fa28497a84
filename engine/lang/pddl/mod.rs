//! Classical planning in PDDL. A domain and a problem become a `Spec` that reads no input, with a move for each ground action.

mod formula;
mod grounding;
mod groups;
mod reachable;
mod relevance;
mod rules;
mod task;
mod tree;

use crate::lang::{Diagnostic, ErrorKind, FileId, Source, Sources, Spec};
use crate::limits::{Budget, Halt};

/// What of a task to keep.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    All,
    /// The least cost stays the same, and so do the plans that have no needless step.
    Relevant,
}

/// No spec begins with a bracket or with this kind of comment.
pub fn is_pddl(source: &Source) -> bool {
    is_plan(source) && source.text.to_lowercase().contains("define")
}

/// Nor does a line of labels.
pub fn is_plan(source: &Source) -> bool {
    source.text.trim_start().starts_with(['(', ';'])
}

pub fn spec(domain: Source, problem: Source, keeping: Keeping, budget: &Budget) -> Result<Spec, Halt> {
    let sources = Sources { files: vec![domain, problem], amendments: 0 };
    let translated = || {
        let [domain, problem] = [0, 1].map(|file| tree::parse(&sources.files[usize::from(file)].text, FileId(file)));
        let task = task::Task::new(&domain?, &problem?)?;
        let mut ground = grounding::ground(&task, budget)?;
        let groups = groups::exclusive_groups(&ground, budget)?;
        let relevant = relevance::prune(&mut ground, keeping);
        Ok(rules::spec(&task, &ground, groups, &relevant)?)
    };
    let explained = |error: Diagnostic| sources.quoted(error).blaming(ErrorKind::Spec);
    let spec: Spec = translated().map_err(|halt: Halt| halt.map_fault(explained))?;
    Ok(Spec { sources, ..spec })
}

/// In the competition's format, from labels such as `stack(a,b)`.
pub fn plan<'l>(labels: impl Iterator<Item = &'l str>, cost: u64, has_unit_costs: bool) -> String {
    let steps = labels.map(|label| format!("({})\n", label.trim_end_matches(')').replace(['(', ','], " ")));
    steps.chain([format!("; cost = {cost} ({} cost)\n", if has_unit_costs { "unit" } else { "general" })]).collect()
}

/// The labels of a plan in that format.
pub fn labels(plan: &Source) -> Result<Vec<String>, Diagnostic> {
    let steps = || -> Result<Vec<String>, Diagnostic> {
        let step = |step: &tree::Node| {
            let (name, objects) = step.form()?;
            Ok(label(name, &objects.iter().map(tree::Node::word).collect::<Result<Vec<_>, _>>()?))
        };
        tree::parse(&plan.text, FileId::default())?.list()?.iter().map(step).collect()
    };
    steps().map_err(|error: Diagnostic| error.within(plan))
}

fn label(name: &str, objects: &[&str]) -> String {
    if objects.is_empty() { name.to_owned() } else { format!("{name}({})", objects.join(",")) }
}
