//! Operations that regroup a collection, for one with too many possible values to list.

use super::lists::guarded_list;
use super::symbolic::{Kind, Sym};
use super::{Emits, Lowered, Values};
use crate::codegen::ir::{Binary, V};
use crate::lang::{Fold, Op, Point, Value};
use crate::model::domain::Form;

/// The most subsets, or items in all the permutations, that are written out.
const MAX_GROUPS: usize = 4096;
const MAX_LINE: i64 = 64;

impl Values<'_> {
    /// `None` if there is no rule for this operation.
    pub fn regrouped(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let list = |items: &[Sym]| Sym::Items(Form::List, items.into());
        Ok(Some(match (op, operands) {
            (Op::SortByKey, [pairs]) => self.sorted_by_key(pairs)?,
            (Op::Matching, [rows]) => self.matching(rows)?,
            (Op::MakeGrid, [pairs]) => return self.grid_of(pairs),
            (Op::IsLine, [cells, Sym::Known(Value::Int(length @ 1..=MAX_LINE))]) => {
                return self.is_line(cells, *length);
            }
            (Op::Subsets, [items, Sym::Known(sizes)]) => return self.subsets(items, sizes),
            (Op::Chunks, [items, Sym::Known(Value::Int(size @ 1..))])
                if let Some(items) = self.fixed_items(items)? =>
            {
                list(&items.chunks(*size as usize).map(list).collect::<Vec<_>>())
            }
            (Op::Permutations, [items])
                if let Some(items) = self.fixed_items(items)?.filter(|items| items.len() <= 5) =>
            {
                let places = Value::list((0..items.len() as i64).map(Value::Int));
                let orders = self.apply(op, &[Sym::Known(places)]).and_then(|orders| self.dense(&orders))?.1;
                let arranged = orders.into_iter().map(|order| self.apply(Op::Gather, &[list(&items), order]));
                list(&arranged.collect::<Lowered<Vec<_>>>()?)
            }
            (Op::Repeated, [items]) if items.kind() == Kind::Sequence(Form::List) => {
                let (length, items) = self.dense(items)?;
                let mut repeats = Vec::new();
                for (at, item) in (0i64..).zip(&items) {
                    let (is_there, earlier) = (self.code.lt(at, length), list(&items[..at as usize]));
                    let is_known = self.under(is_there, |this| this.contains(&earlier, item))?.unwrap_or(V::ZERO);
                    repeats.push((self.code.and(is_there, is_known), Sym::Known(Value::Int(at))));
                }
                guarded_list(repeats)
            }
            _ => return Ok(None),
        }))
    }

    /// The items, if their number does not vary.
    fn fixed_items(&mut self, collection: &Sym) -> Lowered<Option<Vec<Sym>>> {
        Ok(self
            .guarded_items(collection)?
            .into_iter()
            .map(|(is_there, item)| (is_there == V::ONE).then_some(item))
            .collect())
    }

    /// Those subsets of all the possible members that lie within the set, if there are too many sets to list.
    fn subsets(&mut self, items: &Sym, sizes: &Value) -> Lowered<Option<Sym>> {
        let set = self.set_of(items)?;
        let (Sym::Bits(frame, _), Err(_)) = (&set, self.listed(&set)) else { return Ok(None) };
        let members = self.universe(frame)?;
        let wanted = sizes.as_slice().unwrap_or(std::slice::from_ref(sizes)).iter().filter_map(Value::as_int);
        let ways = |size: i64| {
            (0..size.min(64)).map(|at| (members.len() as f64 - at as f64) / (at + 1) as f64).product::<f64>()
        };
        if wanted.map(ways).sum::<f64>() > MAX_GROUPS as f64 {
            return Ok(None);
        }
        let all = self.apply(Op::Subsets, &[Value::list(members.iter().cloned()), sizes.clone()].map(Sym::Known))?;
        let mut subsets = self.guarded_items(&all)?;
        for (is_there, subset) in &mut subsets {
            let tests = self.guarded_items(subset)?.into_iter().map(|(_, member)| self.contains(&set, &member));
            let tests = tests.collect::<Lowered<Vec<V>>>()?;
            *is_there = self.code.joined(Binary::And, &tests, V::ONE);
        }
        Ok(Some(guarded_list(subsets)))
    }

    /// From pairs of a cell and a value, if the cells are known.
    fn grid_of(&mut self, pairs: &Sym) -> Lowered<Option<Sym>> {
        let Some(size) = self.board.map(|board| board.size).filter(|size| size.cells() <= MAX_GROUPS) else {
            return Ok(None);
        };
        let mut values = vec![Sym::NONE; size.cells()];
        for (is_there, pair) in self.guarded_items(pairs)? {
            let fields = self.under(is_there, |this| this.dense(&pair))?.unwrap_or((V::ZERO, Vec::new())).1;
            let [Sym::Known(Value::Cell(cell)), value] = &fields[..] else { return Ok(None) };
            let Some(at) = size.index(*cell) else { return Ok(None) };
            values[at] = self.merge(is_there, value, &values[at])?;
        }
        Ok(Some(Sym::Items(Form::Grid(size), values.into())))
    }

    /// So many cells are a line if they include that many from the first on, along one axis.
    fn is_line(&mut self, cells: &Sym, length: i64) -> Lowered<Option<Sym>> {
        let first = match cells {
            Sym::Bits(..) => self.apply(Op::First, std::slice::from_ref(cells))?,
            _ if cells.kind() == Kind::Cell => return Ok(None),
            _ => match self.guarded_items(cells)? {
                items if items.iter().any(|(_, item)| item.kind() != Kind::Cell || item.may_be_none()) => {
                    return Ok(None);
                }
                items => self.combined(Fold::Min, items)?,
            },
        };
        let count = self.apply(Op::Count, std::slice::from_ref(cells)).and_then(|count| self.int(&count))?;
        let is_as_long = self.code.eq(count, length);
        let runs = self.under(is_as_long, |this| {
            let (first, mut runs) = (this.axes(&first)?, Vec::new());
            for step in [Point::RIGHT, Point::DOWN, Point::ABOVE].map(Point::axes) {
                let has_cell = |steps: i64| {
                    let cell = [0, 1, 2].map(|axis| this.code.add(first[axis], steps * step[axis]));
                    this.contains(cells, &Sym::Cell(cell))
                };
                let tests = (1..length).map(has_cell).collect::<Lowered<Vec<V>>>()?;
                runs.push(this.code.all(&tests));
            }
            Ok(this.code.any(&runs))
        })?;
        let is_line = self.code.and(is_as_long, runs.unwrap_or(V::ZERO));
        Ok(Some(self.bool_sym(is_line)))
    }
}
