//! Operations on lists, sets, tables and text.

use super::items::count;
use super::{Context, Evaluated, fault, unfit};
use crate::check::code::Op;
use crate::source::{counted, shortened};
use crate::value::Value::{self, Bool, Int, List, Region, Set, Text};
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::Arc;

pub fn position(index: &Value, length: usize) -> Evaluated<usize> {
    match index {
        Int(at) if (0..length as i64).contains(at) => Ok(*at as usize),
        Int(at) => fault(format!("there is no index {at} in {}", counted(length, "item"))),
        _ => unfit(&[index]),
    }
}

pub fn stretch(start: &Value, end: &Value, length: usize) -> Evaluated<Range<usize>> {
    match (start, end) {
        (Int(start), Int(end)) if 0 <= *start && start <= end && *end <= length as i64 => {
            Ok(*start as usize..*end as usize)
        }
        (Int(start), Int(end)) => fault(format!("there is no slice {start}..{end} in {}", counted(length, "item"))),
        _ => unfit(&[start, end]),
    }
}

impl Context<'_> {
    pub fn contains(&self, collection: &Value, item: &Value) -> Evaluated<bool> {
        Ok(match (collection, item) {
            (Region(region), _) => item.as_cell().is_some_and(|cell| region.contains(cell)),
            (Set(members), _) => members.binary_search(item).is_ok(),
            (List(items), _) => items.contains(item),
            (Value::Table(entries), _) => entries.binary_search_by(|(key, _)| key.cmp(item)).is_ok(),
            (Text(text), Text(part)) => text.contains(&**part),
            (Value::Piece(piece), _) => piece.cells(self.board).any(|cell| Some(cell) == item.as_cell()),
            _ => self.items(collection)?.any(|other| other == *item),
        })
    }

    pub fn index(&self, collection: &Value, index: &Value) -> Evaluated {
        Ok(match (collection, index) {
            (List(items), _) => items[position(index, items.len())?].clone(),
            (Text(text), _) => {
                text.chars().nth(position(index, count(collection)?)?).map_or(Value::None, Value::symbol)
            }
            (Value::Grid(grid), _) => grid.at(super::regions::cell_position(index, grid.size)?).clone(),
            (Value::Table(entries), _) => {
                entries.binary_search_by(|(key, _)| key.cmp(index)).map_or(Value::None, |at| entries[at].1.clone())
            }
            _ => return unfit(&[collection, index]),
        })
    }

    /// Takes the set by value, so that one with no other owner is changed where it is.
    pub fn with_member(&self, set: Value, member: &Value, present: bool) -> Evaluated {
        match (set, member) {
            (set @ (Set(_) | Region(_)), Value::None) => Ok(set),
            (Region(mut region), Value::Cell(cell)) => {
                Arc::make_mut(&mut region).put(*cell, present);
                Ok(if present { Region(region) } else { Value::region(region) })
            }
            (Set(members), _) if members.is_empty() && present => Ok(Value::set(vec![member.clone()], self.board)),
            (Set(mut members), _) => {
                match (members.binary_search(member), present) {
                    (Err(at), true) => Arc::make_mut(&mut members).insert(at, member.clone()),
                    (Ok(at), false) => drop(Arc::make_mut(&mut members).remove(at)),
                    _ => {}
                }
                Ok(Set(members))
            }
            (other, _) => unfit(&[&other, member]),
        }
    }

    pub(super) fn on_collections(&self, op: Op, operands: &[&Value]) -> Evaluated {
        let as_text = |letters: Value| self.apply(Op::Join, &[&letters]);
        let reordered = |items: &Value, reorder: &dyn Fn(&mut Vec<Value>)| {
            let mut items = self.listed(items)?;
            reorder(&mut items);
            Evaluated::Ok(List(Arc::new(items)))
        };
        Ok(match (op, operands) {
            (Op::Count, [items]) => Int(count(items)? as i64),
            (Op::IsEmpty, [Region(_)]) => Bool(false),
            (Op::IsEmpty, [items]) => Bool(count(items)? == 0),
            (Op::Within, [Region(part), Region(whole)]) => Bool(part.is_subset(whole)),
            (Op::Within, [part, whole]) if whole.is_some() => {
                Bool(self.items(part)?.all(|item| self.contains(whole, &item).unwrap_or(false)))
            }
            (Op::Insert | Op::Remove, [set, member]) => self.with_member((*set).clone(), member, op == Op::Insert)?,
            (Op::And | Op::Or | Op::Xor | Op::Sub, [a @ (Set(_) | Region(_)), b @ (Set(_) | Region(_))]) => {
                self.set_algebra(op, a, b)?
            }
            (Op::Add, [List(a), List(b)]) => {
                self.room_for(a.len() + b.len())?;
                Value::list(a.iter().chain(b.iter()).cloned())
            }
            (Op::Add, [Text(_), Text(_)]) => self.apply(Op::Format, operands)?,
            (Op::Range, [Int(first), Int(last)]) => {
                self.room_for(last.saturating_sub(*first).saturating_add(1).max(0) as usize)?;
                Value::list((*first..=*last).map(Int))
            }
            (Op::Copies, [_, Int(copies @ ..0)]) => return fault(format!("a list cannot have {copies} items")),
            (Op::Copies, [item, Int(copies)]) => {
                self.room_for(*copies as usize)?;
                List(Arc::new(vec![(*item).clone(); *copies as usize]))
            }
            (Op::Gather, [items, indices]) => {
                self.room_for(count(indices)?)?;
                List(Arc::new(self.items(indices)?.map(|index| self.index(items, &index)).collect::<Evaluated<_>>()?))
            }
            (Op::Slice, [List(items), start, end]) => {
                Value::list(items[stretch(start, end, items.len())?].iter().cloned())
            }
            (Op::Slice, [Text(text), start, end]) => {
                let range = stretch(start, end, text.chars().count())?;
                Value::text(&text.chars().skip(range.start).take(range.len()).collect::<String>())
            }
            (Op::First, [items]) => self.items(items)?.next().unwrap_or_default(),
            (Op::Last, [Region(region)]) => region.last().map_or(Value::None, Value::Cell),
            (Op::Last, [List(items)]) => items.last().cloned().unwrap_or_default(),
            (Op::Last, [items]) => self.items(items)?.last().unwrap_or_default(),
            (Op::One, [items]) => match count(items)? {
                1 => self.apply(Op::First, operands)?,
                other => return fault(format!("expected exactly one, but there are {other}")),
            },
            (Op::Find, [Value::Grid(grid), item]) => {
                grid.values().position(|other| other == *item).map_or(Value::None, |at| Value::Cell(grid.size.cell(at)))
            }
            (Op::Find, [items, item]) => {
                self.items(items)?.position(|other| other == **item).map_or(Value::None, |at| Int(at as i64))
            }
            (Op::List, [items @ List(_)]) | (Op::Set, [items @ (Set(_) | Region(_))]) => (*items).clone(),
            (Op::List, [items]) => List(Arc::new(self.listed(items)?)),
            (Op::Set, [items]) => Value::set(self.listed(items)?, self.board),
            (Op::Sorted, [items]) => reordered(items, &|items| items.sort())?,
            (Op::Reversed, [Text(text)]) => Value::text(&text.chars().rev().collect::<String>()),
            (Op::Reversed, [items]) => reordered(items, &|items| items.reverse())?,
            (Op::Rotated, [word @ Text(_), by]) => as_text(self.apply(op, &[&self.apply(Op::List, &[word])?, by])?)?,
            (Op::Rotated, [items, Int(by)]) => reordered(items, &|items| {
                let places = by.checked_rem_euclid(items.len() as i64).unwrap_or(0);
                items.rotate_right(places as usize);
            })?,
            (Op::SortByKey, [pairs]) => {
                let mut pairs = self.pairs(pairs)?;
                pairs.sort_by(|a, b| a.0.cmp(&b.0));
                Value::list(pairs.into_iter().map(|(_, item)| item))
            }
            (Op::MakeTable, [pairs]) => {
                let mut entries = self.pairs(pairs)?;
                entries.sort();
                entries.dedup();
                if let Some(twice) = entries.windows(2).find(|two| two[0].0 == two[1].0) {
                    return fault(format!(
                        "the table has two values for the key {}",
                        shortened(&twice[0].0.brief(), 60)
                    ));
                }
                Value::Table(Arc::new(entries))
            }
            (Op::Flatten, [groups]) => {
                let mut all = Vec::new();
                for group in self.items(groups)?.filter(Value::is_some) {
                    self.room_for(all.len() + count(&group)?)?;
                    all.extend(self.items(&group)?);
                }
                List(Arc::new(all))
            }
            (Op::Chunks, [_, Int(size @ ..=0)]) => return fault(format!("a chunk cannot have {size} items")),
            (Op::Chunks, [items, Int(size)]) => {
                Value::list(self.listed(items)?.chunks(*size as usize).map(|chunk| Value::list(chunk.iter().cloned())))
            }
            (Op::Subsets, [items, sizes @ ..]) => self.subsets(items, sizes.first().copied())?,
            (Op::Permutations, [items]) => self.permutations(self.listed(items)?)?,
            (Op::IsDistinct, [items]) => Bool(self.repeats(items)?.is_empty()),
            (Op::Repeated, [items]) => Value::list(self.repeats(items)?.into_iter().map(|at| match items {
                Value::Grid(grid) => Value::Cell(grid.size.cell(at)),
                _ => Int(at as i64),
            })),
            (Op::Matching, [costs]) => self.matching(costs)?,
            _ => return self.on_regions(op, operands),
        })
    }

    pub(super) fn pairs(&self, records: &Value) -> Evaluated<Vec<(Value, Value)>> {
        let pair = |record: Value| match record.as_slice() {
            Some([first, second]) => Ok((first.clone(), second.clone())),
            _ => unfit(&[&record]),
        };
        self.items(records)?.map(pair).collect()
    }

    fn repeats(&self, items: &Value) -> Evaluated<Vec<usize>> {
        let mut seen = FxHashSet::default();
        Ok(self
            .listed(items)?
            .into_iter()
            .enumerate()
            .filter_map(|(at, item)| (!seen.insert(item)).then_some(at))
            .collect())
    }

    fn set_algebra(&self, op: Op, a: &Value, b: &Value) -> Evaluated {
        if let (Region(a), Region(b)) = (a, b) {
            self.budget.room_for(a.words.len() * 8)?;
            let mut result = (**a).clone();
            match op {
                Op::And => result.combine(b, |a, b| a & b),
                Op::Or => result.combine(b, |a, b| a | b),
                Op::Xor => result.combine(b, |a, b| a ^ b),
                _ => result.combine(b, |a, b| a & !b),
            }
            return Ok(Value::region(result));
        }
        let is_empty = |set: &Value| set.as_slice().is_some_and(<[Value]>::is_empty);
        if is_empty(a) || is_empty(b) {
            let keeps_a = is_empty(a) == (op == Op::And) || op == Op::Sub;
            return Ok(if keeps_a { a } else { b }.clone());
        }
        let kept = |member: &Value| {
            let [in_a, in_b] = [a, b].map(|set| self.contains(set, member).unwrap_or(false));
            match op {
                Op::And => in_a && in_b,
                Op::Or => true,
                Op::Xor => in_a != in_b,
                _ => !in_b,
            }
        };
        Ok(Value::set(self.items(a)?.chain(self.items(b)?).filter(kept).collect(), self.board))
    }

    fn subsets(&self, items: &Value, sizes: Option<&Value>) -> Evaluated {
        let members = self.listed(&self.apply(Op::Set, &[items])?)?;
        let mut all = Vec::new();
        for size in 0..=members.len() {
            let wanted = match sizes {
                None => true,
                Some(Int(only)) => *only == size as i64,
                Some(several) => self.contains(several, &Int(size as i64))?,
            };
            let mut picks: Vec<usize> = (0..size).collect();
            let mut more = wanted;
            while more {
                self.room_for((all.len() + 1) * size.max(1))?;
                all.push(Value::set(picks.iter().map(|&at| members[at].clone()).collect(), self.board));
                let movable = (0..size).rfind(|&at| picks[at] + size - at < members.len());
                more = movable.is_some();
                if let Some(at) = movable {
                    let next = picks[at] + 1;
                    picks[at..].iter_mut().zip(next..).for_each(|(pick, index)| *pick = index);
                }
            }
        }
        Ok(List(Arc::new(all)))
    }

    fn permutations(&self, items: Vec<Value>) -> Evaluated {
        let total = (1..=items.len()).fold(1usize, |product, n| product.saturating_mul(n));
        self.room_for(total.saturating_mul(items.len()))?;
        let nth = |mut rank: usize| {
            let (mut left, mut block) = (items.clone(), total);
            Value::list((1..=items.len()).rev().map(|remaining| {
                block /= remaining;
                let at = rank / block;
                rank %= block;
                left.remove(at)
            }))
        };
        Ok(Value::list((0..total).map(nth)))
    }
}
