//! `gain` and `roll`, as plain rules. A move leaves what it gained, and how likely it was, in variables of the engine's own.

use super::binder::{contains, many_binders};
use super::code::{Expr, Fold, Op, Place, Slot, Stmt};
use super::scope::Scope;
use super::spec::{Domain, Objective, Sought, Step, Valuation, Variable};
use super::types::Type;
use super::unknown::declares;
use super::{Checked, Checker, Declarations, fail};
use crate::lang::syntax::ast::{self, DefBody, ExprKind as Ast, ItemKind, StmtKind};
use crate::lang::{Diagnostic, Span};

/// The most that one move may gain or lose, and that the weights of its rolls may come to.
const MAX_GAIN: i64 = (1 << 61) - 1;
const MAX_WEIGHT: i64 = (1 << 62) - 1;

/// What a spec with `gain` or `roll` asks for. The output may stand above the lines that say so.
pub fn valuation_of(tree: &ast::Spec, scope: &mut Scope) -> Option<Valuation> {
    let has = |test: fn(&StmtKind) -> bool| {
        tree.items.iter().any(|item| match &item.kind {
            ItemKind::Move { body, .. } | ItemKind::Before(body) | ItemKind::After(body) => contains(&body.kind, &test),
            ItemKind::Def(ast::Def { body: DefBody::Block(body), .. }) => contains(&body.kind, &test),
            _ => false,
        })
    };
    let gain = has(|stmt| matches!(stmt, StmtKind::Gain(_))).then(|| scope.new_slot(Type::Int));
    let odds = has(|stmt| matches!(stmt, StmtKind::Roll(..))).then(|| [(); 2].map(|()| scope.new_slot(Type::Int)));
    let is_word = |value: &ast::Expr, word: &str| {
        let is_authors = |item: &ast::Item| declares(item, word) && !matches!(item.kind, ItemKind::Move { .. });
        matches!(&value.kind, Ast::Name(name) if name == word) && !tree.items.iter().any(is_authors)
    };
    let stated = tree.items.iter().find_map(|item| match &item.kind {
        ItemKind::Objective { value, .. } => Some(value),
        _ => None,
    });
    let sought = match stated {
        None if gain.is_some() => Sought::Gain,
        None if tree.items.iter().any(|item| matches!(item.kind, ItemKind::Players(_))) => Sought::Chance,
        None => Sought::Cost,
        Some(value) if is_word(value, "gain") => Sought::Gain,
        Some(value) if is_word(value, "chance") => Sought::Chance,
        Some(value) if is_word(value, "cost") => Sought::Cost,
        Some(ast::Expr { kind: Ast::Infix("/", above, below), .. })
            if is_word(above, "gain") && is_word(below, "cost") =>
        {
            Sought::Ratio
        }
        Some(_) => Sought::Objective,
    };
    (gain.is_some() || odds.is_some()).then_some(Valuation { sought, gain, odds })
}

fn assigned(slot: Slot, value: Expr) -> Stmt {
    Stmt::Assign(Place { slot, path: Vec::new(), span: value.span }, value)
}

fn arithmetic(op: Op, left: Expr, right: Expr) -> Expr {
    let (span, ty) = (right.span, if matches!(op, Op::Eq | Op::Lt) { Type::Bool } else { Type::Int });
    Expr::apply(op, [left, right], ty, span)
}

fn refused(message: &str, span: Span, hint: &str) -> Checked<()> {
    fail(Diagnostic::error(message).at(span).hint(hint))
}

fn first_require(body: &[Stmt]) -> Option<Span> {
    let mut found = None;
    Stmt::walk(body, &mut |stmt| found = found.or(if let Stmt::Require(test) = stmt { Some(test.span) } else { None }));
    found
}

impl<'a> Checker<'a> {
    pub fn gain(&mut self, amount: &'a ast::Expr) -> Checked<Stmt> {
        let (amount, slot) = (
            self.expect(amount, &Type::Int)?,
            self.valuation
                .and_then(|own| own.gain)
                .ok_or_else(|| error!("`gain` belongs in a move").at(amount.span))?,
        );
        Ok(assigned(slot, arithmetic(Op::Add, self.scope.slot(slot, amount.span), amount)))
    }

