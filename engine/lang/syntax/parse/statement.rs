//! Statements.

use super::expr::{binders, expr, operator, pattern};
use super::{Pair, Parsed, Parts, Rule, name, node};
use crate::lang::syntax::ast::*;

pub fn block(pair: Pair) -> Parsed<Block> {
    node(pair, |_, parts| parts.all(|pair| node(pair, statement)))
}

pub fn statement(rule: Rule, parts: &mut Parts) -> Parsed<StmtKind> {
    Ok(match rule {
        Rule::binding => StmtKind::Let(pattern(parts.next()), parts.expr()?),
        Rule::require => StmtKind::Require(parts.expr()?),
        Rule::branch => {
            let mut arms = Vec::new();
            while let Some(condition) = parts.take(Rule::expr) {
                arms.push((expr(condition)?, block(parts.next())?));
            }
            StmtKind::If { arms, otherwise: parts.take(Rule::block).map(block).transpose()? }
        }
        Rule::match_statement => super::arms::match_statement(parts)?,
        Rule::while_loop => StmtKind::While {
            settles: parts.take(Rule::settling).is_some(),
            test: parts.expr()?,
            body: block(parts.next())?,
        },
        Rule::for_loop => StmtKind::For(binders(parts.next())?, block(parts.next())?),
        Rule::repeat => StmtKind::Repeat(parts.name(), parts.expr()?, block(parts.next())?),
        Rule::choose => StmtKind::Choose(binders(parts.next())?),
        Rule::cost => StmtKind::Cost(parts.expr()?),
        Rule::gain => StmtKind::Gain(parts.expr()?),
        Rule::roll => StmtKind::Roll(binders(parts.next())?, parts.optional_expr()?),
        Rule::stop => StmtKind::Break,
        Rule::next => StmtKind::Continue,
        Rule::result => StmtKind::Return(parts.optional_expr()?),
        Rule::paint => StmtKind::Paint {
            cells: parts.expr()?,
            symbol: parts.take(Rule::operand).map(expr).transpose()?,
            color: parts.take(Rule::name).map(name),
            look: parts.take(Rule::look).map(|look| Parts::of(look).expr()).transpose()?,
        },
        Rule::button => StmtKind::Button {
            label: parts.expr()?,
            text: super::item::label(parts)?,
            taps: parts.take(Rule::taps).map_or(Ok(Vec::new()), |taps| Parts::of(taps).all(expr))?,
            key: parts.optional_expr()?,
        },
        Rule::print => StmtKind::Print(parts.expr()?),
        _ => {
            let mut targets = parts.each(Rule::expr, expr)?;
            match parts.take(Rule::assigner) {
                Some(sign) => {
                    let before = sign.as_str().trim_end_matches('=');
                    let operator = (!before.is_empty()).then(|| operator(before).0);
                    StmtKind::Assign { targets, operator, values: parts.all(expr)? }
                }
                None if targets.len() == 1 => StmtKind::Expr(targets.remove(0)),
                None => {
                    return Err(error!("expected `=` and the values to assign").hint("as in `a, b = b, a`"));
                }
            }
        }
    })
}
