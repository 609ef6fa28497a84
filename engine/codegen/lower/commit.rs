//! Reading the state's variables from its words, and writing a successor's.

use super::values::{Code, Patched, Sym};
use super::{Emits, Lowered, Lowerer, unsupported};
use crate::codegen::ir::{Part, Stmt, V};
use crate::lang::{COST, Expr};
use crate::model::Field;
use crate::model::domain::Domain;
use crate::model::group::Group;
use crate::model::layout::Stored;

/// The widest state that is compiled, in words.
const MAX_WORDS: usize = 512;

impl<'a> Lowerer<'a> {
    /// See `Problem::widened_range`. `None` unless the end of the range is an input.
    fn varying_range(&self, variable: usize) -> Option<(Domain, &'a Expr)> {
        self.problem.widened_range(variable).filter(|(_, last)| self.varies(last))
    }

    pub fn load(&mut self) -> Lowered<()> {
        let layout = &self.problem.layout;
        if layout.words > MAX_WORDS {
            return unsupported("the state is too wide");
        }
        let mut used = vec![0; layout.words];
        layout.variables.iter().flat_map(|stored| &stored.fields).for_each(|field| used[field.word] += field.bits);
        self.words = used.into_iter().enumerate().map(|(word, bits)| self.values.code.state(word, bits)).collect();
        for (at, stored) in layout.variables.iter().enumerate() {
            let (kept, wider) = (self.kept(stored), self.varying_range(at));
            let codes: Vec<V> = kept.iter().map(|code| code[0].value).collect();
            self.slots[stored.slot] =
                self.values.decode(wider.as_ref().map_or(&stored.domain, |(wider, _)| wider), &codes)?;
            self.loaded.push((self.slots[stored.slot].clone(), kept.into()));
        }
        Ok(())
    }

    /// A variable's fields as they are in the state.
    fn kept(&mut self, stored: &Stored) -> Vec<Code> {
        let code = |field: &Field| {
            let value = match self.swept {
                Some(swept) => self.swept_code(swept, *field),
                None => self.values.code.extract(self.words[field.word], field.shift, field.bits),
            };
            vec![Part { value, shift: 0, bits: field.bits }]
        };
        stored.fields.iter().map(code).collect()
    }

    pub fn commit(&mut self, with_costs: bool) -> Lowered<()> {
        self.require_change()?;
        let mut all = Vec::new();
        for (at, stored) in self.problem.layout.variables.iter().enumerate() {
            self.values.code.place = self.problem.spec.variables[at].span;
            let ((before, kept), after) = (self.loaded[at].clone(), self.slots[stored.slot].clone());
            let wider = self.varying_range(at).filter(|_| before != after);
            if let Some((_, last)) = wider {
                let (number, last) = (self.values.int(&after)?, self.number(last)?);
                let fits = self.values.code.le(number, last);
                self.values.code.ensure(fits)?;
            }
            let mut codes =
                self.changed(wider.as_ref().map_or(&stored.domain, |(wider, _)| wider), &before, &after, &kept)?;
            stored.groups.iter().try_for_each(|group| self.canonical(group, stored, &kept, &mut codes))?;
            all.extend(stored.fields.iter().copied().zip(codes));
        }
        if let Some(swept) = self.swept {
            return self.pass_on(swept, &all);
        }
        let mut words = vec![Code::new(); self.words.len()];
        for (field, code) in all {
            words[field.word].extend(code.into_iter().map(|part| Part { shift: part.shift + field.shift, ..part }));
        }
        let words = words.iter().map(|parts| self.values.code.assemble(parts)).collect();
        let cost = with_costs.then(|| self.values.int(&self.slots[COST])).transpose()?;
        self.values.code.emit(Stmt::Emit(words, cost));
        Ok(())
    }

    /// A move that only patches lists may well leave them as they were, which is far cheaper to see than to store.
    fn require_change(&mut self) -> Lowered<()> {
        let mut alike = Vec::new();
        for (stored, (before, _)) in self.problem.layout.variables.iter().zip(&self.loaded) {
            let after = &self.slots[stored.slot];
            if before != after {
                let Some([a, b]) = self.values.aligned(before, after)? else { return Ok(()) };
                for (a, b) in a.values().iter().zip(&b.values()) {
                    alike.push(self.values.equal(a, b)?);
                }
            }
        }
        let is_same = self.values.code.all(&alike);
        let differs = self.values.code.not(is_same);
        if alike.is_empty() { Ok(()) } else { self.values.code.require(differs) }
    }

