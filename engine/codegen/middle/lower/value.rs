//! Values as words: their parts, their owners, and their passing from one type to a type that says more.

use super::Lowerer;
use crate::codegen::middle::shape::{LETTERS, none_of};
use crate::codegen::middle::{Int, LAST_NONE, heap};
use crate::lang::{Point, Type, Value};

#[derive(Clone)]
pub struct Val<'b> {
    pub ty: Type,
    pub words: Vec<Int<'b>>,
    /// Whether it is known not to be `none`.
    pub is_some: bool,
    /// Whether its words are a temporary that nothing else reads, so that `take` may empty them.
    pub is_fresh: bool,
}

impl<'b> Val<'b> {
    pub fn new(ty: Type, words: Vec<Int<'b>>) -> Val<'b> {
        Val { ty, words, is_some: true, is_fresh: false }
    }

    pub fn int(word: Int<'b>) -> Val<'b> {
        Val::new(Type::Int, vec![word])
    }

    pub fn bool(word: Int<'b>) -> Val<'b> {
        Val::new(Type::Bool, vec![word])
    }

    pub fn word(&self) -> Int<'b> {
        self.words[0]
    }

    /// The same value, to be read any number of times.
    pub fn shared(&self) -> Val<'b> {
        Val { is_fresh: false, ..self.clone() }
    }

    pub fn optional(self) -> Val<'b> {
        Val { is_some: false, ..self }
    }

    /// What a loop over it meets.
    pub fn item(&self) -> Type {
        self.ty.item().unwrap_or(Type::Unknown)
    }
}

