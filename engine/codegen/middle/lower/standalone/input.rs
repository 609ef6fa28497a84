//! Reads a case, and works out its constants.

use super::{Lowerer, Val, evaluating};
use crate::codegen::middle::shape::{LETTERS, record};
use crate::codegen::middle::{Int, LAST_NONE, Label};
use crate::lang::{
    Cases, Expr, Format, GridCells, Length, MAX_ITEMS, Op, Sanction, Setup, Slot, Spec, Stmt, Type, Value,
};

/// Where a value is read.
#[derive(Clone, Copy)]
pub struct Field<'f> {
    pub name: &'f str,
    /// The first word of each fixed text that follows it.
    stops: &'f [&'f str],
    /// Where to go if it does not fit, and another format may.
    alternative: Option<Label>,
    pub is_last: bool,
}

pub fn each_format<'f>(format: &'f Format, visit: &mut dyn FnMut(&'f Format)) {
    visit(format);
    match format {
        Format::Either(choices) => choices.iter().for_each(|own| each_format(own, visit)),
        Format::List(inner, _) | Format::Framed(_, inner, _) => each_format(inner, visit),
        Format::Record(fields) => fields.iter().for_each(|(_, _, own)| each_format(own, visit)),
        Format::Grid(grid) if let GridCells::Words(word) = &grid.cells => each_format(word, visit),
        _ => {}
    }
}

fn formats(spec: &Spec) -> Vec<&Format> {
    let mut all = Vec::new();
    for step in &spec.setup {
        if let Setup::Read { format, .. } = step {
            each_format(format, &mut |own| all.push(own));
        }
    }
    all
}

pub fn code(spec: &Spec) -> Vec<Stmt> {
    let of_format = |format: &Format| match format {
        Format::Among(Some(own))
        | Format::Digits(own)
        | Format::Literal(_, own)
        | Format::List(_, Length::Exactly(own)) => evaluating([own]),
        Format::Grid(grid) if let GridCells::Digits(range) = &grid.cells => {
            evaluating(grid.sizes.iter().chain([range]))
        }
        Format::Grid(grid) => evaluating(&grid.sizes),
        _ => Vec::new(),
    };
    let of_step = |step: &Setup| match step {
        Setup::Let { value, .. } => evaluating([value]),
        Setup::Board(sizes) => evaluating(sizes),
        Setup::Check { binders, condition, message, .. } => {
            vec![Stmt::For(binders.clone(), evaluating([condition, message]))]
        }
        _ => Vec::new(),
    };
    formats(spec).into_iter().flat_map(of_format).chain(spec.setup.iter().flat_map(of_step)).collect()
}

/// For the runtime: 1 if a comma may be part of a word, and 2 if a semicolon may.
fn marks(has: impl Fn(char) -> bool) -> i64 {
    i64::from(has(',')) | i64::from(has(';')) << 1
}

/// By constant, whether it is the same in every case. One that speaks of cells may depend on the board.
fn lasting_constants(spec: &Spec) -> Vec<bool> {
    let mut lasts = vec![false; spec.constants.len()];
    spec.params.values().for_each(|param| lasts[param.constant] = true);
    for step in &spec.setup {
        let Setup::Let { constant, value } = step else { continue };
        let (mut read, mut has_cells) = (Vec::new(), false);
        value.constants_read(&mut read);
        value.descend(&mut |part| {
            has_cells |= part.ty.has_part(&|ty| matches!(ty, Type::Cell | Type::Piece | Type::Grid(..)))
        });
        lasts[*constant] = !has_cells && read.iter().all(|&other| lasts[other]);
    }
    lasts
}

