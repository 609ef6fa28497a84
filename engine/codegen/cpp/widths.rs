//! Bounds that hold for every input, from the ranges of its fields.

use crate::codegen::middle::lower::standalone::Question;
use crate::lang::{Domain, Expr, ExprKind, Format, Length, MAX_ITEMS, Op, Setup, Size, Type, Value};

fn setup_of(question: &Question, at: usize) -> Option<&Setup> {
    let sets_it =
        |step: &&Setup| matches!(step, Setup::Read { constant, .. } | Setup::Let { constant, .. } if *constant == at);
    question.spec.setup.iter().find(sets_it)
}

/// The least and the greatest that an int may be.
pub fn bounds(question: &Question, number: &Expr) -> Option<[i128; 2]> {
    let ends = match &number.kind {
        ExprKind::Literal(own) => [own.as_int()?.into(); 2],
        ExprKind::Cached(_, inner) => bounds(question, inner)?,
        ExprKind::Constant(at) => match setup_of(question, *at) {
            Some(Setup::Read { format: Format::Among(Some(values)), .. }) => bounds_of_range(question, values)?,
            Some(Setup::Let { value, .. }) => bounds(question, value)?,
            Some(_) => return None,
            None => [question.parameters[*at].as_int().filter(|_| *at != crate::lang::CASE)?.into(); 2],
        },
        ExprKind::Apply(Op::Count, items) => [0, most_items(question, &items[0])],
        ExprKind::Apply(Op::Neg, own) => bounds(question, &own[0]).map(|[low, high]| [-high, -low])?,
        ExprKind::Apply(op @ (Op::Add | Op::Sub | Op::Mul), sides) => {
            let ([a, b], [c, d]) = (bounds(question, &sides[0])?, bounds(question, &sides[1])?);
            let corners = match op {
                Op::Add => [a + c, a + d, b + c, b + d],
                Op::Sub => [a - c, a - d, b - c, b - d],
                _ => [a * c, a * d, b * c, b * d],
            };
            [corners.into_iter().min()?, corners.into_iter().max()?]
        }
        _ => return None,
    };
    ends.iter().all(|&end| i64::try_from(end).is_ok()).then_some(ends)
}

fn bounds_of_range(question: &Question, values: &Expr) -> Option<[i128; 2]> {
    let (first, last) = values.as_range()?;
    Some([bounds(question, first)?[0], bounds(question, last)?[1]])
}

fn most_items(question: &Question, items: &Expr) -> i128 {
    let known = match &items.kind {
        _ if items.as_range().is_some() => {
            return bounds_of_range(question, items).map_or(1 << 64, |[low, high]| (high - low + 1).max(0));
        }
        ExprKind::Literal(Value::List(all)) => Some(all.len() as i128),
        ExprKind::Apply(Op::MakeList, all) => Some(all.len() as i128),
        ExprKind::Constant(at)
            if let Some(Setup::Read { format: Format::List(_, Length::Exactly(count)), .. }) =
                setup_of(question, *at) =>
        {
            bounds(question, count).map(|[_, high]| high.max(0))
        }
        _ => None,
    };
    known.unwrap_or(MAX_ITEMS as i128)
}

fn bits_for(largest: i128) -> i128 {
    (i128::BITS - largest.max(0).leading_zeros()).into()
}

fn bits_of(question: &Question, domain: &Domain, ty: &Type) -> Option<i128> {
    // Each of three axes may round up.
    let of_cell = bits_for(Size::MAX_CELLS as i128) + 2;
    let of_items =
        |item, length| bits_of(question, item, &ty.item()?)?.checked_mul(bounds(question, length)?[1].max(0));
    match (domain, ty) {
        (Domain::Bool, _) => Some(1),
        (Domain::Cell | Domain::Among(_), Type::Cell) => Some(of_cell),
        (Domain::Among(values), _) => Some(bits_for(most_items(question, values) - 1)),
        (Domain::Set(Some(members)), _) => Some(most_items(question, members)),
        (Domain::Optional(inner), _) => Some(bits_of(question, inner, ty)? + 1),
        (Domain::Array(item, Some(length)), _) => of_items(item, length),
        (Domain::Record(fields), Type::Record(types)) => {
            fields.iter().zip(types.iter()).map(|(own, (_, ty))| bits_of(question, own, ty)).sum()
        }
        _ => None,
    }
    .filter(|&bits| bits < 1 << 20)
}

/// Of a state, with a count of moves up to `limit`.
pub fn most_bits(question: &Question, limit: Option<&Expr>) -> Option<i128> {
    let variables = question.stored().map(|(_, variable)| match variable.domain {
        // The eight around, and the start's own.
        Domain::Dir if question.spec.start.binders.is_empty() => Some(4),
        _ => bits_of(question, &variable.domain, &variable.ty),
    });
    variables.chain(limit.map(|limit| Some(bits_for(bounds(question, limit)?[1])))).sum()
}
