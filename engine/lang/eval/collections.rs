//! Operations on lists, sets, tables and text.

use super::items::count;
use super::{Context, Evaluated, fault, unfit};
use crate::lang::value::Value::{self, Bool, Int, List, Region, Set, Text};
use crate::lang::{MAX_ITEMS, Op, counted, shortened};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::ops::Range;
use std::sync::Arc;

type Pair = (Value, Value);

pub fn position(index: &Value, length: usize) -> Evaluated<usize> {
    match index {
        Int(at) if (0..length as i64).contains(at) => Ok(*at as usize),
        Int(at) => {
            let error = error!("there is no index {at} in {}", counted(length, "item"));
            let from_the_end = "an index does not count from the end: `last(list)` is the last item";
            Err(if *at < 0 { error.hint(from_the_end) } else { error }.into())
        }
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
            (Set(members), _) => members.find(|member| member.cmp(item)).is_some(),
            (List(items), _) => self.pace(collection).map(|()| items.contains(item))?,
            (Value::Table(entries), _) => entries.find(|(key, _)| key.cmp(item)).is_some(),
            (Text(text), Text(part)) => self.pace(collection).map(|()| text.contains(&**part))?,
            (Value::Piece(piece), _) => piece.cells(self.board).any(|cell| Some(cell) == item.as_cell()),
            _ => self.pace(collection).and_then(|()| self.items(collection))?.any(|other| other == *item),
        })
    }

    pub fn index(&self, collection: &Value, index: &Value) -> Evaluated {
        Ok(match (collection, index) {
            (List(items), _) => items[position(index, items.len())?].clone(),
            (Text(text), _) => {
                self.pace(collection)?;
                text.chars().nth(position(index, count(collection)?)?).map_or(Value::None, Value::symbol)
            }
            (Value::Grid(grid), _) => grid.value_at(super::regions::cell_position(index, grid.size)?),
            (Value::Table(entries), _) => {
                entries.find(|(key, _)| key.cmp(index)).map_or(Value::None, |(_, value)| value.clone())
            }
            _ => return unfit(&[collection, index]),
        })
    }

    /// Takes the set by value, so that one with no other owner is changed where it is.
    pub fn with_member(&self, set: Value, member: &Value, present: bool) -> Evaluated {
        self.pace(&set)?;
        match (set, member) {
            (set @ (Set(_) | Region(_)), Value::None) => Ok(set),
            (Region(mut region), Value::Cell(cell)) => {
                Arc::make_mut(&mut region).put(*cell, present);
                Ok(if present { Region(region) } else { Value::region(region) })
            }
            (Set(members), _) if members.is_empty() && present => Ok(Value::set(vec![member.clone()], self.board)),
            (Set(mut members), _) => {
                let order = |other: &Value| other.cmp(member);
                match (members.find(order).is_some(), present) {
                    (false, true) => drop(Arc::make_mut(&mut members).find_or_insert(order, || member.clone())),
                    (true, false) => Arc::make_mut(&mut members).remove(order),
                    _ => {}
                }
                Ok(Set(members))
            }
            (other, _) => unfit(&[&other, member]),
        }
    }

    pub(super) fn on_collections(&self, op: Op, operands: &[&Value]) -> Evaluated {
        operands.first().map_or(Ok(()), |first| self.pace(first))?;
        let as_text = |letters: Value| self.apply(Op::Join, &[&letters]);
        let reordered = |items: &Value, reorder: &dyn Fn(&mut Vec<Value>)| {
            let mut items = self.listed(items)?;
            reorder(&mut items);
            Evaluated::Ok(Value::list(items))
        };
        Ok(match (op, operands) {
            (Op::Count, [items]) => Int(count(items)? as i64),
            (Op::IsEmpty, [Region(_)]) => Bool(false),
            (Op::IsEmpty, [items]) => Bool(count(items)? == 0),
            (Op::Within, [Region(part), Region(whole)]) => Bool(part.is_subset(whole)),
            (Op::Within, [part, whole]) if whole.is_some() => {
                let mut tests = self.items(part)?.map(|item| self.contains(whole, &item));
                Bool(tests.find(|test| !matches!(test, Ok(true))).unwrap_or(Ok(true))?)
            }
            (Op::Insert | Op::Remove, [set, member]) => self.with_member((*set).clone(), member, op == Op::Insert)?,
            (Op::And | Op::Or | Op::Xor | Op::Sub, [a @ (Set(_) | Region(_)), b @ (Set(_) | Region(_))]) => {
                self.set_algebra(op, a, b)?
            }
            (Op::Add, [List(a), List(b)]) => {
                self.nested(self.gathered(a.len() + b.len(), a.iter().chain(b.iter()).cloned().map(Ok))?)?
            }
            (Op::Add, [Text(_), Text(_)]) => self.apply(Op::Format, operands)?,
            (Op::Range, [Int(first), Int(last)]) => {
                let length = last.saturating_sub(*first).saturating_add(1).max(0) as usize;
                Value::list(self.gathered(length, (*first..=*last).map(|number| Ok(Int(number))))?)
            }
            (Op::Copies, [_, Int(copies @ ..0)]) => return fault(format!("a list cannot have {copies} items")),
            (Op::Copies, [item, Int(copies)]) => {
                self.nested(self.gathered(*copies as usize, (0..*copies).map(|_| Ok((*item).clone())))?)?
            }
            (Op::Gather, [items, indices]) => self
                .nested(self.gathered(count(indices)?, self.items(indices)?.map(|index| self.index(items, &index)))?)?,
            (Op::Slice, [List(items), start, end]) => {
                let part = &items[stretch(start, end, items.len())?];
                Value::list(self.gathered(part.len(), part.iter().cloned().map(Ok))?)
            }
            (Op::Slice, [Text(text), start, end]) => {
                let range = stretch(start, end, text.chars().count())?;
                Value::text(&text.chars().skip(range.start).take(range.len()).collect::<String>())
            }
            (Op::First, [Set(members)]) => members.first().cloned().unwrap_or_default(),
            (Op::First, [items]) => self.items(items)?.next().unwrap_or_default(),
            (Op::Last, [Region(region)]) => region.last().map_or(Value::None, Value::Cell),
            (Op::Last, [List(items) | Set(items)]) => items.last().cloned().unwrap_or_default(),
            (Op::Last, [items]) => self.items(items)?.last().unwrap_or_default(),
            (Op::One, [items]) => match count(items)? {
                1 => self.apply(Op::First, operands)?,
                other => return fault(format!("expected exactly one, but there are {other}")),
            },
            (Op::Find, [Value::Grid(grid), item]) => grid
                .owned_values()
                .position(|other| other == **item)
                .map_or(Value::None, |at| Value::Cell(grid.size.cell(at))),
            (Op::Find, [items, item]) => {
                self.items(items)?.position(|other| other == **item).map_or(Value::None, |at| Int(at as i64))
            }
            (Op::List, [items @ List(_)]) | (Op::Set, [items @ (Set(_) | Region(_))]) => (*items).clone(),
            (Op::List, [items]) => Value::list(self.listed(items)?),
            (Op::Set, [items]) => Value::set(self.different(items)?, self.board),
            (Op::Sorted, [items]) => Value::list(self.sorted(items)?),
            (Op::Reversed, [Text(text)]) => Value::text(&text.chars().rev().collect::<String>()),
            (Op::Reversed, [items]) => reordered(items, &|items| items.reverse())?,
            (Op::Rotated, [word @ Text(_), by]) => as_text(self.apply(op, &[&self.apply(Op::List, &[word])?, by])?)?,
            (Op::Rotated, [items, Int(by)]) => reordered(items, &|items| {
                let places = by.checked_rem_euclid(items.len() as i64).unwrap_or(0);
                items.rotate_right(places as usize);
            })?,
            (Op::SortByKey | Op::Group, [pairs]) => self.by_key(op, self.pairs(pairs)?)?,
            (Op::MakeTable, [pairs]) => {
                let mut entries = self.pairs(pairs)?;
                self.sort(&mut entries, Ord::cmp)?;
                entries.dedup();
                if let Some(twice) = entries.windows(2).find(|two| two[0].0 == two[1].0) {
                    return fault(format!(
                        "the table has two values for the key {}",
                        shortened(&twice[0].0.brief(), 60)
                    ));
                }
                Value::Table(Arc::new(entries.into()))
            }
            (Op::Keyed, [values, keys]) => Value::Table(Arc::new(self.items(keys)?.zip(self.items(values)?).collect())),
            (Op::Flatten, [groups]) => {
                let mut all = Vec::new();
                for group in self.items(groups)?.filter(Value::is_some) {
                    self.room_to_grow(all.len(), count(&group)?)?;
                    all.extend(self.items(&group)?);
                }
                Value::list(all)
            }
            (Op::Chunks, [_, Int(size @ ..=0)]) => return fault(format!("a chunk cannot have {size} items")),
            (Op::Chunks, [items, Int(size)]) => {
                let items = self.listed(items)?;
                self.room_for(items.len())?;
                let chunks = items.chunks(*size as usize);
                Value::list(self.gathered(chunks.len(), chunks.map(|chunk| Ok(Value::list(chunk.iter().cloned()))))?)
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

    pub(super) fn pairs(&self, records: &Value) -> Evaluated<Vec<Pair>> {
        let pair = |record: Value| match record.as_slice() {
            Some([first, second]) => Ok((first.clone(), second.clone())),
            _ => unfit(&[&record]),
        };
        self.budget.room_for(count(records)? * size_of::<(Value, Value, usize)>())?;
        self.items(records)?.map(pair).collect()
    }

    /// `Op::SortByKey` or `Op::Group`, of pairs of a key and an item.
    pub(super) fn by_key(&self, op: Op, pairs: Vec<Pair>) -> Evaluated {
        self.room_for(2 * pairs.len().min(MAX_ITEMS / 2))?;
        let (keys, mut items): (Vec<Value>, Vec<Value>) = pairs.into_iter().unzip();
        let order = self.order_of(&keys)?;
        // In one tight loop, the processor fetches many items at once.
        let sorted = Vec::from_iter(order.iter().map(|&word| std::mem::take(&mut items[word as u32 as usize])));
        drop(items);
        if op == Op::SortByKey {
            return Ok(Value::list(sorted));
        }
        let (groups, mut sorted) = (order.chunk_by(|a, b| a >> 32 == b >> 32), sorted.into_iter());
        let entry =
            |same: &[u64]| (keys[same[0] as u32 as usize].clone(), Value::list(sorted.by_ref().take(same.len())));
        Ok(Value::Table(Arc::new(groups.map(entry).collect())))
    }

    /// The values in ascending order, with equal ones as they stand. Each is a word: a number that only equal values
    /// share, and in the low half its index.
    fn order_of(&self, values: &[Value]) -> Evaluated<Vec<u64>> {
        self.budget.room_for(values.len() * 3 * size_of::<usize>())?;
        let word = |(value, at): (&Value, u64)| Some(u64::from(u32::try_from(value.as_int()?).ok()?) << 32 | at);
        let mut words = match values.iter().zip(0..).map(word).collect::<Option<Vec<u64>>>() {
            Some(words) => words,
            None => self.ranks(values)?.into_iter().zip(0..).map(|(rank, at)| u64::from(rank) << 32 | at).collect(),
        };
        self.sort(&mut words, u64::cmp)?;
        Ok(words)
    }

    /// The place of each value among the different ones. Hashing finds those, so that only they are compared.
    fn ranks(&self, values: &[Value]) -> Evaluated<Vec<u32>> {
        self.budget.room_for(values.len() * 4 * size_of::<usize>())?;
        let (mut different, mut numbers) = (IndexSet::with_hasher(FxBuildHasher), Vec::with_capacity(values.len()));
        for value in values {
            self.room_to_grow(numbers.len(), 1).and_then(|()| self.pace(value))?;
            numbers.push(different.insert_full(value).0 as u32);
        }
        let (mut sorted, mut ranks): (Vec<(&Value, usize)>, _) =
            (different.iter().copied().zip(0..).collect(), vec![0; different.len()]);
        self.sort(&mut sorted, |a, b| a.0.cmp(b.0))?;
        sorted.iter().zip(0..).for_each(|(&(_, number), rank)| ranks[number] = rank);
        Ok(numbers.into_iter().map(|number| ranks[number as usize]).collect())
    }

    /// The different items, in ascending order.
    fn different(&self, items: &Value) -> Evaluated<Vec<Value>> {
        let Some(texts @ [Text(_), ..]) = items.as_slice() else { return self.sorted(items) };
        let mut different = vec![None; texts.len()];
        self.ranks(texts)?.into_iter().zip(texts).for_each(|(rank, text)| different[rank as usize] = Some(text));
        Ok(different.into_iter().flatten().cloned().collect())
    }

    fn repeats(&self, items: &Value) -> Evaluated<Vec<usize>> {
        let order = self.order_of(&self.listed(items)?)?;
        let mut repeats = Vec::from_iter(
            order.windows(2).filter(|two| two[0] >> 32 == two[1] >> 32).map(|two| two[1] as u32 as usize),
        );
        repeats.sort_unstable();
        Ok(repeats)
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

                Op::Xor => in_a != in_b,
                _ => !in_b,
            }
        };
        let members = self.items(a)?.chain(self.items(b)?).filter(|member| op == Op::Or || kept(member)).map(Ok);
        let mut members = self.gathered((count(a)? + count(b)?).min(MAX_ITEMS), members)?;
        self.sort(&mut members, Value::cmp)?;
        Ok(Value::set(members, self.board))
    }
}
