//! The board, and sets of its cells.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Int, Unary};
use crate::lang::{Op, Type, Value};

impl<'b> Lowerer<'b> {
    /// Those of the board. It fails if there is none.
    pub fn extents(&self) -> Vec<Int<'b>> {
        self.code.ensure(self.int(self.shapes.has_board.into()));
        let size = self.constants.board.map_or([1; 3], |board| board.size.axes());
        let extent = |axis| self.give_once(format!("extent {axis}"), || Value::Int(size[axis]), &Type::Int).word();
        (3 - self.shapes.axes..3).map(extent).collect()
    }

    pub fn volume(&self, extents: &[Int<'b>]) -> Int<'b> {
        extents[1..].iter().fold(extents[0], |volume, &extent| volume * extent)
    }

    /// It is false of `none`.
    pub fn is_inside(&self, cell: &Val<'b>, extents: &[Int<'b>]) -> Int<'b> {
        let tests = cell.words.iter().zip(extents).map(|(axis, &extent)| axis.below(extent));
        tests.reduce(|all, one| all & one).unwrap_or(self.int(0))
    }

    pub fn cell_number(&self, cell: &Val<'b>, extents: &[Int<'b>]) -> Int<'b> {
        cell.words.iter().zip(extents).skip(1).fold(cell.word(), |number, (&axis, &extent)| number * extent + axis)
    }

    pub fn numbered_cell(&self, mut number: Int<'b>, extents: &[Int<'b>]) -> Val<'b> {
        let mut axes = Vec::new();
        for &extent in extents[1..].iter().rev() {
            let outer = number / extent;
            axes.insert(0, std::mem::replace(&mut number, outer) - outer * extent);
        }
        Val::new(Type::Cell, [vec![number], axes].concat())
    }

    pub fn empty_region(&self) -> Val<'b> {
        let words = self.filled(&Type::Int, (self.volume(&self.extents()) + 63) >> 6, |_| Val::int(self.int(0)));
        Val { ty: Type::region(), ..words }
    }

    pub fn has_bit(&self, words: Int<'b>, number: Int<'b>) -> Int<'b> {
        ((words + (number >> 6)).load(0) >> number) & 1
    }

    pub fn put_bit(&self, words: Int<'b>, number: Int<'b>, is_set: bool) {
        let (address, bit) = (words + (number >> 6), self.int(1) << number);
        address.store(0, if is_set { address.load(0) | bit } else { address.load(0) & (bit ^ -1) });
    }

    pub fn each_bit(&self, words: Int<'b>, count: Int<'b>, body: impl FnOnce(Int<'b>)) {
        self.code.count(0, count, |at| {
            let rest = self.code.variable((words + at).load(0));
            let lowest = || {
                let number = (at << 6) + rest.unary(Unary::TrailingZeros);
                rest.set(rest & (rest - 1));
                body(number);
            };
            self.code.as_long_as(|| rest, lowest);
        });
    }

    pub fn has_cell(&self, region: &Val<'b>, cell: &Val<'b>) -> Int<'b> {
        let extents = &self.extents();
        let has = self.code.variable(self.is_inside(cell, extents));
        self.code.when(has, || has.set(self.has_bit(region.word(), self.cell_number(cell, extents))));
        has
    }

    /// A cell that is off the board changes nothing.
    pub fn put_cell(&self, owner: &Val<'b>, cell: &Val<'b>, is_added: bool) {
        let extents = &self.extents();
        self.code.when(self.is_inside(cell, extents), || {
            self.unshare(owner.word(), &Type::Int);
            self.put_bit(owner.word(), self.cell_number(cell, extents), is_added);
        });
    }

    pub fn each_cell(&self, region: &Val<'b>, body: impl FnOnce(Val<'b>)) {
        let extents = &self.extents();
        self.each_bit(region.word(), region.word().load(LENGTH), |number| body(self.numbered_cell(number, extents)));
    }

    pub fn count_cells(&self, region: &Val<'b>) -> Int<'b> {
        let count = self.code.variable(0);
        self.each_in_list(region.word(), &Type::Int, |word| count.set(count + word.word().unary(Unary::Ones)));
        count
    }

    /// `Op::And`, `Op::Or`, `Op::Xor` or `Op::Sub`.
    pub fn combined_regions(&self, op: Op, a: &Val<'b>, b: &Val<'b>) -> Val<'b> {
        let combined = self.call(&format!("regions {op:?}"), &[a.word(), b.word()], |given| {
            let word = |at: Int<'b>| {
                let [a, b] = [0, 1].map(|side| (given[side] + at).load(0));
                Val::int(match op {
                    Op::And => a & b,
                    Op::Or => a | b,
                    Op::Xor => a ^ b,
                    _ => a & (b ^ -1),
                })
            };
            self.take(self.filled(&Type::Int, given[0].load(LENGTH), word))[0]
        });
        self.made(&Type::region(), combined)
    }

    /// The cells of the board that a cell, a piece or any collection of them covers.
    pub fn region_of(&self, shapes: &Val<'b>) -> Val<'b> {
        if self.shapes.is_region(&shapes.ty) && shapes.is_some {
            return shapes.clone();
        }
        let region = self.empty_region();
        self.cover(&region, shapes);
        region
    }

    fn cover(&self, region: &Val<'b>, shapes: &Val<'b>) {
        self.code.when(!self.is_none(shapes), || match shapes.ty {
            Type::Cell => self.put_cell(region, shapes, true),
            _ if self.shapes.is_region(&shapes.ty) => {
                self.assign(region, self.combined_regions(Op::Or, region, shapes))
            }
            Type::Piece | Type::List(_) | Type::Set(_) | Type::Table(..) => {
                self.each(shapes, |part| self.cover(region, &part))
            }
            _ => {}
        });
    }

    pub fn shifted(&self, area: &Val<'b>, step: &Val<'b>) -> Val<'b> {
        let (area, moved) = (self.region_of(area), self.empty_region());
        self.each_cell(&area, |cell| self.put_cell(&moved, &self.wrapped(&self.sum(&cell, step)), true));
        moved
    }

    /// The cells of a grid whose values are listed. It fails if one of those is off the board.
    pub fn class(&self, grid: &Val<'b>, symbols: &Val<'b>) -> Val<'b> {
        let (region, (extents, values)) = (self.empty_region(), self.grid_parts(grid));
        self.code.count(0, values.word().load(LENGTH), |at| {
            let value = self.item_at(values.word(), &values.item(), at);
            self.code.when(!self.is_none(&value) & self.contains(symbols, &value), || {
                let cell = self.numbered_cell(at, &extents);
                self.code.ensure(self.is_inside(&cell, &self.extents()));
                self.put_cell(&region, &cell, true);
            });
        });
        region
    }

    pub fn grid_parts(&self, grid: &Val<'b>) -> (Vec<Int<'b>>, Val<'b>) {
        (grid.words[..self.shapes.axes].to_vec(), self.parts(grid).remove(self.shapes.axes))
    }

    /// It fails unless the cell is on the grid, and so if either is `none`.
    pub fn grid_index(&self, grid: &Val<'b>, cell: &Val<'b>) -> Int<'b> {
        let (extents, cell) = (&self.grid_parts(&self.present(grid)).0, self.coerced(cell, &Type::Cell));
        self.code.ensure(self.is_inside(&cell, extents));
        self.cell_number(&cell, extents)
    }

    /// As large as the board, with `none` in each cell.
    pub fn blank_grid(&self, item: &Type) -> Val<'b> {
        let extents = self.extents();
        let values = self.filled(item, self.volume(&extents), |_| self.none(item));
        Val { is_fresh: true, ..Val::new(Type::grid(item.clone()), [extents, values.words].concat()) }
    }

    /// A breadth-first flood. `visit` is given each cell's number and distance.
    pub fn flood(&self, operands: &[Val<'b>], visit: impl FnOnce(Int<'b>, Int<'b>)) -> Val<'b> {
        let (code, steps, through) = (self.code, self.steps(operands.get(2)), self.region_of(&operands[1]));
        let reached = self.kept(self.region_of(&operands[0]));
        let queue = self.mapped(&reached, &Type::Cell, |cell| cell);
        let (next, distance, layer_end) =
            (code.variable(0), code.variable(0), code.variable(queue.word().load(LENGTH)));
        let expand = || {
            code.when(next.is(layer_end), || {
                distance.set(distance + 1);
                layer_end.set(queue.word().load(LENGTH));
            });
            let cell = self.item_at(queue.word(), &Type::Cell, next);
            visit(self.cell_number(&cell, &self.extents()), distance);
            self.each(&steps, |step| {
                let beside = self.wrapped(&self.sum(&cell, &step));
                code.when(self.has_cell(&through, &beside) & !self.has_cell(&reached, &beside), || {
                    self.put_cell(&reached, &beside, true);
                    self.push(&queue, beside.clone());
                });
            });
            self.step();
            next.set(next + 1);
        };
        code.as_long_as(|| next.lt(queue.word().load(LENGTH)), expand);
        reached
    }
}
