//! Text with too many possible values to list, as the list of its letters. The text itself is never built.

use super::lists::guarded_list;
use super::symbolic::{Choices, Kind, Sym};
use super::{Emits, Lowered, Values, unsupported};
use crate::codegen::ir::{Numbers, V};
use crate::lang::{Op, Sequence, Value};
use crate::model::domain::Form;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

/// Past so many possible words, working an operation out for each takes longer than doing it on the letters.
const MAX_TABULATED_WORDS: usize = 256;
const MAX_LETTERS: usize = 32;

/// The words that a value may be, by column: their lengths, and for each place the codes of their letters there.
pub struct Spelling {
    lengths: Numbers,
    places: Vec<Numbers>,
    alphabet: Arc<Sequence>,
}

pub fn is_long_wordlist(value: &Sym) -> bool {
    matches!(value, Sym::Pick(_, choices) if choices.values.len() > MAX_TABULATED_WORDS)
        && value.candidates().take(2).all(|word| matches!(word, Value::Text(_)))
}

fn word(letters: Sym) -> Sym {
    Sym::Word(Rc::new(letters))
}

impl Values<'_> {
    /// The letters of text, or of a number or a listed value as it is written.
    pub fn letters(&mut self, value: &Sym) -> Lowered {
        match value {
            Sym::Word(letters) => Ok((**letters).clone()),
            Sym::Int(number) => self.numeral(*number),
            _ if let Some(letters) = self.spelled_out(value) => Ok(letters),
            _ => {
                let text = self.apply_jointly(Op::Format, std::slice::from_ref(value))?;
                self.apply_jointly(Op::List, &[text])
            }
        }
    }

    /// The operands, with each that is one of very many words as its letters, if the operation is one on letters.
    pub fn with_words(&mut self, op: Op, operands: &[Sym]) -> Option<Vec<Sym>> {
        let is_on_letters = matches!(
            op,
            Op::Count | Op::Index | Op::Slice | Op::Add | Op::Reversed | Op::Rotated | Op::List | Op::First | Op::Last
        );
        let letters = self.spelled_out(operands.first().filter(|_| is_on_letters)?)?;
        Some([&[word(letters)], &operands[1..]].concat())
    }

    fn spelled_out(&mut self, value: &Sym) -> Option<Sym> {
        let (Sym::Pick(index, choices), true) = (value, is_long_wordlist(value)) else { return None };
        let known =
            self.memo.spellings.iter().find(|(own, _)| Rc::ptr_eq(own, choices)).map(|(_, spelling)| spelling.clone());
        let spelling = known.or_else(|| self.spelling(choices))?;
        let mut letter = |&place: &Numbers| {
            let code = self.code.fetch(place, *index);
            self.member(code, &spelling.alphabet)
        };
        let (letters, length) =
            (spelling.places.iter().map(&mut letter).collect(), self.code.fetch(spelling.lengths, *index));
        Some(self.sequence(Form::List, length, letters))
    }

    /// `None` if some choice is not a short word.
    fn spelling(&mut self, choices: &Rc<Choices>) -> Option<Rc<Spelling>> {
        let any = choices.values.iter().flatten().next()?;
        let letters =
            |value: &Option<Value>| Some(value.as_ref().unwrap_or(any).word()?.chars().collect::<Vec<char>>());
        let words: Vec<Vec<char>> = choices.values.iter().map(letters).collect::<Option<_>>()?;
        let longest = words.iter().map(Vec::len).max().filter(|&longest| longest <= MAX_LETTERS)?;
        let alphabet: Vec<char> = words.iter().flatten().copied().collect::<BTreeSet<char>>().into_iter().collect();
        let code =
            |letter: Option<&char>| letter.map_or(0, |letter| alphabet.partition_point(|other| other < letter) as i64);
        let spelling = Rc::new(Spelling {
            lengths: self.code.store(words.iter().map(|word| word.len() as i64)),
            places: (0..longest).map(|at| self.code.store(words.iter().map(|word| code(word.get(at))))).collect(),
            alphabet: Arc::new(alphabet.iter().copied().map(Value::symbol).collect()),
        });
        self.memo.spellings.push((choices.clone(), spelling.clone()));
        Some(spelling)
    }

    fn numeral(&mut self, number: V) -> Lowered {
        let (is_negative, size) = (self.code.lt(number, 0), self.code.magnitude(number)?);
        let mut letters = vec![(is_negative, Sym::Known(Value::text("-")))];
        for (is_there, digit) in
            self.apply(Op::Digits, &[self.int_sym(size)]).and_then(|all| self.guarded_items(&all))?
        {
            letters.push((is_there, self.apply_jointly(Op::Format, &[digit])?));
        }
        letters.retain(|(is_there, _)| *is_there != V::ZERO);
        Ok(guarded_list(letters))
    }

    /// The text of those parts whose test holds, one after another, with a fixed text between them.
    pub fn written(&mut self, parts: Vec<(V, Sym)>, between: &str) -> Lowered {
        let (mut all, mut has_earlier) = (Vec::new(), V::ZERO);
        for (is_there, part) in parts {
            let is_later = self.code.and(has_earlier, is_there);
            all.extend(between.chars().map(|letter| (is_later, Sym::Known(Value::symbol(letter)))));
            let own = self.under(is_there, |this| this.letters(&part).and_then(|own| this.guarded_items(&own)))?;
            all.extend(own.into_iter().flatten().map(|(test, letter)| (self.code.and(is_there, test), letter)));
            has_earlier = self.code.or(has_earlier, is_there);
        }
        all.retain(|(is_there, _)| *is_there != V::ZERO);
        Ok(word(guarded_list(all)))
    }

    pub fn joined(&mut self, list: &Sym, between: &str) -> Lowered {
        let items = self.guarded_items(list)?;
        let count = items.len();
        let text = self.written(items, between)?;
        match (&text, list) {
            // With one letter for each item, the letters leave no gaps either.
            (Sym::Word(letters), Sym::Sparse(length @ Some(_), items))
                if let Sym::Sparse(_, own) = &**letters
                    && own.len() == count
                    && own.iter().zip(items.iter()).all(|(own, item)| own.0 == item.0) =>
            {
                Ok(word(Sym::Sparse(*length, own.clone())))
            }
            _ => Ok(text.clone()),
        }
    }

    /// `None` if there is no rule for this operation, which has a word among its operands.
    pub fn on_words(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let as_list =
            |operand: &Sym| if operand.kind() == Kind::Opaque { self.letters(operand) } else { Ok(operand.clone()) };
        Ok(Some(match op {
            Op::Count
            | Op::IsEmpty
            | Op::First
            | Op::Last
            | Op::List
            | Op::Set
            | Op::Lt
            | Op::Le
            | Op::IsDistinct
            | Op::Sorted => {
                operands.iter().map(as_list).collect::<Lowered<Vec<_>>>().and_then(|lists| self.apply(op, &lists))?
            }
            Op::Reversed | Op::Slice | Op::Rotated | Op::Add => word(
                operands.iter().map(as_list).collect::<Lowered<Vec<_>>>().and_then(|lists| self.apply(op, &lists))?,
            ),
            Op::Int => self.letters(&operands[0]).and_then(|letters| self.parsed(&letters))?,
            _ => return Ok(None),
        }))
    }

    /// The number that the letters spell. All but plain digits are left to the interpreter.
    fn parsed(&mut self, letters: &Sym) -> Lowered {
        let (mut digits, letters) = (Vec::new(), self.guarded_items(letters)?);
        let has_any = self.code.any(&letters.iter().map(|(is_there, _)| *is_there).collect::<Vec<_>>());
        self.code.ensure(has_any)?;
        for (is_there, letter) in letters {
            let digit = self.looked_up(&letter, |each| Some(each.word()?.parse().unwrap_or(10)))?;
            digits.push((is_there, self.int_sym(digit)));
        }
        self.spelled(&guarded_list(digits))
    }

    /// Whether a word has some text within it.
    pub fn has_part(&mut self, text: &Sym, part: &Sym) -> Lowered<V> {
        let (text, part) = (self.letters(text)?, self.letters(part)?);
        let ((length, letters), (count, wanted)) = (self.dense(&text)?, self.dense(&part)?);
        if self.code.constant(count) != Some(wanted.len() as i64) {
            return unsupported("text of varying length cannot be looked for in other text");
        }
        let mut tests = Vec::new();
        for end in wanted.len()..=letters.len() {
            let (fits, window) =
                (self.code.le(end as i64, length), Sym::Items(Form::List, letters[end - wanted.len()..end].into()));
            let alike = self.under(fits, |this| this.equal(&window, &part))?.unwrap_or(V::ZERO);
            tests.push(self.code.and(fits, alike));
        }
        Ok(self.code.any(&tests))
    }
}
