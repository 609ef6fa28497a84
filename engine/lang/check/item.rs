//! Declarations, and what a spec must have as a whole.

use super::code::Expr;
use super::expr::plain_text;
use super::names::NameResolver;
use super::scope::{Binding, Scope, distinct};
use super::spec::{Asked, Cases, Param, Setup, Spec};
use super::types::Type;
use super::valuation::valuation_of;
use super::{Checked, Checker, Declarations, Nested, Report, Role, Stage, fail, hoist, scenery};
use crate::lang::syntax::ast::{self, ItemKind, Name};
use crate::lang::{Diagnostic, Kind, Sources, Span, Value, listed};

impl<'a> Declarations<'a> {
    pub fn new(sources: &'a Sources, tree: &'a ast::Spec) -> Declarations<'a> {
        let spec = Spec { sources: sources.clone(), ..Spec::empty() };
        let (mistakes, effects, expansion, own_slots, enclosing, results) = Default::default();
        let mut scope = Scope::new(sources, tree);
        let valuation = valuation_of(tree, &mut scope);
        let code = Checker {
            scope,
            mistakes,
            effects,
            expansion,
            stage: Stage::Rules,
            own_slots,
            enclosing,
            results,
            valuation,
            again: None,
            settling: Vec::new(),
        };
        let bans = tree.items.iter().filter(|item| matches!(item.kind, ItemKind::Without { .. })).collect();
        Declarations { code, spec, tree, has_board: false, game: None, bans, boardless: Vec::new() }
    }

    /// `mistakes` are those that the parser left out of the tree.
    pub fn check(mut self, mistakes: Vec<Diagnostic>) -> Report {
        let mut seen = Vec::new();
        for item in &self.tree.items {
            let (errors, sight) = (self.code.mistakes.errors.len(), self.code.scope.len());
            let result = match sole_word(&item.kind) {
                Some((word, hint)) if seen.contains(&word) => {
                    fail(error!("a spec has only one `{word}`").at(item.span).hint(hint))
                }
                word => {
                    seen.extend(word.map(|(word, _)| word));
                    self.item(item)
                }
            };
            let has_failed = self.code.mistakes.report(result).is_none() || self.code.mistakes.errors.len() > errors;
            if has_failed || !mistakes.is_empty() || matches!(item.kind, ItemKind::Def(_)) {
                let Checker { scope, mistakes, valuation, .. } = &mut self.code;
                NameResolver { scope, mistakes, is_valuation: valuation.is_some() }.resolve(item, sight);
            }
        }
        let sources = self.spec.sources.clone();
        match mistakes.is_empty() {
            true => self.require_parts(),
            false => self.drop_echoes(),
        }
        self.refuse_early_cells();
        let finished = self.settle_objective().and_then(|()| self.finish_game());
        self.code.mistakes.report(finished);
        self.code.mistakes.errors.extend(mistakes);
        if !self.code.mistakes.errors.is_empty() {
            return Report {
                spec: None,
                diagnostics: self.code.mistakes.errors,
                symbols: self.code.scope.symbols,
                sources,
            };
        }
        self.code.mistakes.warn_of_unused_names(&self.code.scope.symbols);
        self.watch_comments();
        self.spec.settling = std::mem::take(&mut self.code.settling);
        self.spec.cautions = std::mem::take(&mut self.code.mistakes.cautions);
        self.add_labels();
        self.spec.note_writes();
        self.spec.slots = self.code.scope.slot_types.len();
        self.spec.slot_types = self.code.scope.slot_types.clone();
        hoist::cache_constants(&mut self.spec);
        scenery::mark(&mut self.spec);
        Report {
            spec: Some(self.spec),
            diagnostics: self.code.mistakes.warnings,
            symbols: self.code.scope.symbols,
            sources,
        }
    }

    fn is_damaged(&self, item: &ast::Item) -> bool {
        self.tree
            .skipped
            .iter()
            .any(|skipped| skipped.file == item.span.file && item.span.range().contains(&(skipped.start as usize)))
    }

    /// Forgets the errors that may follow from the text that was left out.
    fn drop_echoes(&mut self) {
        let damaged: Vec<Span> =
            self.tree.items.iter().filter(|item| self.is_damaged(item)).map(|item| item.span).collect();
        let scope = &self.code.scope;
        let is_echo = |span: Span| {
            damaged.iter().any(|item| item.file == span.file && item.range().contains(&(span.start as usize)))
                || scope.lost_words.contains(scope.sources.slice(span))
        };
        self.code.mistakes.errors.retain(|error| error.kind == Kind::UnknownName || !error.span.is_some_and(is_echo));
    }

    fn require_parts(&mut self) {
        let has = |test: fn(&ItemKind) -> bool| self.tree.items.iter().any(|item| test(&item.kind));
        let has_goal =
            has(|kind| matches!(kind, ItemKind::Goal(_) | ItemKind::Objective { .. } | ItemKind::Players(_)))
                || self.code.valuation.is_some_and(|own| own.gain.is_some());
        let has_state = has(|kind| matches!(kind, ItemKind::Variable { .. }));
        let has_move = has(|kind| matches!(kind, ItemKind::Move { .. }));
        let prints = has(|kind| matches!(kind, ItemKind::Output { .. } | ItemKind::Summary(_)));
        let only_computes = prints && !(has_goal || has_state || has_move);
        // A mistake in the output hides what it asks for.
        let surveys = self.spec.asked.iter().any(|(_, asked)| matches!(asked, Asked::Reached(_) | Asked::States))
            || prints && self.spec.output.is_none() && !self.code.mistakes.errors.is_empty();
        let parts = [
            (has(|kind| matches!(kind, ItemKind::Puzzle(..))), "a name", "begin it with `puzzle name`"),
            (has_state || only_computes, "a state", "declare what moves change, as in `state n: 0..=9 = 0`"),
            (has_move || only_computes, "a move", "add one, as in `move add { n += 1 }`"),
            (has_goal || only_computes || surveys, "a goal", "add one, as in `goal n == 9`"),
        ];
        let span = self.tree.items.first().map_or(Span::default(), |item| item.span);
        for (_, part, hint) in parts.into_iter().filter(|(present, ..)| !present) {
            self.code.mistakes.errors.push(error!("the spec lacks {part}").at(span).hint(hint));
        }
        if !has_goal {
            self.spec.goal = Some(Expr::truth(true, span));
        }
        let ties = self.tree.items.iter().find(|item| item.kind == ItemKind::StopAtTies);
        if let Some(item) = ties.filter(|_| has_goal || self.spec.move_limit.is_some()) {
            let error = error!("`stop at ties` is for a spec that only lists its states").at(item.span);
            self.code
                .mistakes
                .errors
                .push(error.hint("remove the goal and any limit, and read `reached` in the output"));
        }
        let wrapping = self.tree.items.iter().find(|item| matches!(item.kind, ItemKind::Board { .. }));
        if let (Some(item), false) = (wrapping, self.has_board) {
            let error = error!("the board has no size").at(item.span);
            self.code.mistakes.errors.push(error.hint("read a grid in the input, or write `board[rows, columns]`"));
        }
    }

    /// A region holds only cells of the board, and a board that wraps has one name for each cell. A value that was made
    /// without the board would not equal the same value made with it.
    fn refuse_early_cells(&mut self) {
        let wraps = self.spec.wraps != [false; 3];
        let needs_board = |ty: &Type| *ty == Type::region() || wraps && matches!(ty, Type::Cell | Type::Piece);
        for (span, _) in self.boardless.iter().filter(|(_, ty)| self.has_board && ty.has_part(&needs_board)) {
            let name = self.code.scope.sources.slice(*span);
            let error = error!("`{name}` holds cells, but the board has no size yet").at(*span);
            self.code
                .mistakes
                .errors
                .push(error.hint("move it below the input's first grid, or below `board[rows, columns]`"));
        }
    }

    fn item(&mut self, item: &'a ast::Item) -> Checked<()> {
        match &item.kind {
            ItemKind::Puzzle(name, _) => self.spec.name = name.text.clone(),
            ItemKind::Param { name, range, default } => {
                let binding = self.in_stage(Stage::Setup, |checker| checker.param(name, range.as_ref(), default));
                self.declare_global(name, Role::Param, binding);
            }
            ItemKind::Input { cases, fields } => {
                fields.iter().for_each(|field| self.setup(field));
                self.spec.cases = match cases {
                    ast::Cases::One => Cases::One,
                    ast::Cases::Counted => Cases::Counted,
                    ast::Cases::Each { until } => Cases::Each { until: until.as_ref().map(plain_text).transpose()? },
                };
            }
            ItemKind::Setup(field) => self.setup(field),
            ItemKind::Enum { name, variants } => self.enumeration(name, variants),
            ItemKind::Def(def) => {
                self.code.effects.note(def);
                let sight = self.code.scope.len();
                let binding = if self.is_damaged(item) { Binding::Broken } else { Binding::Def(def, sight) };
                self.declare_global(&def.name, Role::Def, distinct(def.parameters.iter().flatten()).map(|()| binding));
            }
            ItemKind::Variable { name, domain, initial, .. } => {
                let binding = self.in_stage(Stage::Start, |checker| checker.variable(name, domain.as_ref(), initial));
                self.declare_global(name, Role::State, binding);
            }
            ItemKind::Interchangeable { list, only } => self.interchangeable(list, only.as_ref())?,
            ItemKind::StartAfter(labels) => {
                self.spec.start.after = Some(self.constant(labels, &Type::list(Type::Text))?)
            }
            ItemKind::Start { parameters, label } => self.start(parameters, label.as_ref(), item.span)?,
            ItemKind::Move { name, parameters, label, body } => {
                let is_ban = |item: &&ast::Item| matches!(&item.kind, ItemKind::Without { rule, .. } if rule == name);
                let bans: Vec<_> = self.bans.iter().copied().filter(is_ban).collect();
                let rule = self.code.move_rule(name, parameters, label.as_ref(), body, &bans)?;
                if self.spec.moves.insert(name.text.clone(), rule).is_some() {
                    return fail(
                        error!("there are two moves named `{}`", name.text)
                            .at(name.span)
                            .hint("give each its own name"),
                    );
                }
            }
            ItemKind::Before(body) => self.spec.before.extend(self.code.body(&body.kind, None)),
            ItemKind::After(body) => self.spec.after.extend(self.code.body(&body.kind, None)),
            ItemKind::Always(test) => self.code.expect(test, &Type::Bool).map(|test| self.spec.always.push(test))?,
            ItemKind::Goal(test) => self.spec.goal = Some(self.code.expect(test, &Type::Bool)?),
            ItemKind::Objective { maximize, value } => self.objective(*maximize, value)?,
            ItemKind::StartRules(body) => self.start_rules(body)?,
            ItemKind::StopAtTies => self.spec.stops_at_ties = true,
            ItemKind::Limit(moves) => self.spec.move_limit = Some(self.constant(moves, &Type::Int)?),
            ItemKind::Output { solved, unsolvable } => {
                self.scoped(|checker| checker.output(solved, unsolvable.as_ref(), item.span))?
            }
            ItemKind::Summary(text) => self.scoped(|checker| checker.summary(text, item.span))?,
            ItemKind::Players(names) => self.players(names, item.span)?,
            ItemKind::Ending { winner, test } => self.ending(winner.as_ref(), test, item.span)?,
            ItemKind::Without { rule, .. } => self.require_move(rule)?,
            ItemKind::Draw(body) => {
                self.spec.draw = Some(self.in_stage(Stage::Drawing, |checker| checker.code.block(body)))
            }
            ItemKind::Board { sizes, wraps } => self.board(sizes, wraps.as_ref(), item.span)?,
            ItemKind::Hint(hint) => self.hint(hint, item.span)?,
            ItemKind::Example { title, steps } => self.example(title, steps)?,
            ItemKind::About(remarks) => self.about(remarks)?,
        }
        Ok(())
    }

    /// Declares a name of the whole spec. If its declaration failed, its uses stay quiet.
    pub fn declare_global(&mut self, name: &Name, role: Role, binding: Checked<Binding<'a>>) {
        let earlier = self.code.scope.role_of(&name.text).filter(|_| name.text != "_");
        if let Some(role) = earlier {
            let error = error!("`{}` is declared twice", name.text).at(name.span);
            self.code.mistakes.add(error.hint(format!("it already names the {role} above: choose another name")));
        }
        let binding = self.code.mistakes.report(binding).filter(|_| earlier.is_none()).unwrap_or(Binding::Broken);
        self.code.scope.declare(name, role, binding);
        self.code.scope.symbol_of(name).owner = None;
    }

    fn setup(&mut self, field: &'a ast::Field) {
        let result = self.in_stage(Stage::Setup, |checker| checker.field(field, &mut Vec::new()));
        self.code.mistakes.report(result);
    }

    fn param(&mut self, name: &Name, range: Option<&'a ast::Expr>, default: &'a ast::Expr) -> Checked<Binding<'a>> {
        if !self.spec.setup.is_empty() {
            return fail(
                error!("a `param` must come before the input and every `let`")
                    .at(name.span)
                    .hint("move it up, below `puzzle`"),
            );
        }
        let range = range.map(|range| self.code.expr(range)).transpose()?;
        let wanted = range.as_ref().map_or(Ok(Type::Unknown), Expr::item)?;
        let default = self.code.expr(default)?.coerced(&wanted)?;
        if !matches!(default.ty, Type::Int | Type::Bool | Type::Text | Type::Enum(..)) {
            return fail(default.mismatch("an int, a bool, text or a variant of an enum"));
        }
        let (constant, binding) = self.new_constant(name, default.ty.clone());
        self.spec.params.insert(name.text.clone(), Param { constant, range, default });
        Ok(binding)
    }

    fn enumeration(&mut self, name: &Name, variants: &[Name]) {
        let values = Value::variants(&variants.iter().map(|variant| variant.text.as_str()).collect::<Vec<_>>());
        let all = Value::list(values.clone());
        let ty = Type::Enum(name.text.as_str().into(), all.clone());
        let fixed = |value, ty, name: &Name| Ok(Binding::Fixed(Expr::literal(value, ty, name.span)));
        self.declare_global(name, Role::Enum, fixed(all, Type::list(ty.clone()), name));
        for (variant, value) in variants.iter().zip(values) {
            self.declare_global(variant, Role::Variant, fixed(value, ty.clone(), variant));
        }
    }

    fn require_move(&self, name: &Name) -> Checked<()> {
        let named = |item: &ast::Item| {
            if let ItemKind::Move { name, .. } = &item.kind { Some(format!("`{}`", name.text)) } else { None }
        };
        let moves: Vec<String> = self.tree.items.iter().filter_map(named).collect();
        if moves.contains(&format!("`{}`", name.text)) {
            return Ok(());
        }
        let error = error!("no move is named `{}`", name.text)
            .at(name.span)
            .note(format!("the spec has {}", listed(&moves, "and")));
        fail(error.hint("to ban only some of a move's choices, write `name where test`"))
    }

    fn board(&mut self, sizes: &'a [ast::Expr], wraps: Option<&Option<Name>>, span: Span) -> Checked<()> {
        if !sizes.is_empty() {
            if std::mem::replace(&mut self.has_board, true) {
                return fail(
                    error!("the board has a size already: that of the input's first grid")
                        .at(span)
                        .hint("leave the sizes out here"),
                );
            }
            let sizes = self.sizes(sizes)?;
            self.spec.setup.push(Setup::Board(sizes));
            self.code.scope.has_declared_board = true;
        }
        self.spec.wraps = match wraps.map(|axis| axis.as_ref().map(|axis| axis.text.as_str())) {
            None => [false; 3],
            Some(None) => [false, true, true],
            Some(Some("vertically")) => [false, true, false],
            Some(Some("horizontally")) => [false, false, true],
            Some(_) => {
                return fail(error!("a board `wraps`, `wraps horizontally` or `wraps vertically`").at(span));
            }
        };
        Ok(())
    }
}

