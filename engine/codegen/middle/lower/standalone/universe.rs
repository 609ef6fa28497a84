//! A constant collection whose members are numbered in ascending order.

use super::globals::Fixed;
use super::{Lowerer, Place, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Binary, Int, LAST_NONE};
use crate::lang::{Expr, Type};

/// An index has at most so many places for each member, and so many more.
const SPARE_PLACES: [i64; 2] = [64, 4096];

#[derive(Clone)]
pub struct Universe {
    pub count: Fixed,
    members: Members,
}

#[derive(Clone)]
enum Members {
    From(Fixed),
    /// The index is `none` unless the members' words lie in a small box. It has the box's corner, its sides, and then the
    /// rank of each place in it, or -1.
    Listed {
        list: Place,
        index: Place,
    },
}

impl<'b> Lowerer<'b> {
    pub(super) fn universe(&self, name: &str, values: &Expr, item: &Type) -> Universe {
        let Some((low, high)) = values.as_range() else {
            let members = self.outlined("members of", &[self.typed(values, &values.ty)], |given| {
                self.listed(&self.set_of(&given[0]))
            });
            return self.listed_universe(name, self.coerced(&members, &Type::list(item.clone())));
        };
        let (low, high) = (self.number(low), self.number(high));
        let count = high.checked(Binary::Sub, low).checked(Binary::Add, 1).max(0);
        Universe {
            count: self.fix(&format!("{name} count"), count),
            members: Members::From(self.fix(&format!("{name} low"), low)),
        }
    }

    /// The list is sorted, and has nothing twice.
    pub(super) fn listed_universe(&self, name: &str, members: Val<'b>) -> Universe {
        let list = self.keep(&format!("{name} values"), members);
        let index = self.outlined("index of", &[self.global(&list)], |given| self.index_of(&given[0]));
        let count = self.fix(&format!("{name} count"), self.global(&list).word().load(LENGTH));
        Universe { count, members: Members::Listed { list, index: self.keep(&format!("{name} index"), index) } }
    }

    fn has_index(&self, item: &Type) -> bool {
        *item == Type::Text || self.shapes.is_plain(item)
    }

    fn index_of(&self, list: &Val<'b>) -> Val<'b> {
        let (code, item, index) = (self.code, &list.item(), self.kept(self.none(&Type::list(Type::Int))));
        let (count, width) = (list.word().load(LENGTH), self.shapes.width(item) as usize);
        code.block(|none| {
            code.leave_unless(if self.has_index(item) { count } else { self.int(0) }, none);
            let [low, high] = [i64::MAX, LAST_NONE].map(|far| Vec::from_iter((0..width).map(|_| code.variable(far))));
            self.each_in_list(list.word(), item, |member| {
                low.iter().zip(&member.words).for_each(|(low, &word)| low.set(low.min(word)));
                high.iter().zip(&member.words).for_each(|(high, &word)| high.set(high.max(word)));
            });
            // Longer texts are lists, whose words say nothing of them.
            code.leave_if(if *item == Type::Text { high[0].gt(0) } else { self.int(0) }, none);
            let (most, places) = (count * SPARE_PLACES[0] + SPARE_PLACES[1], code.variable(1));
            let sides = Vec::from_iter(low.iter().zip(&high).map(|(&low, high)| {
                let span = high.wrapping_sub(low);
                code.leave_unless(span.below(most / places), none);
                places.set(places * (span + 1));
                span + 1
            }));
            self.assign(&index, self.filled(&Type::Int, places + 2 * width as i64, |_| Val::int(self.int(-1))));
            self.store(index.word(), &[low, sides].concat());
            code.count(0, count, |rank| {
                self.place_in(index.word(), &self.item_at(list.word(), item, rank), |_| {}).store(0, rank)
            });
        });
        index
    }

    /// `require` is given each test that the value lies in the box.
    fn place_in(&self, index: Int<'b>, value: &Val<'b>, require: impl Fn(Int<'b>)) -> Int<'b> {
        let width = value.words.len() as i64;
        let place = (0..).zip(&value.words).fold(self.int(0), |place, (at, word)| {
            let (offset, side) = (word.wrapping_sub(index.load(at)), index.load(width + at));
            require(offset.below(side));
            if at == 0 { offset } else { place * side + offset }
        });
        index + place + 2 * width
    }

    /// It is not below the count unless the value is a member.
    pub(super) fn rank_in(&self, universe: &Universe, value: &Val<'b>) -> Int<'b> {
        let (list, index) = match &universe.members {
            Members::From(low) => return self.coerced(value, &Type::Int).word().wrapping_sub(self.fixed(*low)),
            Members::Listed { list, index } => (self.global(list), self.global(index)),
        };
        let value = self.coerced(value, &list.item()).optional();
        let rank = self.outlined("rank in", &[list, index, value], |given| {
            let (code, rank, index) = (self.code, self.code.variable(-1), given[1].word());
            let by_index = || {
                code.block(|absent| {
                    rank.set(self.place_in(index, &given[2], |holds| code.leave_unless(holds, absent)).load(0))
                })
            };
            let has_index = if self.has_index(&given[2].ty) { index.gt(0) } else { self.int(0) };
            code.either(has_index, by_index, || rank.set(self.searched_rank(&given[0], &given[2])));
            Val::int(rank)
        });
        rank.word()
    }

    /// In a sorted list, or -1.
    pub(super) fn searched_rank(&self, list: &Val<'b>, value: &Val<'b>) -> Int<'b> {
        let rank = self.outlined("search", &[list.shared(), value.shared()], |given| {
            let (length, item_at) =
                (given[0].word().load(LENGTH), |at| self.item_at(given[0].word(), &given[0].item(), at));
            let (at, rank) = (self.lower_bound(length, &given[1], item_at), self.code.variable(-1));
            self.code.when(at.lt(length), || rank.set(self.equal(&item_at(at), &given[1]).select(at, -1)));
            Val::int(rank)
        });
        rank.word()
    }

    pub(super) fn member_at(&self, universe: &Universe, rank: Int<'b>) -> Val<'b> {
        match &universe.members {
            Members::From(low) => Val::int(rank + self.fixed(*low)),
            Members::Listed { list, .. } => {
                let list = self.global(list);
                Val { is_some: true, ..self.item_at(list.word(), &list.item(), rank) }
            }
        }
    }
}