    /// A choice of each outcome that has some weight. `rolled` takes the slots of its names.
    pub fn roll(
        &mut self,
        binders: &'a [ast::Binder],
        weight: Option<&'a ast::Expr>,
        span: Span,
        rolled: &mut Vec<Slot>,
    ) -> Checked<Vec<Step>> {
        let [share, whole] =
            self.valuation.and_then(|own| own.odds).ok_or_else(|| error!("`roll` belongs in a move").at(span))?;
        many_binders(binders)?;
        let (mut binders, int) = (self.binders(binders)?, |number| Expr::int(number, span));
        let weight = weight.map(|weight| self.expect(weight, &Type::Int)).transpose()?;
        let (sum, mut opening) = (weight.clone().unwrap_or(int(1)), Vec::new());
        let mut total = self.kept(Expr::fold(Fold::Sum, binders.clone(), sum, Type::Int, span), &mut opening);
        if !rolled.is_empty() {
            // A later roll with no outcome would lose a part of the chance.
            let (is_empty, error) =
                (arithmetic(Op::Eq, total.clone(), int(0)), Expr::apply(Op::NoOutcome, [int(0)], Type::Int, span));
            total = self.kept(Expr::choice(is_empty, error, total, Type::Int, span), &mut opening);
        }
        opening.push(assigned(whole, arithmetic(Op::Mul, self.scope.slot(whole, span), total)));
        let mut closing = None;
        if let (Some(weight), Some(last)) = (weight, binders.last_mut()) {
            let (is_possible, before) =
                (arithmetic(Op::Eq, weight.clone(), int(0)).negated(), self.scope.slot(share, span));
            last.filter = last.filter.take().into_iter().chain([is_possible]).reduce(Expr::and);
            // Two negative weights must not pass for a positive one.
            let is_negative = arithmetic(Op::Lt, before.clone(), int(0));
            let product = arithmetic(Op::Mul, before.clone(), weight);
            closing = Some(assigned(share, Expr::choice(is_negative, before, product, Type::Int, span)));
        }
        rolled.extend(binders.iter().map(|binder| binder.slot));
        let choices = binders.into_iter().map(Step::Choose);
        Ok(opening.into_iter().map(Step::Run).chain(choices).chain(closing.map(Step::Run)).collect())
    }
}

/// Once the dice are thrown, the move must go through whatever they show.
pub fn check_after_rolls(steps: &[Step], rolled: &[Slot]) -> Checked<()> {
    let is_roll = |step: &Step| matches!(step, Step::Choose(binder) if rolled.contains(&binder.slot));
    for step in steps.iter().skip_while(|step| !is_roll(step)).filter(|step| !is_roll(step)) {
        let choice = match step {
            Step::Choose(binder) => binder.source.span,
            Step::Repeat { most, .. } => most.span,
            Step::Run(stmt) if let Some(span) = first_require(std::slice::from_ref(stmt)) => {
                let hint = "test it above the `roll`, leave outcomes out with `where`, or use an `if`";
                return refused("a move cannot be refused after its `roll`", span, hint);
            }
            Step::Run(_) => continue,
        };
        let hint = "keep what was rolled in the state, and choose in the next move";
        return refused("a move cannot choose after its `roll`", choice, hint);
    }
    Ok(())
}

impl<'a> Declarations<'a> {
    pub fn objective(&mut self, maximize: bool, value: &'a ast::Expr) -> Checked<()> {
        let value = match self.code.valuation.map(|own| own.sought) {
            None | Some(Sought::Objective) => self.code.expect(value, &Type::Int)?,
            Some(_) => Expr::int(0, value.span),
        };
        self.spec.objective = Some(Objective { maximize, value });
        Ok(())
    }

    /// Statements that run once the variables have their initial values.
    pub fn start_rules(&mut self, body: &'a ast::Block) -> Checked<()> {
        let (body, gain) = (self.code.body(&body.kind, None), self.code.valuation.and_then(|own| own.gain));
        let mut stray = first_require(&body);
        Stmt::walk(&body, &mut |stmt| match stmt {
            Stmt::Cost(amount) => stray = Some(amount.span),
            Stmt::Assign(place, amount) if [gain, self.code.again].contains(&Some(place.slot)) => {
                stray = Some(amount.span)
            }
            _ => {}
        });
        self.spec.start.rules.extend(body);
        let hint = "`require`, `cost`, `gain` and `again` belong in a move";
        stray.map_or(Ok(()), |span| refused("the rules at the start can only change the state", span, hint))
    }