/// The word of a declaration that a spec may have only once, and what to do in place of a second.
pub fn sole_word(kind: &ItemKind) -> Option<(&'static str, &'static str)> {
    Some(match kind {
        ItemKind::Summary(_) => ("summary", "write `\\n` between lines"),
        ItemKind::Players(_) => ("players", "a game has two players"),
        ItemKind::Puzzle(..) => ("puzzle", "put each puzzle in a file of its own"),
        ItemKind::Input { .. } => ("input", "put every field in one block"),
        ItemKind::Start { .. } => ("start", "give the first one more parameters"),
        ItemKind::StartAfter(_) => ("start after", "join the lists with `+`"),
        ItemKind::Goal(_) => ("goal", "join the conditions with `and` or `or`"),
        ItemKind::Objective { .. } => ("maximize` or `minimize", "combine the values in one expression"),
        ItemKind::Limit(_) => ("limit", "keep the smaller one"),
        ItemKind::Output { .. } => {
            ("output", "write `\\n` between lines, and `else \"...\"` for a case with no solution")
        }
        ItemKind::Draw(_) => ("draw", "put everything in one block"),
        ItemKind::About(_) => ("about", "put everything in one block"),
        ItemKind::Board { .. } => ("board", "write `board[rows, columns] wraps`"),
        _ => return None,
    })
}
