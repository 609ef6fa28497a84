//! What to say of a name that stands for nothing.

use super::builtins::{BUILTINS, builtin};
use super::scope::{Role, Scope, Symbol};
use super::types::Type;
use crate::lang::syntax::ast::{self, FieldKind, ItemKind};
use crate::lang::syntax::habit::{advice_for, function_for};
use crate::lang::{Diagnostic, Kind, Span, nearest};

impl Scope<'_> {
    pub fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let error = error!("nothing is named `{name}`").of_kind(Kind::UnknownName).at(span);
        error.hint(self.advice_on(name, span))
    }

    fn advice_on(&self, name: &str, span: Span) -> String {
        let has_class = |symbol: &&Symbol| {
            let is_constant = symbol.owner.is_none() && matches!(symbol.role, Role::Field | Role::Constant);
            is_constant
                && matches!(&symbol.ty, Some(Type::Grid(_, legend)) if legend.iter().any(|(class, _)| class == name))
        };
        let is_here = |owner: Span| owner.contains(span);
        let after = self.sources.of(span).text[span.end as usize..].trim_start_matches(' ');
        let before = self.sources.of(span).text[..span.start as usize].trim_end_matches(' ');
        let own = self.in_sight().map(|symbol| symbol.name.as_str());
        let misspelt = nearest(name, own.chain(BUILTINS.iter().map(|builtin| builtin.name)));
        let mut locals = self.symbols.iter().filter(|symbol| symbol.name == name && symbol.span.start < span.start);
        if let Some(item) = self.items.iter().find(|item| declares(item, name)) {
            match &item.kind {
                ItemKind::Move { .. } => "that is a move: put what moves share in a `def`",
                ItemKind::Def(_) if is_here(item.span) => {
                    "a `def` cannot use itself: make its arguments the state and each call a move, with `gain` or `roll`, or write a loop"
                }
                ItemKind::Input { .. } if is_here(item.span) => {
                    "the input is read from the top: move that field above this line"
                }
                _ if is_here(item.span) => "a declaration cannot use the name that it declares",
                _ => "it is declared further down: move that declaration above this one",
            }
            .to_owned()
        } else if let Some(Symbol { name: grid, .. }) = self.symbols.iter().find(has_class) {
            format!("for the cells of that class, write `{grid}.{name}`")
        } else if locals.any(|local| local.owner.is_some_and(is_here) && local.role == Role::Local) {
            format!("a `let` lasts until the `}}` of its block: write `let {name} = ...` before that block")
        } else if ["cost", "moves", "path", "unbounded"].contains(&name) && self.items.iter().any(has_roll) {
            "with `roll` there is no one path: `best` is the expected value, which may be `infinite`".to_owned()
        } else if name == "cost" && after.starts_with(['=', '+']) && !after.starts_with("==") {
            "a move states its cost with no `=`, as in `cost 3`".to_owned()
        } else if ["cost", "moves"].contains(&name) && before.ends_with("minimize") {
            "remove this line: a search finds the least cost by itself".to_owned()
        } else if ["cost", "moves"].contains(&name) && before.ends_with("maximize") {
            "for a longest path, write `gain amount` in each move, and `maximize gain`".to_owned()
        } else if let Some(advice) = advice_for(name, after.starts_with('(')) {
            advice.to_owned()
        } else if let Some(meant) = function_for(name).filter(|meant| builtin(meant).is_some()).or(misspelt) {
            format!("did you mean `{meant}`?")
        } else if after.starts_with('=') && !after.starts_with("==") {
            format!(
                "write `let {name} = ...` for a new name here, or declare `state {name}: ...` to keep it between moves"
            )
        } else if after.starts_with("in ") && before.ends_with('(') {
            format!("`{name} in values` gives a new name only with a `where` or a `:` after it")
        } else {
            "declare it above, with `let`, `state` or `def`, or as a parameter or a field of the input".to_owned()
        }
    }
}

fn has_roll(item: &ast::Item) -> bool {
    matches!(&item.kind, ItemKind::Move { body, .. } if body.kind.iter().any(|stmt| matches!(stmt.kind, ast::StmtKind::Roll(..))))
}

pub fn declares(item: &ast::Item, wanted: &str) -> bool {
    let is_field = |field: &ast::Field| match &field.kind {
        FieldKind::Let(pattern, _) => pattern.names().iter().any(|name| name.text == wanted),
        FieldKind::Read { name, .. } => name.text == wanted,
        _ => false,
    };
    match &item.kind {
        ItemKind::Def(ast::Def { name, .. })
        | ItemKind::Variable { name, .. }
        | ItemKind::Param { name, .. }
        | ItemKind::Move { name, .. } => name.text == wanted,
        ItemKind::Enum { name, variants } => variants.iter().chain([name]).any(|name| name.text == wanted),
        ItemKind::Setup(field) => is_field(field),
        ItemKind::Input { fields, .. } => fields.iter().any(is_field),
        _ => false,
    }
}
