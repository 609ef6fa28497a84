//! Moves, starts and hints.

use super::binder::many_binders;
use super::code::{Binder, Expr, ExprKind, Op, Stmt};
use super::jump::may_return;
use super::scope::Binding;
use super::spec::{Keeps, Move, Patterns, Step};
use super::types::Type;
use super::valuation::check_after_rolls;
use super::{Checked, Checker, Declarations, Nested, Role, Stage, fail};
use crate::lang::Span;
use crate::lang::syntax::ast::{self, Hint, ItemKind, Name, StmtKind};

/// Each `choose` and `repeat` is a level of recursion for whatever runs the move.
const MAX_CHOICES: usize = 32;

impl<'a> Checker<'a> {
    pub fn move_rule(
        &mut self,
        name: &Name,
        parameters: &'a [ast::Binder],
        label: Option<&'a ast::Expr>,
        body: &'a ast::Block,
        bans: &[&'a ast::Item],
    ) -> Checked<Move> {
        self.scoped(|checker| {
            let (mut steps, mut chosen, mut rolled) = (Vec::new(), Vec::new(), Vec::new());
            checker.choices(parameters, &body.kind, &mut steps, &mut chosen)?;
            let is_choice =
                |stmt: &ast::Stmt| matches!(stmt.kind, StmtKind::Choose(_) | StmtKind::Repeat(..) | StmtKind::Roll(..));
            let last_choice = body.kind.iter().rposition(is_choice);
            for (at, stmt) in body.kind.iter().enumerate() {
                match &stmt.kind {
                    _ if Some(at) > last_choice && may_return(std::slice::from_ref(stmt)) => {
                        steps.extend(checker.body(&body.kind[at..], None).into_iter().map(Step::Run));
                        break;
                    }
                    StmtKind::Choose(binders) => {
                        checker.choices(binders, &body.kind[at + 1..], &mut steps, &mut chosen)?
                    }
                    StmtKind::Roll(binders, weight) => {
                        steps.extend(checker.roll(binders, weight.as_ref(), stmt.span, &mut rolled)?);
                        chosen.extend(binders.iter().flat_map(|binder| binder.pattern.names()));
                    }
                    StmtKind::Repeat(counter, range, inner) => {
                        steps.push(checker.repeat(counter, range, inner)?);
                        chosen.push(counter);
                    }
                    _ => {
                        let mut out = Vec::new();
                        checker.statements(std::slice::from_ref(stmt), &mut out);
                        steps.extend(out.into_iter().map(Step::Run));
                    }
                }
            }
            if steps.iter().filter(|step| !matches!(step, Step::Run(_))).count() > MAX_CHOICES {
                return fail(error!("this move makes more than {MAX_CHOICES} choices").at(name.span));
            }
            bans.iter().try_for_each(|ban| checker.ban(ban, &mut steps))?;
            check_after_rolls(&steps, &rolled)?;
            let label = checker.label(label, &name.text, &chosen, name.span)?;
            let mut rule =
                Move { steps, rolls: rolled.len(), label, base_cost: 1, writes: Vec::new(), span: name.span };
            let mut priced = false;
            rule.walk(&mut |stmt| priced |= matches!(stmt, Stmt::Cost(_)));
            rule.base_cost = i64::from(!priced);
            Ok(rule)
        })
    }

    /// Forbids the move as soon as all that the ban speaks of is chosen. Its test sees the state before the move.
    fn ban(&mut self, ban: &'a ast::Item, steps: &mut Vec<Step>) -> Checked<()> {
        let mut allowed = match &ban.kind {
            ItemKind::Without { only: Some(test), .. } => self.expect(test, &Type::Bool)?.negated(),
            _ => Expr::truth(false, ban.span),
        };
        let is_read = |step: &Step| match step {
            Step::Choose(Binder { slot, .. }) | Step::Repeat { slot, .. } | Step::Run(Stmt::Let(slot, _)) => {
                allowed.reads.contains(slot)
            }
            Step::Run(_) => false,
        };
        let (at, mut copies) = (steps.iter().rposition(is_read).map_or(0, |last| last + 1), Vec::new());
        for slot in allowed.reads.clone() {
            if self.scope.is_state(slot) && steps[..at].iter().any(|step| step.assigns(slot)) {
                let before = self.scope.slot(slot, ban.span);
                let copy = self.scope.new_slot(before.ty.clone());
                allowed.redirect(slot, copy);
                copies.push(Step::Run(Stmt::Let(copy, before)));
            }
        }
        steps.insert(at, Step::Run(Stmt::Require(allowed)));
        steps.splice(..0, copies);
        Ok(())
    }

    fn choices(
        &mut self,
        binders: &'a [ast::Binder],
        rest: &[ast::Stmt],
        steps: &mut Vec<Step>,
        chosen: &mut Vec<&'a Name>,
    ) -> Checked<()> {
        let mut taken = Vec::new();
        many_binders(binders)?;
        for (at, binder) in binders.iter().enumerate() {
            let mut choice = self.choice(&binders[at..], rest, true)?;
            let (slot, span) = (choice.binder.slot, binder.source.span);
            let rivals = taken.iter().filter(|&&(list, _)| choice.list == Some(list));
            let differs = rivals.map(|&(_, other)| {
                Expr::apply(Op::Eq, [self.scope.slot(slot, span), self.scope.slot(other, span)], Type::Bool, span)
                    .negated()
            });
            choice.binder.filter = differs.chain(choice.binder.filter).reduce(Expr::and);
            taken.extend(choice.list.map(|list| (list, slot)));
            steps.push(Step::Choose(choice.binder));
            steps.extend(choice.copy.map(Step::Run));
            chosen.extend(binder.pattern.names());
        }
        Ok(())
    }

    fn repeat(&mut self, counter: &Name, range: &'a ast::Expr, body: &'a ast::Block) -> Checked<Step> {
        let range = self.expr(range)?;
        let Some((least, most)) = range.as_range() else {
            return fail(error!("`repeat` takes a range, such as `1..=3`").at(range.span));
        };
        let slot = self.scope.declare_slot(counter, Role::Counter, Type::Int);
        Ok(Step::Repeat { slot, least: least.clone(), most: most.clone(), body: self.block(body) })
    }

    /// The author's label, or else `name(a,b)`.
    pub fn label(&mut self, stated: Option<&'a ast::Expr>, name: &str, chosen: &[&Name], span: Span) -> Checked<Expr> {
        if let Some(stated) = stated {
            return self.in_stage(Stage::Text, |checker| checker.expect(stated, &Type::Text));
        }
        let text = |text: &str| Expr::text(text, span);
        let mut parts = vec![text(name)];
        for (at, parameter) in chosen.iter().enumerate() {
            parts.push(text(if at == 0 { "(" } else { "," }));
            let value = match self.scope.peek(&parameter.text).map(|entry| entry.binding.clone()) {
                Some(Binding::Member { place, .. }) if place.ty != Type::Piece => numbered(place),
                Some(Binding::Member { place: value, .. } | Binding::Fixed(value)) => value,
                Some(Binding::Members { list, positions }) => {
                    let (each, member) = self.each_member(list, positions, span);
                    numbered(member).for_each(vec![each], span)
                }
                Some(Binding::Variable(slot)) => self.scope.slot(slot, span),
                _ => return Err(None),
            };
            parts.push(Expr::apply(Op::Compact, [value], Type::Text, span));
        }
        parts.extend((!chosen.is_empty()).then(|| text(")")));
        Ok(Expr::apply(Op::Format, parts, Type::Text, span))
    }
}

impl<'a> Declarations<'a> {
    /// The parameters stay in scope, for the initial values that follow.
    pub fn start(&mut self, parameters: &'a [ast::Binder], label: Option<&'a ast::Expr>, span: Span) -> Checked<()> {
        let binders = self.in_stage(Stage::Setup, |checker| checker.code.binders(parameters));
        if binders.is_err() {
            parameters.iter().for_each(|binder| self.code.scope.declare_broken(&binder.pattern, Role::Bound));
        }
        let binders = binders?;
        let chosen: Vec<&Name> = parameters.iter().flat_map(|binder| binder.pattern.names()).collect();
        self.spec.start.label = Some(self.code.label(label, "start", &chosen, span)?);
        self.code.scope.start_choices = binders.iter().map(|binder| binder.slot).collect();
        self.spec.start.binders = binders;
        Ok(())
    }

