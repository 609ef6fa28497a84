//! `keeps [[...], ...]`: groups of values that a hint asks to have compared with those that the learner finds.

use crate::heuristic::factor::{Factor, Factored};
use crate::heuristic::partition::{Order, Scheme};
use crate::lang::{Evaluated, Keeps};
use crate::limits::Budget;
use crate::model::derived::Derived;
use crate::model::{Domain, Problem};

pub struct Request {
    /// The name of the variable, and the codes of its values.
    owner: String,
    groups: Vec<Vec<u64>>,
    is_additive: bool,
}

/// A hint that makes no sense is an error.
pub fn requests(problem: &Problem, budget: &Budget) -> Evaluated<Vec<Request>> {
    let mut requests = Vec::new();
    for hint in &problem.spec.hints.patterns {
        let (Keeps::Values(stated), Some((name, _))) = (&hint.keeps, problem.spec.variables.get_index(hint.variable))
        else {
            continue;
        };
        let item = match &problem.layout.variables[hint.variable].domain {
            Domain::Array { item, .. } if item.scalar_bits().is_some() => item,
            _ => {
                return Err(error!("`{name}` must have a fixed length and hold single values, to have patterns")
                    .at(hint.span)
                    .into());
            }
        };
        let (mut machine, mut groups) = (problem.machine(budget), Vec::new());
        let code =
            |value| item.code(&value).ok_or_else(|| error!("`{name}` never holds {}", value.brief()).at(hint.span));
        for group in machine.eval(stated).and_then(|groups| machine.context.listed(&groups))? {
            groups.push(machine.context.listed(&group)?.into_iter().map(code).collect::<Result<_, _>>()?);
        }
        requests.push(Request { owner: name.clone(), groups, is_additive: hint.additive });
    }
    Ok(requests)
}

/// The scheme that a hint asks for, if each value that it names stands once.
pub fn requested(request: &Request, views: &[Factored], derived: &Derived) -> Option<Scheme> {
    let (at, view) = views.iter().enumerate().next_back()?;
    let is_token_of = |factor: &Factor, code: u64| {
        let Factor::Token(places) = factor else { return false };
        places.iter().any(|&(var, own)| u64::from(own) == code && *derived.ground.variables[var].owner == request.owner)
    };
    let shared = if request.is_additive { view.shared_for_adding(1)? } else { Vec::from_iter(view.hub()) };
    let (mut groups, mut dealt) = (Vec::new(), Vec::new());
    for codes in &request.groups {
        let mut group: Vec<usize> = codes
            .iter()
            .map(|&code| view.factors.iter().position(|factor| is_token_of(factor, code)))
            .collect::<Option<_>>()?;
        group.retain(|&own| {
            let is_new = !shared.contains(&own) && !dealt.contains(&own);
            dealt.extend(is_new.then_some(own));
            is_new
        });
        groups.push(group);
    }
    Some(Scheme { view: at, shared, dealt, is_additive: request.is_additive, order: Order::Given(groups) })
}
