//! Names: what each stands for, where it was declared and where it is used.

use super::binder::root;
use super::code::{Expr, ExprKind, Slot};
use super::types::Type;
use super::{Checked, fail};
use crate::lang::syntax::ast::{self, ItemKind, Name, Pattern};
use crate::lang::{Sources, Span};
use std::collections::{BTreeSet, HashMap, HashSet};

use std::ops::Range;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Role {
    Param,
    #[display("input field")]
    Field,
    Constant,
    Enum,
    Variant,
    Def,
    #[display("state variable")]
    State,
    /// Of a `def`.
    Parameter,
    #[display("local name")]
    Local,
    /// Given by a binder.
    #[display("chosen value")]
    Bound,
    /// Of a `repeat`.
    Counter,
    /// `Player`, `turn` and `opponent`.
    #[display("part of the game")]
    Game,
    /// `cost`, `moves` and the like, in the output.
    #[display("part of the solution")]
    Solution,
}

#[derive(Clone)]
pub enum Binding<'a> {
    Fixed(Expr),
    /// A state variable or a local, which may be assigned.
    Variable(Slot),
    /// Another name for a variable or a part of one.
    Alias(Expr),
    /// A member of a list of the state, and a copy of it for rules that do not assign it.
    Member {
        place: Expr,
        copy: Option<Slot>,
    },
    /// Several members of a list of the state, by the slots of the list and of the set of their positions.
    Members {
        list: Slot,
        positions: Slot,
    },
    /// With the number of entries that it can see.
    Def(&'a ast::Def, usize),
    /// Its declaration had a mistake.
    Broken,
}

pub struct Declared<'a> {
    pub binding: Binding<'a>,
    pub symbol: usize,
}

pub struct Scope<'a> {
    pub sources: &'a Sources,
    pub items: &'a [ast::Item],
    /// The places of the declarations that can hold local names, in order.
    owners: Vec<Span>,
    pub symbols: Vec<Symbol>,
    /// The index of the symbol that is declared at each place.
    declared: HashMap<Span, usize>,
    entries: Vec<Declared<'a>>,
    /// The positions in `entries` of each name.
    positions: HashMap<String, Vec<usize>>,
    /// While a `def` is expanded, the entries that were declared after it and so are out of its sight.
    pub hidden: Vec<Range<usize>>,
    /// The words of the text that does not parse. Any of them may have been declared there.
    pub lost_words: HashSet<&'a str>,
    pub slot_types: Vec<Type>,
    /// The slots of the state variables, and of the parameters of `start`.
    pub state: Vec<Slot>,
    pub start_choices: Vec<Slot>,
    /// The names of the lists whose members are all interchangeable, by slot.
    pub interchangeable: HashMap<Slot, String>,
    /// Whether `board[rows, columns]` has made `board` a name.
    pub has_declared_board: bool,
}

