//! Warnings: what is allowed, but is seldom what the author meant.

use super::mistakes::{MAX_ERRORS, Mistakes};
use super::scope::{Role, Scope, Symbol};
use crate::lang::syntax::ast::Pattern;
use crate::lang::{Diagnostic, FileId};

impl Mistakes {
    pub fn warn_of_unused_names(&mut self, symbols: &[Symbol]) {
        let unused = (0..symbols.len()).filter(|&at| is_unused(&symbols[at], &symbols[at + 1..]));
        self.warnings.extend(unused.take(MAX_ERRORS).map(|at| {
            let Symbol { name, role, span, .. } = &symbols[at];
            let hint = match role {
                Role::Field => format!("if it is read only to get past it, name it `_{name}`"),
                Role::Bound => format!("if that is meant, name it `_{name}`"),
                _ => format!("remove it, or name it `_{name}`"),
            };
            Diagnostic::warning(format!("the {role} `{name}` is never used")).at(*span).hint(hint)
        }));
    }

    pub fn warn_of_hiding(&mut self, pattern: &Pattern, scope: &Scope) {
        for name in pattern.names().iter().filter(|name| scope.role_of(&name.text) == Some(Role::State)) {
            let warning = Diagnostic::warning(format!("this `let` hides the state variable `{}`", name.text));
            self.caution(warning.at(name.span).hint("leave out `let` to change the state, or choose another name"));
        }
    }
}

/// `later` are the symbols that were declared after it.
fn is_unused(symbol: &Symbol, later: &[Symbol]) -> bool {
    let needs_no_use = match symbol.role {
        Role::Enum => later.iter().take_while(|next| next.role == Role::Variant).any(|next| !next.uses.is_empty()),
        // The field of a record is used through the record.
        Role::Field => symbol.owner.is_some(),
        Role::Variant | Role::Counter | Role::Game | Role::Solution => true,
        _ => false,
    };
    symbol.span.file == FileId::default() && symbol.uses.is_empty() && !symbol.name.starts_with('_') && !needs_no_use
}
