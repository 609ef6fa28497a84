//! The order of values: comparing, searching and sorting.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Int, LAST_NONE, Service};
use crate::lang::Type;

/// A shorter list is sorted as quickly by merging as by counting.
const LEAST_COUNTED: i64 = 256;
/// Counting takes a key so many bits at a time.
const DIGIT_BITS: i64 = 11;

impl<'b> Lowerer<'b> {
    pub fn equal(&self, a: &Val<'b>, b: &Val<'b>) -> Int<'b> {
        if b.ty == Type::Unknown || a.ty == Type::Unknown {
            return self.is_none(a) & self.is_none(b);
        }
        let (a, b) = self.unified(a, b);
        let pairs = a.words.iter().zip(&b.words).map(|(&ours, &theirs)| ours.is(theirs));
        let are_same = pairs.reduce(|all, one| all & one).unwrap_or(self.int(1));
        if self.shapes.is_plain(&a.ty) {
            return are_same;
        }
        let (result, may_be_equal) = (
            self.code.variable(are_same),
            match a.ty {
                Type::Text => a.word().gt(0) & b.word().gt(0),
                _ => self.int(1),
            },
        );
        self.code.when(!result & may_be_equal, || result.set(!self.order(&a, &b)));
        result
    }

    pub fn less(&self, a: &Val<'b>, b: &Val<'b>) -> Int<'b> {
        let (a, b) = self.unified(a, b);
        if !self.shapes.is_plain(&a.ty) {
            return self.order(&a, &b).lt(0);
        }
        let mut pairs = a.words.iter().zip(&b.words).rev();
        let last = pairs.next().map_or(self.int(0), |(&ours, &theirs)| ours.lt(theirs));
        pairs.fold(last, |later, (&ours, &theirs)| ours.is(theirs).select(later, ours.lt(theirs)))
    }

    /// -1, 0 or 1, for two values of one type.
    pub fn order(&self, a: &Val<'b>, b: &Val<'b>) -> Int<'b> {
        if let ([ours], [theirs], true) = (&a.words[..], &b.words[..], self.shapes.is_plain(&a.ty)) {
            return ours.order(*theirs);
        }
        self.call(&format!("order {}", a.ty), &[&a.words[..], &b.words].concat(), |given| {
            let [ours, theirs] =
                [0, 1].map(|at| Val::new(a.ty.clone(), given[at * a.words.len()..][..a.words.len()].to_vec()));
            let result = self.code.variable(ours.word().order(theirs.word()));
            let has_none = self.is_none(&ours.clone().optional()) | self.is_none(&theirs.clone().optional());
            let are_letters = if a.ty == Type::Text { (ours.word() & theirs.word()).lt(0) } else { self.int(0) };
            self.code.when(!(has_none | are_letters), || self.order_by_parts(&ours, &theirs, result));
            result
        })
    }

    fn order_by_parts(&self, a: &Val<'b>, b: &Val<'b>, result: Int<'b>) {
        let code = self.code;
        code.block(|done| {
            let decide = |order: Int<'b>| {
                result.set(order);
                code.leave_if(result, done);
            };
            if matches!(a.ty, Type::Record(_) | Type::Grid(..) | Type::Piece | Type::Cell | Type::Dir) {
                return self.parts(a).iter().zip(&self.parts(b)).for_each(|(a, b)| decide(self.order(a, b)));
            }
            let is_region = self.shapes.is_region(&a.ty);
            let [(ours, item), (theirs, _)] = [a, b].map(|whole| match &whole.ty {
                Type::Text => (self.letters(whole).word(), Type::Int),
                Type::List(item) => (whole.word(), (**item).clone()),
                _ if is_region => (whole.word(), Type::Int),
                _ => Some(self.members(whole)).map(|list| (list.word(), list.item())).expect("it is some"),
            });
            let lengths = [ours, theirs].map(|list| list.load(LENGTH));
            code.count(0, lengths[0].min(lengths[1]), |at| {
                let [a, b] = [ours, theirs].map(|list| self.item_at(list, &item, at));
                decide(if is_region { (a.word() ^ i64::MIN).order(b.word() ^ i64::MIN) } else { self.order(&a, &b) });
            });
            result.set(lengths[0].order(lengths[1]));
        });
    }

    /// The first of `0..length` whose key is not less than this one, or else `length`.
    pub fn lower_bound(&self, length: Int<'b>, key: &Val<'b>, key_at: impl FnOnce(Int<'b>) -> Val<'b>) -> Int<'b> {
        let (low, left) = (self.code.variable(0), self.code.variable(length));
        let halve = || {
            let half = left >> 1;
            let is_later = self.less(&key_at(low + half), key);
            low.set(is_later.select(low + half + 1, low));
            left.set(is_later.select(left - half - 1, half));
        };
        self.code.as_long_as(|| left.gt(0), halve);
        low
    }

    /// Where a value stands in a sorted list. It fails if it is not there.
    pub fn rank(&self, list: &Val<'b>, value: &Val<'b>) -> Int<'b> {
        let item = &list.item();
        self.call(&format!("rank {item}"), &[&list.words[..], &self.coerced(value, item).words].concat(), |given| {
            let (list, value) = (given[0], Val::new(item.clone(), given[1..].to_vec()).optional());
            let at = self.lower_bound(list.load(LENGTH), &value, |at| self.item_at(list, item, at));
            self.code.ensure(self.equal(&self.load(self.checked_address(list, item, at), item), &value));
            at
        })
    }

    /// Items of equal keys stay in their order. An item's key is its first words.
    pub fn sorted(&self, list: Val<'b>, key: &Type) -> Val<'b> {
        let (ty, item) = (list.ty.clone(), &list.item());
        let sorted = self.call(&format!("sort {item} by {key}"), &self.take(list), |given| {
            let (list, length) = (given[0], given[0].load(LENGTH));
            if self.is_standalone() && self.shapes.is_plain(key) {
                self.unshare(list, item);
                self.tell(
                    "sort_by_words",
                    &[list, self.int(self.shapes.width(item)), self.int(self.shapes.width(key))],
                );
                return list;
            }
            let is_sorted = self.code.variable(1);
            let key_at = |at| self.load(self.address_at(list, item, at), key);
            self.code.count(1, length, |at| is_sorted.set(is_sorted & !self.less(&key_at(at), &key_at(at - 1))));
            self.code.when(!is_sorted, || {
                self.unshare(list, item);
                let spare = self.code.variable(self.unfilled(item, length));
                let may_count = self.int(self.shapes.is_plain(key).into()) & length.gt(LEAST_COUNTED);
                let by_counting =
                    || (0..self.shapes.width(key)).rev().for_each(|at| self.radix_sort([list, spare], item, at));
                self.code.either(may_count, by_counting, || self.merge_sort([list, spare], item, key));
                spare.store(LENGTH, 0);
                self.release_list(spare, item);
            });
            list
        });
        self.made(&ty, sorted)
    }

    /// Each pass moves the items to the other list, and swaps the two variables.
    fn pass(&self, [list, spare]: [Int<'b>; 2], moves: impl FnOnce()) {
        moves();
        let before = self.code.variable(list);
        list.set(spare);
        spare.set(before);
        self.code.service_if(list.load(LENGTH).gt(LEAST_COUNTED), Service::Poll, &[]);
    }

    fn merge_sort(&self, lists @ [list, spare]: [Int<'b>; 2], item: &Type, key: &Type) {
        let (code, length, run) = (self.code, list.load(LENGTH), self.code.variable(1));
        let key_at = |at| self.load(self.address_at(list, item, at), key);
        let merge = |first: Int<'b>| {
            let (middle, end) = ((first + run).min(length), (first + run * 2).min(length));
            let (left, right) = (code.variable(first), code.variable(middle));
            code.count(first, end, |to| {
                let takes_right = code.variable(left.is(middle));
                code.when(!takes_right & right.lt(end), || takes_right.set(self.less(&key_at(right), &key_at(left))));
                let next = self.item_at(list, item, takes_right.select(right, left));
                self.store(self.address_at(spare, item, to), &next.words);
                left.set(left + !takes_right);
                right.set(right + takes_right);
            });
        };
        let double = || {
            self.pass(lists, || code.count(0, (length - 1) / (run * 2) + 1, |pair| merge(pair * run * 2)));
            run.set(run * 2);
        };
        code.as_long_as(|| run.lt(length), double);
    }

    /// By one word of the items.
    fn radix_sort(&self, lists @ [list, spare]: [Int<'b>; 2], item: &Type, word: i64) {
        let (code, digits) = (self.code, 1 << DIGIT_BITS);
        let (low, high) = (code.variable(i64::MAX), code.variable(LAST_NONE));
        self.each_in_list(list, item, |own| {
            low.set(low.min(own.words[word as usize]));
            high.set(high.max(own.words[word as usize]));
        });
        let (shift, left) = (code.variable(0), code.variable(high.wrapping_sub(low)));
        let digit = |own: &Val<'b>| {
            (own.words[word as usize].wrapping_sub(low) >> shift)
                & shift.gt(64 - DIGIT_BITS).select((-shift).low_mask(), digits - 1)
        };
        let deal = || {
            let starts = self.filled(&Type::Int, self.int(digits + 1), |_| Val::int(self.int(0))).word();
            let bump = |at: Int<'b>, by: Int<'b>| (starts + at).store(0, (starts + at).load(0) + by);
            self.each_in_list(list, item, |own| bump(digit(&own) + 1, self.int(1)));
            code.count(0, digits, |at| bump(at + 1, (starts + at).load(0)));
            self.each_in_list(list, item, |own| {
                let digit = digit(&own);
                self.store(self.address_at(spare, item, (starts + digit).load(0)), &own.words);
                bump(digit, self.int(1));
            });
        };
        let next_digit = || {
            self.pass(lists, deal);
            shift.set(shift + DIGIT_BITS);
            left.set((left >> DIGIT_BITS) & (i64::MAX >> (DIGIT_BITS - 1)));
        };
        code.as_long_as(|| left, next_digit);
    }
}
