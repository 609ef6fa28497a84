//! Names: what each stands for, where it was declared and where it is used.

use super::builtins::{BUILTINS, builtin};
use super::code::{Expr, Slot};
use super::types::Type;
use super::{Checked, Checker, Typed, fail};
use crate::lang::source::{Diagnostic, Span, nearest};
use crate::lang::syntax::ast::{self, FieldKind, ItemKind, Name, Pattern};
use crate::lang::syntax::habit::{advice_for, function_for};
use std::collections::{BTreeSet, HashSet};
use std::fmt;

/// How the error for an unknown name begins. It holds whatever the types and the other mistakes are.
pub const UNKNOWN: &str = "nothing is named";

/// A name that the author declared.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub role: Role,
    pub ty: Option<Type>,
    pub span: Span,
    pub uses: BTreeSet<Span>,
    /// The declaration that holds a local name. `None` for a name of the whole spec.
    pub owner: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Param,
    Field,
    Constant,
    Enum,
    Variant,
    Def,
    State,
    /// Of a `def`.
    Parameter,
    Local,
    /// Given by a binder.
    Bound,
    /// Of a `repeat`.
    Counter,
    /// `cost`, `moves` and `best`, in the output.
    Solution,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Role::Param => "param",
            Role::Field => "input field",
            Role::Constant => "constant",
            Role::Enum => "enum",
            Role::Variant => "variant",
            Role::Def => "def",
            Role::State => "state variable",
            Role::Parameter => "parameter",
            Role::Local => "local name",
            Role::Bound => "chosen value",
            Role::Counter => "counter",
            Role::Solution => "part of the solution",
        })
    }
}

#[derive(Clone)]
pub enum Binding<'a> {
    Fixed(Typed),
    /// A state variable or a local, which may be assigned.
    Variable(Slot),
    /// Another name for a variable or a part of one.
    Alias(Typed),
    /// A member of a list of the state, and a copy of it for rules that do not assign it.
    Member {
        place: Typed,
        copy: Option<Slot>,
    },
    /// With the number of entries that it can see.
    Def(&'a ast::Def, usize),
    /// Its declaration had a mistake.
    Broken,
}

pub struct Entry<'a> {
    pub binding: Binding<'a>,
    pub symbol: usize,
}

impl<'a> Checker<'a> {
    pub fn new_slot(&mut self, ty: Type) -> Slot {
        self.slot_types.push(ty);
        self.slot_types.len() - 1
    }

    pub fn declare(&mut self, name: &Name, role: Role, binding: Binding<'a>) {
        let ty = match &binding {
            Binding::Fixed(value) | Binding::Alias(value) | Binding::Member { place: value, .. } => {
                Some(value.ty.clone())
            }
            Binding::Variable(slot) => Some(self.slot_types[*slot].clone()),
            Binding::Def(..) | Binding::Broken => None,
        };
        // The names inside a `def` are declared again at each of its uses.
        let known = self.declared.get(&name.span).copied().filter(|_| role != Role::Solution);
        let symbol = known.unwrap_or_else(|| {
            let holder = self.items.partition_point(|item| item.span.end < name.span.end);
            let owner = self.items.get(holder).filter(|item| !matches!(item.kind, ItemKind::Start { .. }));
            let (owner, uses) = (owner.map(|item| item.span), BTreeSet::new());
            self.symbols.push(Symbol { name: name.text.clone(), role, ty: None, span: name.span, uses, owner });
            self.declared.insert(name.span, self.symbols.len() - 1);
            self.symbols.len() - 1
        });
        self.symbols[symbol].ty = self.symbols[symbol].ty.take().or(ty);
        self.positions.entry(name.text.clone()).or_default().push(self.scope.len());
        self.scope.push(Entry { binding, symbol });
    }

    /// Declares a name of the whole spec. If its declaration failed, its uses stay quiet.
    pub fn declare_global(&mut self, name: &Name, role: Role, binding: Checked<Binding<'a>>) {
        let earlier =
            self.peek(&name.text).filter(|_| name.text != "_").map(|earlier| self.symbols[earlier.symbol].role);
        if let Some(role) = earlier {
            let error = Diagnostic::error(format!("`{}` is declared twice", name.text)).at(name.span);
            self.report::<()>(fail(error.hint(format!("it already names the {role} above: choose another name"))));
        }
        let binding = self.report(binding).filter(|_| earlier.is_none()).unwrap_or(Binding::Broken);
        self.declare(name, role, binding);
        self.symbols[self.declared[&name.span]].owner = None;
    }

