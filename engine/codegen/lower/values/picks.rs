//! Tables for small pure functions: anything that depends on one small index is worked out for each of its values.

use super::symbolic::{Choices, Frame, Kind, Sym};
use super::{Emits, Lowered, Stop, Values, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Evaluated, Machine, Op, Point, Sequence, Value, ones};
use crate::limits::Halt;
use std::rc::Rc;
use std::sync::Arc;

/// The most entries in a table that is made by combining several values.
pub const MAX_PRODUCT: usize = 1 << 12;
/// The most entries that one routine may work out.
const MAX_ENTRIES: usize = 1 << 22;

/// What some known or picked values depend on.
#[derive(Clone, Copy)]
pub enum Index {
    Nothing,
    /// With the number of entries.
    Shared(V, usize),
}

/// `None` unless all of these are known, or picked by one index.
pub fn common_index<'s>(values: impl IntoIterator<Item = &'s Sym>) -> Option<Index> {
    values.into_iter().try_fold(Index::Nothing, |found, value| match (value, found) {
        (Sym::Known(_), _) => Some(found),
        (Sym::Pick(index, choices), Index::Nothing) => Some(Index::Shared(*index, choices.values.len())),
        (Sym::Pick(index, choices), Index::Shared(other, length)) if *index == other => {
            Some(Index::Shared(other, length.min(choices.values.len())))
        }
        _ => None,
    })
}

/// A known value, or a picked one at this entry.
pub fn entry(value: &Sym, at: usize) -> Option<&Value> {
    match value {
        Sym::Pick(_, choices) => choices.values[at].as_ref(),
        Sym::Known(value) => Some(value),
        _ => None,
    }
}

impl<'a> Values<'a> {
    /// The member of a domain that has this code.
    pub fn member(&mut self, code: V, domain: &Arc<Sequence>) -> Sym {
        if let Some(at) = self.code.constant(code) {
            return Sym::Known(domain.get(at as usize).cloned().unwrap_or_default());
        }
        let is_it = |choices: &&Rc<Choices>| choices.domain.as_ref().is_some_and(|own| Arc::ptr_eq(own, domain));
        let choices = self.memo.domains.iter().find(is_it).cloned().unwrap_or_else(|| {
            let choices =
                Rc::new(Choices { values: domain.iter().cloned().map(Some).collect(), domain: Some(domain.clone()) });
            self.memo.domains.push(choices.clone());
            choices
        });
        Sym::Pick(code, choices)
    }

    /// Which values the index can have here.
    pub fn live(&self, index: V, length: usize) -> Vec<bool> {
        let (low, high) = self.code.range(index);
        let mut live: Vec<bool> = (0..length as i64).map(|at| low <= at && at <= high).collect();
        for &fact in self.code.recent_facts().iter().filter(|&&fact| self.code.probe(fact, index, 0).is_some()) {
            live.iter_mut()
                .zip(0..)
                .for_each(|(live, at)| *live = *live && self.code.probe(fact, index, at) != Some(0));
        }
        live
    }

    /// The value, without the picks that the facts rule out.
    pub fn narrowed(&self, value: &Sym) -> Sym {
        match value {
            Sym::Pick(index, choices) if choices.domain.is_none() => {
                let live = self.live(*index, choices.values.len());
                Sym::pick(
                    *index,
                    choices.values.iter().zip(live).map(|(value, is_live)| value.clone().filter(|_| is_live)).collect(),
                )
            }
            _ => value.clone(),
        }
    }

