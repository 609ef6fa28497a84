//! What a case prints, and the summary after the last.

use super::question::texts;
use super::{Lowerer, Val, evaluating};
use crate::codegen::middle::lower::is_only_looped_over;
use crate::codegen::middle::{Int, Service};
use crate::lang::decimals::DEFAULT_PLACES;
use crate::lang::{Asked, BEST, COST, Column, CountView, Expr, ExprKind, MOVES, Op, Slot, Sought, Spec, Stmt, Type};

pub fn code(spec: &Spec) -> Vec<Stmt> {
    let asked = spec.asked.iter().filter_map(|(_, asked)| match asked {
        Asked::Path(own) | Asked::Reached(own) | Asked::Residue(own) | Asked::Solutions(CountView::Modulo(own)) => {
            Some(own)
        }
        _ => None,
    });
    evaluating(texts(spec).chain(asked).chain(spec.summary.iter().map(|summary| &summary.text)))
}

impl<'b> Lowerer<'b> {
    pub(super) fn define_output(&self) {
        let (spec, body) = (self.spec, &code(self.spec));
        let given = Vec::from_iter(
            texts(spec).chain(spec.summary.iter().map(|own| &own.text)).flat_map(|text| text.reads.clone()),
        );
        let entries = spec
            .summary
            .as_ref()
            .map(|summary| (summary, self.named_global("entries", &spec.slot_types[summary.cases])));
        self.entry("modulus_of_counts", body, &[], |[]| {
            let modulus =
                self.question().shared_modulus().map_or(self.int(1), |modulus| self.marked_number(modulus).abs());
            self.code.ensure(modulus);
            modulus
        });
        self.entry("print_case", body, &given, |[]| {
            self.bind_results(&given);
            if let Some((summary, entries)) = &entries {
                self.mark(summary.entry.span);
                let (entry, all) = (self.expr(&summary.entry), self.variables(&self.global(entries)));
                self.code.when(!all.word(), || {
                    self.point_at(&all, &Val { words: self.take(self.empty_list(&all.item())), ..all.clone() })
                });
                self.push(&all, entry);
                self.store(self.int(entries.address), &all.words);
            }
            self.set_global(&self.refusing_none(), Val::bool(!self.ask("is_solved", &[])));
            self.print_output();
            self.set_global(&self.refusing_none(), Val::bool(self.int(0)));
            self.int(0)
        });
        self.entry("print_summary", body, &given, |[]| {
            if let Some((summary, entries)) = &entries {
                let all = self.global(entries);
                self.put_in_slot(summary.cases, self.selected(all.word(), &all, &self.empty_list(&all.item())));
                self.print_text(&summary.text);
            }
            self.int(0)
        });
    }

    fn answer(&self, name: &'static str) -> Val<'b> {
        Val::int(self.ask(name, &[])).optional()
    }

    fn bind_results(&self, read: &[Slot]) {
        let (spec, length) = (self.spec, self.ask("path_length", &[]));
        let if_solved = |slot: Slot, make: &dyn Fn() -> Val<'b>| {
            let ty = &spec.slot_types[slot];
            self.either(length, ty, make, || self.none(ty))
        };
        let mut values = vec![(COST, self.answer("final_cost")), (BEST, self.answer("best_value"))];
        if read.contains(&MOVES) {
            values.push((MOVES, if_solved(MOVES, &|| self.labels_of_path(length))));
        }
        for (at, stored) in self.stored().iter().enumerate().filter(|(_, stored)| read.contains(&stored.slot)) {
            values
                .push((stored.slot, if_solved(stored.slot, &|| self.shown(self.ask("path_state", &[length - 1]), at))));
        }
        for (slot, asked) in &spec.asked {
            let record_at =
                |record, at| self.record_of(record, self.ask("path_state", &[at]), self.ask("path_cost", &[at]));
            values.push((
                *slot,
                match asked {
                    Asked::Solutions(view) => {
                        self.tell("offer_solutions", &[]);
                        let digits = self.offered_text();
                        let CountView::Modulo(modulus) = view else {
                            values.push((*slot, digits));
                            continue;
                        };
                        let operands = [digits, Val::int(self.marked_number(modulus))];
                        self.outlined("CountRem", &operands, |given| {
                            self.on_decimals(Op::CountRem, given).unwrap_or_else(|| self.failure(&Type::Int))
                        })
                    }
                    Asked::Goals => self.answer("goal_count"),
                    Asked::States => self.answer("states_found"),
                    Asked::IsUnbounded => Val::bool(self.ask("is_unbounded", &[])),
                    Asked::Expectation => self.expected_value(),
                    Asked::Residue(modulus) => {
                        Val::int(self.tell("expected_residue", &[self.marked_number(modulus)])).optional()
                    }
                    Asked::Path(record) => {
                        if_solved(*slot, &|| self.filled(&record.ty, length, |at| record_at(record, at)))
                    }
                    Asked::Reached(_) if texts(spec).all(|text| is_only_looped_over(text, *slot)) => {
                        self.standalone.streamed.set(Some(*slot));
                        continue;
                    }
                    Asked::Reached(record) => {
                        self.filled(&record.ty, self.ask("reached_length", &[]), |at| self.reached_record(record, at))
                    }
                    Asked::Column(_) => continue,
                },
            ));
        }
        values
            .into_iter()
            .for_each(|(slot, value)| self.put_in_slot(slot, self.coerced(&value, &spec.slot_types[slot]).shared()));
    }

