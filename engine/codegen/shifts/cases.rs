//! Works out the nodes of a routine for every cell of one mode at once. Each comes to a few cases: a set of cells, and
//! the `Sum` that the node is there. Every function gives `None` if that form cannot hold the result.

use super::bits::runs;
use super::sets::{ALL, NONE, Sets};
use super::sum::Sum;
use super::tables::Tables;
use crate::codegen::ir::{Binary, Node, V};
use crate::search::plane::CellSet;
use rustc_hash::FxHashMap;
use std::rc::Rc;

const MAX_CASES: usize = 64;
/// A table is read a word at a time, which needs neighbouring columns to lie side by side in all but so many places.
const MAX_RUNS: usize = 64;

/// The sets do not overlap, and together they have every cell.
pub type Cases = Rc<[(CellSet, Sum)]>;

pub struct Evaluator<'e> {
    pub nodes: &'e [Node],
    pub tables: &'e mut Tables,
    pub sets: &'e mut Sets,
    /// The state of each cell.
    pub state: Sum,
    /// By node.
    pub known: Vec<Option<Cases>>,
    pub truths: FxHashMap<V, CellSet>,
}

fn everywhere(sum: Sum) -> Cases {
    Rc::new([(ALL, sum)])
}

fn is_truth(cases: &Cases) -> bool {
    cases.iter().all(|(_, sum)| sum.bits().is_some_and(|bits| bits & !1 == 0))
}

