//! A spec that extends another: its files, and the one list of declarations that they come to.

use crate::lang::syntax::ast::{self, ExprKind, FieldKind, Item, ItemKind};
use crate::lang::{Diagnostic, FileId, Source, Sources, Span, syntax};
use std::collections::HashSet;
use std::mem::discriminant;

const MAX_FILES: usize = 16;

/// What a spec extends.
pub enum Base<'b> {
    Shipped(&'b str),
    /// From the folder of the spec that names it.
    File(&'b str),
}

/// Fetches the base of this source.
pub type Loader<'l> = &'l dyn Fn(&Source, Base) -> Result<Source, Diagnostic>;

/// The source, its base, and so on.
pub fn gather(source: &Source, load: Loader) -> Result<Sources, Diagnostic> {
    let mut sources = Sources { files: vec![source.clone()], amendments: 0 };
    while let Some(named) = base_named(&sources) {
        let path = super::expr::plain_text(&named).ok();
        let base = match (&named.kind, &path) {
            (ExprKind::Name(name), _) => Ok(Base::Shipped(name)),
            _ if sources.files.len() == MAX_FILES => Err(error!("these specs extend each other in a circle")),
            (_, Some(path)) if path.ends_with(".puz") => Ok(Base::File(path)),
            _ => Err(error!("expected the path of a .puz file").hint("a shipped puzzle is named without quotes")),
        };
        match base.and_then(|base| load(sources.of(named.span), base)) {
            Ok(base) => sources.files.push(base),
            Err(error) if error.span.is_some() => return Err(error),
            Err(error) => return Err(sources.quoted(error.at(named.span))),
        }
    }
    Ok(sources)
}

fn base_named(sources: &Sources) -> Option<ast::Expr> {
    let last = sources.files.last().filter(|last| last.text.contains("extends"))?;
    let tree = syntax::parse_around_mistakes(&last.text, FileId(sources.files.len() as u16 - 1)).0?;
    tree.items.into_iter().find_map(|item| if let ItemKind::Puzzle(_, base) = item.kind { base } else { None })
}

/// The tree of all the files, if they can be told apart from their mistakes.
pub fn parse(sources: &Sources) -> (Option<ast::Spec>, Vec<Diagnostic>) {
    let (own, all) = (sources.files.len() - sources.amendments, sources.files.len());
    let (mut merged, mut mistakes) = (None::<ast::Spec>, Vec::new());
    for file in (0..own).rev().chain(own..all) {
        let (tree, errors) = syntax::parse_around_mistakes(&sources.files[file].text, FileId(file as u16));
        mistakes.extend(errors);
        let Some(mut tree) = tree else { return (None, mistakes) };
        if let Some(base) = merged {
            tree.items = Merge::of(base.items, tree.items, sources);
            tree.skipped.extend(base.skipped);
        }
        merged = Some(tree);
    }
    (merged, mistakes)
}

/// The names of the whole spec that a declaration gives.
fn declared(item: &Item) -> Vec<&str> {
    fn of_field(field: &ast::Field) -> &[ast::Name] {
        match &field.kind {
            FieldKind::Read { name, .. } => std::slice::from_ref(name),
            FieldKind::Let(pattern, _) => pattern.names(),
            _ => &[],
        }
    }
    let names: Vec<&ast::Name> = match &item.kind {
        ItemKind::Param { name, .. } | ItemKind::Variable { name, .. } | ItemKind::Def(ast::Def { name, .. }) => {
            vec![name]
        }
        ItemKind::Enum { name, variants } => std::iter::once(name).chain(variants).collect(),
        ItemKind::Players(names) => names.iter().collect(),
        ItemKind::Setup(field) => of_field(field).iter().collect(),
        ItemKind::Input { fields, .. } => fields.iter().flat_map(of_field).collect(),
        _ => Vec::new(),
    };
    let given = if matches!(item.kind, ItemKind::Players(_)) { &["Player", "turn", "opponent"][..] } else { &[] };
    names.into_iter().map(|name| name.text.as_str()).filter(|&name| name != "_").chain(given.iter().copied()).collect()
}

fn replaces(new: &Item, old: &Item) -> bool {
    match (&new.kind, &old.kind) {
        (ItemKind::Move { name, .. }, ItemKind::Move { name: other, .. }) => name == other,
        (kind, other) if super::item::sole_word(kind).is_some() => discriminant(kind) == discriminant(other),
        (_, ItemKind::Input { .. } | ItemKind::Players(_)) => false,
        _ => declared(new).first().is_some_and(|name| declared(old).first() == Some(name)),
    }
}

/// Puts declarations in order, each below all that it names.
struct Merge<'m> {
    sources: &'m Sources,
    /// Those not placed yet.
    waiting: Vec<Option<Item>>,
    placed: Vec<Item>,
}

impl Merge<'_> {
    /// A declaration takes the place of the one that it replaces, and any other goes to the end.
    fn of(mut base: Vec<Item>, mut variant: Vec<Item>, sources: &Sources) -> Vec<Item> {
        // What was true of the base need not be of the variant, and a list of endings is one rule.
        let has_endings = variant.iter().any(|item| matches!(item.kind, ItemKind::Ending { .. }));
        let has_score = variant.iter().any(|item| matches!(item.kind, ItemKind::Objective { .. }));
        base.retain(|item| match item.kind {
            ItemKind::Hint(_) | ItemKind::Example { .. } | ItemKind::About(_) => false,
            ItemKind::Ending { .. } => !has_endings && !has_score,
            ItemKind::Objective { .. } | ItemKind::Goal(_) => !has_endings,
            _ => true,
        });
        let own: HashSet<Span> = variant.iter().map(|item| item.span).collect();
        for old in &mut base {
            if let Some(at) = variant.iter().position(|new| replaces(new, old)) {
                *old = variant.remove(at);
            }
        }
        let early = variant.extract_if(.., |item| matches!(item.kind, ItemKind::Param { .. })).collect::<Vec<_>>();
        let waiting = early.into_iter().chain(base).chain(variant).map(Some).collect();
        let mut merge = Merge { sources, waiting, placed: Vec::new() };
        for at in 0..merge.waiting.len() {
            let may_look_ahead = merge.waiting[at].as_ref().is_some_and(|item| own.contains(&item.span));
            merge.place(at, if may_look_ahead { syntax::MAX_DEPTH } else { 0 });
        }
        merge.placed
    }

    /// Any word of its text may be a name that it needs, so far down a chain of such needs.
    fn place(&mut self, at: usize, depth: usize) {
        let Some(item) = self.waiting[at].take() else { return };
        let text = if depth > 0 { self.sources.slice(item.span) } else { "" };
        let code = text.lines().map(|line| line.split_once(" // ").map_or(line, |(code, _)| code));
        let words: HashSet<&str> =
            code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
        for other in 0..if words.is_empty() { 0 } else { self.waiting.len() } {
            if self.waiting[other].as_ref().is_some_and(|other| declared(other).iter().any(|name| words.contains(name)))
            {
                self.place(other, depth - 1);
            }
        }
        self.placed.push(item);
    }
}
