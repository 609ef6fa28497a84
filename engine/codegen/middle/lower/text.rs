//! Text, and the writing of values into it.

use super::{Lowerer, Val};
use crate::codegen::middle::Int;
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::LETTERS;
use crate::lang::{Op, Type, Value};

impl<'b> Lowerer<'b> {
    /// As a list. The text is not `none`.
    pub fn letters(&self, text: &Val<'b>) -> Val<'b> {
        let list = self.variables(&Val::new(Type::list(Type::Text), text.words.clone()));
        self.code.when(text.word().lt(0), || self.point_at(&list, &self.list_of(&Type::Text, &[text.shared()])));
        list
    }

    pub fn text_of(&self, letters: &Val<'b>) -> Val<'b> {
        let list = letters.word();
        Val::new(Type::Text, vec![list.load(LENGTH).is(1).select(list.load(0), list)])
    }

    /// The list of the letters that `write` adds to its argument.
    pub fn written(&self, write: impl FnOnce(&Val<'b>)) -> Val<'b> {
        let out = self.empty_list(&Type::Text);
        write(&out);
        out
    }

    fn write_letter(&self, out: &Val<'b>, code_point: Int<'b>) {
        self.push(out, Val::new(Type::Text, vec![code_point + LETTERS]));
    }

    fn write_fixed(&self, out: &Val<'b>, text: &str) {
        self.write(out, &self.literal(&Value::text(text), &Type::Text));
    }

    /// Adds a value to the list of letters that `out` owns.
    pub fn write(&self, out: &Val<'b>, value: &Val<'b>) {
        let write_some = || {
            out.word().set(self.call(
                &format!("write {}", value.ty),
                &[&out.words[..], &value.words].concat(),
                |given| {
                    let out = Val::new(out.ty.clone(), vec![given[0]]);
                    self.write_present(&out, &Val::new(value.ty.clone(), given[1..].to_vec()));
                    out.word()
                },
            ));
        };
        let write_none = || if self.refuses_none { self.code.fail() } else { self.write_fixed(out, "none") };
        self.code.either(self.is_none(value), write_none, write_some);
    }

    fn write_present(&self, out: &Val<'b>, value: &Val<'b>) {
        let (code, word) = (self.code, value.word());
        match &value.ty {
            Type::Text => {
                let list = Val::new(out.ty.clone(), vec![word]);
                code.either(word.lt(0), || self.push(out, value.shared()), || self.append(out, &list));
            }
            Type::Int => {
                code.when(word.lt(0), || self.write_fixed(out, "-"));
                self.each(&self.digits(word.abs(), self.int(1)), |digit| {
                    self.write_letter(out, digit.word() + '0' as i64)
                });
            }
            Type::Bool => code.either(word, || self.write_fixed(out, "true"), || self.write_fixed(out, "false")),
            Type::List(item) | Type::Set(item) if matches!(**item, Type::Int | Type::Text | Type::Bool) => {
                self.write_joined(out, value, &self.literal(&Value::text(" "), &Type::Text));
            }
            _ => self.write(out, &self.request(Some(Op::Format), vec![self.passed(value)], &Type::Text)),
        }
    }

    pub fn write_joined(&self, out: &Val<'b>, items: &Val<'b>, between: &Val<'b>) {
        let has_begun = self.code.variable(0);
        self.each(items, |item| {
            self.code.when(has_begun, || self.write(out, between));
            has_begun.set(1);
            self.write(out, &item);
        });
    }
}