impl<'b> Lowerer<'b> {
    /// `read_case` says whether there was one.
    pub(super) fn define_reading(&self) {
        let (code, spec) = (self.code, self.spec);
        let record_fields = |format: &Format| {
            if let Format::Record(fields) = format { fields.iter().map(|field| field.1).collect() } else { Vec::new() }
        };
        let given: Vec<Slot> = formats(spec).into_iter().flat_map(record_fields).collect();
        self.entry("read_case", &self::code(spec), &given, |[]| {
            let (last_read, lasts, is_found) =
                (spec.setup.iter().rposition(Setup::is_read), lasting_constants(spec), code.variable(0));
            let is_single = spec.cases == Cases::One || last_read.is_none();
            code.block(|no_more| {
                if is_single {
                    code.leave_if(self.case_number().gt(1), no_more)
                } else {
                    self.find_case(no_more)
                }
                if last_read.is_some() && self.marked_grid().is_none() {
                    self.tell("skip_comments", &[]);
                }
                let start = self.ask("input_place", &[]);
                for (at, step) in spec.setup.iter().enumerate() {
                    match step {
                        Setup::Let { constant, .. } if lasts[*constant] && !is_single => {
                            code.when(self.case_number().is(1), || self.set_up(at, false))
                        }
                        _ => self.set_up(at, is_single && Some(at) == last_read),
                    }
                    if Some(at) == last_read {
                        self.end_case(is_single, start);
                    }
                }
                is_found.set(1);
            });
            is_found
        });
    }

    fn bad_input(&self, wanted: &str) {
        self.tell("bad_field", &[self.text(wanted)]);
    }

    fn find_case(&self, no_more: Label) {
        let (code, is_first) = (self.code, self.case_number().is(1));
        let end = || {
            self.tell("expect_input_end", &[]);
            code.leave(no_more);
        };
        let Cases::Each { until } = &self.spec.cases else {
            let total = self.named_global("cases", &Type::Int);
            code.when(is_first, || {
                self.tell("find_data", &[]);
                let number = self.tell("read_number", &[]);
                code.when(number.lt(0), || self.bad_input("the number of cases"));
                self.set_global(&total, Val::int(number));
            });
            return code.when(self.case_number().gt(self.global(&total).word()), end);
        };
        let is_found =
            self.marked_grid().map_or_else(|| self.tell("find_data", &[]), |grid| self.find_marked_row(grid));
        let Some(last) = until else {
            code.when(!is_found & is_first, || self.bad_input("a case"));
            return code.leave_unless(is_found, no_more);
        };
        code.when(!is_found, || self.bad_input("a case, or the closing line"));
        let start = self.ask("input_place", &[]);
        code.block(|other| {
            for word in last.split_whitespace() {
                code.leave_if(self.ask("is_at_line_end", &[]), other);
                code.leave_unless(self.read_text("read_literal", word), other);
            }
            code.when(self.ask("is_at_line_end", &[]), end);
        });
        self.tell("return_to", &[start]);
    }

    fn end_case(&self, is_single: bool, start: Int<'b>) {
        if is_single {
            self.marked_grid().into_iter().for_each(|grid| _ = self.find_marked_row(grid));
            self.tell("expect_input_end", &[]);
        } else if self.spec.cases == Cases::Counted {
            self.tell("end_line", &[]);
        } else {
            self.code.when(self.ask("input_place", &[]).is(start), || self.bad_input("a case that reads something"));
            self.tell("end_line", &[]);
        }
    }

    fn set_up(&self, at: usize, is_last: bool) {
        let (code, setup) = (self.code, &self.spec.setup);
        let begin_line = |new_line: bool| {
            code.when(if new_line { self.ask("is_at_line_end", &[]) } else { self.int(0) }, || {
                _ = self.tell("end_line", &[])
            })
        };
        let field = Field { name: "", stops: &[], alternative: None, is_last };
        match &setup[at] {
            Setup::Read { constant, format, new_line } => {
                let next = match setup[at + 1..].iter().find(|step| step.is_read()) {
                    Some(Setup::Expect { text, new_line: false }) => Some(text),
                    _ => None,
                };
                let (name, ty) = &self.spec.constants[*constant];
                begin_line(*new_line);
                let value = self.up_to(next, Field { name, ..field }, |field| self.read(format, ty, field));
                self.set_global(&self.place_of_constant(*constant), value);
                self.note_exits(*constant);
            }
            Setup::Expect { text, new_line } => {
                begin_line(*new_line);
                self.read_fixed(text, field);
            }
            Setup::SkipLine => _ = self.tell("skip_line", &[]),
            Setup::Let { constant, value } => {
                self.mark(value.span);
                self.set_global(&self.place_of_constant(*constant), self.expr(value));
            }
            Setup::Board(sizes) => self.set_board(&self.stated_extents(sizes)),
            Setup::Check { binders, condition, sanction: Sanction::Refusal, message, .. } => {
                self.mark(condition.span);
                self.each_binding(binders, &|_| false, &|| {
                    code.when(!self.test(condition), || {
                        _ = self.tell("refuse_input", &self.present(&self.typed(message, &Type::Text)).words)
                    });
                });
            }
            Setup::Check { .. } => {}
        }
    }

