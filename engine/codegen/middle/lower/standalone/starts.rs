//! The starts of a case, and from them the layout of its states.

use super::coding::{Bits, Coding, Kind};
use super::{Lowerer, Place, Val, evaluating};
use crate::codegen::middle::Int;
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::record;
use crate::lang::{Slot, Spec, Stmt, Type, Value, Variable};

pub struct Stored {
    pub slot: Slot,
    pub coding: Coding,
    /// If it has interchangeable pieces: which of its members are so, and the members of the first start, with their names.
    names: Option<[Place; 2]>,
}

pub fn code(spec: &Spec) -> Vec<Stmt> {
    let (start, mut domains) = (&spec.start, Vec::new());
    let mut body = Vec::from_iter(spec.variables.values().map(|own| Stmt::Let(own.slot, own.initial.clone())));
    for variable in spec.variables.values() {
        variable.domain.for_each_expr(&mut |own| domains.extend(evaluating([own])));
        if let Some(declared) = &variable.interchangeable {
            domains.extend(evaluating(declared.singled_out.iter().chain(declared.test.iter().map(|(_, test)| test))));
        }
    }
    body.extend(start.rules.iter().cloned().chain(evaluating(start.label.iter().chain(&spec.always))));
    [vec![Stmt::For(start.binders.clone(), body)], domains, evaluating(start.after.iter().chain(&spec.move_limit))]
        .concat()
}

fn has_piece(ty: &Type) -> bool {
    *ty == Type::Piece || matches!(ty, Type::Record(fields) if fields.iter().any(|(_, field)| has_piece(field)))
}

impl<'b> Lowerer<'b> {
    pub(super) fn stored(&self) -> &[Stored] {
        self.standalone.variables.get().map_or(&[], Vec::as_slice)
    }

    /// For each start: a record of its variables, one of its parameters, and its label if that is wanted.
    fn starts(&self) -> Place {
        let types =
            |slots: &mut dyn Iterator<Item = Slot>| record(slots.map(|slot| self.spec.slot_types[slot].clone()));
        let variables = types(&mut self.question().stored().map(|(_, own)| own.slot));
        let parameters = types(
            &mut self.spec.start.binders.iter().map(|binder| binder.slot).filter(|_| self.question().tells_arrivals()),
        );
        let label = if self.start_label().is_some() { Type::Text } else { Type::Bool };
        self.named_global("all starts", &Type::list(record([variables, parameters, label])))
    }

