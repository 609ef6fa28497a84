//! Choosing between two values, comparing them, and telling them from `none`.

use super::picks::{Index, MAX_PRODUCT, common_index, entry, palette};
use super::symbolic::{Array, Kind, Slice, Sym};
use super::tables::entries_of;
use super::{Emits, Lowered, Stop, Values, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Op, Value};
use std::rc::Rc;

/// Where a list begins in the column of a slice, and its length, if it lies there.
fn stretch_of(list: &Sym, like: &Slice) -> Option<[V; 2]> {
    match list {
        Sym::Slice(slice) if Rc::ptr_eq(&slice.column, &like.column) => Some([slice.first, slice.length]),
        Sym::Known(Value::List(items)) if items.is_empty() => Some([like.first, V::ZERO]),
        _ => None,
    }
}

impl Values<'_> {
    /// Whether the value is not `none`, and what it is then, if it ever is.
    pub fn optional(&mut self, value: &Sym) -> Lowered<(V, Option<Sym>)> {
        Ok(match value {
            Sym::Maybe(is_some, inner) => (self.code.decided(*is_some), Some((**inner).clone())),
            _ if !value.may_be_none() => (V::ONE, Some(value.clone())),
            _ => match self.looked_up(value, |each| Some(each.is_some().into()))? {
                V::ZERO => (V::ZERO, None),
                is_some => (is_some, Some(self.mapped(value, |each| each.is_some().then(|| each.clone()))?)),
            },
        })
    }

    /// The value, with a bail if it is `none`.
    pub fn present(&mut self, value: &Sym) -> Lowered {
        let (is_some, inner) = self.optional(value)?;
        self.code.ensure(is_some)?;
        inner.ok_or(Stop::Unreachable)
    }

    pub fn maybe(&mut self, is_some: V, value: Sym) -> Lowered {
        let (also, inner) = self.optional(&value)?;
        Ok(match (self.code.and(is_some, also), inner) {
            (V::ZERO, _) | (_, None) => Sym::NONE,
            (V::ONE, Some(inner)) => inner,
            (is_some, Some(inner)) => Sym::Maybe(is_some, Rc::new(inner)),
        })
    }

    /// `a` if the test holds, and otherwise `b`.
    pub fn merge(&mut self, test: V, a: &Sym, b: &Sym) -> Lowered {
        if test == V::ONE || a == b {
            return Ok(a.clone());
        } else if test == V::ZERO {
            return Ok(b.clone());
        }
        let kind = if a.kind() == Kind::Nothing { b.kind() } else { a.kind() };
        if a.is_listed() && b.is_listed() {
            if let Some(merged) = self.merge_by_index(test, a, b) {
                return Ok(merged);
            } else if !matches!(kind, Kind::Int | Kind::Bool) {
                return self.merge_listed(test, a, b);
            }
        }
        if a.may_be_none() || b.may_be_none() {
            let ((has_a, a), (has_b, b)) = (self.optional(a)?, self.optional(b)?);
            let inner = match (a, b) {
                (Some(a), Some(b)) => self.merge(test, &a, &b)?,
                (a, b) => a.or(b).unwrap_or(Sym::NONE),
            };
            let is_some = self.code.select(test, has_a, has_b);
            return self.maybe(is_some, inner);
        } else if a.kind() != b.kind() {
            return unsupported("the values here differ in form");
        }
        let pairs = |this: &mut Self, a: &[V], b: &[V]| {
            a.iter().zip(b).map(|(&a, &b)| this.code.select(test, a, b)).collect::<Vec<V>>()
        };
        let three = |axes: Vec<V>| [axes[0], axes[1], axes[2]];
        Ok(match (kind, a, b) {
            (Kind::Int | Kind::Bool, ..) => {
                let (a, b) = (self.scalar(a)?, self.scalar(b)?);
                let chosen = self.code.select(test, a, b);
                if kind == Kind::Int { self.int_sym(chosen) } else { self.bool_sym(chosen) }
            }
            (Kind::Cell | Kind::Dir, ..) => {
                let (a, b) = (self.axes(a)?, self.axes(b)?);
                (if kind == Kind::Cell { Sym::Cell } else { Sym::Dir })(three(pairs(self, &a, &b)))
            }
            (Kind::Piece, ..) => {
                let ((shape_a, a), (shape_b, b)) = (self.placed(a)?, self.placed(b)?);
                Sym::Piece(Rc::new(self.merge(test, &shape_a, &shape_b)?), three(pairs(self, &a, &b)))
            }
            (Kind::Set, ..) => {
                let frame = self.frame_for(&[a, b])?;
                let (a, b) = (self.bits(a, &frame)?, self.bits(b, &frame)?);
                Sym::Bits(frame, pairs(self, &a, &b).into())
            }
            (_, Sym::Array(x), Sym::Array(y))
                if (&x.item, x.length) == (&y.item, y.length) && !(self.is_static(x) && self.is_static(y)) =>
            {
                let opposite = self.code.not(test);
                let (a, b) = (self.under(test, |this| this.flushed(x))?, self.under(opposite, |this| this.flushed(y))?);
                let fields = pairs(self, a.as_ref().unwrap_or(&x.fields), b.as_ref().unwrap_or(&y.fields));
                Sym::Array(Rc::new(Array { fields, writes: Vec::new(), ..(**x).clone() }))
            }
            (_, Sym::Slice(slice), _) | (_, _, Sym::Slice(slice))
                if let (Some(a), Some(b)) = (stretch_of(a, slice), stretch_of(b, slice)) =>
            {
                let stretch = pairs(self, &a, &b);
                Sym::Slice(Slice { first: stretch[0], length: stretch[1], ..slice.clone() })
            }
            (_, Sym::Patched(_), _) | (_, _, Sym::Patched(_))
                if let Some(merged) = self.merge_patched(test, a, b)? =>
            {
                merged
            }
            (_, Sym::Word(_), _) | (_, _, Sym::Word(_)) => {
                let (a, b) = (self.letters(a)?, self.letters(b)?);
                Sym::Word(Rc::new(self.merge(test, &a, &b)?))
            }
            (Kind::Opaque, ..) if let (Some(a), Some(b)) = (entries_of(a), entries_of(b)) => {
                self.merge_tables(test, &a, &b)?
            }
            (Kind::Sequence(form), ..) => {
                let ((length_a, a), (length_b, b)) = (self.dense(a)?, self.dense(b)?);
                let item = |at: usize| match (a.get(at), b.get(at)) {
                    (Some(a), Some(b)) => self.merge(test, a, b),
                    (a, b) => Ok(a.or(b).cloned().unwrap_or(Sym::NONE)),
                };
                let items = (0..a.len().max(b.len())).map(item).collect::<Lowered<Vec<_>>>()?;
                let length = self.code.select(test, length_a, length_b);
                self.sequence(form, length, items)
            }
            _ => return unsupported("text that is not from a short list cannot be compiled"),
        })
    }

    /// One table for both arms, if their index alone decides the test.
    fn merge_by_index(&self, test: V, a: &Sym, b: &Sym) -> Option<Sym> {
        let Index::Shared(index, picked) = common_index([a, b])? else { return None };
        self.code.probe(test, index, 0)?;
        // Where a known arm is taken, the index need not be one that the other arm has.
        let length = |arm: &Sym| match (arm, self.code.bounds(index)) {
            (Sym::Pick(_, choices), _) => Some(choices.values.len()),
            (_, (0.., high @ 0..)) => Some(high as usize + 1).filter(|&length| length <= MAX_PRODUCT.max(2 * picked)),
            _ => None,
        };
        let value = |at: usize| match if self.code.probe(test, index, at as i64) == Some(1) { a } else { b } {
            Sym::Pick(_, choices) if at >= choices.values.len() => None,
            arm => entry(arm, at).cloned(),
        };
        Some(Sym::pick(index, (0..length(a)?.max(length(b)?)).map(value).collect()))
    }

    pub fn merge_listed(&mut self, test: V, a: &Sym, b: &Sym) -> Lowered {
        if let (Sym::Known(a), Sym::Known(b)) = (a, b) {
            return Ok(Sym::pick(test, vec![Some(b.clone()), Some(a.clone())]));
        }
        let palette = palette(&[a, b]);
        let (a, b) = (self.rank(a, &palette)?, self.rank(b, &palette)?);
        let code = self.code.select(test, a, b);
        Ok(self.member(code, &palette))
    }

    pub fn equal(&mut self, a: &Sym, b: &Sym) -> Lowered<V> {
        if let Some(result) = self.apply_listed(Op::Eq, &[a.clone(), b.clone()]) {
            return self.scalar(&result?);
        }
        let kind = a.kind();
        if a.is_listed() && b.is_listed() && kind != Kind::Int {
            let palette = palette(&[b, a]);
            let (a, b) = (self.rank(a, &palette)?, self.rank(b, &palette)?);
            return Ok(self.code.eq(a, b));
        } else if a.may_be_none() || b.may_be_none() {
            let ((has_a, a), (has_b, b)) = (self.optional(a)?, self.optional(b)?);
            let (both, neither) = (self.code.and(has_a, has_b), self.code.eq(has_a, has_b));
            let Some((a, b)) = a.zip(b) else { return Ok(neither) };
            let alike = self.under(both, |this| this.equal(&a, &b))?.unwrap_or(V::ZERO);
            return Ok(self.code.select(both, alike, neither));
        } else if kind != b.kind() {
            return unsupported("the values here differ in form");
        }
        let (a, b): (Vec<V>, Vec<V>) = match (kind, a, b) {
            (Kind::Int | Kind::Bool, ..) => (vec![self.scalar(a)?], vec![self.scalar(b)?]),
            (Kind::Cell | Kind::Dir, ..) => (self.axes(a)?.into(), self.axes(b)?.into()),
            (Kind::Piece, ..) => {
                let ((shape_a, a), (shape_b, b)) = (self.placed(a)?, self.placed(b)?);
                ([&a[..], &[self.equal(&shape_a, &shape_b)?]].concat(), [&b[..], &[V::ONE]].concat())
            }
            (Kind::Set, ..) => {
                let frame = self.frame_for(&[a, b])?;
                (self.bits(a, &frame)?, self.bits(b, &frame)?)
            }
            (_, Sym::Word(_), _) | (_, _, Sym::Word(_)) => {
                let (a, b) = (self.letters(a)?, self.letters(b)?);
                return self.equal(&a, &b);
            }
            (_, Sym::Known(_), Sym::Array(_)) => return self.equal(b, a),
            (_, Sym::Array(array), Sym::Known(value)) if array.writes.is_empty() => {
                let mut codes = Vec::new();
                let Ok(()) = array.domain().encode(value, &mut codes) else { return Ok(V::ZERO) };
                (array.fields.clone(), codes.into_iter().map(|code| self.code.datum(code as i64)).collect())
            }
            (Kind::Sequence(_), ..) => {
                let ((length, a), (other_length, b)) = (self.dense(a)?, self.dense(b)?);
                let mut tests = vec![self.code.eq(length, other_length)];
                for (at, (a, b)) in a.iter().zip(&b).enumerate() {
                    let is_there = self.code.lt(at as i64, length);
                    let alike = self.under(is_there, |this| this.equal(a, b))?.unwrap_or(V::ONE);
                    tests.push(self.code.select(is_there, alike, V::ONE));
                }
                return Ok(self.code.all(&tests));
            }
            _ => return unsupported("text that is not from a short list cannot be compiled"),
        };
        let tests: Vec<V> = a.into_iter().zip(b).map(|(a, b)| self.code.eq(a, b)).collect();
        Ok(self.code.all(&tests))
    }

    pub fn int_sym(&self, number: V) -> Sym {
        self.code.constant(number).map_or(Sym::Int(number), |known| Sym::Known(Value::Int(known)))
    }

    pub fn bool_sym(&self, test: V) -> Sym {
        self.code.constant(test).map_or(Sym::Bool(test), |known| Sym::Known(Value::Bool(known != 0)))
    }

    /// An int or a bool as a number.
    pub fn scalar(&mut self, value: &Sym) -> Lowered<V> {
        match self.present(value)? {
            Sym::Int(number) | Sym::Bool(number) => Ok(number),
            listed if matches!(listed.kind(), Kind::Int | Kind::Bool) => self.looked_up(&listed, |each| {
                if let Value::Bool(truth) = each { Some(i64::from(*truth)) } else { each.as_int() }
            }),
            _ => unsupported("a number was expected"),
        }
    }

    pub fn int(&mut self, value: &Sym) -> Lowered<V> {
        if value.kind() == Kind::Bool { unsupported("a number was expected") } else { self.scalar(value) }
    }
}
