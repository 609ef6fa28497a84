//! How a value that a loop changes gets from one round to the next: as codes of some domain.

use super::picks::palette;
use super::symbolic::{Frame, Kind, Sym};
use super::{Lowered, Values, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Point, Region, Value};
use crate::model::domain::{Domain, Form};
use std::rc::Rc;
use std::sync::Arc;

/// A number that a loop changes is taken to stay within this, and bails if it does not.
const WIDE: i64 = 1 << 46;

#[derive(Clone, PartialEq)]
pub enum Carry {
    Unchanged,
    /// Item by item, or a point by its coordinates.
    Parts(Vec<Carry>),
    /// The patches of a list alone, whose indices are the same in every round.
    Patches(Vec<Carry>),
    Number(i64),
    Coded(Domain),
}

impl Values<'_> {
    fn parts(&mut self, value: &Sym) -> Lowered<Vec<Sym>> {
        match value.kind() {
            Kind::Cell | Kind::Dir => Ok(self.axes(value)?.map(|axis| self.int_sym(axis)).into()),
            Kind::Piece => self.placed(value).map(|(shape, at)| vec![shape, Sym::Cell(at)]),
            _ => Ok(self.dense(value)?.1),
        }
    }

    /// The values, with a fresh variable of the loop for each code of what is carried.
    pub fn received(&mut self, values: &[Sym], carries: &[Carry], variables: &mut Vec<V>) -> Lowered<Vec<Sym>> {
        let mut receive = |(value, carry): (&Sym, &Carry)| match carry {
            Carry::Unchanged => Ok(value.clone()),
            Carry::Number(reach) => {
                variables.push(self.code.carried((-reach, *reach)));
                Ok(Sym::Int(variables[variables.len() - 1]))
            }
            Carry::Coded(domain) => {
                let codes: Vec<V> = domain.widths().into_iter().map(|bits| self.code.carried_bits(bits)).collect();
                variables.extend(&codes);
                self.decode(domain, &codes)
            }
            Carry::Patches(carries) => {
                let Sym::Patched(patched) = value else { return unsupported("a list lost its patches") };
                self.received(&patched.values(), carries, variables).map(|values| patched.with_values(values))
            }
            Carry::Parts(carries) => {
                let parts = self.parts(value).and_then(|parts| self.received(&parts, carries, variables))?;
                Ok(match value.kind() {
                    Kind::Sequence(form) => Sym::Items(form, parts.into()),
                    Kind::Piece => Sym::Piece(Rc::new(parts[0].clone()), self.axes(&parts[1])?),
                    kind => (if kind == Kind::Cell { Sym::Cell } else { Sym::Dir })([
                        self.int(&parts[0])?,
                        self.int(&parts[1])?,
                        self.int(&parts[2])?,
                    ]),
                })
            }
        };
        values.iter().zip(carries).map(&mut receive).collect()
    }

    /// The codes of what is carried.
    pub fn sent(&mut self, values: &[Sym], carries: &[Carry]) -> Lowered<Vec<V>> {
        let mut codes = Vec::new();
        for (value, carry) in values.iter().zip(carries) {
            match carry {
                Carry::Unchanged => {}
                Carry::Number(reach) => codes.push(
                    self.int(value)
                        .and_then(|number| self.code.ensure_between(number, -reach, *reach).map(|()| number))?,
                ),
                Carry::Coded(domain) => {
                    codes.extend(self.encode(domain, value)?.iter().map(|parts| self.code.assemble(parts)))
                }
                Carry::Patches(carries) => {
                    let Sym::Patched(patched) = value else { return unsupported("a list lost its patches") };
                    codes.extend(self.sent(&patched.values(), carries)?)
                }
                Carry::Parts(carries) => codes.extend(self.parts(value).and_then(|parts| self.sent(&parts, carries))?),
            }
        }
        Ok(codes)
    }

    /// A way to carry a value that entered a round as `before` and left it as `after`.
    pub fn widened(&mut self, carry: &Carry, before: &Sym, after: &Sym, declared: Option<&Domain>) -> Lowered<Carry> {
        if let (Sym::Word(_), true) = (after, before != after) {
            let listed = self.listed(after)?;
            return self.widened(carry, before, &listed, declared);
        }
        let after = &match before == after {
            true if *carry == Carry::Unchanged => return Ok(Carry::Unchanged),
            true => after.clone(),
            false => self.narrowed(after),
        };
        if let (Sym::Patched(a), Sym::Patched(b), Carry::Unchanged | Carry::Patches(_)) = (before, after, carry)
            && a.items == b.items
            && a.indices() == b.indices()
        {
            let declared = match declared {
                Some(Domain::Tuple { parts, .. }) if parts.iter().all(|part| *part == parts[0]) => parts.first(),
                _ => None,
            };
            let patch = |at: usize| {
                let carry = if let Carry::Patches(own) = carry { &own[at] } else { &Carry::Unchanged };
                self.widened(carry, &a.patches[at].1, &b.patches[at].1, declared)
            };
            return Ok(Carry::Patches((0..a.patches.len()).map(patch).collect::<Lowered<_>>()?));
        }
        let (kind, is_sure) =
            (before.kind(), !before.may_be_none() && !after.may_be_none() && before.kind() == after.kind());
        let is_among = |domain: &Domain| {
            [before, after]
                .iter()
                .all(|value| value.is_listed() && value.candidates().all(|each| domain.code(each).is_some()))
        };
        let length = |value: &Sym| match value {
            Sym::Items(_, items) => Some(items.len()),
            Sym::Patched(patched) => Some(patched.items.len()),
            Sym::Known(known) => known.as_slice().map(<[Value]>::len),
            _ => None,
        };
        let by_parts = match kind {
            Kind::Cell | Kind::Dir | Kind::Piece => {
                !(before.is_listed() && after.is_listed()) || kind == Kind::Cell && !self.stays_on_small_board(after)
            }
            Kind::Sequence(_) => {
                length(before).is_some()
                    && length(before) == length(after)
                    && !matches!(declared, Some(Domain::List { .. }))
            }
            _ => false,
        };
        Ok(match (carry, declared) {
            (Carry::Number(_), _) if is_sure => carry.clone(),
            (Carry::Coded(domain @ Domain::OneOf(_)), _) if is_among(domain) => carry.clone(),
            (Carry::Coded(domain), _)
                if !matches!(domain, Domain::OneOf(_))
                    && (!after.may_be_none() || matches!(domain, Domain::Optional(_))) =>
            {
                carry.clone()
            }
            (_, Some(domain @ Domain::OneOf(_))) if is_among(domain) => Carry::Coded(domain.clone()),
            _ if is_sure && kind == Kind::Int => {
                Carry::Number(if matches!(declared, Some(Domain::Cells { .. })) { Point::REACH / 2 } else { WIDE })
            }
            _ if is_sure && by_parts => {
                let (before, after) = (self.parts(before)?, self.parts(after)?);
                let coordinate = self
                    .board
                    .map(|board| Domain::Cells { size: board.size, allowed: None })
                    .filter(|_| matches!(kind, Kind::Cell | Kind::Dir));
                let part = |at: usize| {
                    let carry = if let Carry::Parts(parts) = carry { &parts[at] } else { &Carry::Unchanged };
                    let declared = if let Some(Domain::Tuple { parts, .. }) = declared {
                        parts.get(at)
                    } else {
                        coordinate.as_ref()
                    };
                    self.widened(carry, &before[at], &after[at], declared)
                };
                Carry::Parts((0..before.len()).map(part).collect::<Lowered<_>>()?)
            }
            (_, Some(domain))
                if !matches!(domain, Domain::OneOf(_) | Domain::Cells { .. } | Domain::Area(_))
                    && !matches!(after, Sym::Bits(Frame::Board, _)) =>
            {
                Carry::Coded(domain.clone())
            }
            _ => Carry::Coded(self.domain_for(&[before.clone(), after.clone()])?),
        })
    }

    fn stays_on_small_board(&mut self, cell: &Sym) -> bool {
        self.universe(&Frame::Board).is_ok_and(|cells| cell.candidates().all(|each| cells.binary_search(each).is_ok()))
    }

    /// A domain that has these values and, with luck, all that later rounds make of them.
    fn domain_for(&mut self, values: &[Sym]) -> Lowered<Domain> {
        let kind = values.iter().map(Sym::kind).find(|&kind| kind != Kind::Nothing).unwrap_or(Kind::Nothing);
        let all: Vec<&Sym> = values.iter().collect();
        if values.iter().all(Sym::is_listed)
            && matches!(kind, Kind::Cell | Kind::Dir | Kind::Piece | Kind::Opaque | Kind::Nothing)
        {
            let cells = if kind == Kind::Cell { self.universe(&Frame::Board).ok() } else { None };
            let cells = cells.map(|cells| Sym::pick(V::ZERO, cells.iter().cloned().map(Some).collect()));
            return Ok(Domain::OneOf(palette(&cells.iter().chain(all).collect::<Vec<_>>())));
        } else if values.iter().any(Sym::may_be_none) {
            let present = values.iter().map(|value| Ok(self.optional(value)?.1)).collect::<Lowered<Vec<_>>>()?;
            return Ok(Domain::Optional(Box::new(
                self.domain_for(&present.into_iter().flatten().collect::<Vec<_>>())?,
            )));
        }
        Ok(match (kind, self.board) {
            (Kind::Bool, _) => Domain::Bool,
            (Kind::Int, _) => Domain::Range { low: -WIDE, high: WIDE },
            (Kind::Cell, Some(board)) => Domain::Cells { size: board.size, allowed: None },
            (Kind::Set, board) => match (self.frame_for(&all)?, board) {
                (Frame::Ranked(members), _) => Domain::Subset(members),
                (Frame::Board, Some(board)) => Domain::Area(Arc::new(Region::full(board.size))),
                _ => return unsupported("there is no board"),
            },
            (Kind::Sequence(_), _)
                if let Some(Sym::Array(array)) = values.iter().find(|value| matches!(value, Sym::Array(_))) =>
            {
                array.domain()
            }
            (Kind::Sequence(Form::Record), _) => {
                let records = values.iter().map(|value| Ok(self.dense(value)?.1)).collect::<Lowered<Vec<_>>>()?;
                let field = |at: usize| records.iter().filter_map(|fields| fields.get(at).cloned()).collect::<Vec<_>>();
                let parts = (0..records[0].len()).map(|at| self.domain_for(&field(at))).collect::<Lowered<_>>()?;
                Domain::Tuple { parts, form: Form::Record }
            }
            (Kind::Sequence(Form::List), _) => {
                let lists = values.iter().map(|value| Ok(self.dense(value)?.1)).collect::<Lowered<Vec<_>>>()?;
                let most = lists.iter().map(Vec::len).max().unwrap_or(0);
                Domain::List { item: Box::new(self.domain_for(&lists.concat())?), most: 2 * most + 16 }
            }
            _ => return unsupported("a value that this loop changes cannot be compiled"),
        })
    }
}