    /// `none` if there is no start.
    fn expected_value(&self) -> Val<'b> {
        let (ty, value) = (&Type::list(Type::Int), || self.list_of(&Type::Int, &[self.answer("expected_value")]));
        self.either(self.start_count(), ty, value, || self.none(ty))
    }

    fn labels_of_path(&self, length: Int<'b>) -> Val<'b> {
        let labels = self.empty_list(&Type::Text);
        if self.start_label().is_some() {
            self.push(&labels, self.start_at(self.ask("chosen_start", &[])).remove(2));
        }
        self.code.count(1, length, |at| {
            self.tell("offer_label", &[at]);
            self.push(&labels, self.offered_text());
        });
        labels
    }

    /// A variable as people see it.
    fn shown(&self, state: Int<'b>, variable: usize) -> Val<'b> {
        let stored = &self.stored()[variable];
        self.with_names(stored, self.decode_whole(stored.slot, &stored.coding, self.bits_of(state, variable))).shared()
    }

    fn record_of(&self, record: &Expr, state: Int<'b>, cost: Int<'b>) -> Val<'b> {
        let outer = self.slots.borrow().clone();
        self.put_in_slot(COST, Val::int(cost));
        self.stored().iter().enumerate().for_each(|(at, stored)| self.put_in_slot(stored.slot, self.shown(state, at)));
        for (slot, asked) in self.spec.asked.iter().filter(|(slot, _)| record.reads.contains(slot)) {
            if let Asked::Column(column) = asked {
                self.put_in_slot(*slot, self.column(*column, state, &self.spec.slot_types[*slot]).shared());
            }
        }
        let value = self.expr(record).shared();
        self.slots.replace(outer);
        value
    }

    fn column(&self, column: Column, state: Int<'b>, ty: &Type) -> Val<'b> {
        let value = || Val::int(self.tell("value_of_state", &[state])).optional();
        match column {
            Column::Value if *ty == Type::Int => value(),
            Column::Value => self.list_of(&Type::Int, &[value()]),
            Column::Ways => {
                self.tell("offer_ways", &[state]);
                self.offered_text()
            }
            Column::Starts => {
                let all = self.empty_list(&ty.item().unwrap_or(Type::Unknown));
                self.code.repeat(|done| {
                    let index = self.tell("first_starts", &[state, self.count_of(&all)]);
                    self.code.leave_if(index.lt(0), done);
                    let parameters = self.start_at(index).remove(1);
                    self.push(
                        &all,
                        if self.spec.start.binders.len() == 1 { self.parts(&parameters).remove(0) } else { parameters },
                    );
                });
                all
            }
        }
    }

    fn reached_record(&self, record: &Expr, at: Int<'b>) -> Val<'b> {
        self.record_of(record, self.ask("reached_state", &[at]), self.ask("reached_cost", &[at]))
    }

    /// If this slot stands for the reached states, and has no list of them: writes `body` for the record of each.
    pub fn each_streamed(&self, slot: Slot, body: &dyn Fn(Val<'b>)) -> Option<()> {
        let (_, record) = self.spec.reached().filter(|_| self.standalone.streamed.get() == Some(slot))?;
        self.code.count(0, self.ask("reached_length", &[]), |at| body(self.reached_record(record, at)));
        Some(())
    }

    fn print_value(&self, value: &Val<'b>) {
        self.code.service(Service::Print, &self.written(|out| self.write(out, value)).words);
    }

    /// A block prints its own lines.
    fn print_text(&self, text: &Expr) {
        self.mark(text.span);
        let value = self.expr(text);
        if !matches!(text.kind, ExprKind::Block(..)) {
            self.print_value(&value);
        }
    }

    fn print_output(&self) {
        let (code, spec) = (self.code, self.spec);
        let print = || match &spec.output {
            None => self.print_by_default(),
            Some(output) => {
                let Some(otherwise) = &output.unsolvable else { return self.print_text(&output.solved) };
                let is_unscored = spec.game.as_ref().is_some_and(|game| !game.is_scored) && spec.valuation.is_none();
                let has_answer = if is_unscored { self.ask("best_value", &[]) } else { self.ask("is_solved", &[]) };
                code.either(has_answer, || self.print_text(&output.solved), || self.print_text(otherwise));
            }
        };
        // An output that does not ask whether the gain is unbounded has no number to print then.
        let may_be_unbounded = spec.seeks(Sought::Gain)
            && !spec.has_chance()
            && !self.question().spec.asks(|asked| matches!(asked, Asked::IsUnbounded));
        let print_word = || self.print_value(&Val::new(Type::Text, vec![self.text("unbounded")]));
        code.either(if may_be_unbounded { self.ask("is_unbounded", &[]) } else { self.int(0) }, print_word, print);
    }

    fn print_by_default(&self) {
        let (spec, [best, cost]) = (self.spec, ["best_value", "final_cost"].map(|name| Val::int(self.ask(name, &[]))));
        let print_decimal = |number: &[Val<'b>]| {
            let operands = [number, &[Val::int(self.int(DEFAULT_PLACES))]].concat();
            self.print_value(&self.on_decimals(Op::Rounded, &operands).unwrap_or_else(|| self.failure(&Type::Text)));
        };
        let print = || match &spec.game {
            _ if spec.has_chance() => print_decimal(&[self.expected_value()]),
            _ if spec.seeks(Sought::Ratio) => print_decimal(&[best.clone(), cost.clone()]),
            Some(game) if !game.is_scored => {
                let [first, second] = game.players.each_ref().map(|player| self.text(&player.to_string()));
                self.print_value(&Val::new(
                    Type::Text,
                    vec![best.word().select(best.word().gt(0).select(first, second), self.text("draw"))],
                ));
            }
            _ => self.print_value(if spec.objective.is_some() { &best } else { &cost }),
        };
        let has_answer = if spec.has_chance() { self.start_count() } else { self.ask("is_solved", &[]) };
        self.code.either(has_answer, print, || self.print_value(&Val::int(self.int(-1))));
    }
}
