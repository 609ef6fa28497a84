//! Names: what each stands for, where it was declared and where it is used.

use super::builtins::BUILTINS;
use super::code::{Expr, Slot};
use super::types::Type;
use super::{Checked, Checker, Typed, fail};
use crate::source::{Diagnostic, Span, nearest};
use crate::syntax::ast::{self, ItemKind, Name};

/// A name that the author declared.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    /// In words: `state variable`, `input field`, `parameter`.
    pub role: &'static str,
    pub ty: Option<Type>,
    pub span: Span,
    pub uses: Vec<Span>,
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

    pub fn declare(&mut self, name: &Name, role: &'static str, binding: Binding<'a>) {
        let ty = match &binding {
            Binding::Fixed(value) | Binding::Alias(value) | Binding::Member { place: value, .. } => {
                Some(value.ty.clone())
            }
            Binding::Variable(slot) => Some(self.slot_types[*slot].clone()),
            Binding::Def(..) | Binding::Broken => None,
        };
        // The names inside a `def` are declared again at each of its uses.
        let known = self.symbols.iter().rposition(|symbol| symbol.span == name.span && symbol.name == name.text);
        let symbol = known.unwrap_or_else(|| {
            self.symbols.push(Symbol { name: name.text.clone(), role, ty, span: name.span, uses: Vec::new() });
            self.symbols.len() - 1
        });
        self.scope.push(Entry { binding, symbol });
    }

    /// Declares a name of the whole spec. If its declaration failed, its uses stay quiet.
    pub fn declare_global(&mut self, name: &Name, role: &'static str, binding: Checked<Binding<'a>>) {
        if let Some(role) = self.peek(&name.text).map(|earlier| self.symbols[earlier.symbol].role) {
            let error = Diagnostic::error(format!("`{}` is declared twice", name.text)).at(name.span);
            self.report::<()>(fail(error.hint(format!("it already names the {role} above: choose another name"))));
        }
        let binding = self.report(binding).unwrap_or(Binding::Broken);
        self.declare(name, role, binding);
    }

    /// Gives a name to a new slot that cannot be assigned.
    pub fn declare_slot(&mut self, name: &Name, role: &'static str, ty: Type) -> Slot {
        let slot = self.new_slot(ty.clone());
        self.declare(name, role, Binding::Fixed(Typed { expr: Expr::slot(slot, name.span), ty }));
        slot
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = check(self);
        self.scope.truncate(outer);
        result
    }

    fn visible(&self) -> impl Iterator<Item = &Entry<'a>> {
        let entries = self.scope.iter().enumerate().rev();
        entries.filter(|(at, _)| !self.hidden.iter().any(|range| range.contains(at))).map(|(_, entry)| entry)
    }

    pub fn peek(&self, name: &str) -> Option<&Entry<'a>> {
        self.visible().find(|entry| self.symbols[entry.symbol].name == name)
    }

    pub fn look_up(&mut self, name: &str, span: Span) -> Option<Binding<'a>> {
        let (binding, symbol) = self.peek(name).map(|entry| (entry.binding.clone(), entry.symbol))?;
        if !self.symbols[symbol].uses.contains(&span) {
            self.symbols[symbol].uses.push(span);
        }
        Some(binding)
    }

    pub fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(format!("nothing is named `{name}`")).at(span);
        let declared_by = |item: &'a ast::Item| match &item.kind {
            ItemKind::Def(ast::Def { name, .. }) | ItemKind::Variable { name, .. } | ItemKind::Param { name, .. } => {
                Some(name)
            }
            ItemKind::Setup(ast::Field { kind: ast::FieldKind::Let(name, _), .. }) => Some(name),
            _ => None,
        };
        let declaration =
            self.items.iter().find(|item| declared_by(item).is_some_and(|declared| declared.text == name));
        let grids = self.model.constants.iter();
        let mut with_class = grids
            .filter(|(_, ty)| matches!(ty, Type::Grid(_, legend) if legend.iter().any(|(class, _)| class == name)));
        let own = self.visible().map(|entry| self.symbols[entry.symbol].name.as_str());
        if let Some(item) = declaration {
            match item.span.start <= span.start {
                true => error.hint("a declaration cannot use itself: write a loop in place of recursion"),
                false => error.hint("it is declared further down: move that declaration above this one"),
            }
        } else if let Some((grid, _)) = with_class.next() {
            error.hint(format!("for the cells of that class, write `{grid}.{name}`"))
        } else if let Some(meant) = nearest(name, own.chain(BUILTINS.iter().map(|builtin| builtin.name))) {
            error.hint(format!("did you mean `{meant}`?"))
        } else {
            error
        }
    }
}