impl<'b> Lowerer<'b> {
    pub fn none(&self, ty: &Type) -> Val<'b> {
        Val::new(ty.clone(), vec![self.int(none_of(ty)); self.shapes.width(ty) as usize]).optional()
    }

    pub fn is_none(&self, value: &Val<'b>) -> Int<'b> {
        if value.is_some { self.int(0) } else { value.word().is(none_of(&value.ty)) }
    }

    /// Fails if it is `none`.
    pub fn present(&self, value: &Val<'b>) -> Val<'b> {
        self.code.when(self.is_none(value), || self.code.fail());
        Val { is_some: true, ..value.clone() }
    }

    /// For a list that is about to be indexed. The engine's heap gives `none` no items, so it needs no test there.
    pub fn indexable(&self, list: &Val<'b>) -> Int<'b> {
        if self.is_standalone() { self.present(list).word() } else { list.word() }
    }

    pub fn literal(&self, value: &Value, ty: &Type) -> Val<'b> {
        let words = match value {
            Value::None => return self.none(ty),
            Value::Bool(truth) => vec![i64::from(*truth)],
            Value::Int(number) if *number > LAST_NONE => vec![*number],
            Value::Variant(variant) => vec![variant.rank as i64],
            Value::Cell(point) | Value::Dir(point) => return self.point(*point, ty),
            Value::Text(text) if let [letter] = text.chars().collect::<Vec<_>>()[..] => vec![LETTERS + letter as i64],
            Value::List(items) if items.is_empty() => vec![heap::EMPTY],
            _ if self.is_standalone() => return self.built(value, ty),
            _ => return Val { is_some: true, ..self.give(value.clone(), ty) },
        };
        Val::new(ty.clone(), words.into_iter().map(|word| self.int(word)).collect())
    }

    pub fn point(&self, point: Point, ty: &Type) -> Val<'b> {
        Val::new(ty.clone(), point.axes()[3 - self.shapes.axes..].iter().map(|&axis| self.int(axis)).collect())
    }

    /// As `Shapes::parts` lists them.
    pub fn parts(&self, whole: &Val<'b>) -> Vec<Val<'b>> {
        let (mut words, is_some) = (whole.words.iter().copied(), !matches!(whole.ty, Type::Record(_)));
        let part = |ty: Type| {
            let words = words.by_ref().take(self.shapes.width(&ty) as usize).collect();
            Val { ty, words, is_some, is_fresh: false }
        };
        self.shapes.parts(&whole.ty).unwrap_or_default().into_iter().map(part).collect()
    }

    pub fn joined(&self, ty: &Type, parts: &[Val<'b>]) -> Val<'b> {
        let types = self.shapes.parts(ty).unwrap_or_default();
        let words: Vec<Int> = parts.iter().zip(&types).flat_map(|(part, ty)| self.coerced(part, ty).words).collect();
        Val::new(ty.clone(), if words.is_empty() { vec![self.int(0)] } else { words })
    }

    pub fn load(&self, address: Int<'b>, ty: &Type) -> Val<'b> {
        Val::new(ty.clone(), (0..self.shapes.width(ty)).map(|at| address.load(at)).collect()).optional()
    }

    pub fn store(&self, address: Int<'b>, words: &[Int<'b>]) {
        (0..).zip(words).for_each(|(at, word)| address.store(at, *word));
    }

    /// Variables that hold a value without owning it.
    pub fn variables(&self, initial: &Val<'b>) -> Val<'b> {
        Val { words: initial.words.iter().map(|&word| self.code.variable(word)).collect(), ..initial.shared() }
    }

    pub fn point_at(&self, variables: &Val<'b>, value: &Val<'b>) {
        let value = self.coerced(value, &variables.ty);
        variables.words.iter().zip(value.words).for_each(|(variable, word)| variable.set(word));
    }

    pub fn selected(&self, test: Int<'b>, then: &Val<'b>, otherwise: &Val<'b>) -> Val<'b> {
        let (then, otherwise) = self.unified(then, otherwise);
        let words = then.words.iter().zip(&otherwise.words).map(|(&a, &b)| test.select(a, b)).collect();
        Val { words, is_some: then.is_some && otherwise.is_some, ..then.shared() }
    }

    fn lists_of(&self, ty: &Type, words: &[Int<'b>]) -> Vec<(Int<'b>, Type)> {
        words.iter().zip(self.shapes.words(ty)).filter_map(|(&word, item)| Some((word, item?))).collect()
    }

    pub fn retain(&self, value: &Val<'b>) {
        for (list, _) in self.lists_of(&value.ty, &value.words) {
            self.retain_list(list);
        }
    }

    pub fn retain_list(&self, list: Int<'b>) {
        self.inlined("retain", [list], |[list]| {
            self.code.when(list.gt(0), || list.store(heap::OWNERS, list.load(heap::OWNERS) + 1));
            []
        });
    }

    pub fn release(&self, value: &Val<'b>) {
        self.lists_of(&value.ty, &value.words).iter().for_each(|(list, item)| self.release_list(*list, item));
    }

    /// Variables that own their value until the function ends.
    pub fn owner(&self, ty: &Type) -> Val<'b> {
        let words: Vec<Int> = (0..self.shapes.width(ty)).map(|_| self.code.declare()).collect();
        self.owners.borrow_mut().extend(self.lists_of(ty, &words));
        Val::new(ty.clone(), words).optional()
    }

    /// The words of a value, as one more owner of it. Whoever gets them must put them in an owner.
    pub fn take(&self, value: Val<'b>) -> Vec<Int<'b>> {
        let taken = self.variables(&value);
        match value.is_fresh {
            true => self.lists_of(&value.ty, &value.words).iter().for_each(|(list, _)| list.set(0)),
            false => self.retain(&taken),
        }
        taken.words
    }

    /// Gives an owner words that have been taken.
    pub fn replace(&self, owner: &Val<'b>, taken: &[Int<'b>]) {
        self.release(owner);
        owner.words.iter().zip(taken).for_each(|(variable, &word)| variable.set(word));
    }

    pub fn assign(&self, owner: &Val<'b>, value: Val<'b>) {
        self.replace(owner, &self.take(self.coerced(&value, &owner.ty)));
    }

    pub fn clear(&self, owner: &Val<'b>) {
        self.replace(owner, &self.none(&owner.ty).words);
    }

    /// A temporary for words that have been taken.
    pub fn adopt(&self, ty: &Type, taken: &[Int<'b>]) -> Val<'b> {
        let owner = self.owner(ty);
        self.replace(&owner, taken);
        Val { is_fresh: true, ..owner }
    }

    /// A temporary that lasts whatever becomes of the value's other owners, and that may be changed.
    pub fn kept(&self, value: Val<'b>) -> Val<'b> {
        let (ty, is_some) = (value.ty.clone(), value.is_some);
        Val { is_some, ..self.adopt(&ty, &self.take(value)) }
    }

    /// The result of a function that gives one word, which it has taken.
    pub fn made(&self, ty: &Type, word: Int<'b>) -> Val<'b> {
        Val { is_some: true, ..self.adopt(ty, &[word]) }
    }

    pub fn unified(&self, a: &Val<'b>, b: &Val<'b>) -> (Val<'b>, Val<'b>) {
        let ty = a.ty.unify(&b.ty).unwrap_or_else(|| a.ty.clone());
        (self.coerced(a, &ty), self.coerced(b, &ty))
    }

    /// `none` and `[]` have types that say nothing of their items, and those may be of several words.
    pub fn coerced(&self, value: &Val<'b>, to: &Type) -> Val<'b> {
        let from = &value.ty;
        if *from == Type::Unknown {
            return self.none(to);
        } else if from.unify(to).is_none() {
            return self.failure(to);
        } else if self.shapes.is_alike(from, to) && self.shapes.is_alike(to, from) {
            return Val { ty: to.clone(), ..value.clone() };
        }
        let result = self.variables(&self.none(to));
        self.code.when(!self.is_none(value), || self.point_at(&result, &self.converted(value, to)));
        Val { is_some: value.is_some, ..result }
    }

    fn converted(&self, value: &Val<'b>, to: &Type) -> Val<'b> {
        match to {
            // The checker's type may be older than a slot's. What it leaves unknown was `none` or empty at that time.
            Type::Unknown => self.failure(to),
            Type::List(item) => self.mapped(value, item, |own| own),
            Type::Set(_) if self.shapes.is_region(to) || self.shapes.is_region(&value.ty) => {
                self.code.ensure(self.is_empty(value));
                self.empty_set(to)
            }
            _ => self.joined(to, &self.parts(value)),
        }
    }
}
