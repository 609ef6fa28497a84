//! Matches the types of a call against a built-in's written signature.

use super::types::Type;

/// The patterns of the parameters and of the result. `None` for a signature that takes binders.
pub fn parts(signature: &str) -> Option<(Vec<&str>, &str)> {
    let (parameters, result) = signature.strip_prefix('(')?.split_once(") -> ")?;
    let patterns = parameters.split(", ").map(|parameter| parameter.split_once(": ").map(|(_, pattern)| pattern));
    Some((patterns.collect::<Option<_>>().filter(|_| !parameters.contains(" in "))?, result))
}

/// Whether `ty` fits, given what `T` has stood for so far.
pub fn fits(pattern: &str, ty: &Type, variable: &mut Type) -> bool {
    let inner = |prefix: &str| pattern.strip_prefix(prefix);
    match ty {
        Type::Unknown => true,
        _ if pattern == "T" => variable.unify(ty).map(|both| *variable = both).is_some(),
        _ if pattern == "cells" || pattern == "region" => ty.is_cells(),
        _ if let Some(rest) = inner("many ") => ty.item().is_some_and(|item| fits(rest, &item, variable)),
        Type::List(item) => inner("list of ").is_some_and(|rest| fits(rest, item, variable)),
        Type::Grid(item, _) => inner("grid of ").is_some_and(|rest| fits(rest, item, variable)),
        Type::Enum(..) => false,
        plain => plain.to_string() == pattern,
    }
}

pub fn instantiate(pattern: &str, variable: &Type) -> Type {
    match pattern.split_once(" of ") {
        Some(("list", rest)) => Type::list(instantiate(rest, variable)),
        Some(("set", rest)) => Type::set(instantiate(rest, variable)),
        Some((_, rest)) => Type::grid(instantiate(rest, variable)),
        None => [Type::Int, Type::Bool, Type::Text, Type::Cell, Type::Dir, Type::Piece, Type::region()]
            .into_iter()
            .find(|ty| ty.to_string() == pattern)
            .unwrap_or_else(|| variable.clone()),
    }
}