    /// Goes to the next alternative unless the test holds, or else stops.
    pub fn expect(&self, holds: Int<'b>, field: Field) {
        self.code.when(!holds, || match field.alternative {
            Some(next) => self.code.leave(next),
            None => self.bad_input(&format!("`{}`", field.name)),
        });
    }

    fn read_text(&self, reader: &'static str, word: &str) -> Int<'b> {
        self.tell(reader, &[self.text(word), self.int(marks(|mark| word.contains(mark)))])
    }

    fn read_fixed(&self, text: &str, field: Field) {
        text.split_whitespace()
            .for_each(|word| self.expect(self.read_text("read_fixed", word), Field { name: word, ..field }));
    }

    fn set_stops(&self, stops: &[&str]) {
        self.tell(
            "set_stops",
            &self.literal(&Value::list(stops.iter().copied().map(Value::text)), &Type::list(Type::Text)).words,
        );
    }

    /// Runs `read`, whose words and lists end where `next` begins.
    fn up_to(&self, next: Option<&String>, field: Field, read: impl FnOnce(Field) -> Val<'b>) -> Val<'b> {
        let Some(stop) = next.and_then(|text| text.split_whitespace().next()) else { return read(field) };
        let stops = &[field.stops, &[stop]].concat();
        self.set_stops(stops);
        let value = read(Field { stops, ..field });
        self.set_stops(field.stops);
        value
    }

    pub fn read(&self, format: &Format, ty: &Type, field: Field) -> Val<'b> {
        let part = Field { is_last: false, ..field };
        match format {
            Format::Among(values) if *ty == Type::Int => {
                self.allowed_number(self.tell("read_number", &[]), values.as_ref(), field)
            }
            Format::Among(None) => self.failure(ty),
            Format::Among(Some(values)) => self.read_spelled(values, ty, field),
            Format::Word(symbols) => self.text_of(&self.read_letters(symbols.as_deref(), field)),
            Format::Letters(symbols) => self.read_letters(symbols.as_deref(), field),
            Format::Digits(range) => {
                self.mapped(&self.read_letters(Some(&Vec::from_iter('0'..='9')), field), &Type::Int, |own| {
                    self.allowed_number(own.word() - (LETTERS + '0' as i64), Some(range), field)
                })
            }
            Format::Line => {
                self.expect(self.tell("read_line", &[]), field);
                self.offered_text()
            }
            Format::Literal(text, value) => {
                text.split_whitespace().for_each(|word| self.expect(self.read_text("read_literal", word), field));
                self.typed(value, ty)
            }
            Format::Either(choices) => self.read_either(choices, ty, part),
            Format::List(item, length) => self.read_list(item, length, &ty.item().unwrap_or(Type::Unknown), part),
            Format::Record(fields) => {
                let read = |((name, slot, format), ty): (&(String, Slot, Format), Type)| {
                    let value = self.kept(self.read(format, &ty, Field { name, ..part })).shared();
                    self.put_in_slot(*slot, value.clone());
                    value
                };
                self.joined(ty, &Vec::from_iter(fields.iter().zip(self.shapes.parts(ty).unwrap_or_default()).map(read)))
            }
            Format::Framed(before, inner, after) => {
                before.iter().for_each(|text| self.read_fixed(text, part));
                let value = self.up_to(after.first(), part, |field| self.read(inner, ty, field));
                after.iter().for_each(|text| self.read_fixed(text, part));
                value
            }
            Format::Grid(grid) => self.read_grid(grid, ty, field),
        }
    }

    pub fn is_allowed(&self, number: Int<'b>, values: Option<&Expr>) -> Int<'b> {
        match values {
            None => number.gt(LAST_NONE),
            Some(values) => match values.as_range() {
                Some((first, last)) => self.number(first).le(number) & number.le(self.number(last)),
                None => number.gt(LAST_NONE) & self.contains(&self.expr(values), &Val::int(number)),
            },
        }
    }

    pub fn allowed_number(&self, number: Int<'b>, values: Option<&Expr>, field: Field) -> Val<'b> {
        self.expect(self.is_allowed(number, values), field);
        Val::int(number)
    }

    fn read_letters(&self, symbols: Option<&[char]>, field: Field) -> Val<'b> {
        self.expect(
            self.tell("read_word", &[self.int(marks(|mark| symbols.is_none_or(|all| all.contains(&mark))))]),
            field,
        );
        let letters = self.offered_letters();
        if let Some(symbols) = symbols {
            self.each(&letters, |own| self.expect(self.is_among(own.word(), symbols.iter().copied()), field));
        }
        letters
    }

    /// A word that spells one of these values. A comma or a semicolon ends it, unless that spells none.
    fn read_spelled(&self, values: &Expr, ty: &Type, field: Field) -> Val<'b> {
        let (code, pair, table) =
            (self.code, &record([Type::Text, ty.clone()]), Type::Table(Type::Text.into(), ty.clone().into()));
        let spell = || {
            let pairs = self.mapped(&self.expr(values), pair, |value| {
                self.joined(pair, &[self.text_of(&self.written(|out| self.write(out, &value))), value])
            });
            self.outlined("MakeTable", &[pairs], |given| {
                self.on_pairs(Op::MakeTable, &given[0]).unwrap_or_else(|| self.failure(&table))
            })
        };
        let spellings = match values.reads.is_empty() {
            true => self.once(
                &format!("spellings {:p}", values),
                &format!("{} spellings", field.name),
                values,
                &table,
                spell,
            ),
            false => spell().shared(),
        };
        let (value, start) = (self.variables(&self.none(ty)), self.ask("input_place", &[]));
        code.block(|found| {
            code.count(0, 2, |attempt| {
                self.tell("return_to", &[start]);
                self.expect(self.tell("read_word", &[attempt.select(0, marks(|_| true))]), field);
                self.point_at(&value, &self.index(&spellings, &self.offered_text()));
                code.leave_unless(self.is_none(&value), found);
            });
            self.expect(self.int(0), field);
        });
        value
    }

    fn read_either(&self, choices: &[Format], ty: &Type, field: Field) -> Val<'b> {
        let (value, start) = (self.owner(ty), self.ask("input_place", &[]));
        self.code.block(|found| {
            for format in choices {
                self.code.block(|next| {
                    self.assign(&value, self.read(format, ty, Field { alternative: Some(next), ..field }));
                    self.code.leave(found);
                });
                self.tell("return_to", &[start]);
                if matches!(format, Format::Framed(..) | Format::Record(_) | Format::List(..)) {
                    self.set_stops(field.stops);
                }
            }
            self.expect(self.int(0), field);
        });
        value
    }

