//! What each infix operator means for the types of its operands.

use super::code::{Expr, ExprKind, Op};
use super::types::Type;
use super::{Checked, fail, table};
use crate::lang::{Diagnostic, Span, Value};

pub fn infix(operator: &str, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
    let truth = |expr: Expr| Ok(Expr { span, ..expr });
    let test = |op: Op, a: Expr, b: Expr| Expr::apply(op, [a, b], Type::Bool, span);
    let refusal = refusal(operator, &left, &right, span);
    match operator {
        "and" | "or" => {
            let (a, b) = (left.coerced(&Type::Bool)?, right.coerced(&Type::Bool)?);
            truth(if operator == "and" {
                a.and(b)
            } else {
                Expr::choice(a, Expr::truth(true, span), b, Type::Bool, span)
            })
        }
        "else" => {
            let fallback = right.coerced(&left.ty)?;
            let ty = fallback.ty.clone();
            Ok(Expr::new(ExprKind::Else(Box::new([left, fallback])), ty, span))
        }
        "==" | "!=" | "<" | "<=" | ">" | ">=" => {
            let unordered =
                matches!(left.ty, Type::Enum(..) | Type::Set(_) | Type::Grid(..) | Type::Table(..) | Type::Piece);
            if left.ty.unify(&right.ty).is_none() || unordered && operator.starts_with(['<', '>']) {
                return fail(refusal);
            }
            truth(match operator {
                "==" => test(Op::Eq, left, right),
                "!=" => test(Op::Eq, left, right).negated(),
                "<" => test(Op::Lt, left, right),
                "<=" => test(Op::Le, left, right),
                ">" => test(Op::Lt, right, left),
                _ => test(Op::Le, right, left),
            })
        }
        "in" | "not in" => {
            let collection = if left.ty == Type::Cell { as_cells(right) } else { right };
            let collection = table::looped(collection);
            collection.item()?.unify(&left.ty).ok_or(refusal)?;
            let inside = test(Op::In, left, collection);
            truth(if operator == "in" { inside } else { inside.negated() })
        }
        "within" | "covers" => {
            let (part, whole) = if operator == "within" { (left, right) } else { (right, left) };
            let (part, whole) = match part.ty.item() == whole.ty.item() {
                true => (part, whole),
                false => (as_cells(part), as_cells(whole)),
            };
            part.ty.item().zip(whole.ty.item()).and_then(|(a, b)| a.unify(&b)).ok_or(refusal)?;
            truth(test(Op::Within, part, whole))
        }
        ".." | "..=" => range(left, right, operator == "..=", span),
        _ => arithmetic(operator, left, right, span).ok_or(Some(refusal)),
    }
}

/// A list of pieces as the list of their cells.
fn as_cells(value: Expr) -> Expr {
    let span = value.span;
    match value.ty.item() {
        Some(Type::Piece) => Expr::apply(Op::Flatten, [value], Type::list(Type::Cell), span),
        _ => value,
    }
}

fn range(first: Expr, end: Expr, inclusive: bool, span: Span) -> Checked<Expr> {
    if let (ExprKind::Literal(Value::Text(from)), ExprKind::Literal(Value::Text(to))) = (&first.kind, &end.kind) {
        let mut symbols = super::format::symbol_range(from, to, span)?;
        symbols.truncate(symbols.len() - usize::from(!inclusive));
        let letters = Value::list(symbols.into_iter().map(Value::symbol));
        return Ok(Expr::literal(letters, Type::list(Type::Text), span));
    }
    let ends = [first.coerced(&Type::Int)?, end.coerced(&Type::Int)?.plus(i64::from(inclusive) - 1)];
    Ok(Expr::apply(Op::Range, ends, Type::list(Type::Int), span))
}

fn arithmetic(operator: &str, left: Expr, right: Expr, span: Span) -> Option<Expr> {
    let spellings = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    let ops = [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr];
    let op = ops[spellings.iter().position(|&spelling| spelling == operator)?];
    let on_sets = matches!(op, Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor);
    let ty = match (op, &left.ty, &right.ty) {
        (_, Type::Int, Type::Int | Type::Unknown) | (_, Type::Unknown, Type::Int) => Type::Int,
        (Op::And | Op::Or | Op::Xor, Type::Bool, Type::Bool) => Type::Bool,
        (Op::Add | Op::Sub, Type::Cell | Type::Dir | Type::Piece, Type::Dir) => left.ty.clone(),
        (Op::Sub, Type::Cell, Type::Cell) | (Op::Mul, Type::Dir, Type::Int) => Type::Dir,
        (Op::Mul, Type::Int, Type::Dir) => return arithmetic(operator, right, left, span),
        (Op::Add, Type::Text | Type::List(_), Type::Text | Type::List(_)) => left.ty.unify(&right.ty)?,
        (_, Type::Set(member), other) if on_sets => {
            let is_member = member
                .unify(other)
                .filter(|_| **member != Type::Unknown || !matches!(other, Type::Set(_) | Type::List(_)));
            return Some(match (op, is_member) {
                (Op::Add | Op::Or, Some(member)) => Expr::apply(Op::Insert, [left, right], Type::set(member), span),
                (Op::Sub, Some(member)) => Expr::apply(Op::Remove, [left, right], Type::set(member), span),
                (_, Some(member)) => {
                    let single = Expr::apply(Op::Set, [right.alone(span)], Type::set(member.clone()), span);
                    Expr::apply(op, [left, single], Type::set(member), span)
                }
                (_, None) => {
                    let right = right.coerced(&left.ty).ok()?;
                    let ty = right.ty.clone();
                    Expr::apply(if op == Op::Add { Op::Or } else { op }, [left, right], ty, span)
                }
            });
        }
        (_, Type::List(_) | Type::Piece, Type::Set(_)) if on_sets => {
            return arithmetic(operator, left.coerced(&right.ty).ok()?, right, span);
        }
        _ => return None,
    };
    Some(Expr::apply(op, [left, right], ty, span))
}

