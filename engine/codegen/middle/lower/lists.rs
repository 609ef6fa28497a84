//! Lists, and the allocator under them.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::{BLOCK, EMPTY, END, FREE, LEAST_POWER, LENGTH, OVERHEAD, OWNERS, TOP};
use crate::codegen::middle::{Int, Service};
use crate::lang::{MAX_ITEMS, Type};

/// Making a list of 2 to this power words takes long enough to look at the limits.
const SLOW_POWER: i64 = 12;

/// What code that only moves items needs to know of them.
#[derive(Clone, Copy)]
struct Items<'i, 'b> {
    ty: &'i Type,
    width: Int<'b>,
    /// If the code serves every type: a bit for each word that may be a list.
    lists: Option<Int<'b>>,
}

impl<'b> Lowerer<'b> {
    fn items<'i>(&self, ty: &'i Type) -> Items<'i, 'b> {
        let (words, width) = (self.shapes.words(ty), self.int(self.shapes.width(ty)));
        let lists = || words.iter().rfold(0, |bits, word| bits << 1 | i64::from(word.is_some()));
        Items { ty, width, lists: (self.is_standalone() && words.len() < 63).then(|| self.int(lists())) }
    }

    /// The engine has a function for each type. A standalone program must be short, and has one for all.
    fn call_for_items(
        &self,
        name: &str,
        items: Items<'_, 'b>,
        arguments: &[Int<'b>],
        write: impl FnOnce(&[Int<'b>], Items<'_, 'b>) -> Int<'b>,
    ) -> Int<'b> {
        let Some(lists) = items.lists else {
            return self.call(&format!("{name} {}", items.ty), arguments, |given| write(given, items));
        };
        self.call(name, &[&[items.width, lists], arguments].concat(), |given| {
            write(&given[2..], Items { width: given[0], lists: Some(given[1]), ..items })
        })
    }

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
        let kind = if *item == Type::Int { String::new() } else { format!(" {item}") };
        self.inlined(&format!("release{kind}"), [list], |[list]| {
            self.code.when(list.gt(0), || {
                let owners = list.load(OWNERS) - 1;
                list.store(OWNERS, owners);
                self.code.when(!owners, || _ = self.call(&format!("destroy{kind}"), &[list], destroy));
            });
            []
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
        let [address] = self.inlined(&format!("item of {item}"), [list, index], |[list, index]| {
            self.code.ensure(index.below(list.load(LENGTH)));
            [self.address_at(list, item, index)]
        });
        address
    }

    fn move_words(&self, to: Int<'b>, from: Int<'b>, count: Int<'b>) {
        self.code.service_if(count, Service::Move, &[to, from, count]);
    }

    /// Copies items to words that own nothing yet.
    fn copy_items(&self, to: Int<'b>, from: Int<'b>, items: Items<'_, 'b>, count: Int<'b>) {
        self.move_words(to, from, count * items.width);
        match items.lists {
            Some(lists) => self.each_one(lists, |word| {
                self.code.count(0, count, |at| self.retain_list((to + at * items.width + word).load(0)))
            }),
            None if self.shapes.is_plain(items.ty) => {}
            None => self.code.count(0, count, |at| self.retain(&self.item_at(to, items.ty, at))),
        }
    }

    /// A list of so many items, which the caller must store before anything else happens to it.
    pub fn unfilled(&self, item: &Type, length: Int<'b>) -> Int<'b> {
        self.new_list(length, self.int(self.shapes.width(item)))
    }

    fn new_list(&self, length: Int<'b>, width: Int<'b>) -> Int<'b> {
        let [list] = self.inlined("new list", [length, width], |[length, width]| {
            self.code.ensure(length.below(MAX_ITEMS as i64 + 1));
            let list = self.allocate(length * width);
            list.store(LENGTH, length);
            [list]
        });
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
        // It has so many owners that one more needs no counting.
        self.made(&Type::list(item.clone()), self.int(EMPTY))
    }

    /// A new list, taken.
    pub fn copy_of(&self, list: Int<'b>, item: &Type, start: Int<'b>, end: Int<'b>) -> Int<'b> {
        self.copy(list, self.items(item), start, end)
    }

    fn copy(&self, list: Int<'b>, items: Items<'_, 'b>, start: Int<'b>, end: Int<'b>) -> Int<'b> {
        self.call_for_items("copy", items, &[list, start, end], |given, items| {
            let copy = self.new_list(given[2] - given[1], items.width);
            self.copy_items(copy, given[0] + given[1] * items.width, items, given[2] - given[1]);
            copy
        })
    }

    pub fn ensure_range(&self, list: Int<'b>, start: Int<'b>, end: Int<'b>) {
        self.code.ensure(!list.load(LENGTH).below(end) & !end.below(start));
    }

    pub fn slice(&self, list: &Val<'b>, start: Int<'b>, end: Int<'b>) -> Val<'b> {
        self.ensure_range(list.word(), start, end);
        self.made(&list.ty, self.copy_of(list.word(), &list.item(), start, end))
    }

    /// Makes this variable the only owner of its list.
    pub fn unshare(&self, list: Int<'b>, item: &Type) {
        self.unshare_items(list, self.items(item));
    }

    fn unshare_items(&self, list: Int<'b>, items: Items<'_, 'b>) {
        let unshare = |list: Int<'b>, items: Items<'_, 'b>| {
            self.code.when(list.load(OWNERS).is_not(1), || {
                list.store(OWNERS, list.load(OWNERS) - 1);
                list.set(self.copy(list, items, self.int(0), list.load(LENGTH)));
            });
            list
        };
        match items.lists {
            Some(_) => {
                list.set(self.call_for_items("unshare", items, &[list], |given, items| unshare(given[0], items)))
            }
            None => _ = unshare(list, items),
        }
    }

    /// In the list that this variable owns, puts `count` unfilled items in place of a range.
    pub fn make_room(&self, list: Int<'b>, item: &Type, start: Int<'b>, end: Int<'b>, count: Int<'b>) {
        if start.word != end.word && !self.shapes.is_plain(item) {
            self.unshare(list, item);
            self.release_items(list, item, start, end);
        }
        list.set(self.call_for_items("make room", self.items(item), &[list, start, end, count], |given, items| {
            let &[list, start, end, count] = given else { unreachable!("it has four arguments") };
            self.unshare_items(list, items);
            let (width, length) = (items.width, list.load(LENGTH));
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
                // The last block of the heap can double where it is, unless a free one of that size would go unused.
                let may_double = end().is(self.int(TOP).load(0)) & !block.load(0).load(FREE + 1);
                code.when(!is_front & (list + new).gt(end()) & may_double, || {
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
        self.updating(&format!("splice {item}"), [owner.word()], &[start, end, new.word()], |[list], given| {
            let count = given[2].load(LENGTH);
            self.make_room(list, item, given[0], given[1], count);
            self.copy_items(self.address_at(list, item, given[0]), given[2], self.items(item), count);
        });
        self.clear(&new);
    }

    pub fn append(&self, owner: &Val<'b>, more: &Val<'b>) {
        let length = owner.word().load(LENGTH);
        self.splice(owner, length, length, more);
    }

    pub fn push(&self, owner: &Val<'b>, value: Val<'b>) {
        self.push_taken(owner, &self.take(self.coerced(&value, &owner.item())));
    }

    pub fn push_taken(&self, owner: &Val<'b>, words: &[Int<'b>]) {
        let item = &owner.item();
        self.updating(&format!("push {item}"), [owner.word()], words, |[list], words| {
            let (length, block) = (list.load(LENGTH), list.load(BLOCK));
            let fits = self.address_at(list, item, length + 1).le(block + (self.int(1) << block.load(0)));
            self.code.either(
                fits & list.load(OWNERS).is(1) & length.lt(MAX_ITEMS as i64),
                || list.store(LENGTH, length + 1),
                || self.make_room(list, item, length, length, self.int(1)),
            );
            self.store(self.address_at(list, item, length), words);
        });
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