    /// Works out each entry that can be asked for. `None` skips one, and a fault makes the state bail there.
    pub fn tabulate(
        &mut self,
        (index, length): (V, usize),
        mut work: impl FnMut(&mut Machine<'a>, usize) -> Option<Evaluated>,
    ) -> Lowered {
        self.memo.entries += length;
        if self.memo.entries > MAX_ENTRIES {
            return unsupported("the tables would be too large");
        }
        let (mut values, mut sound) = (Vec::with_capacity(length), Vec::with_capacity(length));
        for (at, is_live) in self.live(index, length).into_iter().enumerate() {
            let result = if is_live { work(&mut self.machine, at) } else { None };
            sound.push(result.as_ref().map(|result| i64::from(result.is_ok())));
            values.push(match result {
                Some(Err(limit @ Halt::Limit(_))) => return self.code.halted(limit),
                result => result.and_then(Result::ok),
            });
        }
        if sound.contains(&Some(0)) {
            let is_sound = self.code.lookup(index, &sound);
            self.code.ensure(is_sound)?;
        }
        let mut given = values.iter().flatten();
        // With no entry, either no run gets here or this is an item that a list turns out not to have.
        let Some(first) = given.next() else { return self.code.fail() };
        Ok(if given.all(|value| value == first) { Sym::Known(first.clone()) } else { Sym::pick(index, values) })
    }

    /// As `tabulate`, and with no table if there is no index.
    pub fn worked_out(
        &mut self,
        index: Index,
        mut work: impl FnMut(&mut Machine<'a>, usize) -> Option<Evaluated>,
    ) -> Lowered {
        match index {
            Index::Shared(index, length) => self.tabulate((index, length), work),
            Index::Nothing => match work(&mut self.machine, 0) {
                Some(result) => result.map(Sym::Known).or_else(|halt| self.code.halted(halt)),
                None => self.code.fail(),
            },
        }
    }

    /// A function of a known or picked value.
    pub fn mapped(&mut self, value: &Sym, function: impl Fn(&Value) -> Option<Value>) -> Lowered {
        match value {
            Sym::Pick(index, choices) => {
                self.tabulate((*index, choices.values.len()), |_, at| function(choices.values[at].as_ref()?).map(Ok))
            }
            Sym::Known(value) => function(value).map(Sym::Known).ok_or(Stop::Unreachable),
            _ => unsupported("this value has too many possibilities to list"),
        }
    }

    /// A number that is a function of a known or picked value. `None` is for one that does not matter.
    pub fn looked_up(&mut self, value: &Sym, function: impl Fn(&Value) -> Option<i64>) -> Lowered<V> {
        match value {
            Sym::Pick(index, choices) => {
                let live = self.live(*index, choices.values.len());
                let entries: Vec<_> = choices
                    .values
                    .iter()
                    .zip(live)
                    .map(|(value, is_live)| function(value.as_ref().filter(|_| is_live)?))
                    .collect();
                Ok(self.code.lookup(*index, &entries))
            }
            Sym::Known(value) => Ok(self.code.int(function(value).unwrap_or(0))),
            _ => unsupported("this value has too many possibilities to list"),
        }
    }

    /// The operation on operands that are all known, or picked by one index.
    pub fn apply_listed(&mut self, op: Op, operands: &[Sym]) -> Option<Lowered> {
        let mut values = Vec::with_capacity(operands.len());
        let work = |machine: &mut Machine, at: usize| {
            values.clear();
            operands.iter().try_for_each(|operand| entry(operand, at).map(|value| values.push(value)))?;
            Some(machine.context.apply(op, &values))
        };
        Some(self.worked_out(common_index(operands)?, work))
    }

    /// The values, all known or picked by one index, if they have few enough combinations.
    pub fn jointly(&mut self, values: &[Sym]) -> Lowered<Vec<Sym>> {
        let mut listed = values.iter().map(|value| self.listed(value)).collect::<Lowered<Vec<_>>>()?;
        if common_index(&listed).is_some() {
            return Ok(listed);
        }
        let mut indices: Vec<(V, usize)> = Vec::new();
        for value in &mut listed {
            *value = self.compacted(value)?;
            if let Sym::Pick(index, choices) = value {
                match indices.iter_mut().find(|(known, _)| known == index) {
                    Some((_, length)) => *length = choices.values.len().min(*length),
                    None => indices.push((*index, choices.values.len())),
                }
            }
        }
        let total = indices
            .iter()
            .try_fold(1usize, |total, (_, length)| total.checked_mul(*length).filter(|&total| total <= MAX_PRODUCT));
        let Some(total) = total else { return unsupported("these values have too many combinations to list") };
        let joint = indices.iter().fold(V::ZERO, |joint, &(index, length)| {
            let scaled = self.code.mul(joint, length as i64);
            self.code.add(scaled, index)
        });
        let spread = |value: Sym| {
            let Sym::Pick(index, choices) = &value else { return value };
            let place = indices.iter().position(|(known, _)| known == index).unwrap_or(0);
            let stride: usize = indices[place + 1..].iter().map(|(_, length)| length).product();
            Sym::pick(joint, (0..total).map(|at| choices.values[at / stride % indices[place].1].clone()).collect())
        };
        Ok(listed.into_iter().map(spread).collect())
    }

    /// The same pick, by a smaller index if it has few different values.
    fn compacted(&mut self, value: &Sym) -> Lowered {
        let Sym::Pick(_, choices) = value else { return Ok(value.clone()) };
        let palette = palette(&[value]);
        if palette.len() * 2 > choices.values.len() {
            return Ok(value.clone());
        }
        let code = self.rank(value, &palette)?;
        Ok(self.member(code, &palette))
    }

    /// The position of a known or picked value in a list that has it.
    pub fn rank(&mut self, value: &Sym, palette: &Arc<Sequence>) -> Lowered<V> {
        match value {
            Sym::Pick(index, choices) if choices.domain.as_ref().is_some_and(|own| own == palette) => Ok(*index),
            _ => self.looked_up(value, |value| palette.binary_search(value).ok().map(|at| at as i64)),
        }
    }

    /// The value as a known or picked one.
    pub fn listed(&mut self, value: &Sym) -> Lowered {
        let built = |this: &mut Self, parts: &[Sym], build: &dyn Fn(Vec<Value>) -> Option<Value>| {
            let parts = this.jointly(parts)?;
            let work = |at: usize| build(parts.iter().map(|part| entry(part, at).cloned()).collect::<Option<_>>()?);
            this.worked_out(common_index(&parts).unwrap_or(Index::Nothing), |_, at| work(at).map(Ok))
        };
        let point = |axes: Vec<Value>| Point::from_axes([axes[0].as_int()?, axes[1].as_int()?, axes[2].as_int()?]);
        match value {
            Sym::Known(_) | Sym::Pick(..) => Ok(value.clone()),
            Sym::Distances(_) => unsupported("distances that depend on the state can only be looked up"),
            Sym::Entries(_) | Sym::Table(_) => unsupported("this table can only be looked up"),
            Sym::Word(letters) => self.apply_jointly(Op::Join, std::slice::from_ref(letters)),
            Sym::Bool(test) => Ok(Sym::pick(*test, vec![Some(Value::Bool(false)), Some(Value::Bool(true))])),
            Sym::Int(number) => match self.code.bounds(*number) {
                (low, high) if low >= high => Ok(Sym::Known(Value::Int(low))),
                (low, high) if high.abs_diff(low) < MAX_PRODUCT as u64 * 16 => {
                    Ok(Sym::pick(self.code.sub(*number, low), (low..=high).map(|n| Some(Value::Int(n))).collect()))
                }
                _ => unsupported("this number has too many possible values to list"),
            },
            Sym::Cell(axes) => built(self, &axes.map(Sym::Int), &|axes| point(axes).map(Value::Cell)),
            Sym::Dir(axes) => built(self, &axes.map(Sym::Int), &|axes| point(axes).map(Value::Dir)),
            Sym::Piece(shape, at) => built(self, &[(**shape).clone(), Sym::Cell(*at)], &|parts| match &parts[..] {
                [Value::Piece(piece), Value::Cell(at)] => Some(Value::Piece(piece.moved_to(*at))),
                _ => None,
            }),
            Sym::Maybe(is_some, inner) => {
                let inner = self.under(*is_some, |this| this.listed(inner))?.unwrap_or(Sym::NONE);
                self.merge_listed(*is_some, &inner, &Sym::NONE)
            }
            Sym::Bits(frame, words) => {
                let (members, board) = (self.universe(frame)?, self.board);
                if members.len() > MAX_PRODUCT.ilog2() as usize {
                    return unsupported("this set has too many possible values to list");
                }
                let subset = |mask: u64| Some(Value::set(ones(&[mask]).map(|at| members[at].clone()).collect(), board));
                Ok(Sym::pick(words.first().copied().unwrap_or(V::ZERO), (0..1 << members.len()).map(subset).collect()))
            }
            Sym::Items(..) | Sym::Array(_) | Sym::Sparse(..) | Sym::Slice(_) | Sym::Patched(_) => {
                let (Kind::Sequence(form), (length, mut items)) = (value.kind(), self.dense(value)?) else {
                    return unsupported("this is not a list");
                };
                for (at, item) in (0i64..).zip(&mut items) {
                    // An item past the end may be anything, and must not disturb the joint index.
                    let is_there = self.code.lt(at, length);
                    let listed = self.under(is_there, |this| this.listed(item))?.unwrap_or(Sym::NONE);
                    let filler = Sym::Known(listed.candidates().next().cloned().unwrap_or_default());
                    *item = if is_there == V::ONE { listed } else { self.merge_listed(is_there, &listed, &filler)? };
                }
                items.push(Sym::Int(length));
                built(self, &items, &|mut items| {
                    let length = items.pop()?.as_int()?;
                    items.truncate(length as usize);
                    Some(form.build(items))
                })
            }
        }
    }

    /// Whether listing the value would give a short table.
    pub fn has_few_values(&self, value: &Sym) -> bool {
        match value {
            Sym::Int(number) => self.code.bounds(*number).1.abs_diff(self.code.bounds(*number).0) < MAX_PRODUCT as u64,
            _ => value.is_listed(),
        }
    }

    /// As `listed`, for a use that treats alike all values but these.
    pub fn listed_against(&mut self, value: &Sym, others: &Arc<Sequence>) -> Lowered {
        let stranger = |number: i32| match value {
            Sym::Cell(_) => Value::Cell(Point::flat(-1, number)),
            _ => Value::Int(number.into()),
        };
        let is_searched = matches!(value, Sym::Int(_) | Sym::Cell(_)) && !self.has_few_values(value);
        let keys =
            if others.first() == Some(&Value::None) { Arc::new(others[1..].to_vec().into()) } else { others.clone() };
        let found = if is_searched { self.position_among(value, &Value::Set(keys.clone()))? } else { None };
        let Some((is_found, rank)) = found else { return self.listed(value) };
        let stranger = (0..).map(stranger).find(|stranger| keys.binary_search(stranger).is_err());
        let index = self.code.select(is_found, rank, keys.len() as i64);
        let index = self.code.bounded(index, (0, keys.len() as i64));
        Ok(Sym::pick(index, keys.iter().cloned().map(Some).chain([stranger]).collect()))
    }

    /// What each bit of a set stands for.
    pub fn universe(&mut self, frame: &Frame) -> Lowered<Arc<Sequence>> {
        match (frame, self.board) {
            (Frame::Ranked(members), _) => Ok(members.clone()),
            (Frame::Board, Some(board)) if board.size.cells() <= MAX_PRODUCT => {
                let all = || Arc::new((0..board.size.cells()).map(|at| Value::Cell(board.size.cell(at))).collect());
                Ok(self.memo.cells.get_or_insert_with(all).clone())
            }
            _ => unsupported("the board has too many cells to list"),
        }
    }
}

/// All that these known or picked values may be, in ascending order: a domain of one of them, if that has them all.
pub fn palette(values: &[&Sym]) -> Arc<Sequence> {
    let all = || values.iter().flat_map(|value| value.candidates());
    let domain_of = |value: &Sym| if let Sym::Pick(_, choices) = value { choices.domain.clone() } else { None };
    if let Some(domain) = values.iter().find_map(|value| domain_of(value)) {
        let fits = |value: &&Sym| {
            domain_of(value).is_some_and(|own| Arc::ptr_eq(&own, &domain))
                || value.candidates().all(|each| domain.binary_search(each).is_ok())
        };
        if values.iter().all(fits) {
            return domain;
        }
    }
    let mut different: Vec<Value> = all().cloned().collect();
    different.sort_unstable();
    different.dedup();
    Arc::new(different.into())
}
