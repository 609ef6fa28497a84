//! Code that the engine has in place, since Cranelift inlines nothing, and that a standalone program has once, as a
//! function. Either way it must use no word but those that it is given.

use super::{Lowerer, Val};
use crate::codegen::middle::Int;
use crate::lang::Type;

impl<'b> Lowerer<'b> {
    /// A function has one result, so the others come back through globals.
    fn call_for_words(
        &self,
        name: &str,
        arguments: &[Int<'b>],
        count: impl FnOnce() -> usize,
        write: impl FnOnce(&[Int<'b>]) -> Vec<Int<'b>>,
    ) -> Vec<Int<'b>> {
        let further = |at: usize| self.int(self.named_global(&format!("result {at}"), &Type::Int).address);
        let first = self.call(name, arguments, |given| {
            let words = write(given);
            words.iter().enumerate().skip(1).for_each(|(at, &word)| further(at).store(0, word));
            words.first().copied().unwrap_or(self.int(0))
        });
        (0..count()).map(|at| if at == 0 { first } else { further(at).load(0) }).collect()
    }

    /// From words to words.
    pub fn inlined<const A: usize, const R: usize>(
        &self,
        name: &str,
        arguments: [Int<'b>; A],
        write: impl FnOnce([Int<'b>; A]) -> [Int<'b>; R],
    ) -> [Int<'b>; R] {
        if !self.is_standalone() {
            return write(arguments);
        }
        let words =
            self.call_for_words(name, &arguments, || R, |given| write(std::array::from_fn(|at| given[at])).to_vec());
        std::array::from_fn(|at| words[at])
    }

    /// For code that sets some variables, and reads some more words.
    pub fn updating<const N: usize>(
        &self,
        name: &str,
        variables: [Int<'b>; N],
        others: &[Int<'b>],
        write: impl FnOnce([Int<'b>; N], &[Int<'b>]),
    ) {
        if !self.is_standalone() {
            return write(variables, others);
        }
        let updated = self.call_for_words(
            name,
            &[&variables, others].concat(),
            || N,
            |given| {
                write(std::array::from_fn(|at| given[at]), &given[N..]);
                given[..N].to_vec()
            },
        );
        variables.iter().zip(updated).for_each(|(variable, word)| variable.set(word));
    }

    /// From values, which it borrows, to a value.
    pub fn outlined(&self, name: &str, values: &[Val<'b>], write: impl FnOnce(&[Val<'b>]) -> Val<'b>) -> Val<'b> {
        if !self.is_standalone() {
            return write(values);
        }
        let kind = |value: &Val| format!(" {}{}", if value.is_some { "" } else { "?" }, value.ty);
        let name = format!("{name}:{}", values.iter().map(kind).collect::<String>());
        let result = || self.standalone.results.borrow()[&name].clone();
        let arguments = Vec::from_iter(values.iter().flat_map(|value| value.words.clone()));
        let words = self.call_for_words(
            &name,
            &arguments,
            || self.shapes.width(&result().0) as usize,
            |given| {
                let mut given = given.iter().copied();
                let own =
                    |value: &Val<'b>| Val { words: given.by_ref().take(value.words.len()).collect(), ..value.shared() };
                let value = write(&Vec::from_iter(values.iter().map(own)));
                self.standalone.results.borrow_mut().insert(name.clone(), (value.ty.clone(), value.is_some));
                self.take(value)
            },
        );
        let (ty, is_some) = result();
        Val { is_some, ..self.adopt(&ty, &words) }
    }
}