    /// The fields of `after`. Whatever is as it was keeps the fields that it had, and needs no check.
    fn changed(&mut self, domain: &Domain, before: &Sym, after: &Sym, mut kept: &[Code]) -> Lowered<Vec<Code>> {
        match (domain, before, after) {
            _ if before == after => Ok(kept.to_vec()),
            (Domain::Tuple { parts, form }, Sym::Items(_, before), Sym::Items(own, after))
                if own == form && after.len() == parts.len() =>
            {
                let mut codes = Vec::with_capacity(kept.len());
                for (at, part) in parts.iter().enumerate() {
                    codes.extend(self.changed(
                        part,
                        &before[at],
                        &after[at],
                        kept.split_off(..part.fields()).unwrap_or_default(),
                    )?);
                }
                Ok(codes)
            }
            (Domain::Tuple { parts, .. }, Sym::Items(_, before), Sym::Patched(patched))
                if patched.items == *before && parts.iter().all(|part| *part == parts[0]) =>
            {
                self.patched_codes(&parts[0], patched, kept)
            }
            _ => self.values.encode(domain, after),
        }
    }

    /// Each patch is encoded once, and then takes the place of whichever item it belongs to.
    fn patched_codes(&mut self, item: &Domain, patched: &Patched, kept: &[Code]) -> Lowered<Vec<Code>> {
        let (mut codes, widths, length) = (kept.to_vec(), item.widths(), patched.items.len() as i64);
        for (index, value) in &patched.patches {
            let is_there = self.values.code.below(*index, length);
            let Some(own) = self.under(is_there, |this| this.values.encode(item, value))? else { continue };
            let own: Vec<V> = own.iter().map(|parts| self.values.code.assemble(parts)).collect();
            for (at, code) in codes.iter_mut().enumerate() {
                let (member, field) = (at / own.len(), at % own.len());
                let is_here = self.values.code.eq(*index, member as i64);
                let value = self.values.code.select(is_here, own[field], code[0].value);
                *code = vec![Part { value, shift: 0, bits: widths[field] }];
            }
        }
        Ok(codes)
    }

    /// Sorts interchangeable members. Those that did not change are in order already, so each that did is merged in
    /// with one minimum and one maximum for each place.
    fn canonical(&mut self, group: &Group, stored: &Stored, kept: &[Code], codes: &mut [Code]) -> Lowered<()> {
        let widths: Vec<u32> = stored.fields[group.fields[0].clone()].iter().map(|field| field.bits).collect();
        let shift = |field: usize| widths[field + 1..].iter().sum::<u32>();
        let has_changed: Vec<bool> = group.fields.iter().map(|own| codes[own.clone()] != kept[own.clone()]).collect();
        if !has_changed.contains(&true) {
            return Ok(());
        } else if widths.iter().sum::<u32>() > 63 {
            return unsupported("the interchangeable members are too wide to sort");
        }
        let (mut sorted, mut moved) = (Vec::new(), Vec::new());
        for (own, has_changed) in group.fields.iter().zip(has_changed) {
            let fields = codes[own.clone()].iter().enumerate();
            let parts: Code = fields
                .flat_map(|(at, code)| code.iter().map(move |part| Part { shift: part.shift + shift(at), ..*part }))
                .collect();
            let key = self.values.code.assemble(&parts);
            if has_changed { &mut moved } else { &mut sorted }
                .push(self.values.code.bounded(key, (0, ((1u64 << widths.iter().sum::<u32>()) - 1) as i64)));
        }
        for key in moved {
            let place = |at: usize| {
                let raised = at.checked_sub(1).map_or(key, |before| self.values.code.max(sorted[before], key));
                sorted.get(at).map_or(raised, |&own| self.values.code.min(raised, own))
            };
            sorted = (0..=sorted.len()).map(place).collect();
        }
        for (own, key) in group.fields.iter().zip(sorted) {
            for (at, code) in codes[own.clone()].iter_mut().enumerate() {
                *code = vec![Part {
                    value: self.values.code.extract(key, shift(at), widths[at]),
                    shift: 0,
                    bits: widths[at],
                }];
            }
        }
        self.values.code.check_size()
    }
}