fn refusal(operator: &str, left: &Expr, right: &Expr, span: Span) -> Diagnostic {
    let message = format!("`{operator}` does not work on {} and {}", left.ty.described(), right.ty.described());
    let hint = match (operator, &left.ty, &right.ty) {
        ("in" | "not in", Type::Cell, Type::Grid(..)) => "for the cells of a grid, write `grid.cells`",
        ("in" | "not in", Type::Set(_), Type::Set(_)) => {
            "to test every member, write `within`; `one(region)` is a region's only cell"
        }
        ("in" | "not in", Type::Piece | Type::Set(_) | Type::List(_), _) => "to test every member, write `within`",
        ("within" | "covers", Type::Cell, _) | ("within" | "covers", _, Type::Cell) => {
            "to test one cell, write `cell in region`"
        }
        ("==" | "!=", Type::Cell, Type::Set(_)) | ("==" | "!=", Type::Set(_), Type::Cell) => "write `cell in region`",
        ("==" | "!=", Type::Piece, Type::Set(_)) => "write `piece covers region`",
        ("==" | "!=", Type::Set(_), Type::List(_)) | ("==" | "!=", Type::List(_), Type::Set(_)) => {
            "`set(list)` makes a set of a list"
        }
        ("==" | "!=", Type::List(_), Type::Text) | ("==" | "!=", Type::Text, Type::List(_)) => {
            "`list(word)` is the list of its letters"
        }
        ("==" | "!=", Type::Cell, Type::Record(_)) => "a cell is written `cell(row, column)`",
        ("+" | "-" | "==" | "!=", Type::Cell | Type::Dir, Type::Record(_)) => "a step is written `dir(rows, columns)`",
        ("+", Type::Cell, Type::Cell) => "a cell moves by a direction, such as `right` or `dir(2, 1)`",
        ("==" | "!=", Type::Enum(..) | Type::Dir, Type::Text) => "write the name without quotes",
        ("==" | "!=", Type::Cell, Type::Text) => "the symbol at a cell is `grid[cell]`",
        ("==" | "!=", Type::Text, Type::Set(_)) => "to test a cell's class, write `cell in grid.class`",
        ("==" | "!=" | "<" | "<=" | ">" | ">=", Type::List(_) | Type::Set(_), Type::Int) => {
            "write `count(items)` for how many there are, or `all(x in items: ...)` to test each"
        }
        ("<" | "<=" | ">" | ">=", Type::Set(_), Type::Set(_)) => "to test for a subset, write `within`",
        ("<" | "<=" | ">" | ">=", Type::Enum(..), Type::Enum(..)) => {
            "`find(Enum, variant)` is a variant's position, from 0"
        }
        ("*", Type::List(_), Type::Int) => "`[value; n]` is a list of `n` copies",
        ("+", Type::Text, Type::Int) | ("+", Type::Int, Type::Text) => {
            "write `\"{a}{b}\"` to join them, or `int(text)` for the number that text spells"
        }
        ("+" | "-", Type::Set(_), Type::Dir) => {
            "`shifted(region, d)` moves a region; a piece that moves by `+=` starts as `one(region)` or `rigid(region)`"
        }
        ("+" | "-", Type::Cell | Type::Piece, Type::Int) => "a cell moves by a direction, such as `right * 2`",
        ("+", Type::List(_), _) => "to add one item, write `list + [item]` or `push(list, item)`",
        ("-", Type::List(_), _) => "write `[x for x in list where x != item]`, or make it a set with `set(list)`",
        (_, Type::Text, Type::Int) | (_, Type::Int, Type::Text) => "`int(text)` is the number that text spells",
        (_, Type::Int, Type::Bool) | (_, Type::Bool, Type::Int) => "`int(test)` is 1 or 0",
        (_, Type::Cell | Type::Dir, Type::Int) | (_, Type::Int, Type::Cell | Type::Dir) => {
            "its numbers are `.row` and `.column`"
        }
        _ => return Diagnostic::error(message).at(span),
    };
    Diagnostic::error(message).at(span).hint(hint)
}
