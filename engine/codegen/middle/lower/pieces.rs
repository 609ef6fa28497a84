//! Pieces, and other operations on shapes.

use super::{Lowerer, Val};
use crate::codegen::middle::Int;
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::record;
use crate::lang::{Op, Point, Type};

impl<'b> Lowerer<'b> {
    /// The list of the cells that a cell, a piece or any collection of them covers, on the board or off it.
    pub fn covered(&self, shapes: &Val<'b>) -> Val<'b> {
        let cells = self.empty_list(&Type::Cell);
        self.push_covered(&cells, shapes);
        cells
    }

    fn push_covered(&self, cells: &Val<'b>, shapes: &Val<'b>) {
        self.code.when(!self.is_none(shapes), || match shapes.ty {
            Type::Cell => self.push(cells, shapes.shared()),
            Type::Piece | Type::List(_) | Type::Set(_) => self.each(shapes, |part| self.push_covered(cells, &part)),
            _ => {}
        });
    }

    fn offset(&self, from: &Val<'b>, to: &Val<'b>) -> Val<'b> {
        Val { ty: Type::Dir, ..self.by_axis(to, |at, axis| axis - from.words[at]) }
    }

    pub fn piece_of(&self, name: &Val<'b>, cells: Val<'b>) -> Val<'b> {
        self.outlined("piece of", &[name.clone(), cells], |given| {
            let cells = self.without_repeats(self.sorted(given[1].clone(), &Type::Cell), &Type::Cell).shared();
            let first = Val { is_some: true, ..self.index(&cells, &Val::int(self.int(0))) };
            let offsets = self.mapped(&cells, &Type::Dir, |cell| self.offset(&first, &cell));
            self.joined(&Type::Piece, &[given[0].clone(), offsets, first])
        })
    }

    /// The least and the greatest coordinates of some points, and of one more.
    fn bounds(&self, points: &Val<'b>, first: &Val<'b>) -> [Val<'b>; 2] {
        let [low, high] = [(); 2].map(|()| self.variables(first));
        self.each(points, |point| {
            self.point_at(&low, &self.by_axis(&low, |at, axis| axis.min(point.words[at])));
            self.point_at(&high, &self.by_axis(&high, |at, axis| axis.max(point.words[at])));
        });
        [low, high]
    }

    fn bounds_of_piece(&self, piece: &Val<'b>) -> [Val<'b>; 2] {
        self.bounds(&self.parts(piece)[1], &self.point(Point::default(), &Type::Dir))
    }

    /// It is not wrapped.
    fn center(&self, piece: &Val<'b>) -> Val<'b> {
        self.outlined("middle of", std::slice::from_ref(piece), |given| {
            let [low, high] = self.bounds_of_piece(&given[0]);
            self.by_axis(&self.parts(&given[0])[2], |at, axis| axis + ((low.words[at] + high.words[at]) >> 1))
        })
    }

    fn turned(&self, point: &Val<'b>, is_mirrored: Int<'b>, quarters: Int<'b>) -> Val<'b> {
        let column = self.shapes.axes - 1;
        let mirrored =
            self.by_axis(point, |at, axis| if at == column { is_mirrored.select(-axis, axis) } else { axis });
        let turned = self.variables(&Val { ty: Type::Dir, ..mirrored });
        self.code.count(0, quarters & 3, |_| self.point_at(&turned, &self.variables(&self.clockwise(&turned))));
        Val { ty: Type::Cell, ..turned }
    }

    /// Mirrored if asked and then turned, with its center where it was.
    pub fn transformed(&self, piece: &Val<'b>, is_mirrored: Int<'b>, quarters: Int<'b>) -> Val<'b> {
        self.outlined("transformed", &[piece.clone(), Val::bool(is_mirrored), Val::int(quarters)], |given| {
            let own = self.parts(&given[0]);
            let cells =
                self.mapped(&own[1], &Type::Cell, |offset| self.turned(&offset, given[1].word(), given[2].word()));
            let turned = self.piece_of(&own[0], cells).shared();
            let (mut parts, shift) = (self.parts(&turned), self.offset(&self.center(&turned), &self.center(&given[0])));
            parts[2] = self.stepped(&parts[2], &shift);
            self.joined(&Type::Piece, &parts)
        })
    }

    pub fn on_piece(&self, op: Op, operands: &[Val<'b>]) -> Option<Val<'b>> {
        let piece = &operands[0].shared();
        Some(match op {
            Op::Name => self.parts(piece).remove(0),
            Op::Offsets => self.parts(piece).remove(1),
            Op::Center => self.wrapped(&self.center(piece)),
            Op::Extent(axis) => {
                let [low, high] = self.bounds_of_piece(piece);
                let own = (axis + self.shapes.axes).checked_sub(3);
                Val::int(own.map_or(self.int(1), |at| high.words[at] - low.words[at] + 1))
            }
            Op::Rotated => self.transformed(piece, self.int(0), operands.get(1).map_or(self.int(1), Val::word)),
            Op::Mirrored => self.transformed(piece, self.int(1), self.int(0)),
            _ => return None,
        })
    }

    pub fn is_line(&self, shape: &Val<'b>, length: Int<'b>) -> Int<'b> {
        let (cells, has_gap) = (self.sorted(self.covered(shape), &Type::Cell).shared(), self.code.variable(0));
        let (count, cell) = (cells.word().load(LENGTH), |at| self.item_at(cells.word(), &Type::Cell, at));
        self.code.count(1, count, |at| {
            let (step, first) =
                (self.offset(&cell(at - 1), &cell(at)), self.offset(&cell(self.int(0)), &cell(self.int(1))));
            let distance = step.words.iter().fold(self.int(0), |sum, axis| sum + axis.abs());
            has_gap.set(has_gap | distance.is_not(1) | !self.equal(&step, &first));
        });
        count.is(length) & !has_gap
    }

    pub fn pieces(&self, grid: &Val<'b>, area: &Val<'b>) -> Val<'b> {
        let pair = &record([grid.item(), Type::Cell]);
        let pairs =
            self.mapped(&self.region_of(area), pair, |cell| self.joined(pair, &[self.index(grid, &cell), cell]));
        let (groups, pieces) = (
            self.groups(&self.sorted(pairs, &grid.item()).shared(), &grid.item(), &Type::Cell),
            self.empty_list(&Type::Piece),
        );
        self.each(&groups, |group| {
            let parts = self.parts(&group);
            let name = self.text_of(&self.written(|out| self.write(out, &parts[0])));
            self.push(&pieces, self.piece_of(&name, parts[1].clone()));
        });
        pieces
    }

    pub fn symmetries(&self, area: &Val<'b>) -> Val<'b> {
        let (code, cells, maps) = (self.code, self.listed(area).shared(), self.empty_list(&Type::grid(Type::Cell)));
        let corner =
            |cells: &Val<'b>| self.bounds(cells, &self.item_at(cells.word(), &Type::Cell, self.int(0)))[0].clone();
        code.count(1, self.is_empty(&cells).select(1, 8), |kind| {
            let images = self.mapped(&cells, &Type::Cell, |cell| self.turned(&cell, kind.gt(3), kind)).shared();
            let (shift, map) = (self.offset(&corner(&images), &corner(&cells)), self.blank_grid(&Type::Cell));
            let (is_inside, moves) = (code.variable(1), code.variable(0));
            code.count(0, cells.word().load(LENGTH), |at| {
                let [cell, image] = [&cells, &images].map(|list| self.item_at(list.word(), &Type::Cell, at));
                let image = self.sum(&image, &shift);
                is_inside.set(is_inside & self.has_cell(area, &image));
                moves.set(moves | !self.equal(&cell, &image));
                self.assign_item(&map, &cell, image);
            });
            code.when(is_inside & moves & !self.contains(&maps, &map.shared()), || self.push(&maps, map.clone()));
        });
        maps
    }
}
