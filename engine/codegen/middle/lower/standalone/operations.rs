//! Operations in a standalone program, which has no interpreter to turn to. Each long one is a function.

use super::{FEW_ROUNDS, Lowerer, Val};
use crate::lang::eval::Context;
use crate::lang::{Expr, ExprKind, Op, Point, Type, Value};
use crate::limits::{Budget, Limits};

pub fn uncached(expr: &Expr) -> &Expr {
    if let ExprKind::Cached(_, inner) = &expr.kind { inner } else { expr }
}

/// A literal has at most so many items.
const MAX_FOLDED: usize = 128;

impl<'b> Lowerer<'b> {
    /// In a standalone program: the value of a list, a table or a sum that is made of literals alone.
    pub fn folded(&self, expr: &Expr) -> Option<Value> {
        use Op::*;
        let has_cells = || expr.ty.has_part(&|ty| matches!(ty, Type::Cell | Type::Piece | Type::Grid(..)));
        (self.is_standalone() && expr.reads.is_empty()).then_some(())?;
        match &expr.kind {
            ExprKind::Literal(value) if !has_cells() => Some(value.clone()),
            ExprKind::Cached(_, inner) => self.folded(inner),
            ExprKind::Apply(
                op @ (MakeList | MakeRecord | MakeTable | List | Set | Dir | Neg | Add | Sub | Mul | Pow),
                operands,
            ) if !has_cells() => {
                let operands = operands.iter().map(|operand| self.folded(operand)).collect::<Option<Vec<_>>>()?;
                let context = Context { board: None, budget: &Budget::new(&Limits::default()), refuses_none: false };
                let value = context.apply(*op, &Vec::from_iter(&operands)).ok()?;
                let is_short = crate::lang::items(&value, None).map_or(true, |items| items.count() <= MAX_FOLDED);
                (is_short || matches!(op, MakeList)).then_some(value)
            }
            _ => None,
        }
    }

    /// Writes `body` for each item of a short literal list, so that a compiler sees the items and can unroll the loop.
    pub fn each_of_few(&self, source: &Expr, body: &dyn Fn(Val<'b>)) -> Option<()> {
        let (Value::List(items), ty) = (self.folded(source)?, source.ty.item()?) else { return None };
        let is_plain = matches!(ty, Type::Int | Type::Bool | Type::Dir | Type::Enum(..));
        (is_plain && (1..=FEW_ROUNDS).contains(&(items.len() as i64)) && !items.contains(&Value::None)).then_some(())?;
        let items = Vec::from_iter(items.iter().map(|item| self.literal(item, &ty)));
        self.code.count(0, items.len() as i64, |at| {
            let word =
                |word| self.ask("pick", &[vec![at], items.iter().map(|item| item.words[word]).collect()].concat());
            body(Val { words: (0..items[0].words.len()).map(word).collect(), ..items[0].clone() })
        });
        Some(())
    }

    pub fn apply_standalone(&self, op: Op, operands: &[Expr], ty: &Type) -> Val<'b> {
        if let Some(result) = self.on_packed(op, operands).or_else(|| self.on_known_operands(op, operands)) {
            return result;
        }
        let values = Vec::from_iter(operands.iter().map(|operand| self.expr(operand)));
        let apply = |values: &[Val<'b>]| {
            self.operation(op, values, ty).unwrap_or_else(|| self.request(Some(op), Vec::new(), ty))
        };
        let is_plain = values.iter().all(|value| self.shapes.is_plain(&value.ty)) && self.shapes.is_plain(ty);
        let is_short = match op {
            Op::Field(_) | Op::MakeRecord | Op::MakeList | Op::Eq | Op::Name | Op::Offsets => true,
            Op::Index | Op::Count | Op::IsEmpty | Op::Add => {
                matches!(values[0].ty, Type::List(_) | Type::Piece | Type::Grid(..))
            }
            Op::In => matches!(values[1].ty, Type::Set(_) | Type::Table(..)),
            Op::Extent(_) => matches!(values[0].ty, Type::Grid(..)),
            _ => false,
        };
        if is_plain || is_short { apply(&values) } else { self.outlined(&format!("{op:?}"), &values, apply) }
    }

    /// Those that have a quicker form, or their only one, where the spec's text shows an operand.
    fn on_known_operands(&self, op: Op, operands: &[Expr]) -> Option<Val<'b>> {
        Some(match (op, operands) {
            (Op::In, [cell, cells]) if let ExprKind::Apply(Op::CellsOf, grid) = &uncached(cells).kind => {
                let extents = match uncached(&grid[0]).kind {
                    ExprKind::Apply(Op::MakeGrid, _) => self.extents(),
                    _ => self.grid_parts(&self.present(&self.expr(&grid[0]))).0,
                };
                Val::bool(self.is_inside(&self.typed(cell, &Type::Cell), &extents))
            }
            (Op::CellsOf, [grid])
                if let ExprKind::Apply(Op::MakeGrid, pairs) = &uncached(grid).kind
                    && matches!(pairs[0].kind, ExprKind::Literal(_)) =>
            {
                self.whole_board()
            }
            (Op::Class, [grid, Expr { kind: ExprKind::Literal(Value::List(symbols)), .. }]) => {
                let symbols: Vec<char> =
                    symbols.iter().map(|symbol| symbol.word()?.parse().ok()).collect::<Option<_>>()?;
                let name = format!("cells with: {symbols:?}");
                self.outlined(&name, &[self.present(&self.expr(grid))], |given| {
                    self.cells_where(&given[0], |value| self.is_among(value.word(), symbols.iter().copied()))
                })
            }
            (Op::Exits, [grid, step]) => {
                let Some(exits) = (if let ExprKind::Constant(at) = grid.kind { self.exits_of(at) } else { None })
                else {
                    return Some(self.refuse(
                        "to be exported, `exits` must name a field of the input that has `thin_walls`",
                        &Type::region(),
                    ));
                };
                let steps = self.literal(&Value::list(Point::ORTHOGONAL.map(Value::Dir)), &Type::list(Type::Dir));
                self.index(&self.global(&exits), &self.find(&steps, &self.expr(step)))
            }
            _ => return None,
        })
    }
}