    fn read_list(&self, item: &Format, length: &Length, ty: &Type, field: Field) -> Val<'b> {
        let (code, list, last_place) = (self.code, self.empty_list(ty), self.code.variable(-1));
        let count = if let Length::Exactly(count) = length { self.number(count) } else { self.int(0) };
        self.expect(count.below(MAX_ITEMS as i64 + 1), field);
        code.repeat(|done| {
            let (so_far, goes_on_if) = (self.count_of(&list), |name| code.leave_unless(self.tell(name, &[]), done));
            match length {
                Length::Exactly(_) => code.leave_unless(so_far.lt(count), done),
                Length::ToLineEnd => {
                    code.leave_if(if field.stops.is_empty() { self.int(0) } else { self.ask("is_at_stop", &[]) }, done);
                    code.when(!so_far & self.ask("is_at_line_start", &[]), || goes_on_if("find_content"));
                    code.leave_if(self.ask("is_at_line_end", &[]), done);
                }
                Length::ToBlankLine => {
                    code.either(so_far, || goes_on_if("paragraph_goes_on"), || goes_on_if("find_content"))
                }
                Length::ToInputEnd => goes_on_if("find_content"),
            }
            if !matches!(length, Length::Exactly(_))
                && matches!(item, Format::List(..) | Format::Record(_) | Format::Grid(_))
            {
                // An item that reads nothing would never reach the end.
                code.leave_if(self.ask("input_place", &[]).is(last_place), done);
                last_place.set(self.ask("input_place", &[]));
            }
            match item {
                Format::List(_, Length::ToLineEnd) => {
                    code.when(self.ask("is_at_line_end", &[]), || _ = self.tell("end_line", &[]))
                }
                Format::Record(_) | Format::Framed(..) | Format::Either(_) => _ = self.tell("find_content", &[]),
                _ => {}
            }
            self.push(&list, self.read(item, ty, field));
        });
        list
    }
}