    pub(super) fn start_label(&self) -> Option<&'b crate::lang::Expr> {
        self.spec.start.label.as_ref().filter(|_| self.question().wants_labels)
    }

    /// The three parts of a start.
    pub(super) fn start_at(&self, index: Int<'b>) -> Vec<Val<'b>> {
        let starts = self.global(&self.starts());
        self.parts(&self.item_at(starts.word(), &starts.item(), index))
    }

    pub(super) fn start_count(&self) -> Int<'b> {
        self.global(&self.starts()).word().load(LENGTH)
    }

    pub(super) fn define_starts(&self) {
        let (spec, body, int) = (self.spec, &code(self.spec), |number| self.int(number));
        let tested = Vec::from_iter(
            spec.variables.values().filter_map(|own| Some(own.interchangeable.as_ref()?.test.as_ref()?.0)),
        );
        let opening = self.named_global("opening", &Type::list(Type::Text));
        self.entry("prepare_states", body, &tested, |[]| {
            self.list_starts();
            let stored =
                self.question().stored().enumerate().map(|(at, (name, variable))| self.lay_out(at, name, variable));
            let stored = Vec::from_iter(stored);
            self.standalone.variables.get_or_init(|| stored);
            int(0)
        });
        self.entry("start_count", &[], &[], |[]| self.start_count());
        self.entry("start_draft", body, &[], |[index]| self.start_draft(index, &opening));
        self.entry("opening_length", &[], &[], |[]| self.count_of(&self.global(&opening)));
        self.entry("opening_label", &[], &[], |[at]| {
            self.item_at(self.global(&opening).word(), &Type::Text, at).word()
        });
        self.entry("initial_total", &[], &[], |[]| {
            let total = self.stored().iter().position(|stored| Some(stored.slot) == self.question().total);
            total.map_or(int(0), |at| {
                self.either(self.start_count(), &Type::Int, || self.initial_value(int(0), at), || Val::int(int(0)))
                    .word()
            })
        });
        self.entry("move_limit", body, &[], |[]| {
            let most = spec.move_limit.as_ref().map_or(int(0), |limit| self.marked_number(limit));
            self.code.ensure(most.gt(-1));
            most
        });
    }

    fn list_starts(&self) {
        let (spec, place) = (self.spec, self.starts());
        let all = self.empty_list(&place.ty.item().unwrap_or(Type::Unknown));
        let types = self.shapes.parts(&all.item()).unwrap_or_default();
        self.each_binding(&spec.start.binders, &|_| false, &|| {
            for (_, variable) in self.question().stored() {
                self.mark(variable.span);
                let value = self.expr(&variable.initial);
                self.assign(&self.new_owner(variable.slot), value);
            }
            self.run(&spec.start.rules);
            let variables = Vec::from_iter(self.question().stored().map(|(_, own)| self.slot(own.slot)));
            let parameters = Vec::from_iter(spec.start.binders.iter().map(|binder| self.slot(binder.slot)));
            let label = self.start_label().map_or(Val::bool(self.int(0)), |label| self.typed(label, &Type::Text));
            self.push(
                &all,
                self.joined(
                    &all.item(),
                    &[self.joined(&types[0], &variables), self.joined(&types[1], &parameters), label],
                ),
            );
        });
        self.set_global(&place, all);
    }

    fn initial_value(&self, start: Int<'b>, variable: usize) -> Val<'b> {
        self.parts(&self.start_at(start)[0]).remove(variable)
    }

    fn lay_out(&self, at: usize, name: &str, variable: &Variable) -> Stored {
        self.mark(variable.span);
        let (slot, alike) = (variable.slot, self.alike_members(at, name, variable));
        let has_names = variable.ty.item().is_some_and(|item| has_piece(&item));
        let names = alike
            .clone()
            .filter(|_| has_names)
            .map(|alike| [alike, self.keep(&format!("{name} as given"), self.first_members(at))]);
        let samples = |visit: &dyn Fn(Int<'b>, &Val<'b>)| {
            self.code.count(0, self.start_count(), |start| {
                self.sample(visit, self.int(0), &self.renamed_members(&names, self.initial_value(start, at), false))
            });
        };
        let coding = self.coding(name, &variable.domain, &self.spec.slot_types[slot], &samples);
        self.tell("declare_variable", &[self.int(at as i64), self.fixed(coding.bits) * self.is_kept(slot)]);
        alike.into_iter().for_each(|alike| self.declare_members(at, variable, &coding, &self.global(&alike)));
        Stored { slot, coding, names }
    }

    /// Those of the first start, if there is one.
    fn first_members(&self, variable: usize) -> Val<'b> {
        let ty = &self
            .question()
            .stored()
            .nth(variable)
            .map_or(Type::Unknown, |(_, own)| self.spec.slot_types[own.slot].clone());
        self.either(
            self.start_count(),
            ty,
            || self.present(&self.initial_value(self.int(0), variable)),
            || self.literal(&Value::list([]), ty),
        )
    }

    fn alike_members(&self, at: usize, name: &str, variable: &Variable) -> Option<Place> {
        let declared = variable.interchangeable.as_ref()?;
        let alike = self.mapped(&self.first_members(at), &Type::Bool, |member| {
            Val::bool(declared.test.as_ref().map_or(self.int(1), |(slot, test)| {
                self.bind(*slot, member);
                self.test(test)
            }))
        });
        Some(self.keep(&format!("{name} alike"), alike))
    }

    /// Tells the runtime which members it may sort: those that no rule tells apart, among others of the same shapes.
    fn declare_members(&self, at: usize, variable: &Variable, coding: &Coding, alike: &Val<'b>) {
        let (Some(declared), Kind::Array { item, length, .. }) = (&variable.interchangeable, &coding.kind) else {
            return;
        };
        let (code, singled_out) =
            (self.code, Vec::from_iter(declared.singled_out.iter().map(|index| self.typed(index, &Type::Int).word())));
        let is_free = |index: Int<'b>| {
            singled_out.iter().fold((alike.word() + index).load(0), |free, &own| free & index.is_not(own))
        };
        let shapes_at = |shapes: &Place, index: Int<'b>| {
            let all = self.global(shapes);
            self.either(
                index.lt(all.word().load(LENGTH)),
                &all.item(),
                || self.item_at(all.word(), &all.item(), index),
                || self.none(&all.item()),
            )
        };
        let count = if declared.order_seen.is_some() {
            self.int(0)
        } else {
            alike.word().load(LENGTH).min(self.fixed(*length))
        };
        code.count(0, count, |index| {
            code.block(|done| {
                code.count(0, is_free(index).select(index + 1, 0), |first| {
                    let fits =
                        |fits: Int<'b>, own: &Place| fits & self.equal(&shapes_at(own, first), &shapes_at(own, index));
                    code.when(item.shapes().into_iter().fold(is_free(first), fits), || {
                        self.tell("declare_member", &[self.int(at as i64), first, index, self.fixed(item.bits)]);
                        code.leave(done);
                    });
                });
            });
        });
    }

    /// The value with each piece in it named as its counterpart in `named` is, or nameless.
    fn renamed(&self, value: &Val<'b>, named: Option<&Val<'b>>) -> Val<'b> {
        if !has_piece(&value.ty) {
            return value.clone();
        }
        let (mut parts, names) = (self.parts(value), named.map(|named| self.parts(named)));
        if value.ty == Type::Piece {
            let nameless = self.literal(&Value::text(""), &Type::Text);
            parts[0] = named
                .map_or(nameless.clone(), |named| self.selected(self.is_none(named), &nameless, &self.parts(named)[0]));
        } else {
            parts = parts
                .iter()
                .enumerate()
                .map(|(at, own)| self.renamed(own, names.as_ref().map(|names| &names[at])))
                .collect();
        }
        self.selected(self.is_none(value), value, &self.joined(&value.ty, &parts))
    }

    /// A list as people see it, with names, or else as rules do.
    fn renamed_members(&self, names: &Option<[Place; 2]>, list: Val<'b>, has_names: bool) -> Val<'b> {
        let Some([alike, given]) = names else { return list };
        let (name, item) = (if has_names { "with names" } else { "nameless" }, &list.item());
        self.outlined(name, &[self.present(&list), self.global(alike), self.global(given)], |lists| {
            self.code.ensure(self.count_of(&lists[0]).is(self.count_of(&lists[1])));
            self.filled(item, self.count_of(&lists[0]), |at| {
                let [own, named] = [0, 2].map(|list| self.item_at(lists[list].word(), item, at));
                self.selected((lists[1].word() + at).load(0), &self.renamed(&own, has_names.then_some(&named)), &own)
            })
        })
    }

    pub(super) fn with_names(&self, stored: &Stored, value: Val<'b>) -> Val<'b> {
        self.renamed_members(&stored.names, value, true)
    }

    /// Whether states hold this variable just now.
    pub(super) fn is_kept(&self, slot: Slot) -> Int<'b> {
        if self.question().total == Some(slot) { self.ask("keeps_total", &[]) } else { self.int(1) }
    }

    pub(super) fn bits_of(&self, state: Int<'b>, variable: usize) -> Bits<'b> {
        Bits { state, at: self.ask("offset_of", &[self.int(variable as i64)]), position: self.int(0) }
    }

    /// -1 if it fails an `always`. It also works out the labels of `start after`.
    fn start_draft(&self, index: Int<'b>, opening: &Place) -> Int<'b> {
        let (code, draft) = (self.code, self.code.variable(-1));
        self.bind_unstored();
        for (at, stored) in self.stored().iter().enumerate() {
            self.put_in_slot(
                stored.slot,
                self.renamed_members(&stored.names, self.initial_value(index, at), false).shared(),
            );
        }
        code.block(|refused| {
            for condition in &self.spec.always {
                self.mark(condition.span);
                code.leave_unless(self.test(condition), refused);
            }
            draft.set(self.tell("draft_of", &[self.int(0)]));
            for (at, (stored, (_, variable))) in self.stored().iter().zip(self.question().stored()).enumerate() {
                self.mark(variable.span);
                code.when(self.is_kept(stored.slot), || {
                    self.encode_whole(
                        stored.slot,
                        &stored.coding,
                        &self.slot(stored.slot),
                        self.bits_of(draft, at),
                        None,
                    )
                });
            }
            if let Some(labels) = &self.spec.start.after {
                self.mark(labels.span);
                self.set_global(
                    opening,
                    self.mapped(&self.expr(labels), &Type::Text, |own| {
                        self.text_of(&self.written(|out| self.write(out, &own)))
                    }),
                );
            }
        });
        draft
    }
}
