//! A set of the state, held as the bits that it has there, so that a test or a change of one member takes a few steps.
//!
//! Its slot has a word of those bits, and the set of any other members, which is `none` while there are no such. If the
//! domain has too many members for a word, all of them are in that set.

use super::coding::{Bits, Coding, Kind, NARROW_SET};
use super::operations::uncached;
use super::universe::Universe;
use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Int, Unary};
use crate::lang::{Binder, Edit, Expr, ExprKind, Op, Place, Slot, Stmt, Type};

#[derive(Clone)]
pub struct Packed {
    all: Universe,
    coding: Coding,
}

fn is_slot(expr: &Expr, slot: Slot) -> bool {
    matches!(expr.kind, ExprKind::Slot(own) if own == slot)
}

/// Whether the code only asks for members, counts them, loops over them, and adds or removes one.
fn goes_by_members(body: &[Stmt], slot: Slot) -> bool {
    let loops_in = |binders: &[Binder]| binders.iter().filter(|binder| is_slot(&binder.source, slot)).count() as isize;
    let in_statements = |body: &[Stmt]| {
        let mut excused = 0;
        Stmt::walk(body, &mut |stmt| match stmt {
            Stmt::For(binders, _) => excused += loops_in(binders),
            Stmt::Assign(place, value) if place.slot == slot => {
                excused += if matches!(Edit::of(place, value), Some(Edit::Member { .. })) { 1 } else { -1 }
            }
            _ => {}
        });
        excused
    };
    let mut others = -in_statements(body);
    let mut note = |part: &Expr| match &part.kind {
        ExprKind::Slot(own) => others += isize::from(*own == slot),
        ExprKind::Apply(Op::In | Op::Count | Op::IsEmpty, operands) => {
            others -= isize::from(operands.last().is_some_and(|set| is_slot(set, slot)))
        }
        ExprKind::Fold(_, binders, _) => others -= loops_in(binders),
        ExprKind::Block(body, _) => others -= in_statements(body),
        _ => {}
    };
    body.iter().for_each(|stmt| stmt.for_each_child(&mut |expr| expr.descend(&mut note)));
    others <= 0
}

impl<'b> Lowerer<'b> {
    /// Holds the variable so for the rest of the function, if that suits its code. Whole regions are quick as they are.
    pub(super) fn pack_if_it_suits(&self, slot: Slot, coding: &Coding, body: &[Stmt]) -> Option<Packed> {
        let all = match &coding.kind {
            Kind::Subset(all) => all,
            Kind::Either { codings, .. }
                if let Kind::Subset(all) = &codings[0].kind
                    && goes_by_members(body, slot) =>
            {
                all
            }
            _ => return None,
        };
        let packed = Packed { all: all.clone(), coding: coding.clone() };
        self.standalone.packed.borrow_mut().insert(slot, packed.clone());
        Some(packed)
    }

    pub(super) fn packed_in(&self, slot: Slot) -> Option<Packed> {
        self.standalone.packed.borrow().get(&slot).cloned()
    }

    pub fn slot_type(&self, slot: Slot) -> Type {
        let ty = self.spec.slot_types[slot].clone();
        match self.standalone.packed.borrow().contains_key(&slot) {
            true => Type::Record(vec![(Some(String::new()), Type::Int), (Some("others".to_owned()), ty)].into()),
            false => ty,
        }
    }

    /// The word and the other members.
    fn halves(&self, slot: Slot) -> (Int<'b>, Val<'b>) {
        let mut parts = self.parts(&self.slot(slot));
        (parts[0].word(), parts.remove(1))
    }

