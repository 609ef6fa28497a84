//! Tests on `join(letters)`, which are made on the letters so that the text is never built.

use super::values::{Kind, Sym, palette};
use super::{Emits, Lowered, Lowerer};
use crate::codegen::ir::V;
use crate::lang::{Expr, ExprKind, Op, Value};
use crate::model::domain::Form;

fn letters_of(text: &Value) -> Option<Vec<Value>> {
    if let Value::Text(text) = text { Some(text.chars().map(Value::symbol).collect()) } else { None }
}

impl Lowerer<'_> {
    /// `==` and `in`. `None` if there is no rule for these operands.
    pub fn on_words(&mut self, op: Op, a: &Expr, b: &Expr) -> Lowered<Option<V>> {
        let as_letters = |this: &mut Self, text: &Expr| {
            let text = this.expr(text).and_then(|text| this.values.present(&text))?;
            this.values.apply(Op::List, &[text])
        };
        Ok(Some(match (op, self.joined_letters(a)?, self.joined_letters(b)?) {
            (Op::Eq, Some(a), Some(b)) => self.values.equal(&a, &b)?,
            (Op::Eq, Some(word), None) => as_letters(self, b).and_then(|other| self.values.equal(&word, &other))?,
            (Op::Eq, None, Some(word)) => as_letters(self, a).and_then(|other| self.values.equal(&word, &other))?,
            (Op::In, Some(word), None)
                if let Sym::Known(words @ (Value::List(_) | Value::Set(_))) = self.expr(b)? =>
            {
                return self.is_among(&word, words.as_slice().unwrap_or_default());
            }
            (Op::In, None, Some(word)) if let Sym::Known(part @ Value::Text(_)) = self.expr(a)? => {
                self.has_part(&word, letters_of(&part).unwrap_or_default())?
            }
            _ => return Ok(None),
        }))
    }

    /// The list that the expression joins, if each of its items is one letter.
    fn joined_letters(&mut self, expr: &Expr) -> Lowered<Option<Sym>> {
        let ExprKind::Apply(Op::Join, operands) = &expr.kind else { return Ok(None) };
        let [list] = &operands[..] else { return Ok(None) };
        let list = self.expr(list).and_then(|list| self.values.present(&list))?;
        if list.kind() != Kind::Sequence(Form::List) {
            return Ok(None);
        }
        let is_letter = |value: &Value| value.word().is_some_and(|word| word.chars().count() == 1);
        let mut letters = self.values.guarded_items(&list)?;
        for (_, item) in &mut letters {
            if !item.is_listed() || !item.candidates().all(is_letter) {
                return Ok(None);
            } else if item.candidates().any(|value| matches!(value, Value::Variant(_))) {
                *item = self.values.mapped(item, |value| value.word().map(Value::text))?;
            }
        }
        Ok(Some(match list {
            Sym::Sparse(length, _) => Sym::Sparse(length, letters.into()),
            _ => super::values::guarded_list(letters),
        }))
    }

    /// Each word is read as a number, with a digit from 1 up for each letter.
    fn is_among(&mut self, word: &Sym, words: &[Value]) -> Lowered<Option<V>> {
        let letters = self.values.guarded_items(word)?;
        let alphabet = palette(&letters.iter().map(|(_, letter)| letter).collect::<Vec<_>>());
        let base = alphabet.len() as i64 + 1;
        if base.checked_pow(letters.len() as u32 + 1).is_none() {
            return Ok(None);
        }
        let as_number = |word: &Value| {
            let digit =
                |number: i64, letter: &Value| Some(number * base + alphabet.binary_search(letter).ok()? as i64 + 1);
            letters_of(word).filter(|own| own.len() <= letters.len())?.iter().try_fold(0, digit).map(Value::Int)
        };
        let numbers = Value::set(words.iter().filter_map(as_number).collect(), None);
        let mut number = V::ZERO;
        for (is_there, letter) in &letters {
            let (shifted, rank) = (self.values.code.mul(number, base), self.values.rank(letter, &alphabet)?);
            let digit = self.values.code.add(rank, 1);
            let longer = self.values.code.add(shifted, digit);
            number = self.values.code.select(*is_there, longer, number);
        }
        self.values.contains(&Sym::Known(numbers), &self.values.int_sym(number)).map(Some)
    }

    fn has_part(&mut self, word: &Sym, part: Vec<Value>) -> Lowered<V> {
        let ((length, letters), count) = (self.values.dense(word)?, part.len());
        let (part, mut tests) = (Sym::Known(Value::list(part)), Vec::new());
        for end in count..=letters.len() {
            let (fits, window) =
                (self.values.code.le(end as i64, length), Sym::Items(Form::List, letters[end - count..end].into()));
            let alike = self.under(fits, |this| this.values.equal(&window, &part))?.unwrap_or(V::ZERO);
            tests.push(self.values.code.and(fits, alike));
        }
        Ok(self.values.code.any(&tests))
    }
}