impl<'a> Scope<'a> {
    pub fn new(sources: &'a Sources, tree: &'a ast::Spec) -> Scope<'a> {
        let lost = tree.skipped.iter().map(|&span| sources.slice(span));
        let owners = tree.items.iter().filter(|item| !matches!(item.kind, ItemKind::Start { .. }));
        let owners: BTreeSet<Span> = owners.map(|item| item.span).collect();
        Scope {
            sources,
            owners: owners.into_iter().collect(),
            items: &tree.items,
            symbols: Vec::new(),
            declared: HashMap::new(),
            entries: Vec::new(),
            positions: HashMap::new(),
            hidden: Vec::new(),
            lost_words: lost.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect(),
            slot_types: super::spec::Spec::empty().slot_types,
            state: Vec::new(),
            start_choices: Vec::new(),
            interchangeable: HashMap::new(),
            has_declared_board: false,
        }
    }

    /// How many names are in scope.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Ends the scope of all but the first so many.
    pub fn truncate(&mut self, length: usize) {
        for entry in self.entries.drain(length..) {
            self.positions.get_mut(&self.symbols[entry.symbol].name).and_then(Vec::pop);
        }
    }

    /// A read of the slot, with the type that it is known to have by now.
    pub fn slot(&self, slot: Slot, span: Span) -> Expr {
        Expr::new(ExprKind::Slot(slot), self.slot_types[slot].clone(), span)
    }

    pub fn is_state(&self, slot: Slot) -> bool {
        self.state.contains(&slot)
    }

    pub fn names_board(&self, name: &str) -> bool {
        name == "board" && self.has_declared_board
    }

    pub fn symbol_of(&mut self, declaration: &Name) -> &mut Symbol {
        &mut self.symbols[self.declared[&declaration.span]]
    }

    pub fn role_of(&self, name: &str) -> Option<Role> {
        self.peek(name).map(|entry| self.symbols[entry.symbol].role)
    }

    /// The symbols that can be named here, the latest first.
    pub fn in_sight(&self) -> impl Iterator<Item = &Symbol> {
        (0..self.len()).rev().filter(|&at| self.is_visible(at)).map(|at| &self.symbols[self.entries[at].symbol])
    }

    /// The variables whose type is not wholly known yet, as after `let best = none`.
    pub fn untyped_variables(&self) -> impl Iterator<Item = &str> {
        let is_open =
            |entry: &&Declared| matches!(entry.binding, Binding::Variable(slot) if !self.slot_types[slot].is_known());
        self.entries.iter().filter(is_open).map(|entry| self.symbols[entry.symbol].name.as_str())
    }

    /// Whether the expression names a variable, or a part of one.
    pub fn is_place(&self, expr: &ast::Expr) -> bool {
        let binding = root(expr).and_then(|name| self.peek(name)).map(|entry| &entry.binding);
        matches!(binding, Some(Binding::Variable(_) | Binding::Alias(_) | Binding::Member { .. }))
    }

    /// The type that a bare `bool`, `cell` and the like names, unless the author has taken the word.
    pub fn type_word(&self, expr: &ast::Expr) -> Option<Type> {
        let ast::ExprKind::Name(word) = &expr.kind else { return None };
        let types = [Type::Int, Type::Bool, Type::Cell, Type::Dir, Type::Piece, Type::region()];
        types.into_iter().find(|ty| ty.to_string() == *word && self.peek(word).is_none())
    }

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
            Binding::Members { list, .. } => Some(self.slot_types[*list].clone()),
            Binding::Def(..) | Binding::Broken => None,
        };
        // The names inside a `def` are declared again at each of its uses.
        let known = self.declared.get(&name.span).copied().filter(|_| !matches!(role, Role::Solution | Role::Game));
        let symbol = known.unwrap_or_else(|| {
            let before = &self.owners
                [..self.owners.partition_point(|owner| (owner.file, owner.start) <= (name.span.file, name.span.start))];
            let (owner, uses) = (before.last().copied().filter(|owner| owner.contains(name.span)), BTreeSet::new());
            self.symbols.push(Symbol { name: name.text.clone(), role, ty: None, span: name.span, uses, owner });
            self.declared.insert(name.span, self.symbols.len() - 1);
            self.symbols.len() - 1
        });
        self.symbols[symbol].ty = self.symbols[symbol].ty.take().or(ty);
        self.positions.entry(name.text.clone()).or_default().push(self.entries.len());
        self.entries.push(Declared { binding, symbol });
    }

    pub fn declare_broken(&mut self, pattern: &Pattern, role: Role) {
        pattern.names().iter().for_each(|name| self.declare(name, role, Binding::Broken));
    }

    /// Gives a name to a new slot that cannot be assigned.
    pub fn declare_slot(&mut self, name: &Name, role: Role, ty: Type) -> Slot {
        let slot = self.new_slot(ty);
        self.declare(name, role, Binding::Fixed(self.slot(slot, name.span)));
        slot
    }

    fn is_visible(&self, position: usize) -> bool {
        !self.hidden.iter().rev().any(|range| range.contains(&position))
    }

    pub fn peek(&self, name: &str) -> Option<&Declared<'a>> {
        self.positions.get(name)?.iter().rfind(|&&at| self.is_visible(at)).map(|&at| &self.entries[at])
    }

    pub fn look_up(&mut self, name: &str, span: Span) -> Option<Binding<'a>> {
        let Some((binding, symbol)) = self.peek(name).map(|entry| (entry.binding.clone(), entry.symbol)) else {
            return self.lost_words.contains(name).then_some(Binding::Broken);
        };
        self.symbols[symbol].uses.insert(span);
        Some(binding)
    }
}

/// Refuses a list in which a name stands twice.
pub fn distinct<'n>(names: impl IntoIterator<Item = &'n Name>) -> Checked<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|name| name.text != "_" && !seen.insert(&name.text)) {
        Some(name) => {
            let error = error!("`{}` stands twice here", name.text).at(name.span);
            fail(error.hint("give each its own name"))
        }
        None => Ok(()),
    }
}
