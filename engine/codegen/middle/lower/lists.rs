//! Lists, and the allocator under them.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::{BLOCK, EMPTY, END, FREE, LEAST_POWER, LENGTH, OVERHEAD, OWNERS, TOP};
use crate::codegen::middle::{Int, Service};
use crate::lang::{MAX_ITEMS, Type};

/// Making a list of 2 to this power words takes long enough to look at the limits.
const SLOW_POWER: i64 = 12;

impl<'b> Lowerer<'b> {
    /// An empty list with room for so many words, and one owner.
    pub fn allocate(&self, words: Int<'b>) -> Int<'b> {
        let code = self.code;
        self.call("allocate", &[words], |given| {
            let power = code.variable(LEAST_POWER);
            code.as_long_as(|| (self.int(1) << power).lt(given[0] + OVERHEAD), || power.set(power + 1));
            code.service_if(power.gt(SLOW_POWER), Service::Poll, &[]);
            let block = code.variable(power.load(FREE));
            let fresh = || {
                block.set(self.int(TOP).load(0));
                self.raise_top(block + (self.int(1) << power));
                block.store(0, power);
            };
            code.either(block, || power.store(FREE, block.load(1)), fresh);
            let list = block + OVERHEAD;
            self.store(list + BLOCK, &[block, self.int(1), self.int(0)]);
            list
        })
    }

    fn raise_top(&self, top: Int<'b>) {
        self.code.service_if(top.gt(self.int(END).load(0)), Service::Grow, &[top]);
        self.int(TOP).store(0, top);
    }

    fn free(&self, list: Int<'b>) {
        let block = list.load(BLOCK);
        let power = block.load(0);
        block.store(1, power.load(FREE));
        power.store(FREE, block);
    }

    pub fn release_list(&self, list: Int<'b>, item: &Type) {
        let item = if self.shapes.is_plain(item) { &Type::Int } else { item };
        let destroy = |given: &[Int<'b>]| {
            self.release_items(given[0], item, self.int(0), given[0].load(LENGTH));
            self.free(given[0]);
            self.int(0)
        };
        self.code.when(list.gt(0), || {
            let owners = list.load(OWNERS) - 1;
            list.store(OWNERS, owners);
            self.code.when(!owners, || _ = self.call(&format!("destroy {item}"), &[list], destroy));
        });
    }

    fn release_items(&self, list: Int<'b>, item: &Type, first: Int<'b>, end: Int<'b>) {
        if !self.shapes.is_plain(item) {
            self.code.count(first, end, |at| self.release(&self.item_at(list, item, at)));
        }
    }

    pub fn address_at(&self, list: Int<'b>, item: &Type, index: Int<'b>) -> Int<'b> {
        list + index * self.shapes.width(item)
    }