impl Evaluator<'_> {
    pub fn cases(&mut self, v: V) -> Option<Cases> {
        if self.known[v.0 as usize].is_none() {
            let cases = self.work_out(self.nodes[v.0 as usize])?;
            self.sets.effort += cases.iter().map(|(_, sum)| sum.size() + 32).sum::<u64>();
            self.known[v.0 as usize] = Some(cases);
        }
        self.known[v.0 as usize].clone()
    }

    /// The cells where the node is not zero.
    pub fn holds(&mut self, v: V) -> Option<CellSet> {
        if let Some(&known) = self.truths.get(&v) {
            return Some(known);
        }
        let holds = self.cases(v)?.iter().try_fold(NONE, |all, (cells, sum)| {
            let own = match sum.only_axis() {
                Some((axis, terms)) => self.sets.along(axis, |at| terms[at].wrapping_add(sum.constant) != 0),
                None => self.equal(sum, 0).map(|zero| self.sets.not(zero))?,
            };
            let own = self.sets.and(*cells, own);
            Some(self.sets.or(all, own))
        })?;
        self.truths.insert(v, holds);
        Some(holds)
    }

    fn equal(&mut self, sum: &Sum, wanted: i64) -> Option<CellSet> {
        if let Some(constant) = sum.as_constant() {
            return Some(if constant == wanted { ALL } else { NONE });
        } else if let Some((axis, terms)) = sum.only_axis() {
            return Some(self.sets.along(axis, |at| terms[at].wrapping_add(sum.constant) == wanted));
        }
        let [(rows, high), (columns, _)] = sum.as_fields()?;
        let (rows, columns) = (self.equal(&rows, wanted & high)?, self.equal(&columns, wanted & !high)?);
        Some(self.sets.and(rows, columns))
    }

    fn truth(&mut self, holds: CellSet) -> Cases {
        let cases = [(holds, Sum::of(1)), (self.sets.not(holds), Sum::of(0))];
        cases.into_iter().filter(|(cells, _)| *cells != NONE).collect()
    }

    /// The cases with those of one sum joined.
    fn joined(&mut self, cases: Vec<(CellSet, Sum)>) -> Option<Cases> {
        let mut all: Vec<(CellSet, Sum)> = Vec::new();
        for (cells, sum) in cases.into_iter().filter(|(cells, _)| *cells != NONE) {
            match all.iter_mut().find(|(_, known)| *known == sum) {
                Some((known, _)) => *known = self.sets.or(*known, cells),
                None => all.push((cells, sum)),
            }
        }
        if let [(cells, _)] = &mut all[..] {
            *cells = ALL;
        }
        (all.len() <= MAX_CASES).then(|| all.into())
    }

    /// The cells of each number that a sum comes to.
    pub fn constants(&mut self, sum: &Sum) -> Option<Vec<(CellSet, i64)>> {
        let mut cases = vec![(ALL, sum.constant)];
        for (axis, terms) in sum.terms.iter().enumerate().filter_map(|(axis, terms)| Some((axis, terms.as_ref()?))) {
            let mut different = terms.to_vec();
            different.dedup();
            different.sort_unstable();
            different.dedup();
            if different.len() * cases.len() > MAX_CASES {
                return None;
            }
            for (earlier, term) in
                std::mem::take(&mut cases).into_iter().flat_map(|case| different.iter().map(move |&term| (case, term)))
            {
                let own = self.sets.along(axis, |at| terms[at] == term);
                cases.push((self.sets.and(earlier.0, own), earlier.1.wrapping_add(term)));
            }
        }
        Some(cases)
    }

    fn work_out(&mut self, node: Node) -> Option<Cases> {
        match node {
            Node::Const(number) => Some(everywhere(Sum::of(number))),
            Node::State(_) => Some(everywhere(self.state.clone())),
            Node::Unary(op, a) => self.each(a, |_, sum| sum.map(|number| op.fold(number)).map(everywhere)),
            Node::Load { table, index } => self.each(index, |this, index| this.load(table, index)),
            _ if let Some((table, position)) = self.as_bit_lookup(node) => {
                self.each(position, |this, position| this.bit(table, position))
            }
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Select(test, a, b) => {
                let (holds, mut cases) = (self.holds(test)?, Vec::new());
                for (cells, arm) in
                    [(holds, a), (self.sets.not(holds), b)].into_iter().filter(|(cells, _)| *cells != NONE)
                {
                    cases.extend(self.cases(arm)?.iter().map(|(own, sum)| (self.sets.and(cells, *own), sum.clone())));
                }
                self.joined(cases)
            }
            _ => None,
        }
    }

    /// A function of one node, case by case.
    fn each(&mut self, v: V, function: impl Fn(&mut Self, &Sum) -> Option<Cases>) -> Option<Cases> {
        let mut cases = Vec::new();
        for (cells, sum) in self.cases(v)?.iter() {
            cases.extend(function(self, sum)?.iter().map(|(own, sum)| (self.sets.and(*cells, *own), sum.clone())));
        }
        self.joined(cases)
    }

    fn binary(&mut self, op: Binary, left: V, right: V) -> Option<Cases> {
        let (a, b) = (self.cases(left)?, self.cases(right)?);
        let is_logical = matches!(op, Binary::And | Binary::Or | Binary::Xor) && is_truth(&b) && is_truth(&a);
        if is_logical {
            let (a, b) = (self.holds(left)?, self.holds(right)?);
            let (both, either) = (self.sets.and(a, b), self.sets.or(a, b));
            let holds = match op {
                Binary::And => both,
                Binary::Or => either,
                _ => self.sets.without(either, both),
            };
            return Some(self.truth(holds));
        } else if a.iter().map(|(cells, _)| cells).eq(b.iter().map(|(cells, _)| cells)) {
            let mut cases = Vec::new();
            for ((cells, a), (_, b)) in a.iter().zip(b.iter()) {
                cases.extend(
                    self.of_sums(op, a, b)?.iter().map(|(own, sum)| (self.sets.and(*cells, *own), sum.clone())),
                );
            }
            return self.joined(cases);
        } else if a.len() * b.len() > 4 * MAX_CASES {
            return None;
        }
        self.each(left, |this, a| this.each(right, |this, b| this.of_sums(op, a, b)))
    }

    fn of_sums(&mut self, op: Binary, a: &Sum, b: &Sum) -> Option<Cases> {
        if let Some(sum) = Sum::binary(op, a, b) {
            return Some(everywhere(sum));
        } else if let (Binary::Eq | Binary::Ne, Some(wanted)) = (op, b.as_constant())
            && let Some(equal) = self.equal(a, wanted)
        {
            let holds = if op == Binary::Eq { equal } else { self.sets.not(equal) };
            return Some(self.truth(holds));
        }
        // An operand with few values is taken one value at a time.
        let cases = match b.as_constant().is_none().then(|| self.constants(b)).flatten() {
            Some(values) => {
                values.into_iter().map(|(cells, b)| Some((cells, Sum::binary(op, a, &Sum::of(b))?))).collect()
            }
            None => self
                .constants(a)?
                .into_iter()
                .map(|(cells, a)| Some((cells, Sum::binary(op, &Sum::of(a), b)?)))
                .collect::<Option<_>>(),
        };
        self.joined(cases?)
    }

    /// The table and the position, if the node is what `Builder::bit_at` makes.
    fn as_bit_lookup(&self, node: Node) -> Option<(u32, V)> {
        let node_at = |v: V| self.nodes[v.0 as usize];
        let as_shift = |v: V| match node_at(v) {
            Node::Binary(Binary::Shr, word, by) if let Node::Const(by @ 0..64) = node_at(by) => (word, by),
            _ => (v, 0),
        };
        let Node::Binary(Binary::And, shifted, one) = node else { return None };
        let Node::Binary(Binary::Shr, word, position) = node_at(shifted) else { return None };
        let (Node::Load { table, index }, (base, by)) = (node_at(word), as_shift(position)) else { return None };
        let is_its_word = [(position, 6), (base, by + 6)].contains(&as_shift(index));
        (node_at(one) == Node::Const(1) && is_its_word && self.tables.is_of_words(table)).then_some((table, position))
    }

    fn bit(&mut self, table: u32, position: &Sum) -> Option<Cases> {
        if let Some(sum) = position.map(|at| self.tables.entry(table, at >> 6) >> (at & 63) & 1) {
            return Some(everywhere(sum));
        }
        let bits = self.tables.bits(table, self.sets);
        self.lookup(bits, position).map(|holds| self.truth(holds))
    }

    fn load(&mut self, table: u32, index: &Sum) -> Option<Cases> {
        if let Some(sum) = index.map(|at| self.tables.entry(table, at)) {
            return Some(everywhere(sum));
        }
        let by_value = self.tables.by_value(table, MAX_CASES, self.sets)?;
        by_value.iter().map(|&(value, bits)| Some((self.lookup(bits, index)?, Sum::of(value)))).collect()
    }

    /// The cells whose bit is set in one of the sets' tables.
    fn lookup(&mut self, table: usize, position: &Sum) -> Option<CellSet> {
        let [Some(rows), Some(columns)] = &position.terms else { return None };
        let runs = [runs(rows, 0, None), runs(columns, position.constant, Some(1))];
        self.sets.effort += position.size();
        (runs[1].len() <= MAX_RUNS).then(|| self.sets.lookup(table, runs))
    }
}