    fn is_narrow(&self, packed: &Packed) -> Int<'b> {
        self.fixed(packed.all.count).le(NARROW_SET)
    }

    /// Writes `in_word` with the member's bit if it has one, and otherwise `elsewhere`.
    fn by_place(&self, packed: &Packed, member: &Val<'b>, in_word: impl FnOnce(Int<'b>), elsewhere: impl FnOnce()) {
        let rank = self.code.variable(-1);
        self.code.when(self.is_narrow(packed), || rank.set(self.rank_in(&packed.all, member)));
        self.code.either(rank.below(self.fixed(packed.all.count)), || in_word(self.int(1) << rank), elsewhere);
    }

    pub(super) fn decode_packed(&self, slot: Slot, packed: &Packed, from: Bits<'b>) {
        self.new_owner(slot);
        let (word, others) = self.halves(slot);
        let narrow = || {
            word.set(self.get(from, self.fixed(packed.all.count)));
            self.clear(&others);
        };
        self.code.either(self.is_narrow(packed), narrow, || {
            self.assign(&others, self.decode_whole(slot, &packed.coding, from))
        });
    }

    pub(super) fn encode_packed(&self, slot: Slot, packed: &Packed, to: Bits<'b>) {
        let (word, others) = self.halves(slot);
        let narrow = || self.set(to, self.fixed(packed.all.count), word);
        self.code.either(self.is_none(&others), narrow, || {
            self.encode_whole(slot, &packed.coding, &self.whole_set(slot, packed), to, None)
        });
    }

    fn whole_set(&self, slot: Slot, packed: &Packed) -> Val<'b> {
        let ((word, others), ty) = (self.halves(slot), &packed.coding.ty);
        self.outlined(
            &format!("all of {}: {slot}", self.standalone.slot_names[&slot]),
            &[Val::int(word), others],
            |given| {
                let set =
                    self.kept(self.either(self.is_none(&given[1]), ty, || self.empty_set(ty), || given[1].clone()));
                self.each_one(given[0].word(), |rank| self.put(&set, &self.member_at(&packed.all, rank), true));
                Val { is_some: true, ..set }
            },
        )
    }

    /// The set in a slot, if that is packed.
    pub fn unpacked(&self, slot: Slot) -> Option<Val<'b>> {
        self.packed_in(slot).map(|packed| self.whole_set(slot, &packed))
    }

    fn count_packed(&self, slot: Slot) -> Int<'b> {
        let (word, others) = self.halves(slot);
        let count = self.code.variable(word.unary(Unary::Ones));
        self.code.when(!self.is_none(&others), || {
            count.set(count + self.count_of(&Val { is_some: true, ..others.clone() }))
        });
        count
    }

    pub(super) fn on_packed(&self, op: Op, operands: &[Expr]) -> Option<Val<'b>> {
        let packed_slot =
            |set: &Expr| if let ExprKind::Slot(slot) = set.kind { Some((slot, self.packed_in(slot)?)) } else { None };
        Some(match (op, operands) {
            (Op::Count, [set]) => Val::int(self.count_packed(packed_slot(set)?.0)),
            (Op::IsEmpty, [set]) => {
                let ((word, others), ty) = (self.halves(packed_slot(set)?.0), &Type::Bool);
                let has_others = || Val::bool(self.is_empty(&Val { is_some: true, ..others.clone() }));
                Val::bool(!word & self.either(self.is_none(&others), ty, || Val::bool(self.int(1)), has_others).word())
            }
            (Op::In, [member, set]) => {
                let (slot, packed) = packed_slot(set)?;
                let (member, (word, others), has) =
                    (self.expr(member).shared(), self.halves(slot), self.code.variable(0));
                let elsewhere = || {
                    self.code.when(!self.is_none(&others), || {
                        has.set(self.contains(&Val { is_some: true, ..others.clone() }, &member))
                    })
                };
                self.by_place(&packed, &member, |bit| has.set((word & bit).is_not(0)), elsewhere);
                Val::bool(has)
            }
            // Most states differ from a fixed set in their count.
            (Op::Eq, [set, fixed] | [fixed, set])
                if fixed.reads.is_empty() && matches!(uncached(fixed).ty, Type::Set(_)) =>
            {
                let ((slot, packed), fixed) = (packed_slot(set)?, self.expr(fixed).shared());
                let are_equal = self.code.variable(!self.is_none(&fixed));
                self.code.when(are_equal, || are_equal.set(self.count_packed(slot).is(self.count_of(&fixed))));
                self.code.when(are_equal, || are_equal.set(self.equal(&self.whole_set(slot, &packed), &fixed)));
                Val::bool(are_equal)
            }
            _ => return None,
        })
    }

    pub fn assign_packed(&self, place: &Place, value: &Expr) -> Option<()> {
        let (code, packed) = (self.code, self.packed_in(place.slot)?);
        let ((word, others), ty) = (self.halves(place.slot), &packed.coding.ty);
        let put = |member: &Val<'b>, is_added: bool| {
            let elsewhere = || {
                code.when(self.is_none(&others) & i64::from(is_added), || self.assign(&others, self.empty_set(ty)));
                code.when(!self.is_none(&others), || self.put(&others, member, is_added));
            };
            self.by_place(
                &packed,
                member,
                |bit| word.set(if is_added { word | bit } else { word & (bit ^ -1) }),
                elsewhere,
            );
        };
        if let Some(Edit::Member { member, is_added, .. }) = Edit::of(place, value) {
            put(&self.kept(self.expr(member)).shared(), is_added);
        } else {
            let whole = self.kept(self.present(&self.typed(value, ty))).shared();
            let narrow = || {
                word.set(0);
                self.clear(&others);
                self.each(&whole, |member| put(&member, true));
            };
            code.either(self.is_narrow(&packed), narrow, || self.assign(&others, whole.clone()));
        }
        Some(())
    }

    /// If this slot is packed: writes `body` once, for the bits of the word or else for a list of all the members.
    pub fn each_packed(&self, slot: Slot, body: &dyn Fn(Val<'b>)) -> Option<()> {
        let (code, packed) = (self.code, self.packed_in(slot)?);
        let ((word, others), item) = (self.halves(slot), &packed.coding.ty.item()?);
        let (rest, list, [next, end]) =
            (code.variable(word), self.owner(&Type::list(item.clone())), [(); 2].map(|()| code.variable(0)));
        code.when(!self.is_none(&others), || {
            self.assign(&list, self.outlined("List", &[self.whole_set(slot, &packed)], |given| self.listed(&given[0])));
            rest.set(0);
            end.set(list.word().load(LENGTH));
        });
        let listed = || {
            next.set(next + 1);
            self.item_at(list.word(), item, next - 1)
        };
        let round = || {
            body(Val {
                is_some: true,
                ..self.either(rest, item, || self.member_at(&packed.all, self.take_lowest_one(rest)), listed)
            })
        };
        code.as_long_as(|| rest.is_not(0) | next.lt(end), round);
        Some(())
    }
}
