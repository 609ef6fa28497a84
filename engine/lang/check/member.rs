//! What may follow a dot.

use super::code::{Expr, ExprKind, Op};
use super::types::Type;
use super::{Checked, fail};
use crate::lang::syntax::ast::Name;
use crate::lang::syntax::habit::function_for;
use crate::lang::{Span, listed, nearest};

/// The name, the operation and the type of each member. Of two with one name, the first counts.
pub fn members(of: &Type) -> Vec<(String, Op, Type)> {
    let own = |name: &str, op: Op, ty: Type| (name.to_owned(), op, ty);
    let numbered =
        |names: [&'static str; 3], op: fn(usize) -> Op| (0..3).map(move |axis| own(names[axis], op(axis), Type::Int));
    match of {
        Type::Cell | Type::Dir => numbered(["layer", "row", "column"], Op::Axis).collect(),
        Type::Grid(_, legend) => {
            let classes = legend.iter().map(|(class, _)| own(class, Op::Class, Type::region()));
            let cells = own("cells", Op::CellsOf, Type::region());
            classes.chain([cells]).chain(numbered(["layers", "rows", "columns"], Op::Extent)).collect()
        }
        Type::Piece => {
            let parts = [
                own("cells", Op::List, Type::list(Type::Cell)),
                own("center", Op::Center, Type::Cell),
                own("name", Op::Name, Type::Text),
                own("shape", Op::Offsets, Type::list(Type::Dir)),
            ];
            numbered(["depth", "height", "width"], Op::Extent).chain(parts).collect()
        }
        Type::Record(fields) => {
            let numbered = fields.iter().enumerate();
            numbered
                .map(|(at, (name, ty))| (name.clone().unwrap_or(at.to_string()), Op::Field(at), ty.clone()))
                .collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn member(of: Expr, name: &Name, span: Span) -> Checked<Expr> {
    if let (ExprKind::Literal(_), Some(ty @ Type::Enum(..))) = (&of.kind, of.ty.item())
        && let Type::Enum(owner, variants) = &ty
    {
        let variants = variants.as_slice().unwrap_or_default();
        let all: Vec<String> = variants.iter().map(|variant| format!("`{variant}`")).collect();
        let error = error!("`{owner}` has no variant `{}`", name.text).at(name.span);
        return match variants.iter().find(|variant| variant.word() == Some(&name.text)) {
            Some(variant) => Ok(Expr::literal(variant.clone(), ty.clone(), span)),
            None => fail(error.hint(format!("it has {}", listed(&all, "and")))),
        };
    }
    let members = members(&of.ty);
    if let Some(at) = members.iter().position(|(member, ..)| *member == name.text) {
        let (_, op, ty) = members[at].clone();
        let symbols = match &of.ty {
            Type::Grid(_, legend) => {
                legend.get(at).map(|(_, symbols)| Expr::literal(symbols.clone(), Type::list(Type::Text), span))
            }
            _ => None,
        };
        return Ok(Expr::apply(op, [of].into_iter().chain(symbols).collect::<Vec<_>>(), ty, span));
    }
    let error = error!("{} has no `.{}`", of.ty.described(), name.text).at(name.span);
    let names = || members.iter().map(|(member, ..)| member.as_str());
    let familiar = function_for(&name.text).filter(|meant| names().any(|member| member == *meant));
    let all: Vec<String> = names().map(|member| format!("`.{member}`")).collect();
    fail(match (familiar.or_else(|| nearest(&name.text, names())), of.ty.item()) {
        _ if of.ty == Type::Int && name.text.starts_with(|c: char| c.is_ascii_digit()) => {
            error.hint("there are only whole numbers: count in tenths or hundredths, or write `..` for a range")
        }
        (Some(meant), _) => error.hint(format!("did you mean `.{meant}`?")),
        _ if !all.is_empty() => error.hint(format!("it has {}", listed(&all, "and"))),
        (_, Some(item)) if self::members(&item).iter().any(|(member, ..)| *member == name.text) => {
            error.hint(format!("each of its items has: pick one, as in `first(items).{}`", name.text))
        }
        (_, Some(_)) => error.hint("`count(items)` is how many items there are"),
        _ => error,
    })
}
