//! Statements.

use super::{Exits, Lowerer, Val};
use crate::codegen::middle::heap::{LENGTH, MOST_ROUNDS};
use crate::codegen::middle::{Binary, Int, Label, Service};
use crate::lang::eval::MAX_ROUNDS;
use crate::lang::{COST, Cut, Edit, Expr, ExprKind, Jump, Op, Place, Slot, Stmt, Type};

/// A step into a value, with its keys worked out.
type Key<'b> = (Op, Vec<Val<'b>>);

impl<'b> Lowerer<'b> {
    pub fn slot(&self, slot: Slot) -> Val<'b> {
        let known = self.slots.borrow().get(&slot).cloned();
        known.unwrap_or_else(|| self.new_owner(slot)).shared()
    }

    pub fn new_owner(&self, slot: Slot) -> Val<'b> {
        let owner = Val { is_some: !self.facts.borrow().may_be_none[slot], ..self.owner(&self.slot_type(slot)) };
        self.put_in_slot(slot, owner.clone());
        owner
    }

    /// For a value that lasts as long as the slot is read.
    pub fn bind(&self, slot: Slot, value: Val<'b>) {
        if self.facts.borrow().is_assigned[slot] {
            return self.assign(&self.new_owner(slot), value);
        }
        let value = self.coerced(&value, &self.slot_type(slot));
        self.put_in_slot(slot, Val { is_some: value.is_some || !self.facts.borrow().may_be_none[slot], ..value });
    }

    pub fn put_in_slot(&self, slot: Slot, value: Val<'b>) {
        self.name_slot(slot, &value);
        self.slots.borrow_mut().insert(slot, value);
    }

    pub fn with_exit(&self, change: impl FnOnce(&mut Exits), write: impl FnOnce()) {
        let (outer, mut inner) = (self.exits.get(), self.exits.get());
        change(&mut inner);
        self.exits.set(inner);
        write();
        self.exits.set(outer);
    }

    /// A block that this jump leaves.
    fn target_of(&self, jump: Jump, write: impl FnOnce(Label)) {
        self.code.block(|end| self.with_exit(|exits| exits.jumps[jump as usize] = Some(end), || write(end)));
    }

    pub fn leave_by(&self, exit: Option<Label>) {
        exit.map_or_else(|| self.code.fail(), |label| self.code.leave(label));
    }

    pub fn require(&self, condition: &Expr) {
        self.code.when(!self.test(condition), || self.leave_by(self.exits.get().refusal));
    }

    pub fn run(&self, body: &[Stmt]) {
        body.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&self, stmt: &Stmt) {
        let (code, round) = (self.code, |body| self.target_of(Jump::Continue, |_| self.run(body)));
        self.mark_statement(stmt);
        match stmt {
            Stmt::Let(slot, value) => {
                let value = self.expr(value);
                self.assign(&self.new_owner(*slot), value);
            }
            Stmt::Assign(place, value) => self.assignment(place, value),
            Stmt::Require(condition) => self.require(condition),
            Stmt::If(test, then, otherwise) => code.either(self.test(test), || self.run(then), || self.run(otherwise)),
            Stmt::While(test, body) => self.target_of(Jump::Break, |_| {
                let rounds = code.variable(0);
                let most =
                    if self.is_standalone() { self.int(MAX_ROUNDS as i64) } else { self.int(MOST_ROUNDS).load(0) };
                let counted_round = || {
                    rounds.set(rounds + 1);
                    code.ensure(rounds.le(most));
                    self.step();
                    round(body);
                };
                code.as_long_as(|| self.test(test), counted_round);
            }),
            Stmt::For(binders, body) => {
                let mut assigned = Vec::new();
                Stmt::walk(body, &mut |own| {
                    assigned.extend(if let Stmt::Assign(place, _) = own { Some(place.slot) } else { None })
                });
                let may_change = |source: &Expr| source.reads.iter().any(|slot| assigned.contains(slot));
                self.target_of(Jump::Break, |_| self.each_binding(binders, &may_change, &|| round(body)));
            }
            Stmt::Body(body) => self.target_of(Jump::Return, |_| self.run(body)),
            Stmt::Jump(jump) => self.leave_by(self.exits.get().jumps[*jump as usize]),
            Stmt::Cost(amount) => {
                let (amount, cost) = (self.number(amount), self.slot(COST).word());
                code.ensure(amount.gt(-1));
                cost.set(cost.checked(Binary::Add, amount));
            }
            Stmt::Print(line) => {
                let line = self.expr(line);
                code.service(Service::Print, &self.written(|out| self.write(out, &line)).words);
            }
            Stmt::Paint { .. } | Stmt::Button(_) => code.fail(),
        }
    }

    /// What a change needs is worked out first, and owned, since the change may free what it was read from.
    fn assignment(&self, place: &Place, value: &Expr) {
        if self.assign_packed(place, value).is_some() {
            return;
        }
        let owned = |expr| self.kept(self.expr(expr));
        let change = |change: &dyn Fn(&Val<'b>)| {
            let key = |(op, keys): &'_ (Op, Vec<Expr>)| {
                (*op, keys.iter().map(|key| self.kept(self.expr(key)).shared()).collect())
            };
            self.change(&self.slot(place.slot), &place.path.iter().map(key).collect::<Vec<Key>>(), change);
        };
        match (Edit::of(place, value), place.path.last()) {
            (Some(Edit::Member { member, is_added, .. }), _) => {
                let member = owned(member).shared();
                change(&|set| self.put(&self.present(set), &member, is_added));
            }
            (Some(Edit::Splice { start: Cut::Back, new: Some(new), end: Cut::Back, .. }), _)
                if let ExprKind::Apply(Op::MakeList, items) = &new.kind
                    && let [item] = &items[..] =>
            {
                let item = owned(item);
                change(&|list| self.push(&self.present(list), item.clone()));
            }
            (Some(Edit::Splice { start, new, end, .. }), _) => {
                let at =
                    |cut| if let Cut::At(index) = cut { Some(self.code.variable(self.number(index))) } else { None };
                let (cuts, new) = ([start, end].map(|cut| (cut, at(cut))), new.map(|new| self.present(&owned(new))));
                change(&|list| {
                    let length = self.present(list).word().load(LENGTH);
                    let [start, end] =
                        cuts.map(|(cut, at)| at.unwrap_or(if let Cut::Back = cut { length } else { self.int(0) }));
                    // The list may also be made of two parts that overlap.
                    let is_splice = start.le(end);
                    self.code.either(
                        is_splice,
                        || self.replace_range(list, start, end, new.as_ref()),
                        || {
                            let (head, tail) = (self.slice(list, self.int(0), start), self.slice(list, end, length));
                            new.iter().chain([&tail]).for_each(|more| self.append(&head, more));
                            self.assign(list, head);
                        },
                    );
                });
            }
            (None, None) => self.assign(&self.slot(place.slot), self.expr(value)),
            (None, Some(_)) => {
                let (value, (last, outer)) = (owned(value), place.path.split_last().expect("it has a last step"));
                let keys = outer
                    .iter()
                    .chain([last])
                    .map(|(op, keys)| (*op, keys.iter().map(|key| owned(key).shared()).collect()));
                let mut keys: Vec<Key> = keys.collect();
                let last = keys.pop().expect("it has a last step");
                self.change(&self.slot(place.slot), &keys, &|whole| self.assign_part(whole, &last, value.clone()));
            }
        }
    }

    fn replace_range(&self, list: &Val<'b>, start: Int<'b>, end: Int<'b>, new: Option<&Val<'b>>) {
        self.ensure_range(list.word(), start, end);
        match new {
            Some(new) => self.splice(list, start, end, new),
            None => self.make_room(list.word(), &list.item(), start, end, self.int(0)),
        }
    }

    fn assign_part(&self, whole: &Val<'b>, key: &Key<'b>, value: Val<'b>) {
        match (key.0, &key.1[..]) {
            (Op::Slice, [start, end]) => {
                self.replace_range(&self.present(whole), start.word(), end.word(), Some(&self.present(&value)));
            }
            (Op::Gather, [indices]) => {
                let (values, at) = (self.listed(&value).shared(), self.code.variable(0));
                self.code.ensure(self.count_of(indices).is(self.count_of(&values)));
                self.each(indices, |index| {
                    self.assign_item(whole, &index, self.item_at(values.word(), &values.item(), at));
                    at.set(at + 1);
                });
            }
            _ => self.change(whole, std::slice::from_ref(key), &|part| self.assign(part, value.clone())),
        }
    }

    pub fn assign_item(&self, whole: &Val<'b>, index: &Val<'b>, value: Val<'b>) {
        self.assign_part(whole, &(Op::Index, vec![index.clone()]), value);
    }

    /// Gives `change` the owner of a part of what `owner` owns, with nothing on the way shared.
    fn change(&self, owner: &Val<'b>, path: &[Key<'b>], change: &dyn Fn(&Val<'b>)) {
        let Some(((op, keys), rest)) = path.split_first() else { return change(owner) };
        let (address, ty) = match (op, &owner.ty) {
            (Op::Field(at), Type::Record(_)) => {
                return self.change(&self.parts(&self.present(owner))[*at], rest, change);
            }
            (Op::Index, Type::Table(key, value)) => {
                (self.member_mut(&self.present(owner), &keys[0]) + self.shapes.width(key), (**value).clone())
            }
            (Op::Index, Type::List(item) | Type::Grid(item, _)) => {
                let (list, index) = match owner.ty {
                    Type::List(_) => (self.indexable(owner), keys[0].word()),
                    _ => (self.grid_parts(owner).1.word(), self.grid_index(owner, &keys[0])),
                };
                self.code.ensure(index.below(list.load(LENGTH)));
                self.unshare(list, item);
                (self.address_at(list, item, index), (**item).clone())
            }
            _ => return self.code.fail(),
        };
        let part = self.load(address, &ty);
        self.change(&part, rest, change);
        self.store(address, &part.words);
    }
}
