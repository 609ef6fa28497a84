//! The built-ins on collections, item by item.

use super::lists::guarded_list;
use super::symbolic::{Kind, Slice, Sym};
use super::{Emits, Lowered, Merges, Stop, Values};
use crate::codegen::ir::V;
use crate::lang::{Op, Value};
use crate::model::domain::Form;

impl Values<'_> {
    /// `None` if there is no rule for this operation on a collection.
    pub fn on_lists(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let list = guarded_list;
        Ok(Some(match (op, operands) {
            (Op::Field(at), [Sym::Items(_, fields)]) => fields.get(at).cloned().ok_or(Stop::Unreachable)?,
            (Op::Count, [Sym::Array(array)]) => Sym::Known(Value::Int(array.length as i64)),
            (Op::Count, [Sym::Sparse(Some(length), _) | Sym::Slice(Slice { length, .. })]) => self.int_sym(*length),
            (Op::Count, [Sym::Patched(patched)]) => Sym::Known(Value::Int(patched.items.len() as i64)),
            (Op::Count, [items]) => {
                let tests: Vec<V> = self.guarded_items(items)?.into_iter().map(|(is_there, _)| is_there).collect();
                let count = self.code.count(&tests);
                self.int_sym(count)
            }
            (Op::IsEmpty, [items]) => {
                let count = self.apply(Op::Count, std::slice::from_ref(items))?;
                self.apply(Op::Eq, &[count, Sym::Known(Value::Int(0))])?
            }
            (Op::Extent(_) | Op::CellsOf, [grid]) if let Kind::Sequence(form @ Form::Grid(size)) = grid.kind() => {
                self.apply(op, &[Sym::Known(form.build(vec![Value::None; size.cells()]))])?
            }
            (Op::Class, [grid, symbols])
                if let Some(size) = self
                    .board
                    .map(|board| board.size)
                    .filter(|&size| grid.kind() == Kind::Sequence(Form::Grid(size))) =>
            {
                let items = self.guarded_items(grid)?.into_iter().enumerate();
                let cells = items.map(|(at, (_, item))| {
                    Ok((self.contains(symbols, &item)?, Sym::Known(Value::Cell(size.cell(at)))))
                });
                let cells = list(cells.collect::<Lowered<_>>()?);
                self.set_of(&cells)?
            }
            (Op::List, [items @ (Sym::Sparse(..) | Sym::Slice(Slice { form: Form::List, .. }))]) => items.clone(),
            (Op::List, [items]) => list(self.guarded_items(items)?),
            (Op::Reversed, [items]) if items.kind() != Kind::Opaque => {
                list(self.guarded_items(items)?.into_iter().rev().collect())
            }
            (Op::Gather, [items, keys]) => {
                let mut gathered = Vec::new();
                for (is_there, key) in self.guarded_items(keys)? {
                    gathered.extend(
                        self.under(is_there, |this| this.apply(Op::Index, &[items.clone(), key]))?
                            .map(|item| (is_there, item)),
                    );
                }
                list(gathered)
            }
            (Op::Flatten, [groups]) => {
                let mut all = Vec::new();
                for (is_there, group) in self.guarded_items(groups)? {
                    let (is_some, Some(group)) = self.optional(&group)? else { continue };
                    let counts = self.code.and(is_there, is_some);
                    let items = self.under(counts, |this| this.guarded_items(&group))?.unwrap_or_default();
                    all.extend(items.into_iter().map(|(test, item)| (self.code.and(counts, test), item)));
                }
                list(all)
            }
            (Op::Slice, [items, start, end]) if items.kind() != Kind::Opaque => {
                let (start, end) = (self.int(start)?, self.int(end)?);
                self.sliced(items, start, end)?
            }
            (Op::Add, [a, b]) if a.kind() != Kind::Opaque => self.concatenated(a, b)?,
            (Op::Rotated, [items, by]) if items.kind() != Kind::Opaque => {
                let ((length, items), by) = (self.dense(items)?, self.int(by)?);
                let divisor = self.code.max(length, 1);
                let (places, mut turned) = (self.code.divided(by, divisor)?.1, Vec::new());
                for at in 0..items.len() as i64 {
                    let back = self.code.sub(at, places);
                    let (wraps, wrapped) = (self.code.lt(back, 0), self.code.add(back, length));
                    let index = self.code.select(wraps, wrapped, back);
                    turned.push(self.nth(&items, index)?);
                }
                self.sequence(Form::List, length, turned)
            }
            (Op::First | Op::Last, [Sym::Slice(slice)]) => {
                let index = if op == Op::First { V::ZERO } else { self.code.sub(slice.length, 1) };
                let is_some = self.code.lt(0, slice.length);
                self.item_of(slice, index).and_then(|item| self.maybe(is_some, item))?
            }
            (Op::Last, [items @ Sym::Sparse(Some(_), _)]) => {
                let (length, items) = self.dense(items)?;
                let (index, is_some) = (self.code.sub(length, 1), self.code.lt(0, length));
                self.nth(&items, index).and_then(|last| self.maybe(is_some, last))?
            }
            (Op::First | Op::Last, [items]) => {
                let mut items = self.guarded_items(items)?;
                if op == Op::Last {
                    items.reverse();
                }
                self.first_of(items)?
            }
            (Op::Find, [Sym::Known(items @ Value::List(_)), wanted])
                if !self.has_few_values(wanted)
                    && let Some((is_found, position)) = self.position_among(wanted, items)? =>
            {
                self.maybe(is_found, Sym::Int(position))?
            }
            (Op::Find, [items, wanted]) if let Kind::Sequence(form) = items.kind() => {
                let (length, dense) = self.dense(items)?;
                let dense = (0i64..).zip(dense).map(|(at, item)| (self.code.lt(at, length), item)).collect();
                let key = |at: usize| {
                    if let Form::Grid(size) = form { Value::Cell(size.cell(at)) } else { Value::Int(at as i64) }
                };
                let tests = self.matches(dense, wanted)?;
                self.first_of(tests.into_iter().enumerate().map(|(at, test)| (test, Sym::Known(key(at)))).collect())?
            }
            (Op::IsDistinct, [items]) => {
                let (items, mut clashes) = (self.guarded_items(items)?, Vec::new());
                for (at, (is_there, item)) in items.iter().enumerate() {
                    let tests = self.matches(items[..at].to_vec(), item)?;
                    let clash = self.code.any(&tests);
                    clashes.push(self.code.and(*is_there, clash));
                }
                let clash = self.code.any(&clashes);
                let is_distinct = self.code.not(clash);
                self.bool_sym(is_distinct)
            }
            (Op::Sorted, [items]) => {
                let (length, mut items) = self.dense(items)?;
                if items.iter().any(Sym::may_be_none) {
                    return Ok(None);
                }
                for (next, at) in (1..items.len()).flat_map(|next| (1..=next).rev().map(move |at| (next, at))) {
                    let (pair, is_there) =
                        ([items[at - 1].clone(), items[at].clone()], self.code.lt(next as i64, length));
                    for (place, op) in [Op::Min, Op::Max].into_iter().enumerate() {
                        items[at - 1 + place] =
                            self.either(is_there, |this| this.apply(op, &pair), |_| Ok(pair[place].clone()))?;
                    }
                }
                self.sequence(Form::List, length, items)
            }
            _ => return self.regrouped(op, operands),
        }))
    }
}
