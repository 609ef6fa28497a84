//! Picks the rule for one operation: a table if there is one index, else its structure, else a table over all indices.

use super::symbolic::{Frame, Kind, Sym};
use super::{Emits, Lowered, Merges, Values, unsupported};
use crate::codegen::ir::{Binary, V};
use crate::lang::{Op, Point, Value};
use crate::model::domain::Form;

/// On a larger board, a test of one of several regions reads one word of it, and not all.
const MAX_PICKED_CELLS: usize = 256;
/// A fixed collection of up to this many items is searched by comparing with each.
const MAX_COMPARED: usize = 4;

impl Values<'_> {
    pub fn apply(&mut self, op: Op, operands: &[Sym]) -> Lowered {
        self.code.check_size()?;
        if let Some(operands) = self.with_words(op, operands) {
            return self.apply(op, &operands);
        } else if let (Op::Index, [Sym::Known(table @ Value::Table(_)), key @ Sym::Pick(..)]) = (op, operands)
            && let Some(entry) = self.entry_of(table, key)?
        {
            return Ok(entry);
        } else if let Some(result) = self.apply_listed(op, operands) {
            return result;
        }
        let test = match (op, operands) {
            (Op::MakeList, _) => return Ok(Sym::Items(Form::List, operands.into())),
            (Op::MakeRecord, _) => return Ok(Sym::Items(Form::Record, operands.into())),
            (Op::Copies, [item, count]) => return self.copies_of(item, count),
            (Op::Eq, [a, b]) => self.equal(a, b)?,
            (Op::In, [item, collection]) => self.contains(collection, item)?,
            (Op::Region, [shapes]) if shapes.may_be_none() => {
                let (is_some, Some(shapes)) = self.optional(shapes)? else { return self.apply(op, &[Sym::NONE]) };
                return self.either(is_some, |this| this.apply(op, &[shapes]), |this| this.apply(op, &[Sym::NONE]));
            }
            (Op::Format, _) => {
                let parts = operands.iter().map(|part| (V::ONE, part.clone())).collect();
                return match self.jointly(operands) {
                    Ok(joint) => self.apply_jointly(op, &joint),
                    Err(_) => self.written(parts, ""),
                };
            }
            (Op::Compact, _) => return self.apply_jointly(op, operands),
            _ => {
                // These alone may take `none`, as their last operand.
                let lenient = usize::from(matches!(op, Op::Insert | Op::Remove | Op::Find));
                let (strict, rest) = operands.split_at(operands.len() - lenient);
                let mut operands = strict.iter().map(|operand| self.present(operand)).collect::<Lowered<Vec<_>>>()?;
                operands.extend_from_slice(rest);
                return self.by_structure(op, &operands)?.map_or_else(|| self.apply_jointly(op, &operands), Ok);
            }
        };
        Ok(self.bool_sym(test))
    }

    pub fn apply_jointly(&mut self, op: Op, operands: &[Sym]) -> Lowered {
        let joint = self.jointly(operands)?;
        self.apply_listed(op, &joint).unwrap_or(unsupported("this operation cannot be compiled"))
    }

    fn by_structure(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let kind = operands[0].kind();
        let test = match (op, kind, operands) {
            (Op::Index, _, [collection, key]) => return self.index(collection, key).map(Some),
            (Op::Join, Kind::Sequence(Form::List), [list]) => return self.joined(list, "").map(Some),
            (Op::Join, Kind::Sequence(Form::List), [list, Sym::Known(Value::Text(between))]) => {
                return self.joined(list, between).map(Some);
            }
            (_, Kind::Opaque, [Sym::Word(_), ..] | [_, Sym::Word(_)]) => return self.on_words(op, operands),
            (_, _, [Sym::Table(_), ..]) => return self.on_tables(op, operands),
            (Op::Cell | Op::Dir, ..) => return self.point_from(op, operands).map(Some),
            (Op::Ray, _, [from, step, through]) if !operands.iter().all(Sym::is_listed) => {
                return self.ray(from, step, through).map(Some);
            }
            (Op::Set, _, [items]) => return self.set_of(items).map(Some),
            (Op::Region, ..) => return self.on_sets(op, operands),
            (Op::Range, _, [first, last]) => return self.range_list(first, last).map(Some),
            (Op::Lt | Op::Le, _, [a, b]) => self.precedes(a, b, op == Op::Le)?,
            (Op::Within, _, [part, whole]) => self.within(part, whole)?,
            (Op::One, _, [_]) => {
                let count = self.apply(Op::Count, operands).and_then(|count| self.int(&count))?;
                self.code.ensure_between(count, 1, 1)?;
                return self.apply(Op::First, operands).map(Some);
            }
            (Op::Int, Kind::Bool, [truth]) => return self.scalar(truth).map(|number| Some(Sym::Int(number))),
            (Op::Int, Kind::Sequence(_), [Sym::Items(..) | Sym::Array(_) | Sym::Sparse(..)]) => {
                return self.spelled(&operands[0]).map(Some);
            }
            (Op::Not, Kind::Bool, [truth]) => self.scalar(truth).map(|truth| self.code.not(truth))?,
            (Op::And | Op::Or | Op::Xor, Kind::Bool, [a, b]) => {
                let (a, b) = (self.scalar(a)?, self.scalar(b)?);
                self.code.binary(
                    if op == Op::And {
                        Binary::And
                    } else if op == Op::Or {
                        Binary::Or
                    } else {
                        Binary::Xor
                    },
                    a,
                    b,
                )
            }
            (_, Kind::Int, _) if operands.iter().all(|operand| operand.kind() == Kind::Int) => {
                return self.on_ints(op, operands);
            }
            (Op::Min | Op::Max, _, [first, rest @ ..]) => {
                let better = |best: Sym, next: &Sym| {
                    let is_less = self.precedes(next, &best, false)?;
                    if op == Op::Min { self.merge(is_less, next, &best) } else { self.merge(is_less, &best, next) }
                };
                return rest.iter().try_fold(first.clone(), better).map(Some);
            }
            _ => {
                let result = match kind {
                    Kind::Cell | Kind::Dir | Kind::Piece => self.on_points(op, operands)?,
                    Kind::Set => self.on_sets(op, operands)?,
                    _ => None,
                };
                let is_collection = matches!(kind, Kind::Sequence(_) | Kind::Set | Kind::Piece);
                return if result.is_none() && is_collection { self.on_lists(op, operands) } else { Ok(result) };
            }
        };
        Ok(Some(self.bool_sym(test)))
    }

    fn copies_of(&mut self, item: &Sym, count: &Sym) -> Lowered {
        let count = self.int(count)?;
        self.code.ensure_between(count, 0, i64::MAX)?;
        match self.code.bounds(count).1 {
            most @ 0..=1024 => Ok(self.sequence(Form::List, count, vec![item.clone(); most as usize])),
            _ => unsupported("this list may be too long"),
        }
    }

    pub fn range_list(&mut self, first: &Sym, last: &Sym) -> Lowered {
        let (first, last) = (self.int(first)?, self.int(last)?);
        let span = self.code.checked(Binary::Sub, last, first)?;
        let most @ ..256 = self.code.bounds(span).1 else { return unsupported("this list may be too long") };
        let length = self.code.max(span, -1);
        let length = self.code.add(length, 1);
        let items = (0..=most).map(|at| self.code.add(first, at)).collect::<Vec<_>>();
        let items = items.into_iter().map(|number| self.int_sym(number)).collect();
        Ok(self.sequence(Form::List, length, items))
    }

    pub fn contains(&mut self, collection: &Sym, item: &Sym) -> Lowered<V> {
        if let Some(result) = self.apply_listed(Op::In, &[item.clone(), collection.clone()]) {
            return self.scalar(&result?);
        }
        let collection = self.present(collection)?;
        let few = |this: &Self, value: &Value| {
            this.machine.context.items(value).is_ok_and(|mut items| items.nth(MAX_COMPARED).is_none())
        };
        match (&collection, item, self.board) {
            (Sym::Bits(frame, words), ..) => return self.has_member(frame, words, item),
            (Sym::Word(_), ..) | (Sym::Known(Value::Text(_)), Sym::Word(_), _)
                if let Ok(has) = self.has_part(&collection, item) =>
            {
                return Ok(has);
            }
            (Sym::Known(Value::Text(_)), ..) => {}
            (Sym::Table(entries), ..) => return self.contains(&Self::table_keys(entries), item),
            (Sym::Entries(list), ..) => {
                return self.given_entry(list, item).and_then(|entry| Ok(self.optional(&entry)?.0));
            }
            (Sym::Known(set @ Value::Region(region)), Sym::Cell(_), Some(board))
                if !few(self, set) || self.code.is_shared() =>
            {
                return self.in_region(item, region, board);
            }
            (Sym::Known(Value::Region(_)), Sym::Maybe(is_some, cell), _) => {
                let inside = self.contains(&collection, cell)?;
                return Ok(self.code.and(*is_some, inside));
            }
            (Sym::Pick(..), ..) if collection.kind() == Kind::Set => {
                let frame = self.frame_for(&[&collection])?;
                if let (Sym::Pick(code, choices), Frame::Board, Some(board)) = (&collection, &frame, self.board)
                    && board.size.cells() > MAX_PICKED_CELLS
                {
                    return self.in_picked_region(item, *code, &choices.values, board.size.cells());
                }
                return self.bits(&collection, &frame).and_then(|words| self.has_member(&frame, &words, item));
            }
            (Sym::Known(value @ (Value::List(_) | Value::Set(_) | Value::Table(_))), ..)
                if (!few(self, value) || matches!(value, Value::Table(_)))
                    && !self.has_few_values(item)
                    && let (is_some, Some(item)) = self.optional(item)?
                    && let Some((is_found, _)) = self.position_among(&item, value)? =>
            {
                return Ok(self.code.and(is_some, is_found));
            }
            (Sym::Slice(slice), ..) if self.code.bounds(slice.length).1 > MAX_COMPARED as i64 => {
                return self.slice_has(slice, item);
            }
            _ if collection.kind() == Kind::Opaque => {}
            (Sym::Known(value), ..) if !few(self, value) && self.listed(item).is_ok() => {}
            _ => {
                let tests = self.guarded_items(&collection).and_then(|items| self.matches(items, item))?;
                return Ok(self.code.any(&tests));
            }
        }
        self.apply_jointly(Op::In, &[item.clone(), collection]).and_then(|result| self.scalar(&result))
    }

    fn within(&mut self, part: &Sym, whole: &Sym) -> Lowered<V> {
        match (part, whole) {
            (Sym::Bits(..), _) if whole.kind() == Kind::Set => return self.is_subset(part, whole),
            (Sym::Known(_) | Sym::Pick(..), Sym::Bits(..)) => return self.is_subset(part, whole),
            (_, Sym::Known(Value::Region(region))) if let Some(test) = self.fits_within(part, region)? => {
                return Ok(test);
            }
            (Sym::Known(_), Sym::Piece(shape, at)) if !self.board.is_some_and(|board| board.wraps_at_all()) => {
                let cell = |(_, cell): &(V, Sym)| cell.candidates().next()?.as_cell();
                if let Some(cells) = self.guarded_items(part)?.iter().map(cell).collect::<Option<Vec<Point>>>() {
                    return self.covers(shape, *at, &cells);
                }
            }
            _ => {}
        }
        let mut tests = Vec::new();
        for (is_there, item) in self.guarded_items(part)? {
            let inside = self.under(is_there, |this| this.contains(whole, &item))?.unwrap_or(V::ONE);
            tests.push(self.code.select(is_there, inside, V::ONE));
            self.code.check_size()?;
        }
        Ok(self.code.all(&tests))
    }
}
