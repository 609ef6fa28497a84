//! Keeps a table such as `{s.at: s.cost for s in reached}` as a grid, where the output only looks cells up in it.
//!
//! Whatever a grid cannot hold fails, as does a key with two values. The interpreter then runs the output as it is written.

use crate::lang::{Expr, ExprKind, Fold, Op, Place, Slot, Spec, Stmt, Type};

/// The output and the types of its slots, if it has such a table.
pub fn with_grids(spec: &Spec, output: &Expr) -> Option<(Spec, Expr)> {
    let (ExprKind::Block(body, value), (reached, _)) = (&output.kind, spec.reached()?) else { return None };
    let (at, slot, filling) = body.iter().enumerate().find_map(|(at, stmt)| {
        let Stmt::Let(slot, table) = stmt else { return None };
        Some((at, *slot, filled(*slot, table, reached)?))
    })?;
    let mut rest = (**value).clone().after(body[at + 1..].to_vec(), output.span);
    is_only_looked_up(&rest, slot).then_some(())?;
    rest.rewrite(&|part| key_of(part, slot).map(|cell| looked_up(slot, cell)));
    let ExprKind::Block(later, value) = rest.kind else { return None };
    let mut spec = spec.clone();
    spec.slot_types[slot] = Type::grid(Type::Int);
    Some((spec, value.after([&body[..at], &filling, &later].concat(), output.span)))
}

fn key_of(expr: &Expr, table: Slot) -> Option<&Expr> {
    let ExprKind::Apply(Op::Index, sides) = &expr.kind else { return None };
    matches!(sides[0].kind, ExprKind::Slot(slot) if slot == table).then(|| &sides[1])
}

fn is_only_looked_up(block: &Expr, table: Slot) -> bool {
    let (mut reads, mut lookups) = (0, 0);
    block.descend(&mut |part| {
        reads += usize::from(matches!(part.kind, ExprKind::Slot(slot) if slot == table));
        lookups += usize::from(key_of(part, table).is_some());
    });
    reads == lookups && matches!(&block.kind, ExprKind::Block(body, _) if !Stmt::carried(body).contains(&table))
}

fn item(grid: Slot, cell: &Expr) -> Expr {
    let grid = Expr::new(ExprKind::Slot(grid), Type::grid(Type::Int), cell.span);
    Expr::apply(Op::Index, [grid, cell.clone()], Type::Int, cell.span)
}

/// A table has `none` for a cell that is off the board.
fn looked_up(grid: Slot, cell: &Expr) -> Expr {
    let (span, apply) = (cell.span, |op, operands: Vec<Expr>, ty| Expr::apply(op, operands, ty, cell.span));
    let is_within = |axis| {
        let extent =
            apply(Op::Extent(axis), vec![Expr::new(ExprKind::Slot(grid), Type::grid(Type::Int), span)], Type::Int);
        let own = apply(Op::Axis(axis), vec![cell.clone()], Type::Int);
        apply(Op::Le, vec![Expr::int(0, span), own.clone()], Type::Bool).and(apply(
            Op::Lt,
            vec![own, extent],
            Type::Bool,
        ))
    };
    Expr::choice(is_within(1).and(is_within(2)), item(grid, cell), Expr::none(span), Type::Int, span)
}

/// The statements that make the grid, if this is a table of a number for a cell of each reached state.
fn filled(grid: Slot, table: &Expr, reached: Slot) -> Option<Vec<Stmt>> {
    let (ExprKind::Apply(Op::MakeTable, list), span) = (&table.kind, table.span) else { return None };
    let ExprKind::Fold(Fold::List, binders, pair) = &list[0].kind else { return None };
    let ExprKind::Apply(Op::MakeRecord, two) = &pair.kind else { return None };
    let [cell @ Expr { ty: Type::Cell, .. }, number @ Expr { ty: Type::Int, .. }] = &two[..] else { return None };
    matches!(binders[0].source.kind, ExprKind::Slot(slot) if slot == reached).then_some(())?;
    let apply = |op, two: [Expr; 2], ty| Expr::apply(op, two, ty, span);
    let known = Expr::new(ExprKind::Else(Box::new([item(grid, cell), number.clone()])), Type::Int, span);
    // The divisor is 0 if the cell has another number already.
    let agrees = Expr::apply(Op::Int, [apply(Op::Eq, [known, number.clone()], Type::Bool)], Type::Int, span);
    let place = Place { slot: grid, path: vec![(Op::Index, vec![cell.clone()])], span };
    let no_values = Expr::literal(crate::lang::Value::list([]), Type::list(Type::Unknown), span);
    Some(vec![
        Stmt::Let(grid, Expr::apply(Op::MakeGrid, [no_values], Type::grid(Type::Int), span)),
        Stmt::For(binders.clone(), vec![Stmt::Assign(place, apply(Op::Div, [number.clone(), agrees], Type::Int))]),
    ])
}
