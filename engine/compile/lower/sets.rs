//! Sets and regions as masks of bits.

use super::picks::palette;
use super::symbolic::{Frame, Kind, Sym};
use super::{Lowered, Lowerer, unsupported};
use crate::check::code::Op;
use crate::compile::ir::{Binary, Part, Unary, V};
use crate::eval::{cells_of, items};
use crate::value::{Board, Point, Region, Value};
use std::sync::Arc;

/// The most words of a set that native code holds.
const MAX_WORDS: usize = 256;
/// Up to this many words, a member's bit is looked up as a mask and not worked out from its position.
const MASKED_WORDS: usize = 2;

impl Frame {
    fn position(&self, member: &Value, board: Option<&Board>) -> Option<usize> {
        match self {
            Frame::Board => board?.size.index(member.as_cell()?),
            Frame::Ranked(members) => members.binary_search(member).ok(),
        }
    }

    /// Visits the position of each member of a collection, or of the cells that it covers. `None` for one outside.
    fn positions(&self, collection: &Value, board: Option<&Board>, mut visit: impl FnMut(Option<usize>)) {
        match collection {
            Value::Piece(_) => cells_of(collection, board, &mut |cell| visit(self.position(&Value::Cell(cell), board))),
            _ => items(collection, board).into_iter().flatten().for_each(|member| visit(self.position(&member, board))),
        }
    }

    fn holds(&self, collection: &Value, board: Option<&Board>) -> bool {
        let mut all = true;
        if !matches!((self, collection), (Frame::Board, Value::Region(_))) {
            self.positions(collection, board, |position| all &= position.is_some());
        }
        all
    }

    fn word(&self, collection: &Value, word: usize, board: Option<&Board>) -> i64 {
        if let (Frame::Board, Value::Region(region)) = (self, collection) {
            return region.words[word] as i64;
        }
        let mut mask = 0;
        self.positions(collection, board, |position| {
            mask |= position.filter(|at| at / 64 == word).map_or(0, |at| 1 << (at % 64))
        });
        mask
    }
}

