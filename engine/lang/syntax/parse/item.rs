//! Declarations.

use super::expr::{binder, expr};
use super::format::{domain, field};
use super::statement::block;
use super::{Pair, Parsed, Parts, Rule, name, node};
use crate::lang::syntax::ast::*;

pub fn item(pair: Pair) -> Parsed<Item> {
    if matches!(pair.as_rule(), Rule::constant | Rule::check | Rule::judge) {
        return field(pair).map(|field| Item { span: field.span, kind: ItemKind::Setup(field) });
    }
    let start = pair.get_input()[..pair.as_span().start()].trim_end().strip_suffix("hint").map(str::len);
    let mut item = node(pair, kind)?;
    if let (ItemKind::Hint(_), Some(start)) = (&item.kind, start) {
        item.span.start = start as u32;
    }
    Ok(item)
}

fn kind(rule: Rule, parts: &mut Parts) -> Parsed<ItemKind> {
    Ok(match rule {
        Rule::puzzle => ItemKind::Puzzle(parts.name(), parts.optional_expr()?),
        Rule::param => match (parts.name(), parts.expr()?, parts.optional_expr()?) {
            (name, range, Some(default)) => ItemKind::Param { name, range: Some(range), default },
            (name, default, None) => ItemKind::Param { name, range: None, default },
        },
        Rule::input => {
            let cases = match (parts.take(Rule::each_case), parts.take(Rule::counted)) {
                (Some(each), _) => Cases::Each { until: Parts::of(each).optional_expr()? },
                (_, Some(_)) => Cases::Counted,
                _ => Cases::One,
            };
            ItemKind::Input { cases, fields: Parts::of(parts.next()).all(field)? }
        }
        Rule::enumeration => ItemKind::Enum { name: parts.name(), variants: parts.all(|part| Ok(name(part)))? },
        Rule::def => ItemKind::Def(Def {
            name: parts.name(),
            parameters: parts.take(Rule::names).map(|names| Parts::of(names).0.map(name).collect()),
            body: match parts.take(Rule::block) {
                Some(body) => DefBody::Block(block(body)?),
                None => DefBody::Expr(parts.expr()?),
            },
        }),
        Rule::variable => {
            let (is_piece, name) = (parts.next().as_rule() == Rule::piece_word, parts.name());
            let domain = parts.0.next_if(|part| part.as_rule() != Rule::expr).map(domain).transpose()?;
            ItemKind::Variable { is_piece, name, domain, initial: parts.expr()? }
        }
        Rule::interchangeable => match (parts.name(), parts.take(Rule::name)) {
            (member, Some(list)) => ItemKind::Interchangeable { list: name(list), only: Some((member, parts.expr()?)) },
            (list, None) => ItemKind::Interchangeable { list, only: None },
        },
        Rule::start_after => ItemKind::StartAfter(parts.expr()?),
        Rule::start_rules => ItemKind::StartRules(block(parts.next())?),
        Rule::stop_at_ties => ItemKind::StopAtTies,
        Rule::start => ItemKind::Start { parameters: parameters(parts)?, label: label(parts)? },
        Rule::move_rule => ItemKind::Move {
            name: parts.name(),
            parameters: parameters(parts)?,
            label: label(parts)?,
            body: block(parts.next())?,
        },
        Rule::before => ItemKind::Before(block(parts.next())?),
        Rule::after => ItemKind::After(block(parts.next())?),
        Rule::always => ItemKind::Always(parts.expr()?),
        Rule::goal => ItemKind::Goal(parts.expr()?),
        Rule::objective => {
            ItemKind::Objective { maximize: parts.next().as_rule() == Rule::maximize_word, value: parts.expr()? }
        }
        Rule::limit => ItemKind::Limit(parts.expr()?),
        Rule::output => ItemKind::Output { solved: printed(parts)?, unsolvable: parts.optional_expr()? },
        Rule::summary => ItemKind::Summary(printed(parts)?),
        Rule::players => ItemKind::Players([parts.name(), parts.name()]),
        Rule::ending => ItemKind::Ending {
            winner: if parts.take(Rule::tie_word).is_some() { None } else { Some(parts.expr()?) },
            test: parts.expr()?,
        },
        Rule::without => ItemKind::Without { rule: parts.name(), only: parts.optional_expr()? },
        Rule::draw => ItemKind::Draw(block(parts.next())?),
        Rule::board => ItemKind::Board {
            sizes: sizes(parts)?,
            wraps: parts.take(Rule::wraps).map(|wraps| Parts::of(wraps).take(Rule::name).map(name)),
        },
        Rule::example => ItemKind::Example { title: parts.expr()?, steps: parts.all(example_step)? },
        Rule::about => ItemKind::About(parts.all(remark)?),
        hint_rule => ItemKind::Hint(hint(hint_rule, parts)?),
    })
}

fn printed(parts: &mut Parts) -> Parsed<Printed> {
    parts.take(Rule::block).map_or_else(|| parts.expr().map(Printed::Text), |body| block(body).map(Printed::Block))
}

fn hint(rule: Rule, parts: &mut Parts) -> Parsed<Hint> {
    Ok(match rule {
        Rule::bound => Hint::Bound(parts.expr()?),
        Rule::best => Hint::Best(parts.expr()?),
        Rule::dead => Hint::Dead(parts.expr()?),
        Rule::unsolvable => Hint::Unsolvable(parts.expr()?),
        Rule::symmetry => Hint::Symmetry { parameters: parameters(parts)?, body: block(parts.next())? },
        Rule::patterns => Hint::Patterns {
            additive: parts.next().as_rule() == Rule::sum_word,
            variable: parts.name(),
            any: parts.take(Rule::any_word).is_some(),
            kept: parts.expr()?,
        },
        _ => Hint::Reversible,
    })
}

fn example_step(pair: Pair) -> Parsed<Node<ExampleStep>> {
    node(pair, |rule, parts| {
        let step = if rule == Rule::setting { ExampleStep::Set } else { ExampleStep::Claim };
        Ok(step(parts.name(), parts.expr()?))
    })
}

fn remark(pair: Pair) -> Parsed<Node<Remark>> {
    node(pair, |_, parts| {
        Ok(match (parts.name(), parts.expr()?, parts.optional_expr()?) {
            (word, level, Some(text)) => Remark { word, level: Some(level), text },
            (word, text, None) => Remark { word, level: None, text },
        })
    })
}

pub fn sizes(parts: &mut Parts) -> Parsed<Vec<Expr>> {
    parts.take(Rule::sizes).map_or(Ok(Vec::new()), |sizes| Parts::of(sizes).all(expr))
}

fn parameters(parts: &mut Parts) -> Parsed<Vec<Binder>> {
    parts.take(Rule::parameters).map_or(Ok(Vec::new()), |list| Parts::of(list).all(binder))
}

pub fn label(parts: &mut Parts) -> Parsed<Option<Expr>> {
    parts.take(Rule::label).map(|label| Parts::of(label).expr()).transpose()
}
