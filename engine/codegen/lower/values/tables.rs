//! A table that rules assign to. It has an entry, which is there or not, for every key that it may come to have.

use super::lists::guarded_list;
use super::picks::palette;
use super::symbolic::Sym;
use super::{Lowered, Values, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Op, Value};
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_ENTRIES: usize = 256;

pub type Entries = BTreeMap<Value, (V, Sym)>;

pub fn entries_of(table: &Sym) -> Option<Entries> {
    match table {
        Sym::Table(entries) => Some((**entries).clone()),
        Sym::Known(Value::Table(entries)) if entries.len() <= MAX_ENTRIES => {
            Some(entries.iter().map(|(key, value)| (key.clone(), (V::ONE, Sym::Known(value.clone())))).collect())
        }
        _ => None,
    }
}

impl Values<'_> {
    pub fn with_entry(&mut self, table: &Sym, key: &Sym, item: &Sym) -> Lowered {
        let key = self.listed(key)?;
        let (Some(mut entries), keys) = (entries_of(table), palette(&[&key])) else {
            return unsupported("this table cannot be assigned to in native code");
        };
        for each in keys.iter() {
            let is_it = self.equal(&key, &Sym::Known(each.clone()))?;
            let (was_there, old) = entries.remove(each).unwrap_or((V::ZERO, item.clone()));
            entries.insert(each.clone(), (self.code.or(was_there, is_it), self.merge(is_it, item, &old)?));
            if entries.len() > MAX_ENTRIES {
                return unsupported("this table may have too many keys");
            }
        }
        Ok(Sym::Table(Rc::new(entries)))
    }

    pub fn merge_tables(&mut self, test: V, a: &Entries, b: &Entries) -> Lowered {
        let mut merged = Entries::new();
        for (key, (_, any)) in a.iter().chain(b.iter().filter(|(key, _)| !a.contains_key(key))) {
            let [a, b] = [a, b].map(|entries| entries.get(key).cloned().unwrap_or((V::ZERO, any.clone())));
            merged.insert(key.clone(), (self.code.select(test, a.0, b.0), self.merge(test, &a.1, &b.1)?));
        }
        Ok(Sym::Table(Rc::new(merged)))
    }

    /// Its keys, in order.
    pub fn table_keys(entries: &Entries) -> Sym {
        guarded_list(entries.iter().map(|(key, (is_there, _))| (*is_there, Sym::Known(key.clone()))).collect())
    }

    pub fn table_entry(&mut self, entries: &Entries, wanted: &Sym) -> Lowered {
        let tests = self.guarded_items(&Self::table_keys(entries)).and_then(|keys| self.matches(keys, wanted))?;
        self.first_of(tests.into_iter().zip(entries.values().map(|(_, value)| value.clone())).collect())
    }

    /// `None` if there is no rule for this operation on a table.
    pub fn on_tables(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        match op {
            Op::Count | Op::IsEmpty | Op::List | Op::Gather => self.on_lists(op, operands),
            _ => Ok(None),
        }
    }
}
