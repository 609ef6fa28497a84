//! Sets and regions as masks of bits.

use super::picks::palette;
use super::symbolic::{Frame, Kind, Sym};
use super::{Emits, Lowered, Values, unsupported};
use crate::codegen::ir::{Binary, Part, Unary, V};
use crate::lang::{Board, Op, Point, Region, Value, cells_of, items};
use indexmap::IndexMap;
use std::rc::Rc;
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

impl Values<'_> {
    pub fn frame_words(&self, frame: &Frame) -> Lowered<usize> {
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
        Ok(Frame::Ranked(Arc::new(members.into())))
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
                        value: self.code.extract(words[from / 64], from as u32 % 64, 1),
                        shift: to as u32 % 64,
                        bits: 1,
                    });
                }
                Ok(parts.iter().map(|parts| self.code.assemble(parts)).collect())
            }
            Sym::Known(set) => Ok((0..count).map(|word| self.code.datum(frame.word(&set, word, board))).collect()),
            picked @ Sym::Pick(..) => {
                (0..count).map(|word| self.looked_up(&picked, |set| Some(frame.word(set, word, board)))).collect()
            }
            other => {
                let mut members = self.guarded_items(&other)?;
                let tabled = self.by_bytes(&mut members, frame, count);
                let others = self.union(count, members, |this, member| this.singleton(member, frame))?;
                Ok(tabled.into_iter().zip(others).map(|(tabled, others)| self.code.or(tabled, others)).collect())
            }
        }
    }

    /// Takes out the known members that hang on one bit of a word each, as when a set is mapped, and gives their words:
    /// a lookup for each byte of such bits.
    fn by_bytes(&mut self, members: &mut Vec<(V, Sym)>, frame: &Frame, count: usize) -> Vec<V> {
        let mut bytes: IndexMap<(V, u32), Vec<(u32, usize)>> = IndexMap::new();
        members.retain(|(is_there, member)| {
            let (Sym::Known(member), Part { value, shift, bits: 1 }) = (member, self.code.as_field(*is_there)) else {
                return true;
            };
            let place = frame.position(member, self.board).map(|at| (shift % 8, at));
            bytes.entry((value, shift / 8)).or_default().extend(place);
            false
        });
        let mut terms = vec![Vec::new(); count];
        for ((source, byte), places) in bytes {
            for (word, terms) in terms.iter_mut().enumerate() {
                let own: Vec<_> = places.iter().filter(|(_, at)| at / 64 == word).collect();
                let (Some(low), Some(high)) =
                    (own.iter().map(|(bit, _)| *bit).min(), own.iter().map(|(bit, _)| *bit).max())
                else {
                    continue;
                };
                let mask =
                    |bits: i64| own.iter().fold(0, |mask, (bit, at)| mask | (bits >> (bit - low) & 1) << (at % 64));
                let index = self.code.extract(source, 8 * byte + low, high - low + 1);
                terms.push(
                    self.code.lookup(index, &(0..2 << (high - low)).map(|bits| Some(mask(bits))).collect::<Vec<_>>()),
                );
            }
        }
        terms.iter().map(|terms| self.code.joined(Binary::Or, terms, V::ZERO)).collect()
    }

    fn union(
        &mut self,
        count: usize,
        items: Vec<(V, Sym)>,
        mask: impl Fn(&mut Self, &Sym) -> Lowered<Vec<V>>,
    ) -> Lowered<Vec<V>> {
        let mut terms = vec![Vec::new(); count];
        for (is_there, item) in items {
            self.code.check_size()?;
            let (is_some, item) = self.optional(&item)?;
            let counts = self.code.and(is_there, is_some);
            let Some(words) = item.map(|item| self.under(counts, |this| mask(this, &item))).transpose()?.flatten()
            else {
                continue;
            };
            terms.iter_mut().zip(words).for_each(|(terms, word)| terms.push(self.code.select(counts, word, 0)));
        }
        Ok(terms.iter().map(|terms| self.code.joined(Binary::Or, terms, V::ZERO)).collect())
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
                self.position(inner, frame).map(|(has, at)| (self.code.and(*is_some, has), at))
            }
            (Sym::Cell(_), Frame::Board, Some(board)) => self.cell_number(member, board.size),
            (Sym::Cell(_), _, Some(board)) if let Ok(cells) = self.universe(&Frame::Board) => {
                let (inside, number) = self.cell_number(member, board.size)?;
                let positions: Vec<Option<i64>> =
                    cells.iter().map(|cell| frame.position(cell, Some(board)).map(|at| at as i64)).collect();
                let has =
                    self.code.lookup(number, &positions.iter().map(|at| Some(at.is_some().into())).collect::<Vec<_>>());
                Ok((self.code.and(inside, has), self.code.lookup(number, &positions)))
            }
            _ => {
                let member = if let Frame::Ranked(members) = frame {
                    self.listed_against(member, members)?
                } else {
                    self.listed(member)?
                };
                let at = |each: &Value| frame.position(each, board).map(|at| at as i64);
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
        let (bit, index) = (self.code.shl(has, at), self.code.shr(at, 6));
        let word = |word: usize| {
            let is_here = if count == 1 { V::ONE } else { self.code.eq(index, word as i64) };
            self.code.select(is_here, bit, 0)
        };
        Ok((0..count).map(word).collect())
    }

    pub fn has_member(&mut self, frame: &Frame, words: &[V], member: &Sym) -> Lowered<V> {
        if matches!(member, Sym::Pick(..)) && words.len() <= MASKED_WORDS {
            let mask = self.singleton(member, frame)?;
            let shared: Vec<V> = words.iter().zip(mask).map(|(&word, mask)| self.code.and(word, mask)).collect();
            return Ok(self.code.is_occupied(&shared));
        }
        let (has, at) = self.position(member, frame)?;
        let index = self.code.shr(at, 6);
        let (word, shift) = (self.code.nth(words, index), self.code.constant(at));
        let bit = match shift {
            Some(shift) => self.code.extract(word, shift as u32 % 64, 1),
            None => {
                let shifted = self.code.shr(word, at);
                self.code.and(shifted, 1)
            }
        };
        Ok(self.code.and(has, bit))
    }

    /// Whether a cell is in the one of these regions that has this code.
    pub fn in_picked_region(&mut self, cell: &Sym, code: V, regions: &[Option<Value>], cells: usize) -> Lowered<V> {
        let (words, board) = (cells.div_ceil(64), self.board);
        self.room_for(16 * words * regions.len())?;
        let word = |set: &Option<Value>, at| {
            set.as_ref().filter(|set| set.is_some()).map_or(0, |set| Frame::Board.word(set, at, board) as u64)
        };
        let table =
            self.code.bit_table(&Vec::from_iter(regions.iter().flat_map(|set| (0..words).map(|at| word(set, at)))));
        let ((has, at), first) = (self.position(cell, &Frame::Board)?, self.code.mul(code, 64 * words as i64));
        let position = self.code.add(first, at);
        let bit = self.code.bit_at(table, position);
        Ok(self.code.and(has, bit))
    }

    /// Whether a cell with computed coordinates is in a fixed region.
    pub fn in_region(&mut self, cell: &Sym, region: &Arc<Region>, board: &Board) -> Lowered<V> {
        if region.count() == board.size.cells() {
            return Ok(self.cell_number(cell, board.size)?.0);
        }
        let at = self.axes(cell)?;
        self.fits_at(vec![vec![Point::default()]], V::ZERO, at, region, board)
    }

    /// Whether a known, picked or masked collection lies within a set.
    pub fn is_subset(&mut self, part: &Sym, whole: &Sym) -> Lowered<V> {
        let (masked, board) = (if part.is_listed() { whole } else { part }, self.board);
        let Sym::Bits(frame, _) = masked.clone() else { return unsupported("a set was expected") };
        let fits =
            if part.is_listed() { self.looked_up(part, |each| Some(frame.holds(each, board).into()))? } else { V::ONE };
        let (part, whole) = (self.bits(part, &frame)?, self.bits(whole, &frame)?);
        let extra: Vec<V> = part.into_iter().zip(whole).map(|(part, whole)| self.code.without(part, whole)).collect();
        let has_extra = self.code.is_occupied(&extra);
        let is_clean = self.code.not(has_extra);
        Ok(self.code.and(fits, is_clean))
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
            let is_placed = self.code.select(is_some, has, V::ONE);
            self.code.ensure(is_placed)?;
        }
        let (words, bit) = (self.bits(set, &frame)?, self.singleton(member, &frame)?);
        let changed = words
            .into_iter()
            .zip(bit)
            .map(|(word, bit)| if is_added { self.code.or(word, bit) } else { self.code.without(word, bit) });
        Ok(Sym::Bits(frame, changed.collect()))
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
            (Op::Region, [Sym::Items(_, shapes)], _)
                if let Some((known, words)) = &self.memo.covered
                    && Rc::ptr_eq(known, shapes) =>
            {
                region(words.clone())
            }
            (Op::Region, [shapes], _) => {
                let before = self.code.statements();
                let words = self.covered(shapes)?;
                // Every move tends to ask for the cells of all the pieces. What rests on no fact holds for them all.
                if let (Sym::Items(_, shapes), true) =
                    (shapes, self.code.recent_facts().is_empty() && self.code.statements() == before)
                {
                    self.memo.covered = Some((shapes.clone(), words.clone()));
                }
                region(words)
            }
            (Op::Insert | Op::Remove, [set, member], _) => self.with_member(set, member, op == Op::Insert)?,
            (Op::And | Op::Or | Op::Xor | Op::Sub, [a, b], _) => {
                let frame = match (op, a, b) {
                    (Op::And, Sym::Bits(Frame::Board, _), _) | (Op::And, _, Sym::Bits(Frame::Board, _)) => Frame::Board,
                    (Op::And | Op::Sub, Sym::Bits(frame, _), _) | (Op::And, _, Sym::Bits(frame, _)) => frame.clone(),
                    _ => self.frame_for(&[a, b])?,
                };
                let (a, b) = (self.bits(a, &frame)?, self.bits(b, &frame)?);
                let word = |(a, b)| match op {
                    Op::And => self.code.and(a, b),
                    Op::Or => self.code.or(a, b),
                    Op::Xor => self.code.xor(a, b),
                    _ => self.code.without(a, b),
                };
                Sym::Bits(frame, a.into_iter().zip(b).map(word).collect())
            }
            (Op::Count, [Sym::Bits(_, words)], _) => {
                let counts: Vec<V> = words.iter().map(|&word| self.code.unary(Unary::Ones, word)).collect();
                let total = self.code.joined(Binary::Add, &counts, V::ZERO);
                self.int_sym(total)
            }
            (Op::IsEmpty, [Sym::Bits(_, words)], _) => {
                let is_occupied = self.code.is_occupied(words);
                let is_empty = self.code.not(is_occupied);
                self.bool_sym(is_empty)
            }
            (Op::First | Op::Last, [Sym::Bits(frame, words)], _) => {
                let (mut order, mut position): (Vec<_>, _) = ((0i64..).zip(words.iter().copied()).collect(), V::ZERO);
                if op == Op::First {
                    order.reverse();
                }
                for (at, word) in order {
                    let zeros =
                        self.code.unary(if op == Op::First { Unary::TrailingZeros } else { Unary::LeadingZeros }, word);
                    let (own, has) = (
                        if op == Op::First {
                            self.code.add(zeros, 64 * at)
                        } else {
                            self.code.sub(64 * at + 63, zeros)
                        },
                        self.code.ne(word, 0),
                    );
                    position = self.code.select(has, own, position);
                }
                let (is_some, member) = (self.code.is_occupied(words), self.member_at(frame, position)?);
                self.maybe(is_some, member)?
            }
            (_, _, Some(board)) => return self.on_regions(op, operands, board),
            _ => return Ok(None),
        }))
    }
}
