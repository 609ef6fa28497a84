//! Reads grids.

use super::input::Field;
use super::{Lowerer, Place, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::LETTERS;
use crate::codegen::middle::{Binary, Int, LAST_NONE};
use crate::lang::{Expr, Format, GridCells, GridFormat, Point, Setup, Size, Type};

impl<'b> Lowerer<'b> {
    /// The grid that opens a case, if it has a marker.
    pub(super) fn marked_grid(&self) -> Option<&'b GridFormat> {
        let first = self.spec.setup.iter().find(|step| step.is_read());
        if let Some(Setup::Read { format: Format::Grid(grid), .. }) = first {
            Some(grid).filter(|grid| grid.marker.is_some())
        } else {
            None
        }
    }

    fn marking(&self, grid: &GridFormat) -> [Int<'b>; 2] {
        [self.text(&String::from_iter(grid.marker)), self.int(grid.run_length.into())]
    }

    pub(super) fn find_marked_row(&self, grid: &GridFormat) -> Int<'b> {
        let [marker, has_runs] = self.marking(grid);
        self.tell("find_marked_row", &[self.symbols(&grid.cells), marker, has_runs])
    }

    /// As text.
    fn symbols(&self, cells: &GridCells) -> Int<'b> {
        match cells {
            GridCells::Symbols(_, alphabet) => self.text(&String::from_iter(&alphabet.symbols)),
            GridCells::Words(_) => self.text(""),
            GridCells::Digits(range) => {
                let write = |out: &Val<'b>, digit| {
                    self.code.when(self.is_allowed(digit, Some(range)), || self.write_letter(out, digit + '0' as i64))
                };
                self.written(|out| self.code.count(0, 10, |digit| write(out, digit))).word()
            }
        }
    }

    fn with_layers(&self, extents: Vec<Int<'b>>) -> Vec<Int<'b>> {
        [vec![self.int(1); self.shapes.axes - extents.len()], extents].concat()
    }

    pub(super) fn stated_extents(&self, sizes: &[Expr]) -> Vec<Int<'b>> {
        self.mark(sizes[0].span);
        let extents = Vec::from_iter(sizes.iter().map(|size| self.number(size)));
        let cells = extents.iter().fold(self.int(1), |cells, extent| {
            self.code.ensure(extent.gt(-1));
            cells.checked(Binary::Mul, extent.max(1))
        });
        self.code.ensure(cells.le(Size::MAX_CELLS as i64));
        self.with_layers(extents)
    }

    /// Only the first size of a case counts.
    pub(super) fn set_board(&self, extents: &[Int<'b>]) {
        let stamp = self.named_global("board case", &Type::Int);
        self.code.when(self.global(&stamp).word().is_not(self.case_number()), || {
            self.set_global(&stamp, Val::int(self.case_number()));
            self.store(self.int(self.board().address), extents);
        });
    }

    pub(super) fn read_grid(&self, grid: &GridFormat, ty: &Type, field: Field) -> Val<'b> {
        let (stated, item) =
            ((!grid.sizes.is_empty()).then(|| self.stated_extents(&grid.sizes)), &ty.item().unwrap_or(Type::Unknown));
        let (extents, values) = match (&grid.cells, stated) {
            (GridCells::Words(word), Some(extents)) => {
                (extents.clone(), self.read_stated_words(word, item, &extents, field))
            }
            (GridCells::Words(word), None) => self.read_rows_of_words(word, item, field),
            (_, stated) => self.read_symbols(grid, stated, item, field),
        };
        self.set_board(&extents);
        Val { ty: ty.clone(), words: [extents, values.words].concat(), ..values }
    }

    fn read_symbols(
        &self,
        grid: &GridFormat,
        stated: Option<Vec<Int<'b>>>,
        item: &Type,
        field: Field,
    ) -> (Vec<Int<'b>>, Val<'b>) {
        let (code, is_ragged) = (self.code, self.int((grid.ragged || grid.marker.is_some()).into()));
        self.tell("begin_grid", &[self.symbols(&grid.cells)]);
        match stated.as_deref().and_then(<[_]>::split_last) {
            Some((&columns, outer)) if grid.thin_walls => _ = self.tell("read_picture", &[self.volume(outer), columns]),
            Some((&columns, outer)) => {
                _ = self.tell("read_rows", &[self.volume(outer), columns, is_ragged, self.int(grid.one_line.into())])
            }
            None => {
                if grid.marker.is_some() {
                    self.expect(self.find_marked_row(grid), field);
                }
                let has_row = || match grid.marker {
                    Some(_) => self.tell("is_at_marked_row", &self.marking(grid)),
                    None => self.tell("has_next_row", &[!self.ask("grid_height", &[]), self.int(field.is_last.into())]),
                };
                code.as_long_as(has_row, || {
                    _ = self.tell(if grid.run_length { "take_encoded_rows" } else { "take_plain_row" }, &[])
                });
            }
        }
        let extents = stated.unwrap_or_else(|| {
            self.with_layers(vec![self.ask("grid_height", &[]), self.tell("grid_width", &[is_ragged])])
        });
        let (zero, filler) = match &grid.cells {
            GridCells::Symbols(_, alphabet) => {
                (0, if alphabet.symbols.contains(&' ') { LETTERS + ' ' as i64 } else { LAST_NONE })
            }
            _ => (LETTERS + '0' as i64, LAST_NONE),
        };
        let list = self.unfilled(item, self.volume(&extents));
        self.tell("fill_grid", &[list, extents[extents.len() - 1], self.int(zero), self.int(filler)]);
        (extents, self.made(&Type::list(item.clone()), list))
    }

    fn read_stated_words(&self, word: &Format, item: &Type, extents: &[Int<'b>], field: Field) -> Val<'b> {
        let (cells, columns) = (self.volume(extents), extents[extents.len() - 1]);
        self.tell("end_line", &[]);
        let (Format::Among(values), Type::Int) = (word, item) else {
            return self.filled(item, cells, |_| self.read(word, item, field));
        };
        let is_joined = self.tell("has_joined_digits", &[columns, cells]);
        self.filled(item, cells, |_| {
            let read = |reader| move || Val::int(self.tell(reader, &[]));
            self.allowed_number(
                self.either(is_joined, item, read("read_digit"), read("read_number")).word(),
                values.as_ref(),
                field,
            )
        })
    }

    fn read_rows_of_words(&self, word: &Format, item: &Type, field: Field) -> (Vec<Int<'b>>, Val<'b>) {
        let (code, values, [rows, columns]) =
            (self.code, self.empty_list(item), [(); 2].map(|()| self.code.variable(0)));
        self.tell("end_line", &[]);
        let read_row = || {
            code.as_long_as(|| !self.ask("is_at_line_end", &[]), || self.push(&values, self.read(word, item, field)));
            columns.set(rows.select(columns, values.word().load(LENGTH)));
            rows.set(rows + 1);
            self.expect(values.word().load(LENGTH).is(rows * columns), field);
            self.tell("end_line", &[]);
        };
        code.as_long_as(|| self.tell("has_next_row", &[!rows, self.int(field.is_last.into())]), read_row);
        (self.with_layers(vec![rows, columns]), values)
    }

    /// If this constant is a grid with thin walls: for each orthogonal direction, the cells that are open on that side.
    pub(super) fn exits_of(&self, at: usize) -> Option<Place> {
        let is_picture = |step: &Setup| matches!(step, Setup::Read { constant, format: Format::Grid(grid), .. } if *constant == at && grid.thin_walls);
        let name = format!("{} exits", self.spec.constants[at].0);
        self.spec
            .setup
            .iter()
            .any(is_picture)
            .then(|| self.keyed_global(format!("exits {at}"), &name, &Type::list(Type::region())))
    }

    pub(super) fn note_exits(&self, at: usize) {
        let Some(place) = self.exits_of(at) else { return };
        let (extents, steps) = (self.grid_parts(&self.global(&self.place_of_constant(at))).0, self.steps(None));
        let exits = self.filled(&Type::region(), self.int(Point::ORTHOGONAL.len() as i64), |side| {
            let (open, step) = (self.empty_region(), self.item_at(steps.word(), &Type::Dir, side));
            self.code.count(0, self.volume(&extents), |number| {
                let cell = self.numbered_cell(number, &extents);
                let [y, x] =
                    [2, 1].map(|back| self.shapes.axes - back).map(|axis| cell.words[axis] * 2 + 1 + step.words[axis]);
                self.code.when(self.ask("is_open_at", &[y, x]), || self.put_cell(&open, &cell, true));
            });
            open
        });
        self.set_global(&place, exits);
    }
}
