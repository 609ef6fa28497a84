//! The moves, and the numbers that a search asks of a state.

use super::coding::{Bits, Coding, Kind};
use super::{Lowerer, Val, evaluating};
use crate::codegen::middle::lower::moves::Rule;
use crate::codegen::middle::{Int, LAST_NONE};
use crate::lang::{COST, Expr, Move, Slot, Spec, Stmt, Type};
use crate::model::Task;
use rustc_hash::FxHashMap;

pub fn labels(spec: &Spec) -> Vec<Stmt> {
    evaluating(spec.moves.values().map(|rule| &rule.label))
}

impl<'b> Lowerer<'b> {
    pub(super) fn define_rules(&self) {
        let (spec, hints) = (self.spec, &self.spec.hints);
        let trusted = |own: &'b [Expr]| if self.question().takes_hints { own } else { &[] };
        let any = |name, tests: &[Expr]| {
            self.of_state(name, tests, || {
                let holds = self.code.variable(0);
                tests.iter().for_each(|test| self.code.when(!holds, || holds.set(self.marked_test(test))));
                holds
            })
        };
        let moves =
            [Task::Moves.code(spec), if self.question().wants_labels { labels(spec) } else { Vec::new() }].concat();
        self.entry("each_move", &moves, &[], |[from]| self.each_move(from, &moves));
        // With no goal, one who seeks a value may stop anywhere, unless there are dice.
        let is_free_to_stop = self.int((spec.objective.is_some() && !spec.has_chance()).into());
        self.of_state("is_goal", spec.goal.as_slice(), || {
            spec.goal.as_ref().map_or(is_free_to_stop, |goal| self.marked_test(goal))
        });
        let value = Vec::from_iter(spec.objective.iter().map(|own| own.value.clone()));
        self.of_state("objective", &value, || value.first().map_or(self.int(0), |value| self.marked_number(value)));
        let turn = spec.game.as_ref().map_or(&[][..], |game| &game.distinctions[..1]);
        self.of_state("is_first_to_move", turn, || turn.first().map_or(self.int(1), |test| self.test(test)));
        any("is_dead", trusted(&hints.dead));
        any("is_hopeless", trusted(&hints.unsolvable));
        self.of_state("lower_bound_of", trusted(&hints.bounds), || {
            trusted(&hints.bounds).iter().fold(self.int(0), |most, bound| {
                self.mark(bound.span);
                let own = self.typed(bound, &Type::Int).word();
                (own.is(LAST_NONE) | most.is(LAST_NONE)).select(LAST_NONE, most.max(own))
            })
        });
    }