    pub fn declare_broken(&mut self, pattern: &Pattern, role: Role) {
        pattern.names().iter().for_each(|name| self.declare(name, role, Binding::Broken));
    }

    /// Refuses a list in which a name stands twice.
    pub fn distinct<'n>(names: impl IntoIterator<Item = &'n Name>) -> Checked<()> {
        let mut seen = HashSet::new();
        match names.into_iter().find(|name| name.text != "_" && !seen.insert(&name.text)) {
            Some(name) => {
                let error = Diagnostic::error(format!("`{}` stands twice here", name.text)).at(name.span);
                fail(error.hint("give each its own name"))
            }
            None => Ok(()),
        }
    }

    /// Gives a name to a new slot that cannot be assigned.
    pub fn declare_slot(&mut self, name: &Name, role: Role, ty: Type) -> Slot {
        let slot = self.new_slot(ty.clone());
        self.declare(name, role, Binding::Fixed(Typed { expr: Expr::slot(slot, name.span), ty }));
        slot
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = check(self);
        for entry in self.scope.drain(outer..) {
            self.positions.get_mut(&self.symbols[entry.symbol].name).and_then(Vec::pop);
        }
        result
    }

    fn is_visible(&self, position: usize) -> bool {
        !self.hidden.iter().rev().any(|range| range.contains(&position))
    }

    pub fn peek(&self, name: &str) -> Option<&Entry<'a>> {
        self.positions.get(name)?.iter().rfind(|&&at| self.is_visible(at)).map(|&at| &self.scope[at])
    }

    pub fn look_up(&mut self, name: &str, span: Span) -> Option<Binding<'a>> {
        let Some((binding, symbol)) = self.peek(name).map(|entry| (entry.binding.clone(), entry.symbol)) else {
            return self.lost_words.contains(name).then_some(Binding::Broken);
        };
        self.symbols[symbol].uses.insert(span);
        Some(binding)
    }

    pub fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(format!("{UNKNOWN} `{name}`")).at(span);
        error.hint(self.advice_on(name, span))
    }

    fn advice_on(&self, name: &str, span: Span) -> String {
        let has_class =
            |ty: &Type| matches!(ty, Type::Grid(_, legend) if legend.iter().any(|(class, _)| class == name));
        let is_here = |owner: Span| owner.start <= span.start && span.end <= owner.end;
        let after = self.spec.source.text[span.end as usize..].trim_start_matches(' ');
        let before = self.spec.source.text[..span.start as usize].trim_end_matches(' ');
        let visible = (0..self.scope.len()).rev().filter(|&at| self.is_visible(at));
        let own = visible.map(|at| self.symbols[self.scope[at].symbol].name.as_str());
        let misspelt = nearest(name, own.chain(BUILTINS.iter().map(|builtin| builtin.name)));
        let mut locals = self.symbols.iter().filter(|symbol| symbol.name == name && symbol.span.start < span.start);
        if let Some(item) = self.items.iter().find(|item| declares(item, name)) {
            match &item.kind {
                ItemKind::Move { .. } => "that is a move: put what moves share in a `def`",
                ItemKind::Def(_) if is_here(item.span) => {
                    "a `def` cannot use itself: write a loop in place of recursion"
                }
                ItemKind::Input { .. } if is_here(item.span) => {
                    "the input is read from the top: move that field above this line"
                }
                _ if is_here(item.span) => "a declaration cannot use the name that it declares",
                _ => "it is declared further down: move that declaration above this one",
            }
            .to_owned()
        } else if let Some((grid, _)) = self.spec.constants.iter().find(|(_, ty)| has_class(ty)) {
            format!("for the cells of that class, write `{grid}.{name}`")
        } else if locals.any(|local| local.owner.is_some_and(is_here) && local.role == Role::Local) {
            format!("a `let` lasts until the `}}` of its block: write `let {name} = ...` before that block")
        } else if name == "cost" && after.starts_with(['=', '+']) && !after.starts_with("==") {
            "a move states its cost with no `=`, as in `cost 3`".to_owned()
        } else if ["cost", "moves"].contains(&name) && before.ends_with("minimize") {
            "remove this line: a search finds the least cost by itself".to_owned()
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

fn declares(item: &ast::Item, wanted: &str) -> bool {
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