    pub fn hint(&mut self, hint: &'a Hint, span: Span) -> Checked<()> {
        match hint {
            Hint::Reversible => self.spec.hints.reversible = Some(span),
            Hint::Bound(bound) => {
                self.code.expect(bound, &Type::Int).map(|bound| self.spec.hints.bounds.push(bound))?
            }
            Hint::Best(_) if self.spec.hints.best.is_some() => {
                return fail(error!("there are two `hint best`").at(span).hint("join them with `min` or `max`"));
            }
            Hint::Best(best) => self.spec.hints.best = Some(self.code.expect(best, &Type::Int)?),
            Hint::Dead(test) => self.code.expect(test, &Type::Bool).map(|test| self.spec.hints.dead.push(test))?,
            Hint::Unsolvable(test) => {
                self.code.expect(test, &Type::Bool).map(|test| self.spec.hints.unsolvable.push(test))?
            }
            Hint::Symmetry { parameters, body } => {
                let rule =
                    self.code.move_rule(&Name { text: "symmetry".to_owned(), span }, parameters, None, body, &[])?;
                self.spec.hints.symmetries.push(rule);
            }
            Hint::Patterns { additive, variable, any, kept } => {
                let (variable, ty) = self.state_variable(variable)?;
                let keeps = match (&ty, any) {
                    (Type::Set(_), true) if !additive => Keeps::Any(self.constant(kept, &Type::Int)?),
                    (Type::List(item) | Type::Grid(item, _), false) => {
                        Keeps::Values(self.constant(kept, &Type::list(Type::list((**item).clone())))?)
                    }
                    _ => {
                        let error = error!("this pattern does not suit {}", ty.described()).at(span);
                        return fail(error.hint(
                            "a list or grid takes `keeps [[values], ...]`, and a set takes `hint max name keeps any 2`",
                        ));
                    }
                };
                self.spec.hints.patterns.push(Patterns { additive: *additive, variable, keeps, span });
            }
        }
        Ok(())
    }
}

fn numbered(member: Expr) -> Expr {
    match &member.kind {
        ExprKind::Apply(Op::Index, operands) if let ExprKind::Slot(list) = operands[0].kind => {
            Expr::new(ExprKind::Number(list, Box::new(operands[1].clone())), Type::Int, member.span)
        }
        _ => member,
    }
}