    /// Gives the spec the objective that it implies. A game makes its own from its endings.
    pub fn settle_objective(&mut self) -> Checked<()> {
        let Some(valuation) = self.code.valuation else { return Ok(()) };
        let span =
            self.spec.objective.as_ref().map(|own| own.value.span).or(self.tree.items.first().map(|item| item.span));
        let (span, maximize) = (span.unwrap_or_default(), valuation.sought != Sought::Cost);
        let maximize = self.spec.objective.get_or_insert(Objective { maximize, value: Expr::int(0, span) }).maximize;
        if self.game.is_some() && valuation.sought == Sought::Chance && maximize {
            self.spec.objective = None;
        }
        self.refuse_what_is_not_sought(valuation, maximize, span)?;
        self.refuse_what_values_lack(valuation)
    }

    fn refuse_what_is_not_sought(&self, valuation: Valuation, maximize: bool, span: Span) -> Checked<()> {
        let (Valuation { sought, gain, odds }, is_game) = (valuation, self.game.is_some());
        let has_goal = self.tree.items.iter().any(|item| matches!(item.kind, ItemKind::Goal(_)));
        let (message, hint) = match sought {
            Sought::Gain | Sought::Ratio if gain.is_none() => {
                ("no move gains anything", "write `gain amount` in a move")
            }
            Sought::Cost | Sought::Chance | Sought::Objective if gain.is_some() => {
                ("this leaves out what the moves gain", "write `maximize gain`, and let a last move gain the rest")
            }
            Sought::Ratio if odds.is_some() || is_game => {
                ("the best ratio is for one player, with no `roll`", "write `maximize gain`")
            }
            Sought::Cost if maximize => ("an expected cost can only be made least", "use `gain`, and `maximize gain`"),
            Sought::Cost | Sought::Chance if !has_goal && !is_game => {
                ("this needs a goal", "add one, as in `goal n == 9`")
            }
            _ => return Ok(()),
        };
        refused(message, span, hint)
    }

    fn refuse_what_values_lack(&self, valuation: Valuation) -> Checked<()> {
        for item in &self.tree.items {
            let (word, hint) = match item.kind {
                ItemKind::Limit(_) => ("limit", "count the moves in the state"),
                ItemKind::Hint(_) => ("hint", "remove it"),
                ItemKind::Always(_) if valuation.odds.is_some() => {
                    ("always", "`require` what you need above the `roll`")
                }
                _ => continue,
            };
            let cause = if valuation.odds.is_some() { "roll" } else { "gain" };
            return refused(&format!("a spec with `{cause}` has no `{word}`"), item.span, hint);
        }
        let late = first_require(&self.spec.after).filter(|_| valuation.odds.is_some());
        late.map_or(Ok(()), |span| {
            refused("a move cannot be refused after its `roll`", span, "test it above the `roll`")
        })
    }

    /// They come last, so the author's variables keep their numbers.
    pub fn add_labels(&mut self) {
        self.spec.valuation = self.code.valuation;
        let Some(Valuation { gain, odds, .. }) = self.code.valuation else { return };
        let span = self.spec.moves.first().map_or(Span::default(), |(_, rule)| rule.span);
        let gain = gain.map(|slot| (slot, "the gain of a move", [-MAX_GAIN, 0, MAX_GAIN]));
        let names = ["the weight of a roll", "the total weight of a roll"];
        let odds = odds.into_iter().flatten().zip(names).map(|(slot, name)| (slot, name, [0, 1, MAX_WEIGHT]));
        for (slot, name, numbers) in gain.into_iter().chain(odds) {
            let [low, initial, high] = numbers.map(|number| Expr::int(number, span));
            let domain = Domain::Among(Expr::apply(Op::Range, [low, high], Type::list(Type::Int), span));
            self.spec.before.insert(0, assigned(slot, initial.clone()));
            let variable = Variable { slot, ty: Type::Int, domain, initial, interchangeable: None, span };
            self.spec.variables.insert(name.to_owned(), variable);
        }
    }
}
