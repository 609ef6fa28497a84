//! Sets and tables, as lists of sorted chunks. None of those is empty.

use super::{Lowerer, Val};
use crate::codegen::middle::Int;
use crate::codegen::middle::heap::{EMPTY, LENGTH};
use crate::codegen::middle::shape::CHUNK;
use crate::lang::Type;

impl<'b> Lowerer<'b> {
    fn member_type(&self, set: &Val<'b>) -> Type {
        self.shapes.member(&set.ty).unwrap_or(Type::Unknown)
    }

    pub fn empty_set(&self, ty: &Type) -> Val<'b> {
        match self.shapes.is_region(ty) {
            true => self.empty_region(),
            false => self.kept(Val::new(ty.clone(), vec![self.int(EMPTY), self.int(0)])),
        }
    }

    /// The members of a set, or the keys and values of a table.
    pub fn each_member(&self, set: &Val<'b>, body: impl FnOnce(Val<'b>)) {
        let member = &self.member_type(set);
        self.each_in_list(set.word(), &Type::list(member.clone()), |chunk| {
            self.each_in_list(chunk.word(), member, |own| body(Val { is_some: true, ..own }));
        });
    }

    pub fn members(&self, set: &Val<'b>) -> Val<'b> {
        let all = self.empty_list(&self.member_type(set));
        self.each_in_list(set.word(), &all.ty, |chunk| self.append(&all, &chunk));
        all
    }

    /// The set or table of a list that is sorted, and has no key twice.
    pub fn chunked(&self, ty: &Type, members: &Val<'b>) -> Val<'b> {
        let members = self.coerced(members, &Type::list(self.shapes.member(ty).unwrap_or(Type::Unknown)));
        let chunks = self.outlined("in chunks", std::slice::from_ref(&members), |given| {
            let count = given[0].word().load(LENGTH);
            let chunk = |at: Int<'b>| self.slice(&given[0], at * CHUNK, ((at + 1) * CHUNK).min(count));
            self.filled(&members.ty, (count + (CHUNK - 1)) / CHUNK, chunk)
        });
        let count = members.word().load(LENGTH);
        Val { is_fresh: true, ..Val::new(ty.clone(), vec![chunks.word(), self.code.variable(count)]) }
    }

    /// Drops each item whose key is that of the one before. It fails if the two differ in more.
    pub fn without_repeats(&self, sorted: Val<'b>, key: &Type) -> Val<'b> {
        let (code, sorted, kept) = (self.code, self.kept(sorted), self.code.variable(0));
        let (list, item) = (sorted.word(), &sorted.item());
        self.unshare(list, item);
        code.count(0, list.load(LENGTH), |at| {
            let are_equal = |ty| {
                let [a, b] = [kept - 1, at].map(|at| self.load(self.address_at(list, item, at), ty));
                self.equal(&a, &b)
            };
            let (is_repeat, own) = (code.variable(0), self.item_at(list, item, at));
            code.when(at, || is_repeat.set(are_equal(key)));
            let drop_it = || {
                code.ensure(if key == item { self.int(1) } else { are_equal(item) });
                self.release(&own);
            };
            code.either(is_repeat, drop_it, || self.store(self.address_at(list, item, kept), &own.words));
            kept.set(kept + !is_repeat);
        });
        list.store(LENGTH, kept);
        sorted
    }

    pub fn set_of(&self, items: &Val<'b>) -> Val<'b> {
        let (item, ty) = (items.item(), Type::set(items.item()));
        if matches!(items.ty, Type::Set(_)) {
            return self.present(items);
        } else if self.shapes.is_region(&ty) {
            return self.region_of(&self.present(items));
        }
        let present = self.empty_list(&item);
        self.each(items, |own| self.code.when(!self.is_none(&own), || self.push(&present, own.clone())));
        self.chunked(&ty, &self.without_repeats(self.sorted(present, &item), &item))
    }

    /// The chunk in which a key is or belongs, and its place in that. The set must not be empty.
    fn locate(&self, chunks: Int<'b>, member: &Type, key: &Val<'b>) -> [Int<'b>; 2] {
        let key_at = |chunk, at| self.load(self.address_at(chunk, member, at), &key.ty);
        let number = self.lower_bound(chunks.load(LENGTH) - 1, key, |at| {
            let chunk = (chunks + at).load(0);
            key_at(chunk, chunk.load(LENGTH) - 1)
        });
        let chunk = (chunks + number).load(0);
        [number, self.lower_bound(chunk.load(LENGTH), key, |at| key_at(chunk, at))]
    }

    fn holds_at(&self, chunk: Int<'b>, member: &Type, at: Int<'b>, key: &Val<'b>) -> Int<'b> {
        let holds = self.code.variable(at.lt(chunk.load(LENGTH)));
        self.code.when(holds, || holds.set(self.equal(&self.load(self.address_at(chunk, member, at), &key.ty), key)));
        holds
    }

    /// The address of the member that has this key, or 0.
    pub fn find_member(&self, set: &Val<'b>, key: &Val<'b>) -> Int<'b> {
        let (code, member, key) = (self.code, &self.member_type(set), self.coerced(key, &set.item()));
        // Keys are often asked for in order, so the place after the last that was found is tried first.
        let finger = self.int(self.keyed_global(format!("finger {}", set.ty), "last found", &Type::Cell).address);
        self.call(&format!("find in {}", set.ty), &[&set.words[..1], &key.words].concat(), |given| {
            let (chunks, key, found) =
                (given[0], Val { words: given[1..].to_vec(), ..key.shared() }.optional(), code.variable(0));
            code.block(|done| {
                let try_at = |number: Int<'b>, at: Int<'b>| {
                    let chunk = (chunks + number).load(0);
                    code.when(self.holds_at(chunk, member, at, &key), || {
                        self.store(finger, &[number, at + 1]);
                        found.set(self.address_at(chunk, member, at));
                        code.leave(done);
                    });
                };
                code.leave_unless(chunks.load(LENGTH), done);
                code.when(finger.load(0).lt(chunks.load(LENGTH)), || try_at(finger.load(0), finger.load(1)));
                let [number, at] = self.locate(chunks, member, &key);
                try_at(number, at);
            });
            found
        })
    }

    /// The address of the member with this key, in chunks that `owner` alone owns. A new one has `none` for its value.
    pub fn member_mut(&self, owner: &Val<'b>, key: &Val<'b>) -> Int<'b> {
        let (key, address) = (self.kept(self.coerced(key, &owner.item())).shared(), self.code.variable(0));
        let changed = [owner.words[0], owner.words[1], address];
        self.updating(&format!("insert in {}", owner.ty), changed, &key.words, |[chunks, count, address], words| {
            let key = Val { words: words.to_vec(), ..key.clone() }.optional();
            address.set(self.find_or_insert(&Val::new(owner.ty.clone(), vec![chunks, count]), &key));
        });
        address
    }

    fn find_or_insert(&self, owner: &Val<'b>, key: &Val<'b>) -> Int<'b> {
        let (code, member) = (self.code, &self.member_type(owner));
        let chunks = Val::new(Type::list(Type::list(member.clone())), vec![owner.word()]);
        code.when(!owner.words[1], || self.push(&chunks, self.empty_list(member)));
        self.unshare(chunks.word(), &chunks.item());
        let [number, at] = self.locate(chunks.word(), member, key);
        let chunk = code.variable((chunks.word() + number).load(0));
        let insert = || {
            self.make_room(chunk, member, at, at, self.int(1));
            let value = if let Type::Table(_, value) = &owner.ty { self.none(value).words } else { Vec::new() };
            self.store(self.address_at(chunk, member, at), &[self.take(key.clone()), value].concat());
            owner.words[1].set(owner.words[1] + 1);
        };
        code.either(self.holds_at(chunk, member, at, key), || self.unshare(chunk, member), insert);
        (chunks.word() + number).store(0, chunk);
        let address = code.variable(self.address_at(chunk, member, at));
        code.when(chunk.load(LENGTH).is(2 * CHUNK), || {
            let halves = [0, CHUNK].map(|first| self.copy_of(chunk, member, self.int(first), self.int(first + CHUNK)));
            self.make_room(chunks.word(), &chunks.item(), number, number + 1, self.int(2));
            self.store(chunks.word() + number, &halves);
            address.set(self.address_at(at.lt(CHUNK).select(halves[0], halves[1]), member, at % CHUNK));
        });
        address
    }

    fn remove_member(&self, owner: &Val<'b>, key: &Val<'b>) {
        let (code, member) = (self.code, &self.member_type(owner));
        let (chunk_type, key) = (&Type::list(member.clone()), self.coerced(key, member));
        let (name, changed) = (format!("remove from {}", owner.ty), [owner.words[0], owner.words[1]]);
        self.updating(&name, changed, &key.words, |[chunks, count], words| {
            code.block(|done| {
                let key = Val::new(member.clone(), words.to_vec());
                code.leave_unless(count, done);
                let [number, at] = self.locate(chunks, member, &key);
                let chunk = code.variable((chunks + number).load(0));
                code.leave_unless(self.holds_at(chunk, member, at, &key), done);
                count.set(count - 1);
                self.unshare(chunks, chunk_type);
                self.make_room(chunk, member, at, at + 1, self.int(0));
                (chunks + number).store(0, chunk);
                code.when(!chunk.load(LENGTH), || self.make_room(chunks, chunk_type, number, number + 1, self.int(0)));
            })
        });
    }

    /// Adds a member to the set or region that `owner` owns, or removes one. `none` changes nothing.
    pub fn put(&self, owner: &Val<'b>, member: &Val<'b>, is_added: bool) {
        self.code.when(!self.is_none(member), || match is_added {
            _ if self.shapes.is_region(&owner.ty) => self.put_cell(owner, &self.coerced(member, &Type::Cell), is_added),
            true => _ = self.member_mut(owner, member),
            false => self.remove_member(owner, member),
        });
    }

    /// The least or the greatest member, or `none`.
    pub fn end_member(&self, set: &Val<'b>, is_last: bool) -> Val<'b> {
        let (member, result) = (&self.member_type(set), self.variables(&self.none(&set.item())));
        let end = |list: Int<'b>| if is_last { list.load(LENGTH) - 1 } else { self.int(0) };
        self.code.when(set.words[1], || {
            let chunk = (set.word() + end(set.word())).load(0);
            self.point_at(&result, &self.load(self.address_at(chunk, member, end(chunk)), &result.ty));
        });
        result
    }
}
