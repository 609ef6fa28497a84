//! Operations on any collection: lists, sets, regions, tables, grids, pieces and text.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::record;
use crate::codegen::middle::{Binary, Int};
use crate::lang::{MAX_ITEMS, Op, Type, Value};

impl<'b> Lowerer<'b> {
    /// `body` is written once. It fails if the collection is `none`.
    pub fn each(&self, items: &Val<'b>, body: impl FnOnce(Val<'b>)) {
        // One instance of each loop serves every body, which keeps the engine's own code small.
        let mut body = Some(body);
        self.each_item(&self.present(items), &mut |item| body.take().into_iter().for_each(|body| body(item.clone())));
    }

    fn each_item(&self, items: &Val<'b>, body: &mut dyn FnMut(Val<'b>)) {
        match &items.ty {
            Type::List(item) => self.each_in_list(items.word(), item, body),
            Type::Set(_) if self.shapes.is_region(&items.ty) => self.each_cell(items, body),
            Type::Set(_) => self.each_member(items, body),
            Type::Table(..) => self.each_member(items, |entry| body(self.parts(&entry).remove(0))),
            Type::Text => self.each_item(&self.letters(items), &mut |letter| body(Val { is_some: true, ..letter })),
            Type::Grid(..) => self.each_item(&self.grid_parts(items).1, body),
            Type::Piece => self.each_of_piece(items, body),
            _ => self.code.fail(),
        }
    }

    pub fn listed(&self, items: &Val<'b>) -> Val<'b> {
        let items = &self.present(items);
        match items.ty {
            Type::List(_) => items.clone(),
            Type::Text => self.letters(items),
            Type::Grid(..) => self.grid_parts(items).1,
            _ => self.mapped(items, &items.item(), |item| item),
        }
    }

    pub fn count_of(&self, items: &Val<'b>) -> Int<'b> {
        let items = &self.present(items);
        match items.ty {
            Type::Set(_) if self.shapes.is_region(&items.ty) => self.count_cells(items),
            Type::Set(_) | Type::Table(..) => items.words[1],
            Type::Piece => items.words[1].load(LENGTH),
            _ => self.listed(items).word().load(LENGTH),
        }
    }

    pub fn is_empty(&self, items: &Val<'b>) -> Int<'b> {
        !if self.shapes.is_region(&items.ty) { self.any(items, |_| self.int(1)) } else { self.count_of(items) }
    }

    pub fn any(&self, items: &Val<'b>, test: impl FnOnce(Val<'b>) -> Int<'b>) -> Int<'b> {
        let found = self.code.variable(1);
        self.code.block(|done| {
            self.each(items, |item| self.code.leave_if(test(item), done));
            found.set(0);
        });
        found
    }

    /// A set or a table whose keys are of a type that this key has.
    fn keyed_for(&self, set: &Val<'b>, key: &Val<'b>) -> Val<'b> {
        let key = set.item().unify(&key.ty).unwrap_or_else(|| set.item()).into();
        self.coerced(
            &self.present(set),
            &match &set.ty {
                Type::Table(_, value) => Type::Table(key, value.clone()),
                _ => Type::Set(key),
            },
        )
    }

    pub fn contains(&self, items: &Val<'b>, item: &Val<'b>) -> Int<'b> {
        match items.ty {
            Type::Set(_) | Type::Table(..) => match self.keyed_for(items, item) {
                region if self.shapes.is_region(&region.ty) => self.has_cell(&region, &self.coerced(item, &Type::Cell)),
                set => self.find_member(&set, item).gt(0),
            },
            Type::Text if item.ty == Type::Text => {
                let found = self.code.variable(0);
                let as_letter = || found.set(self.any(items, |letter| letter.word().is(item.word())));
                self.code.either(item.word().lt(0), as_letter, || found.set(self.has_part(items, item)));
                found
            }
            _ => self.any(items, |own| self.equal(&own, item)),
        }
    }

    pub fn index(&self, items: &Val<'b>, index: &Val<'b>) -> Val<'b> {
        let item = &items.item();
        match &items.ty {
            Type::List(_) => self.load(self.checked_address(self.indexable(items), item, index.word()), item),
            Type::Text => self.index(&self.listed(items), index),
            Type::Grid(..) => self.item_at(self.grid_parts(items).1.word(), item, self.grid_index(items, index)),
            Type::Table(_, value) => {
                let (table, found) = (self.keyed_for(items, index), self.variables(&self.none(value)));
                let address = self.find_member(&table, index);
                self.code.when(address, || {
                    self.point_at(&found, &self.load(address + self.shapes.width(&table.item()), value))
                });
                found
            }
            _ => self.failure(item),
        }
    }

    fn end_item(&self, items: &Val<'b>, is_last: bool) -> Val<'b> {
        if self.shapes.member(&items.ty).is_some() {
            return self.end_member(items, is_last);
        }
        let found = self.variables(&self.none(&items.item()));
        if self.shapes.is_region(&items.ty) {
            self.any(items, |cell| {
                self.point_at(&found, &cell);
                self.int((!is_last).into())
            });
        } else {
            let list = self.listed(items).word();
            let at = if is_last { list.load(LENGTH) - 1 } else { self.int(0) };
            self.code.when(list.load(LENGTH), || self.point_at(&found, &self.item_at(list, &found.ty, at)));
        }
        found
    }

    /// For an operation that takes `none` in some place. `ty` is the checker's type of the result.
    pub fn on_any_values(&self, op: Op, operands: &[Val<'b>], ty: &Type) -> Option<Val<'b>> {
        let widest = |ty: Type| operands.iter().fold(ty, |ty, own| ty.unify(&own.ty).unwrap_or(ty));
        Some(match (op, operands) {
            (Op::Eq, [a, b]) => Val::bool(self.equal(a, b)),
            (Op::In, [item, items]) => Val::bool(self.contains(items, item)),
            (Op::Index, [items, index]) => self.index(items, index),
            (Op::MakeList, _) => self.list_of(&widest(ty.item()?), operands),
            (Op::MakeRecord, _) => {
                let own = record(operands.iter().map(|field| field.ty.clone()));
                self.joined(&ty.unify(&own).unwrap_or(own), operands)
            }
            (Op::Copies, [item, count]) => {
                let each = self.code.variable(1);
                if matches!(item.ty, Type::List(_)) {
                    self.code.when(!self.is_none(item), || each.set(item.word().load(LENGTH)));
                }
                self.code.ensure(count.word().checked(Binary::Mul, each).le(MAX_ITEMS as i64));
                self.filled(&item.ty, count.word(), |_| item.shared())
            }
            (Op::Insert | Op::Remove, [set, member]) => {
                let set = self.kept(self.keyed_for(set, member));
                self.put(&set, member, op == Op::Insert);
                set
            }
            (Op::Find, [items, item]) => self.find(items, item),
            (Op::Region, [shapes]) => self.region_of(shapes),
            (Op::CountOrder, [a, b]) => self.count_order(a, b),
            (Op::Rigid, [shape]) => self.piece_of(&self.literal(&Value::text(""), &Type::Text), self.covered(shape)),
            (Op::IsLine, [shape, length]) => Val::bool(self.is_line(shape, self.present(length).word())),
            (Op::Touching, [area]) => self.touching(area, self.int(1)),
            (Op::Touching, [area, least]) => self.touching(area, self.present(least).word()),
            (Op::Symmetries, [area]) => self.symmetries(&self.region_of(area).shared()),
            (Op::Pieces, [grid, area]) => self.pieces(grid, area),
            (Op::Compact, [value]) => self.compact(value),
            (Op::Shifted, [area, step]) => self.shifted(area, &self.present(&self.coerced(step, &Type::Dir))),
            (Op::Flood, _) => self.flood(operands, |_, _| {}),
            (Op::Distances, _) => {
                let grid = self.blank_grid(&Type::Int);
                self.flood(operands, |at, distance| (self.grid_parts(&grid).1.word() + at).store(0, distance));
                grid
            }
            _ => return None,
        })
    }

    pub fn find(&self, items: &Val<'b>, item: &Val<'b>) -> Val<'b> {
        let at = self.code.variable(-1);
        let is_there = self.any(items, |own| {
            at.set(at + 1);
            self.equal(&own, item)
        });
        let is_grid = matches!(items.ty, Type::Grid(..));
        let found = self.variables(&self.none(if is_grid { &Type::Cell } else { &Type::Int }));
        let place = || if is_grid { self.numbered_cell(at, &self.grid_parts(items).0) } else { Val::int(at) };
        self.code.when(is_there, || self.point_at(&found, &place()));
        found
    }

    /// The operands are not `none`.
    pub fn on_collections(&self, op: Op, operands: &[Val<'b>]) -> Option<Val<'b>> {
        let (first, last) = (operands.first()?, operands.last()?);
        let as_given = |list: Val<'b>| if first.ty == Type::Text { self.text_of(&list) } else { list };
        Some(match (op, &first.ty) {
            (Op::Lt, _) => Val::bool(self.less(first, last)),
            (Op::Le, _) => Val::bool(!self.less(last, first)),
            (Op::Min | Op::Max, _) => operands[1..].iter().fold(first.shared(), |best, next| {
                self.selected(if op == Op::Min { self.less(next, &best) } else { self.less(&best, next) }, next, &best)
            }),
            (Op::Field(at), Type::Record(_)) => self.parts(first).into_iter().nth(at)?,
            (Op::Count, _) => Val::int(self.count_of(first)),
            (Op::IsEmpty, _) => Val::bool(self.is_empty(first)),
            (Op::Within, _) if operands.iter().all(|own| self.shapes.is_region(&own.ty)) => {
                Val::bool(self.is_empty(&self.combined_regions(Op::Sub, first, last)))
            }
            (Op::Within, _) => Val::bool(!self.any(first, |item| !self.contains(last, &item))),
            (Op::And | Op::Or | Op::Xor | Op::Sub, Type::Set(_)) => self.set_algebra(op, first, last),
            (Op::Add, Type::List(_) | Type::Text) => {
                let (first, last) = self.unified(&self.listed(first), &self.listed(last));
                let all = self.kept(first);
                self.append(&all, &last);
                as_given(all)
            }
            (Op::Range, _) => {
                let length = last.word().checked(Binary::Sub, first.word()).checked(Binary::Add, 1).max(0);
                self.filled(&Type::Int, length, |at| Val::int(first.word() + at))
            }
            (Op::Gather, _) => {
                let item = if let Type::Table(_, value) = &first.ty { (**value).clone() } else { first.item() };
                self.mapped(last, &item, |index| self.index(first, &index))
            }
            (Op::Slice, _) => as_given(self.slice(&self.listed(first), operands[1].word(), last.word())),
            (Op::First | Op::Last | Op::One, _) => {
                self.code.ensure(if op == Op::One { self.count_of(first).is(1) } else { self.int(1) });
                self.end_item(first, op == Op::Last)
            }
            (Op::List, _) => self.listed(first),
            (Op::Set, _) => self.set_of(first),
            (Op::Sorted, _) => self.sorted(self.listed(first), &first.item()),
            (Op::Reversed | Op::Rotated, ty) if *ty != Type::Piece => {
                let (list, item) = (self.listed(first).word(), &first.item());
                let length = list.load(LENGTH);
                let from = |at: Int<'b>| match op {
                    Op::Reversed => length - at - 1,
                    _ => (at - last.word().modulo(length)).modulo(length),
                };
                as_given(self.filled(item, length, |at| self.item_at(list, item, from(at))))
            }
            (Op::IsDistinct, _) => {
                let sorted = self.sorted(self.listed(&first.shared()), &first.item());
                Val::bool(self.count_of(&self.without_repeats(sorted, &first.item())).is(self.count_of(first)))
            }
            (Op::Flatten, _) => {
                let all = self.empty_list(&first.item().item()?);
                self.each(first, |group| {
                    self.code.when(!self.is_none(&group), || self.append(&all, &self.listed(&group)))
                });
                all
            }
            (Op::Chunks, _) => {
                let (list, size) = (self.listed(first).shared(), last.word().min(MAX_ITEMS as i64));
                self.code.ensure(size.gt(0));
                let length = self.count_of(&list);
                self.filled(&list.ty, (length + size - 1) / size, |at| {
                    self.slice(&list, at * size, ((at + 1) * size).min(length))
                })
            }
            (Op::Join, _) => {
                let between = operands.get(1).cloned().unwrap_or_else(|| self.literal(&Value::text(""), &Type::Text));
                self.text_of(&self.written(|out| self.write_joined(out, first, &between)))
            }
            (Op::Class, Type::Grid(..)) => {
                self.cells_where(first, |value| !self.is_none(value) & self.contains(last, value))
            }
            (Op::CellsOf, Type::Grid(..)) => self.cells_where(first, |_| self.int(1)),
            (Op::Subsets, _) => self.subsets(first, operands.get(1)),
            (Op::Permutations, _) => self.permutations(first),
            (Op::Repeated, _) => self.repeats(first),
            (Op::Matching, _) if first.item().item() == Some(Type::Int) => self.matching(first),
            (Op::Keyed, _) => {
                let (keys, values) = (self.listed(last).shared(), self.listed(first).shared());
                let (entry, count) =
                    (record([keys.item(), values.item()]), self.count_of(&keys).min(self.count_of(&values)));
                let pair =
                    |at| self.joined(&entry, &[&keys, &values].map(|list| self.item_at(list.word(), &list.item(), at)));
                self.chunked(&Type::Table(keys.item().into(), values.item().into()), &self.filled(&entry, count, pair))
            }
            (Op::SortByKey | Op::Group | Op::MakeTable | Op::MakeGrid, Type::List(_)) => self.on_pairs(op, first)?,
            _ => return None,
        })
    }

    pub fn on_pairs(&self, op: Op, pairs: &Val<'b>) -> Option<Val<'b>> {
        if op == Op::MakeGrid && pairs.item() == Type::Unknown {
            return Some(self.blank_grid(&Type::Unknown));
        }
        let [key, value] = &self.shapes.parts(&pairs.item())?[..] else { return None };
        let second = |pair: &Val<'b>| self.parts(&self.present(pair)).remove(1);
        if op == Op::MakeGrid {
            let grid = self.blank_grid(value);
            self.each(pairs, |pair| self.assign_item(&grid, &self.parts(&self.present(&pair))[0], second(&pair)));
            return Some(grid);
        }
        let sorted = self.sorted(pairs.clone(), key);
        let (ty, members) = match op {
            Op::SortByKey => return Some(self.mapped(&sorted, value, |pair| second(&pair))),
            Op::MakeTable => (value.clone(), self.without_repeats(sorted.clone(), key)),
            _ => (Type::list(value.clone()), self.groups(&sorted, key, value)),
        };
        self.clear(&sorted);
        let table = self.chunked(&Type::Table(key.clone().into(), ty.into()), &members);
        self.clear(&members);
        Some(table)
    }

    /// Each key of the sorted pairs, with the list of its values.
    pub fn groups(&self, pairs: &Val<'b>, key: &Type, value: &Type) -> Val<'b> {
        let (code, entry) = (self.code, record([key.clone(), Type::list(value.clone())]));
        let (groups, first, length) = (self.empty_list(&entry), code.variable(0), self.count_of(pairs));
        let part = |at, field: usize| self.parts(&self.item_at(pairs.word(), &pairs.item(), at)).remove(field);
        code.count(1, length + 1, |end| {
            let is_over = code.variable(end.is(length));
            code.when(!is_over, || is_over.set(!self.equal(&part(first, 0), &part(end, 0))));
            code.when(is_over, || {
                let values = self.filled(value, end - first, |at| part(first + at, 1));
                self.push(&groups, self.joined(&entry, &[part(first, 0), values]));
                first.set(end);
            });
        });
        groups
    }

    fn set_algebra(&self, op: Op, a: &Val<'b>, b: &Val<'b>) -> Val<'b> {
        let (a, b) = self.unified(&a.shared(), &b.shared());
        if self.shapes.is_region(&a.ty) {
            return self.combined_regions(op, &a, &b);
        }
        let members = self.empty_list(&a.item());
        let keep = |from: &Val<'b>, other: &Val<'b>, if_shared: Option<bool>| {
            self.each(from, |member| {
                let is_kept =
                    if_shared.map_or(self.int(1), |wanted| self.contains(other, &member).is(i64::from(wanted)));
                self.code.when(is_kept, || self.push(&members, member.clone()));
            });
        };
        keep(&a, &b, (op != Op::Or).then_some(op == Op::And));
        if matches!(op, Op::Or | Op::Xor) {
            keep(&b, &a, Some(false));
        }
        self.chunked(&a.ty, &self.sorted(members, &a.item()))
    }
}