    pub fn item_at(&self, list: Int<'b>, item: &Type, index: Int<'b>) -> Val<'b> {
        self.load(self.address_at(list, item, index), item)
    }

    /// Fails unless there is such an item. An index that is `none` is out of range too.
    pub fn checked_address(&self, list: Int<'b>, item: &Type, index: Int<'b>) -> Int<'b> {
        self.code.ensure(index.below(list.load(LENGTH)));
        self.address_at(list, item, index)
    }

    fn move_words(&self, to: Int<'b>, from: Int<'b>, count: Int<'b>) {
        self.code.service_if(count, Service::Move, &[to, from, count]);
    }

    /// Copies items to words that own nothing yet.
    fn copy_items(&self, to: Int<'b>, from: Int<'b>, item: &Type, count: Int<'b>) {
        self.move_words(to, from, count * self.shapes.width(item));
        if !self.shapes.is_plain(item) {
            self.code.count(0, count, |at| self.retain(&self.item_at(to, item, at)));
        }
    }

    /// A list of so many items, which the caller must store before anything else happens to it.
    pub fn unfilled(&self, item: &Type, length: Int<'b>) -> Int<'b> {
        self.code.ensure(length.below(MAX_ITEMS as i64 + 1));
        let list = self.allocate(length * self.shapes.width(item));
        list.store(LENGTH, length);
        list
    }

    pub fn filled(&self, item: &Type, length: Int<'b>, value: impl FnOnce(Int<'b>) -> Val<'b>) -> Val<'b> {
        let list = self.unfilled(item, length);
        let fill = |at| self.store(self.address_at(list, item, at), &self.take(self.coerced(&value(at), item)));
        self.code.count(0, length, fill);
        self.made(&Type::list(item.clone()), list)
    }

    pub fn list_of(&self, item: &Type, items: &[Val<'b>]) -> Val<'b> {
        let list = self.unfilled(item, self.int(items.len() as i64));
        for (at, value) in (0..).zip(items) {
            self.store(self.address_at(list, item, self.int(at)), &self.take(self.coerced(value, item)));
        }
        self.made(&Type::list(item.clone()), list)
    }

    pub fn empty_list(&self, item: &Type) -> Val<'b> {
        self.kept(Val::new(Type::list(item.clone()), vec![self.int(EMPTY)]))
    }

    /// A new list, taken.
    pub fn copy_of(&self, list: Int<'b>, item: &Type, start: Int<'b>, end: Int<'b>) -> Int<'b> {
        self.call(&format!("copy {item}"), &[list, start, end], |given| {
            let copy = self.unfilled(item, given[2] - given[1]);
            self.copy_items(copy, self.address_at(given[0], item, given[1]), item, given[2] - given[1]);
            copy
        })
    }

    pub fn ensure_range(&self, list: Int<'b>, start: Int<'b>, end: Int<'b>) {
        self.code.ensure(end.below(list.load(LENGTH) + 1) & start.below(end + 1));
    }

    pub fn slice(&self, list: &Val<'b>, start: Int<'b>, end: Int<'b>) -> Val<'b> {
        self.ensure_range(list.word(), start, end);
        self.made(&list.ty, self.copy_of(list.word(), &list.item(), start, end))
    }

    /// Makes this variable the only owner of its list.
    pub fn unshare(&self, list: Int<'b>, item: &Type) {
        self.code.when(list.load(OWNERS).is_not(1), || {
            list.store(OWNERS, list.load(OWNERS) - 1);
            list.set(self.copy_of(list, item, self.int(0), list.load(LENGTH)));
        });
    }

    /// In the list that this variable owns, puts `count` unfilled items in place of a range.
    pub fn make_room(&self, list: Int<'b>, item: &Type, start: Int<'b>, end: Int<'b>, count: Int<'b>) {
        list.set(self.call(&format!("make room {item}"), &[list, start, end, count], |given| {
            let &[list, start, end, count] = given else { unreachable!("it has four arguments") };
            self.unshare(list, item);
            self.release_items(list, item, start, end);
            let (width, length) = (self.shapes.width(item), list.load(LENGTH));
            let new_length = length - (end - start) + count;
            self.code.ensure(new_length.le(MAX_ITEMS as i64));
            let list = self.shift(list, start * width, (length - end) * width, [length * width, new_length * width]);
            list.store(LENGTH, new_length);
            list
        }));
    }

    /// Moves the shorter of a list's first and last words, or else both to a larger block, to give it a new size.
    fn shift(&self, list: Int<'b>, head: Int<'b>, tail: Int<'b>, [old, new]: [Int<'b>; 2]) -> Int<'b> {
        let code = self.code;
        self.call("shift", &[list, head, tail, old, new], |given| {
            let &[list, head, tail, old, new] = given else { unreachable!("it has five arguments") };
            let (block, is_front, moved) = (list.load(BLOCK), head.lt(tail), code.variable(list + old - new));
            code.block(|done| {
                code.when(is_front & (block + OVERHEAD).le(moved), || {
                    self.move_words(moved + BLOCK, list + BLOCK, head - BLOCK);
                    code.leave(done);
                });
                let end = || block + (self.int(1) << block.load(0));
                // The last block of the heap can double where it is.
                code.when(!is_front & (list + new).gt(end()) & end().is(self.int(TOP).load(0)), || {
                    block.store(0, block.load(0) + 1);
                    self.raise_top(end());
                });
                code.when(!is_front & (list + new).le(end()), || {
                    self.move_words(list + new - tail, list + old - tail, tail);
                    moved.set(list);
                    code.leave(done);
                });
                let fresh = self.allocate(new + (new >> 1));
                moved.set(fresh + is_front.select(new >> 1, 0));
                self.store(moved + BLOCK, &[fresh.load(BLOCK), self.int(1)]);
                self.move_words(moved, list, head);
                self.move_words(moved + new - tail, list + old - tail, tail);
                self.free(list);
            });
            moved
        })
    }

    /// Replaces a range of the list that `owner` owns by the items of another.
    pub fn splice(&self, owner: &Val<'b>, start: Int<'b>, end: Int<'b>, new: &Val<'b>) {
        // The new items may be the list's own.
        let (new, item) = (self.kept(self.coerced(new, &owner.ty)), &owner.item());
        let count = new.word().load(LENGTH);
        self.make_room(owner.word(), item, start, end, count);
        self.copy_items(self.address_at(owner.word(), item, start), new.word(), item, count);
        self.clear(&new);
    }

    pub fn append(&self, owner: &Val<'b>, more: &Val<'b>) {
        let length = owner.word().load(LENGTH);
        self.splice(owner, length, length, more);
    }

    pub fn push(&self, owner: &Val<'b>, value: Val<'b>) {
        let (list, item) = (owner.word(), &owner.item());
        let (words, length) = (self.take(self.coerced(&value, item)), list.load(LENGTH));
        let block = list.load(BLOCK);
        let fits = self.address_at(list, item, length + 1).le(block + (self.int(1) << block.load(0)));
        self.code.either(
            fits & list.load(OWNERS).is(1) & length.lt(MAX_ITEMS as i64),
            || list.store(LENGTH, length + 1),
            || self.make_room(list, item, length, length, self.int(1)),
        );
        self.store(self.address_at(list, item, length), &words);
    }

    pub fn mapped(&self, items: &Val<'b>, item: &Type, map: impl FnOnce(Val<'b>) -> Val<'b>) -> Val<'b> {
        let list = self.empty_list(item);
        self.each(items, |own| self.push(&list, map(own)));
        list
    }

    pub fn each_in_list(&self, list: Int<'b>, item: &Type, body: impl FnOnce(Val<'b>)) {
        self.code.count(0, list.load(LENGTH), |at| body(self.item_at(list, item, at)));
    }
}
