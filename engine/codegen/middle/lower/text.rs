//! Text, and the writing of values into it.

use super::{Lowerer, Val};
use crate::codegen::middle::Int;
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::LETTERS;
use crate::lang::{Op, Point, Type, Value};

impl<'b> Lowerer<'b> {
    /// As a list. The text is not `none`.
    pub fn letters(&self, text: &Val<'b>) -> Val<'b> {
        self.outlined("letters of", &[Val { is_some: true, ..text.shared() }], |given| {
            let list = self.variables(&Val::new(Type::list(Type::Text), given[0].words.clone()));
            self.code.when(given[0].word().lt(0), || self.point_at(&list, &self.list_of(&Type::Text, given)));
            list
        })
    }

    pub fn text_of(&self, letters: &Val<'b>) -> Val<'b> {
        let text =
            self.inlined("text of", [letters.word()], |[list]| [list.load(LENGTH).is(1).select(list.load(0), list)]);
        Val::new(Type::Text, text.to_vec())
    }

    /// The list of the letters that `write` adds to its argument.
    pub fn written(&self, write: impl FnOnce(&Val<'b>)) -> Val<'b> {
        let out = self.empty_list(&Type::Text);
        write(&out);
        out
    }

    pub fn write_letter(&self, out: &Val<'b>, code_point: Int<'b>) {
        self.push_taken(out, &[code_point + LETTERS]);
    }

    pub fn write_fixed(&self, out: &Val<'b>, text: &str) {
        self.write_any(out, &self.literal(&Value::text(text), &Type::Text));
    }

    /// Adds a value to the list of letters that `out` owns. It fails on `none` where the output may not say that.
    pub fn write(&self, out: &Val<'b>, value: &Val<'b>) {
        if !value.is_some {
            let refuses = if self.is_standalone() {
                self.global(&self.refusing_none()).word()
            } else {
                self.int(self.refuses_none.into())
            };
            self.code.when(refuses, || _ = self.present(value));
        }
        self.write_any(out, value);
    }

    fn write_any(&self, out: &Val<'b>, value: &Val<'b>) {
        let name = format!("write {}{}", if value.is_some { "" } else { "optional " }, value.ty);
        out.word().set(self.call(&name, &[&out.words[..], &value.words].concat(), |given| {
            let (out, value) =
                (&Val::new(out.ty.clone(), vec![given[0]]), Val { words: given[1..].to_vec(), ..value.shared() });
            let some = Val { is_some: true, ..value.clone() };
            match value.is_some {
                true => self.write_present(out, &value),
                false => self.code.either(
                    self.is_none(&value),
                    || self.write_fixed(out, "none"),
                    || self.write_any(out, &some),
                ),
            }
            out.word()
        }));
    }

    fn write_present(&self, out: &Val<'b>, value: &Val<'b>) {
        let (code, word, parts) = (self.code, value.word(), self.parts(value));
        let each = |between: &str, write: &dyn Fn(&Val<'b>)| {
            let separate = self.separator(|| self.write_fixed(out, between));
            let mut separate = Some(separate);
            let mut one = |item: Val<'b>| {
                separate.take().into_iter().for_each(|separate| separate());
                write(&item);
            };
            if matches!(value.ty, Type::Table(..)) {
                self.each_member(value, &mut one)
            } else {
                self.each(value, &mut one)
            }
        };
        match &value.ty {
            Type::Unknown => code.fail(),
            Type::Text => {
                let copy = || self.each_in_list(word, &Type::Text, |letter| self.push_taken(out, &letter.words));
                code.either(word.lt(0), || self.push_taken(out, &[word]), copy);
            }
            Type::Int => self.write_number(out, word),
            Type::Bool => code.either(word, || self.write_fixed(out, "true"), || self.write_fixed(out, "false")),
            Type::Enum(..) => self.write_any(out, &self.variant_name(value)),
            Type::Cell => {
                let (layer, flat) = parts.split_at(self.shapes.axes - 2);
                for layer in layer {
                    code.when(layer.word(), || self.write_between(out, std::slice::from_ref(layer), ["", "", ","]));
                }
                self.write_between(out, flat, ["", ",", ""]);
            }
            Type::Dir => self.write_direction(out, value),
            Type::Piece => {
                let is_nameless = self.is_empty(&parts[0]);
                code.either(is_nameless, || self.write_any(out, &parts[2]), || self.write_any(out, &parts[0]));
            }
            Type::Record(_) => self.write_between(out, &parts, ["(", ",", ")"]),
            Type::List(_) | Type::Set(_) => each(" ", &|item| self.write_nested(out, item)),
            Type::Table(..) => each(" ", &|entry| self.write_between(out, &self.parts(entry), ["", ":", ""])),
            Type::Grid(..) => self.write_grid(out, value),
        }
    }

    fn write_number(&self, out: &Val<'b>, number: Int<'b>) {
        let (code, rest) = (self.code, self.code.variable(number.abs()));
        code.when(number.lt(0), || self.write_letter(out, self.int('-' as i64)));
        let first = code.variable(out.word().load(LENGTH));
        code.repeat(|done| {
            self.write_letter(out, rest % 10 + '0' as i64);
            rest.set(rest / 10);
            code.leave_unless(rest, done);
        });
        // The digits have come lowest first.
        let end = out.word().load(LENGTH);
        code.count(0, (end - first) >> 1, |at| {
            let (low, high) = (out.word() + first + at, out.word() + end - at - 1);
            let digit = low.load(0);
            low.store(0, high.load(0));
            high.store(0, digit);
        });
    }

    fn variant_name(&self, variant: &Val<'b>) -> Val<'b> {
        let Type::Enum(_, variants) = &variant.ty else { return variant.clone() };
        let mut names = Vec::from_iter(variants.as_slice().unwrap_or_default().iter().filter_map(Value::word));
        names.sort_unstable();
        let names = self.literal(&Value::list(names.into_iter().map(Value::text)), &Type::list(Type::Text));
        Val { is_some: true, ..self.item_at(names.word(), &Type::Text, variant.word()) }
    }

    fn write_between(&self, out: &Val<'b>, values: &[Val<'b>], [before, between, after]: [&str; 3]) {
        let write_fixed = |text: &str| text.chars().for_each(|letter| self.write_letter(out, self.int(letter as i64)));
        for (at, value) in values.iter().enumerate() {
            write_fixed(if at == 0 { before } else { between });
            self.write_nested(out, value);
        }
        write_fixed(after);
    }

    /// A value inside another has brackets if it has spaces of its own.
    fn write_nested(&self, out: &Val<'b>, value: &Val<'b>) {
        let brackets = match value.ty {
            Type::List(_) | Type::Grid(..) => ['[', ']'],
            Type::Set(_) | Type::Table(..) => ['{', '}'],
            _ => return self.write_any(out, value),
        };
        let write_bracket =
            |at: usize| self.code.when(!self.is_none(value), || self.write_letter(out, self.int(brackets[at] as i64)));
        write_bracket(0);
        self.write_any(out, value);
        write_bracket(1);
    }

    fn write_direction(&self, out: &Val<'b>, step: &Val<'b>) {
        let letters = &[['B', 'A'], ['U', 'D'], ['L', 'R']][3 - self.shapes.axes..];
        self.code.when(self.equal(step, &self.point(Point::default(), &Type::Dir)), || self.write_fixed(out, "0"));
        for (&axis, &[back, forth]) in step.words.iter().zip(letters) {
            self.code.when(axis, || self.write_letter(out, axis.lt(0).select(back as i64, forth as i64)));
            self.code.when(axis.abs().gt(1), || self.write_any(out, &Val::int(axis.abs())));
        }
    }

    fn write_grid(&self, out: &Val<'b>, grid: &Val<'b>) {
        let (code, (extents, values)) = (self.code, self.grid_parts(grid));
        let has_gaps = match values.item() {
            Type::Text | Type::Enum(..) => self.any(&values, |value| {
                let is_wide = code.variable(self.is_none(&value));
                code.when(!is_wide, || is_wide.set(self.variant_name(&value).word().gt(0)));
                is_wide
            }),
            _ => self.int(1),
        };
        code.count(0, values.word().load(LENGTH), |at| {
            let opens_row = !(at % extents[extents.len() - 1]);
            code.when(at.gt(0) & (opens_row | has_gaps), || {
                self.write_letter(out, opens_row.select('\n' as i64, ' ' as i64))
            });
            self.write_nested(out, &self.item_at(values.word(), &values.item(), at));
        });
    }

    /// Gives what writes `between` in each round of a loop but the first.
    fn separator(&self, between: impl FnOnce()) -> impl FnOnce() {
        let has_begun = self.code.variable(0);
        move || {
            self.code.when(has_begun, between);
            has_begun.set(1);
        }
    }

    pub fn write_joined(&self, out: &Val<'b>, items: &Val<'b>, between: &Val<'b>) {
        let separate = self.separator(|| self.write(out, between));
        self.each(items, |item| {
            separate();
            self.write(out, &item);
        });
    }

    /// Whether a text of other than one letter stands in another.
    pub fn has_part(&self, text: &Val<'b>, part: &Val<'b>) -> Int<'b> {
        let found = self.outlined("has part", &[self.listed(text), self.listed(part)], |given| {
            let (found, length) = (self.code.variable(0), given[1].word().load(LENGTH));
            self.code.count(0, given[0].word().load(LENGTH) - length + 1, |first| {
                self.when_spelt(given[0].word() + first, given[1].word(), || found.set(1));
            });
            Val::bool(found)
        });
        found.word()
    }

    /// Runs `then` if the letters of a list stand at an address. There must be as many words there.
    pub fn when_spelt(&self, address: Int<'b>, letters: Int<'b>, then: impl FnOnce()) {
        self.code.block(|differs| {
            self.code.count(0, letters.load(LENGTH), |at| {
                self.code.leave_unless((address + at).load(0).is((letters + at).load(0)), differs);
            });
            then();
        });
    }

    pub fn is_blank(&self, letter: Int<'b>) -> Int<'b> {
        self.is_among(letter, ('\0'..='\u{3000}').filter(|symbol| symbol.is_whitespace()))
    }

    /// Whether a letter is one of these. It is false of any other text, and of `none`.
    pub fn is_among(&self, letter: Int<'b>, symbols: impl IntoIterator<Item = char>) -> Int<'b> {
        let mut codes = Vec::from_iter(symbols.into_iter().map(|symbol| LETTERS + symbol as i64));
        codes.sort_unstable();
        codes.dedup();
        let is_in = |run: &[i64]| match run {
            [only] => letter.is(*only),
            _ => letter.wrapping_sub(run[0]).below(run.len() as i64),
        };
        codes.chunk_by(|a, b| a + 1 == *b).map(is_in).reduce(|any, one| any | one).unwrap_or(self.int(0))
    }

    pub fn compact(&self, value: &Val<'b>) -> Val<'b> {
        let letters = self.written(|out| self.write(out, value));
        self.text_of(&self.mapped(&letters, &Type::Text, |own| {
            Val::new(Type::Text, vec![self.is_blank(own.word()).select(LETTERS + '+' as i64, own.word())])
        }))
    }

    /// `Op::Lower` or `Op::Upper`. It fails on a letter of none of the `case_runs`, which only the interpreter knows.
    pub fn recased(&self, op: Op, text: &Val<'b>) -> Val<'b> {
        let runs =
            self.literal(&Value::list(case_runs(op).concat().into_iter().map(Value::Int)), &Type::list(Type::Int));
        self.text_of(&self.mapped(text, &Type::Text, |own| {
            let (code, run) = (own.word() - LETTERS, self.code.variable(runs.word()));
            let next = || {
                run.set(run + 3);
                self.code.ensure(run.lt(runs.word() + runs.word().load(LENGTH)));
            };
            self.code.as_long_as(|| !(code - run.load(0)).below(run.load(1)), next);
            Val::new(Type::Text, vec![own.word() + run.load(2)])
        }))
    }
}

/// Runs of letters that a change of case moves alike: the first of each, how many it has, and how far they move. These
/// are Latin-1, the common Cyrillic letters, and the large scripts that have no case.
fn case_runs(op: Op) -> Vec<[i64; 3]> {
    let distance = |letter: char| {
        let changed: String =
            if op == Op::Lower { letter.to_lowercase().collect() } else { letter.to_uppercase().collect() };
        (letter as i64, changed.parse::<char>().ok().map(|own| own as i64 - letter as i64))
    };
    let blocks = [
        '\0'..='\u{ff}',
        '\u{400}'..='\u{45f}',
        '\u{590}'..='\u{109f}',
        '\u{2e00}'..='\u{a63f}',
        '\u{ac00}'..='\u{d7ff}',
    ];
    let letters = Vec::from_iter(blocks.into_iter().flatten().map(distance));
    let runs = letters.chunk_by(|a, b| (a.0 + 1, a.1) == *b);
    runs.filter_map(|run| Some([run[0].0, run.len() as i64, run[0].1?])).collect()
}
