//! The board, and sets of its cells.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Int, Unary};
use crate::lang::{Op, Type, Value};

impl<'b> Lowerer<'b> {
    /// Those of the board. It fails if there is none.
    pub fn extents(&self) -> Vec<Int<'b>> {
        self.code.ensure(self.int(self.shapes.has_board.into()));
        let Some(constants) = self.constants else { return self.global(&self.board()).words };
        let size = constants.board.map_or([1; 3], |board| board.size.axes());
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
        self.outlined("empty region", &[], |_| {
            let words = self.filled(&Type::Int, (self.volume(&self.extents()) + 63) >> 6, |_| Val::int(self.int(0)));
            Val { ty: Type::region(), ..words }
        })
    }

    pub fn whole_board(&self) -> Val<'b> {
        self.outlined("whole board", &[], |_| {
            let cells = self.volume(&self.extents());
            let word = |at: Int<'b>| Val::int((cells - at * 64).lt(64).select(cells.low_mask(), -1));
            Val { ty: Type::region(), ..self.filled(&Type::Int, (cells + 63) >> 6, word) }
        })
    }

    pub fn has_bit(&self, words: Int<'b>, number: Int<'b>) -> Int<'b> {
        ((words + (number >> 6)).load(0) >> number) & 1
    }

    pub fn put_bit(&self, words: Int<'b>, number: Int<'b>, is_set: bool) {
        let (address, bit) = (words + (number >> 6), self.int(1) << number);
        address.store(0, if is_set { address.load(0) | bit } else { address.load(0) & (bit ^ -1) });
    }

    pub fn each_bit(&self, words: Int<'b>, count: Int<'b>, body: impl FnOnce(Int<'b>)) {
        self.code.count(0, count, |at| self.each_one((words + at).load(0), |bit| body((at << 6) + bit)));
    }

    pub fn each_one(&self, word: Int<'b>, body: impl FnOnce(Int<'b>)) {
        let rest = self.code.variable(word);
        self.code.as_long_as(|| rest, || body(self.take_lowest_one(rest)));
    }

    /// Clears that bit of a variable, and gives its number.
    pub fn take_lowest_one(&self, word: Int<'b>) -> Int<'b> {
        let number = word.unary(Unary::TrailingZeros);
        word.set(word & word.wrapping_sub(1));
        number
    }

    pub fn has_cell(&self, region: &Val<'b>, cell: &Val<'b>) -> Int<'b> {
        let has =
            self.outlined("has cell", &[Val { is_some: true, ..region.shared() }, cell.shared().optional()], |given| {
                let ([region, cell], extents) = (given, &self.extents()) else { unreachable!("it has two arguments") };
                let has = self.code.variable(self.is_inside(cell, extents));
                self.code.when(has, || has.set(self.has_bit(region.word(), self.cell_number(cell, extents))));
                Val::bool(has)
            });
        has.word()
    }

    /// A cell that is off the board changes nothing.
    pub fn put_cell(&self, owner: &Val<'b>, cell: &Val<'b>, is_added: bool) {
        self.updating(
            if is_added { "add cell" } else { "remove cell" },
            [owner.word()],
            &cell.words,
            |[region], axes| {
                let (cell, extents) = (&Val::new(Type::Cell, axes.to_vec()), &self.extents());
                self.code.when(self.is_inside(cell, extents), || {
                    self.unshare(region, &Type::Int);
                    self.put_bit(region, self.cell_number(cell, extents), is_added);
                });
            },
        );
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
        self.outlined("region of", std::slice::from_ref(shapes), |given| {
            let region = self.empty_region();
            self.cover(&region, &given[0]);
            region
        })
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
        self.outlined("shifted cells", &[self.region_of(area), step.clone()], |given| {
            let (area, step) = (&given[0], &given[1]);
            if self.shapes.axes == 2 && self.spec.wraps == [false; 3] {
                return self.shifted_by_words(area.word(), step.words[0], step.words[1]);
            }
            let moved = self.empty_region();
            self.each_cell(area, |cell| self.put_cell(&moved, &self.wrapped(&self.sum(&cell, step)), true));
            moved
        })
    }

    /// Shifts all the bits, and then clears those that have come round from another row or passed the last.
    fn shifted_by_words(&self, area: Int<'b>, down: Int<'b>, right: Int<'b>) -> Val<'b> {
        let (code, extents, length) = (self.code, self.extents(), area.load(LENGTH));
        let (rows, columns) = (extents[0], extents[1]);
        let distance = down * columns + right;
        let word = |at: Int<'b>| at.below(length).select((area + at.below(length).select(at, 0)).load(0), 0);
        let moved = self.filled(&Type::Int, length, |at| {
            let (from, bits) = (at - (distance >> 6), distance & 63);
            let whole = word(from) << bits | (word(from - 1) >> -bits) & bits.low_mask();
            let cells = rows * columns - at * 64;
            Val::int(whole & cells.lt(64).select(cells.low_mask(), -1))
        });
        let (first, count) = (right.lt(0).select((columns + right).max(0), 0), right.abs().min(columns));
        code.count(first, first + count, |column| {
            code.count(0, rows, |row| self.put_bit(moved.word(), row * columns + column, false));
        });
        Val { ty: Type::region(), ..moved }
    }

    /// The cells that have at least so many neighbours in the area.
    pub fn touching(&self, area: &Val<'b>, least: Int<'b>) -> Val<'b> {
        let (area, steps, region) = (&self.region_of(area).shared(), self.steps(None).shared(), &Type::region());
        let most = least.max(0).min(self.count_of(&steps) + 1);
        // Item k has the cells with at least k of the neighbours seen so far.
        let having = self
            .filled(region, most + 1, |k| self.either(k, region, || self.empty_region(), || self.whole_board()))
            .word();
        self.each(&steps, |step| {
            let beside = self.shifted(area, &step).word();
            self.code.count(0, most, |done| {
                let [fewer, more] = [-1, 0].map(|offset| (having + most - done + offset).load(0));
                self.code.count(0, beside.load(LENGTH), |at| {
                    let word = |list: Int<'b>| (list + at).load(0);
                    (more + at).store(0, word(more) | word(fewer) & word(beside));
                });
            });
        });
        self.kept(Val { is_some: true, ..self.item_at(having, region, most) })
    }

    /// The cells of a grid whose values pass. It fails if one of those is off the board.
    pub fn cells_where(&self, grid: &Val<'b>, test: impl Fn(&Val<'b>) -> Int<'b>) -> Val<'b> {
        let (code, region, (extents, values)) = (self.code, self.empty_region(), self.grid_parts(grid));
        let (length, passes) =
            (values.word().load(LENGTH), |at| test(&self.item_at(values.word(), &values.item(), at)));
        let by_words = || {
            code.count(0, region.word().load(LENGTH), |number| {
                let (word, first) = (code.variable(0), number * 64);
                code.count(first, (first + 64).min(length), |at| word.set(word | passes(at) << at));
                (region.word() + number).store(0, word);
            })
        };
        let by_cells = || {
            code.count(0, length, |at| {
                code.when(passes(at), || {
                    let cell = self.numbered_cell(at, &extents);
                    code.ensure(self.is_inside(&cell, &self.extents()));
                    self.put_cell(&region, &cell, true);
                });
            })
        };
        let [own, board] = [extents.clone(), self.extents()].map(|axes| Val::new(Type::Dir, axes));
        code.either(self.equal(&own, &board), by_words, by_cells);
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
        let (code, steps, extents) = (self.code, self.steps(operands.get(2)), &self.extents());
        let [from, through] = [0, 1].map(|at| self.region_of(&operands[at]).shared());
        let (open, layer) = (self.combined_regions(Op::Sub, &through, &from).shared(), self.listed(&from));
        let (distance, later) = (code.variable(0), self.empty_list(&Type::Cell));
        let expand = |cell: Val<'b>| {
            visit(self.cell_number(&cell, extents), distance);
            self.each(&steps, |step| {
                let beside = self.wrapped(&self.sum(&cell, &step));
                code.when(self.is_inside(&beside, extents), || {
                    let number = self.cell_number(&beside, extents);
                    code.when(self.has_bit(open.word(), number), || {
                        self.put_bit(open.word(), number, false);
                        self.push(&later, beside.clone());
                    });
                });
            });
            self.step();
        };
        let advance = || {
            self.each(&layer, expand);
            self.make_room(layer.word(), &Type::Cell, self.int(0), layer.word().load(LENGTH), self.int(0));
            let emptied = code.variable(layer.word());
            layer.word().set(later.word());
            later.word().set(emptied);
            distance.set(distance + 1);
        };
        code.as_long_as(|| layer.word().load(LENGTH), advance);
        self.combined_regions(Op::Or, &from, &self.combined_regions(Op::Sub, &through, &open))
    }
}