impl Lowerer<'_> {
    fn frame_words(&self, frame: &Frame) -> Lowered<usize> {
        let words = match frame {
            Frame::Board => self.board.map_or(usize::MAX, |board| board.size.cells().div_ceil(64)),
            Frame::Ranked(members) => members.len().div_ceil(64),
        };
        if words > MAX_WORDS { unsupported("a set this large cannot be compiled") } else { Ok(words) }
    }

    /// A frame with a bit for every member that any of these sets may have.
    pub fn frame_for(&mut self, sets: &[&Sym]) -> Lowered<Frame> {
        let board = self.board;
        let frames = || sets.iter().filter_map(|set| if let Sym::Bits(frame, _) = set { Some(frame) } else { None });
        let known = || sets.iter().flat_map(|set| set.candidates());
        if let Some(first) = frames()
            .next()
            .filter(|&first| frames().all(|frame| frame == first) && known().all(|set| first.holds(set, board)))
        {
            return Ok(first.clone());
        }
        let ranked =
            || frames().filter_map(|frame| if let Frame::Ranked(members) = frame { Some(members) } else { None });
        let has_cells =
            frames().any(|frame| *frame == Frame::Board) || known().any(|set| matches!(set, Value::Region(_)));
        if has_cells || board.is_some() && ranked().any(|members| matches!(members.first(), Some(Value::Cell(_)))) {
            return Ok(Frame::Board);
        }
        let mut members: Vec<Value> = ranked()
            .flat_map(|members| members.iter())
            .chain(known().flat_map(|set| set.as_slice().unwrap_or_default()))
            .cloned()
            .collect();
        members.sort_unstable();
        members.dedup();
        Ok(Frame::Ranked(Arc::new(members)))
    }

    /// The words of a collection's members. Those that the frame lacks are dropped.
    pub fn bits(&mut self, collection: &Sym, frame: &Frame) -> Lowered<Vec<V>> {
        let (count, board) = (self.frame_words(frame)?, self.board);
        match self.present(collection)? {
            Sym::Bits(own, words) if own == *frame => Ok(words.to_vec()),
            Sym::Bits(own, words) => {
                let mut parts = vec![Vec::new(); count];
                let (members, is_source) = match (&own, frame) {
                    (Frame::Ranked(members), _) => (members, true),
                    (_, Frame::Ranked(members)) => (members, false),
                    _ => return Ok(words.to_vec()),
                };
                for (rank, member) in members.iter().enumerate() {
                    let Some(other) = (if is_source { frame } else { &own }).position(member, board) else { continue };
                    let (from, to) = if is_source { (rank, other) } else { (other, rank) };
                    parts[to / 64].push(Part {
                        value: self.ir.extract(words[from / 64], from as u32 % 64, 1),
                        shift: to as u32 % 64,
                        bits: 1,
                    });
                }
                Ok(parts.iter().map(|parts| self.ir.assemble(parts)).collect())
            }
            Sym::Known(set) => Ok((0..count).map(|word| self.ir.datum(frame.word(&set, word, board))).collect()),
            picked @ Sym::Pick(..) => {
                (0..count).map(|word| self.looked_up(&picked, |set| Some(frame.word(set, word, board)))).collect()
            }
            other => {
                let members = self.guarded_items(&other)?;
                self.union(count, members, |this, member| this.singleton(member, frame))
            }
        }
    }

    fn union(
        &mut self,
        count: usize,
        items: Vec<(V, Sym)>,
        mask: impl Fn(&mut Self, &Sym) -> Lowered<Vec<V>>,
    ) -> Lowered<Vec<V>> {
        let mut terms = vec![Vec::new(); count];
        for (is_there, item) in items {
            self.check_size()?;
            let (is_some, item) = self.optional(&item)?;
            let counts = self.ir.and(is_there, is_some);
            let Some(words) = item.map(|item| self.under(counts, |this| mask(this, &item))).transpose()?.flatten()
            else {
                continue;
            };
            terms.iter_mut().zip(words).for_each(|(terms, word)| terms.push(self.ir.select(counts, word, 0)));
        }
        Ok(terms.iter().map(|terms| self.ir.joined(Binary::Or, terms, V::ZERO)).collect())
    }

    /// The cells that a cell, a piece or a collection of them covers.
    fn covered(&mut self, shapes: &Sym) -> Lowered<Vec<V>> {
        let (count, context) = (self.frame_words(&Frame::Board)?, self.machine.context);
        match shapes.kind() {
            Kind::Cell => self.singleton(shapes, &Frame::Board),
            Kind::Sequence(_) if shapes.is_listed() => {
                let regions = self.mapped(shapes, |each| context.apply(Op::Region, &[each]).ok())?;
                self.bits(&regions, &Frame::Board)
            }
            Kind::Sequence(_) => {
                self.guarded_items(shapes).and_then(|members| self.union(count, members, Self::covered))
            }
            _ => self.bits(shapes, &Frame::Board),
        }
    }

    /// Whether the frame has a bit for the member, and which.
    fn position(&mut self, member: &Sym, frame: &Frame) -> Lowered<(V, V)> {
        let board = self.board;
        match (member, frame, board) {
            (Sym::Maybe(is_some, inner), ..) => {
                self.position(inner, frame).map(|(has, at)| (self.ir.and(*is_some, has), at))
            }
            (Sym::Cell(_), Frame::Board, Some(board)) => self.cell_number(member, board.size),
            (Sym::Cell(_), _, Some(board)) if let Ok(cells) = self.universe(&Frame::Board) => {
                let (inside, number) = self.cell_number(member, board.size)?;
                let positions: Vec<Option<i64>> =
                    cells.iter().map(|cell| frame.position(cell, Some(board)).map(|at| at as i64)).collect();
                let has =
                    self.ir.lookup(number, &positions.iter().map(|at| Some(at.is_some().into())).collect::<Vec<_>>());
                Ok((self.ir.and(inside, has), self.ir.lookup(number, &positions)))
            }
            _ => {
                let (member, at) =
                    (self.listed(member)?, |each: &Value| frame.position(each, board).map(|at| at as i64));
                Ok((self.looked_up(&member, |each| Some(at(each).is_some().into()))?, self.looked_up(&member, at)?))
            }
        }
    }

    fn singleton(&mut self, member: &Sym, frame: &Frame) -> Lowered<Vec<V>> {
        let (count, board) = (self.frame_words(frame)?, self.board);
        if member.is_listed() && count <= MASKED_WORDS {
            let mask = |each: &Value, word| {
                frame.position(each, board).filter(|at| at / 64 == word).map_or(0, |at| 1 << (at % 64))
            };
            return (0..count).map(|word| self.looked_up(member, |each| Some(mask(each, word)))).collect();
        }
        let (has, at) = self.position(member, frame)?;
        let (bit, index) = (self.ir.shl(has, at), self.ir.shr(at, 6));
        let word = |word: usize| {
            let is_here = if count == 1 { V::ONE } else { self.ir.eq(index, word as i64) };
            self.ir.select(is_here, bit, 0)
        };
        Ok((0..count).map(word).collect())
    }

    pub fn has_member(&mut self, frame: &Frame, words: &[V], member: &Sym) -> Lowered<V> {
        if matches!(member, Sym::Pick(..)) && words.len() <= MASKED_WORDS {
            let mask = self.singleton(member, frame)?;
            let shared: Vec<V> = words.iter().zip(mask).map(|(&word, mask)| self.ir.and(word, mask)).collect();
            return Ok(self.is_occupied(&shared));
        }
        let (has, at) = self.position(member, frame)?;
        let index = self.ir.shr(at, 6);
        let (word, shift) = (self.ir.nth(words, index), self.ir.constant(at));
        let bit = match shift {
            Some(shift) => self.ir.extract(word, shift as u32 % 64, 1),
            None => {
                let shifted = self.ir.shr(word, at);
                self.ir.and(shifted, 1)
            }
        };
        Ok(self.ir.and(has, bit))
    }

    /// Whether a cell with computed coordinates is in a fixed region.
    pub fn in_region(&mut self, cell: &Sym, region: &Arc<Region>, board: &Board) -> Lowered<V> {
        let (inside, number) = self.cell_number(cell, board.size)?;
        if region.count() == board.size.cells() {
            return Ok(inside);
        }
        let table = self.eroded(vec![vec![Point::default()]], region, board)?;
        let bit = self.ir.bit_at(table, number);
        Ok(self.ir.and(inside, bit))
    }

    fn is_occupied(&mut self, words: &[V]) -> V {
        let all = self.ir.joined(Binary::Or, words, V::ZERO);
        self.ir.ne(all, 0)
    }

    /// Whether a known, picked or masked collection lies within a set.
    pub fn is_subset(&mut self, part: &Sym, whole: &Sym) -> Lowered<V> {
        let (masked, board) = (if part.is_listed() { whole } else { part }, self.board);
        let Sym::Bits(frame, _) = masked.clone() else { return unsupported("a set was expected") };
        let fits =
            if part.is_listed() { self.looked_up(part, |each| Some(frame.holds(each, board).into()))? } else { V::ONE };
        let (part, whole) = (self.bits(part, &frame)?, self.bits(whole, &frame)?);
        let extra: Vec<V> = part.into_iter().zip(whole).map(|(part, whole)| self.ir.without(part, whole)).collect();
        let has_extra = self.is_occupied(&extra);
        let is_clean = self.ir.not(has_extra);
        Ok(self.ir.and(fits, is_clean))
    }

    /// The set of a collection's items.
    pub fn set_of(&mut self, collection: &Sym) -> Lowered {
        if collection.kind() == Kind::Set {
            return Ok(collection.clone());
        }
        let members = self.guarded_items(collection)?;
        let frame = self.frame_of_members(&members)?;
        Ok(Sym::Bits(frame.clone(), self.bits(collection, &frame)?.into()))
    }

    fn frame_of_members(&mut self, members: &[(V, Sym)]) -> Lowered<Frame> {
        if self.board.is_some() && members.iter().any(|(_, member)| member.kind() == Kind::Cell) {
            return Ok(Frame::Board);
        }
        let listed = |(is_there, member): &(V, Sym)| self.under(*is_there, |this| this.listed(member)).transpose();
        let listed = members.iter().filter_map(listed).collect::<Lowered<Vec<_>>>()?;
        Ok(Frame::Ranked(Arc::new(
            palette(&listed.iter().collect::<Vec<_>>()).iter().filter(|each| each.is_some()).cloned().collect(),
        )))
    }

    fn with_member(&mut self, set: &Sym, member: &Sym, is_added: bool) -> Lowered {
        let frame = match set {
            Sym::Bits(frame, _) => frame.clone(),
            _ if is_added => {
                let own = Sym::Bits(self.frame_of_members(&[(V::ONE, member.clone())])?, [].into());
                self.frame_for(&[set, &own])?
            }
            _ => self.frame_for(&[set])?,
        };
        if is_added && frame != Frame::Board {
            let ((is_some, _), (has, _)) = (self.optional(member)?, self.position(member, &frame)?);
            let is_placed = self.ir.select(is_some, has, V::ONE);
            self.ensure(is_placed)?;
        }
        let (words, bit) = (self.bits(set, &frame)?, self.singleton(member, &frame)?);
        let changed = words
            .into_iter()
            .zip(bit)
            .map(|(word, bit)| if is_added { self.ir.or(word, bit) } else { self.ir.without(word, bit) });
        Ok(Sym::Bits(frame, changed.collect()))
    }

    fn shifted(&mut self, words: &[V], step: Point, board: &Board) -> Vec<V> {
        let mut result = vec![V::ZERO; words.len()];
        for (by, landing) in board.shift_parts(step) {
            for (at, &mask) in landing.words.iter().enumerate() {
                let from = at as i64 * 64 - by;
                let word = |index: i64| words.get(index as usize).copied().unwrap_or(V::ZERO);
                let low = self.ir.shr(word(from >> 6), from & 63);
                let high = if from & 63 == 0 { V::ZERO } else { self.ir.shl(word((from >> 6) + 1), 64 - (from & 63)) };
                let moved = self.ir.or(low, high);
                let landed = self.ir.and(moved, mask as i64);
                result[at] = self.ir.or(result[at], landed);
            }
        }
        result
    }

    fn touching(&mut self, words: &[V], least: usize, board: &Board) -> Vec<V> {
        // `having[k]` holds the cells with more than k of the neighbours seen so far.
        let mut having = vec![vec![V::ZERO; words.len()]; least];
        for step in board.steps() {
            for (at, beside) in self.shifted(words, step, board).into_iter().enumerate() {
                for k in (0..least).rev() {
                    let gained = if k == 0 { beside } else { self.ir.and(having[k - 1][at], beside) };
                    having[k][at] = self.ir.or(having[k][at], gained);
                }
            }
        }
        having.pop().unwrap_or_default()
    }

    fn flood(&mut self, from: &Sym, through: &Sym, steps: Vec<Point>, board: &Board) -> Lowered {
        let (seed, through) = (self.bits(from, &Frame::Board)?, self.bits(through, &Frame::Board)?);
        let (reached, grew) =
            (self.push_slot(Sym::Bits(Frame::Board, seed.into())), self.push_slot(Sym::Known(Value::Bool(true))));
        self.looped(&[reached, grew], None, &mut |this, _| {
            let goes_on = this.scalar(&this.slots[grew].clone())?;
            this.while_true(goes_on)?;
            let before = this.bits(&this.slots[reached].clone(), &Frame::Board)?;
            let mut words = before.clone();
            for &step in &steps {
                for (at, moved) in this.shifted(&words, step, board).into_iter().enumerate() {
                    let entered = this.ir.and(moved, through[at]);
                    words[at] = this.ir.or(words[at], entered);
                }
            }
            let gained: Vec<V> = words.iter().zip(before).map(|(&now, before)| this.ir.xor(now, before)).collect();
            this.slots[grew] = Sym::Bool(this.is_occupied(&gained));
            this.slots[reached] = Sym::Bits(Frame::Board, words.into());
            Ok(V::ZERO)
        })?;
        Ok(self.slots.split_off(reached).swap_remove(0))
    }

    /// The member at a computed position.
    pub fn member_at(&mut self, frame: &Frame, position: V) -> Lowered {
        match (self.universe(frame), self.board) {
            (Ok(members), _) if *frame != Frame::Board || members.len() <= 1024 => Ok(self.member(position, &members)),
            (_, Some(board)) => Ok(self.numbered_cell(position, board.size)),
            _ => unsupported("there is no board"),
        }
    }

    /// `None` if there is no rule for this operation on sets.
    pub fn on_sets(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let region = |words: Vec<V>| Sym::Bits(Frame::Board, words.into());
        Ok(Some(match (op, operands, self.board) {
            (Op::Region, [shapes], _) => region(self.covered(shapes)?),
            (Op::Insert | Op::Remove, [set, member], _) => self.with_member(set, member, op == Op::Insert)?,
            (Op::And | Op::Or | Op::Xor | Op::Sub, [a, b], _) => {
                let frame = match (op, a, b) {
                    (Op::And, Sym::Bits(Frame::Board, _), _) | (Op::And, _, Sym::Bits(Frame::Board, _)) => Frame::Board,
                    (Op::And | Op::Sub, Sym::Bits(frame, _), _) | (Op::And, _, Sym::Bits(frame, _)) => frame.clone(),
                    _ => self.frame_for(&[a, b])?,
                };
                let (a, b) = (self.bits(a, &frame)?, self.bits(b, &frame)?);
                let word = |(a, b)| match op {
                    Op::And => self.ir.and(a, b),
                    Op::Or => self.ir.or(a, b),
                    Op::Xor => self.ir.xor(a, b),
                    _ => self.ir.without(a, b),
                };
                Sym::Bits(frame, a.into_iter().zip(b).map(word).collect())
            }
            (Op::Count, [Sym::Bits(_, words)], _) => {
                let counts: Vec<V> = words.iter().map(|&word| self.ir.unary(Unary::Ones, word)).collect();
                let total = self.ir.joined(Binary::Add, &counts, V::ZERO);
                self.int_sym(total)
            }
            (Op::IsEmpty, [Sym::Bits(_, words)], _) => {
                let is_occupied = self.is_occupied(words);
                let is_empty = self.ir.not(is_occupied);
                self.bool_sym(is_empty)
            }
            (Op::First | Op::Last, [Sym::Bits(frame, words)], _) => {
                let (mut order, mut position): (Vec<_>, _) = ((0i64..).zip(words.iter().copied()).collect(), V::ZERO);
                if op == Op::First {
                    order.reverse();
                }
                for (at, word) in order {
                    let zeros =
                        self.ir.unary(if op == Op::First { Unary::TrailingZeros } else { Unary::LeadingZeros }, word);
                    let (own, has) = (
                        if op == Op::First { self.ir.add(zeros, 64 * at) } else { self.ir.sub(64 * at + 63, zeros) },
                        self.ir.ne(word, 0),
                    );
                    position = self.ir.select(has, own, position);
                }
                let (is_some, member) = (self.is_occupied(words), self.member_at(frame, position)?);
                self.maybe(is_some, member)?
            }
            (Op::Shifted, [area, Sym::Known(Value::Dir(step))], Some(board)) => {
                self.bits(area, &Frame::Board).map(|words| region(self.shifted(&words, *step, board)))?
            }
            (Op::Touching, [area], _) => return self.on_sets(op, &[area.clone(), Sym::Known(Value::Int(1))]),
            (Op::Touching, [area, Sym::Known(Value::Int(least @ 1..=6))], Some(board)) => {
                self.bits(area, &Frame::Board).map(|words| region(self.touching(&words, *least as usize, board)))?
            }
            (Op::Flood, [from, through], Some(board)) => self.flood(from, through, board.steps(), board)?,
            (Op::Flood, [from, through, Sym::Known(Value::List(steps))], Some(board)) => {
                let steps = steps.iter().map(|step| {
                    if let Value::Dir(step) = step { Ok(*step) } else { unsupported("a direction was expected") }
                });
                self.flood(from, through, steps.collect::<Lowered<_>>()?, board)?
            }
            _ => return Ok(None),
        }))
    }
}
