//! A long list with a few items assigned at computed indices. The assignments are kept apart from the list, so that
//! each costs the same however long that is.

use super::symbolic::Sym;
use super::{Lowered, Values};
use crate::codegen::ir::V;
use crate::lang::Value;
use crate::model::domain::Form;
use std::rc::Rc;

/// In a list with fewer items, each is simply replaced or not.
const MIN_ITEMS: usize = 5;
const MAX_PATCHES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Patched {
    pub form: Form,
    pub items: Rc<[Sym]>,
    /// Each index, with the item that is there now. Where two indices are equal, so are their items.
    pub patches: Vec<(V, Sym)>,
}

impl Patched {
    pub fn of(list: &Sym) -> Option<Patched> {
        match list {
            Sym::Patched(patched) => Some((**patched).clone()),
            Sym::Items(form, items) if items.len() >= MIN_ITEMS && *form != Form::Record => {
                Some(Patched { form: *form, items: items.clone(), patches: Vec::new() })
            }
            _ => None,
        }
    }

    pub fn takes_patch_at(&self, key: &Sym) -> bool {
        self.patches.len() < MAX_PATCHES && !matches!(key, Sym::Known(Value::Int(_) | Value::Cell(_)))
    }

    pub fn indices(&self) -> Vec<V> {
        self.patches.iter().map(|(index, _)| *index).collect()
    }

    pub fn values(&self) -> Vec<Sym> {
        self.patches.iter().map(|(_, item)| item.clone()).collect()
    }

    pub fn with_values(&self, values: Vec<Sym>) -> Sym {
        Sym::Patched(Rc::new(Patched { patches: self.indices().into_iter().zip(values).collect(), ..self.clone() }))
    }
}

impl Values<'_> {
    pub fn patched_item(&mut self, patched: &Patched, index: V) -> Lowered {
        if let Some((_, item)) = patched.patches.iter().find(|(own, _)| *own == index) {
            return Ok(item.clone());
        }
        self.nth(&patched.items, index).and_then(|item| self.overlaid(item, index, patched))
    }

    fn overlaid(&mut self, item: Sym, index: V, patched: &Patched) -> Lowered {
        patched.patches.iter().try_fold(item, |item, (own, newer)| {
            let is_same = self.code.eq(index, *own);
            self.merge(is_same, newer, &item)
        })
    }

    /// Every item as it is now.
    pub fn with_patches(&mut self, patched: &Patched) -> Lowered<Vec<Sym>> {
        let item = |(at, item): (i64, &Sym)| {
            let index = self.code.int(at);
            self.overlaid(item.clone(), index, patched)
        };
        (0..).zip(patched.items.iter()).map(item).collect()
    }

    pub fn patch(&mut self, mut patched: Patched, index: V, item: Sym) -> Lowered {
        for (own, older) in &mut patched.patches {
            let is_same = self.code.eq(index, *own);
            *older = self.merge(is_same, &item, older)?;
        }
        if !patched.indices().contains(&index) {
            patched.patches.push((index, item));
        }
        Ok(Sym::Patched(Rc::new(patched)))
    }

    /// The same list, with a patch at each of these indices that leaves its item as it is.
    pub fn with_indices(&mut self, list: &Patched, indices: &[V]) -> Lowered<Patched> {
        let patches = indices.iter().map(|&index| Ok((index, self.patched_item(list, index)?)));
        Ok(Patched { patches: patches.collect::<Lowered<_>>()?, ..list.clone() })
    }

    /// Both as patches of one list, at the same indices. `None` if they are not of one list.
    pub fn aligned(&mut self, a: &Sym, b: &Sym) -> Lowered<Option<[Patched; 2]>> {
        let Some((a, b)) = Patched::of(a).zip(Patched::of(b)).filter(|(a, b)| a.items == b.items) else {
            return Ok(None);
        };
        let mut indices = a.indices();
        indices.extend(b.indices().into_iter().filter(|index| !a.indices().contains(index)));
        Ok(Some([self.with_indices(&a, &indices)?, self.with_indices(&b, &indices)?]))
    }

    pub fn merge_patched(&mut self, test: V, a: &Sym, b: &Sym) -> Lowered<Option<Sym>> {
        let Some([a, b]) = self.aligned(a, b)? else { return Ok(None) };
        let merged = a.values().iter().zip(&b.values()).map(|(a, b)| self.merge(test, a, b)).collect::<Lowered<_>>()?;
        Ok(Some(a.with_values(merged)))
    }
}