    fn marked_test(&self, test: &Expr) -> Int<'b> {
        self.mark(test.span);
        self.test(test)
    }

    pub(super) fn marked_number(&self, number: &Expr) -> Int<'b> {
        self.mark(number.span);
        self.number(number)
    }

    /// Defines a function of a state, which has the variables that these expressions read.
    fn of_state(&self, name: &str, exprs: &[Expr], write: impl FnOnce() -> Int<'b>) {
        let body = &evaluating(exprs);
        self.entry(name, body, &[], |[state]| {
            self.unpack(state, body, |slot| exprs.iter().any(|expr| expr.reads.contains(&slot)));
            write()
        });
    }

    /// Clocks, and what a move gains and how likely it is.
    pub(super) fn bind_unstored(&self) {
        for variable in
            self.spec.variables.values().filter(|own| self.stored().iter().all(|stored| stored.slot != own.slot))
        {
            let is_clock = self.question().clocks.contains(&variable.slot);
            self.bind(
                variable.slot,
                if is_clock { Val::int(self.ask("read_clock", &[])) } else { self.expr(&variable.initial) },
            );
        }
    }

    fn unpack(&self, state: Int<'b>, body: &[Stmt], is_needed: impl Fn(Slot) -> bool) {
        self.bind_unstored();
        for (at, stored) in self.stored().iter().enumerate().filter(|(_, stored)| is_needed(stored.slot)) {
            match self.pack_if_it_suits(stored.slot, &stored.coding, body) {
                Some(packed) => self.decode_packed(stored.slot, &packed, self.bits_of(state, at)),
                None => {
                    let (owner, decode) = (self.new_owner(stored.slot), || {
                        self.decode_whole(stored.slot, &stored.coding, self.bits_of(state, at))
                    });
                    self.code.either(
                        self.is_kept(stored.slot),
                        || self.assign(&owner, decode()),
                        || owner.word().set(0),
                    );
                }
            }
        }
    }

    fn function_for(&self, verb: &str, slot: Slot) -> String {
        format!("{verb} {}: {slot}", self.standalone.slot_names[&slot])
    }

    /// For a whole variable. It is a function unless it takes a few steps.
    pub(super) fn decode_whole(&self, slot: Slot, coding: &Coding, from: Bits<'b>) -> Val<'b> {
        if self.shapes.is_plain(&coding.ty) {
            return self.read_bits(coding, from);
        }
        self.outlined(&self.function_for("decode", slot), &[from.state, from.at].map(Val::int), |given| {
            self.read_bits(coding, Bits { state: given[0].word(), at: given[1].word(), position: self.int(0) })
        })
    }

    pub(super) fn encode_whole(
        &self,
        slot: Slot,
        coding: &Coding,
        value: &Val<'b>,
        to: Bits<'b>,
        before: Option<&Val<'b>>,
    ) {
        let (value, before) =
            (self.coerced(value, &coding.ty), before.filter(|_| matches!(coding.kind, Kind::Array { .. })));
        let name = self.function_for(if before.is_some() { "update" } else { "encode" }, slot);
        let others = Vec::from_iter(
            [to.at].into_iter().chain(value.words.iter().chain(before.iter().flat_map(|own| &own.words)).copied()),
        );
        self.updating(&name, [to.state], &others, |[state], given| {
            let (own, old) = given[1..].split_at(value.words.len());
            let [own, old] = [own, old].map(|words| Val::new(coding.ty.clone(), words.to_vec()));
            self.write_bits(
                coding,
                &own.optional(),
                Bits { state, at: given[0], position: self.int(0) },
                before.map(|_| &old),
            );
        });
    }

    fn each_move(&self, from: Int<'b>, body: &[Stmt]) -> Int<'b> {
        let (spec, choice) = (self.spec, self.code.variable(0));
        self.unpack(from, body, |_| true);
        self.new_owner(COST);
        let before = self.slots.borrow().clone();
        for own in spec.moves.values() {
            let chosen = || self.code.when(self.int(spec.has_chance().into()), || choice.set(choice + 1));
            let made = || self.emit(from, own, &before, choice);
            self.mark(own.span);
            self.rule(
                &Rule { own, after: &spec.after, always: &spec.always, chosen: &chosen, made: &made },
                &spec.before,
            );
        }
        self.int(0)
    }

    fn emit(&self, from: Int<'b>, rule: &Move, before: &FxHashMap<Slot, Val<'b>>, choice: Int<'b>) {
        if self.question().wants_labels {
            self.code.when(self.ask("wants_label", &[]), || self.label(rule, before));
        }
        self.mark(rule.span);
        let draft = self.code.variable(self.tell("draft_of", &[from]));
        for (at, stored) in self.stored().iter().enumerate().filter(|(_, stored)| rule.writes.contains(&stored.slot)) {
            let (slot, to) = (stored.slot, self.bits_of(draft, at));
            match self.packed_in(slot) {
                Some(packed) => self.encode_packed(slot, &packed, to),
                None => self.code.when(self.is_kept(slot), || {
                    self.encode_whole(slot, &stored.coding, &self.slot(slot), to, Some(&before[&slot]))
                }),
            }
        }
        let (word, mut edge) = (|slot| self.slot(slot).word(), vec![draft, self.slot(COST).word()]);
        edge.extend(
            self.question().total.map(|total| self.is_kept(total).select(0, self.present(&self.slot(total)).word())),
        );
        if let Some(valuation) = &self.spec.valuation {
            edge.push(valuation.gain.map_or(self.int(0), word));
            if let Some([share, whole]) = valuation.odds.map(|slots| slots.map(word)) {
                self.code.ensure(share.gt(-1) & whole.gt(-1));
                edge.extend([share, whole, choice]);
            }
        }
        self.tell("emit", &edge);
    }

    /// It sees the state as it was before the move, with the names of its pieces.
    fn label(&self, rule: &Move, before: &FxHashMap<Slot, Val<'b>>) {
        let after = self.slots.borrow().clone();
        for stored in self.stored().iter().filter(|stored| rule.label.reads.contains(&stored.slot)) {
            let value = self.with_names(stored, before[&stored.slot].shared()).shared();
            self.slots.borrow_mut().insert(stored.slot, value);
        }
        self.tell("set_label", &self.present(&self.typed(&rule.label, &Type::Text)).words);
        self.slots.replace(after);
    }
}
