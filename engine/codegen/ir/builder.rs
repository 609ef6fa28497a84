//! Builds the graph. Equal nodes are made once, and each is simplified as it is made.

use super::range::{self, Range};
use super::table::Table;
use super::{Binary, Node, Unary, V};
use rustc_hash::FxHashMap;

/// How much of one case may be built into its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specialization {
    /// All of it, which gives the quickest code.
    ToCase,
    /// Only its form. What differs from case to case goes in tables, so that the cases of a batch can share code.
    ToForm,
}

pub struct Builder {
    pub(super) nodes: Vec<Node>,
    ranges: Vec<Range>,
    /// Whether each range holds only where its node is used. In an arm that is not taken, such a node may be anything.
    is_assumed: Vec<bool>,
    known: FxHashMap<Node, V>,
    pub(super) tables: Vec<Table>,
    /// The number of each table, by its index and its hash.
    pub(super) loads: FxHashMap<(V, u64), u32>,
    specialization: Specialization,
    /// See `masks.rs`. It makes less code, but hides the single tests from what reasons about them.
    pub joins_tests: bool,
}

macro_rules! binary_methods {
    ($($name:ident $op:ident),*) => {
        $(pub fn $name(&mut self, a: impl Operand, b: impl Operand) -> V {
            self.apply(Binary::$op, a, b)
        })*
    };
}

/// A node, or a number that stands for one.
pub trait Operand {
    fn node(self, builder: &mut Builder) -> V;
}

impl Operand for V {
    fn node(self, _: &mut Builder) -> V {
        self
    }
}

impl Operand for i64 {
    fn node(self, builder: &mut Builder) -> V {
        builder.int(self)
    }
}

impl V {
    pub const ZERO: V = V(0);
    pub const ONE: V = V(1);
}

impl Builder {
    pub fn new(specialization: Specialization) -> Builder {
        let known = FxHashMap::with_capacity_and_hasher(512, Default::default());
        let mut builder = Builder {
            nodes: Vec::new(),
            ranges: Vec::new(),
            is_assumed: Vec::new(),
            known,
            tables: Vec::new(),
            loads: FxHashMap::default(),
            specialization,
            joins_tests: false,
        };
        for constant in [0, 1] {
            builder.intern(Node::Const(constant), (constant, constant));
        }
        builder
    }

    pub fn is_shared(&self) -> bool {
        self.specialization == Specialization::ToForm
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, v: V) -> Node {
        self.nodes[v.0 as usize]
    }

    /// The least and greatest that it can be, as a signed number.
    pub fn range(&self, v: V) -> Range {
        self.ranges[v.0 as usize]
    }

    /// Records a tighter greatest value, which must hold wherever the node is used.
    pub(super) fn narrow(&mut self, v: V, high: i64) {
        let range = &mut self.ranges[v.0 as usize];
        range.1 = range.1.min(high).max(range.0);
    }

    /// The same value as a node of its own, whose range the caller guarantees wherever it uses it.
    pub fn bounded(&mut self, v: V, (low, high): Range) -> V {
        let own = self.range(v);
        if low <= own.0 && own.1 <= high || high < own.0 || own.1 < low {
            return v;
        }
        let (low, high) = (low.max(own.0), high.min(own.1));
        self.ranged(Node::Bounded(v, low, high), (low, high))
    }

    pub fn constant(&self, v: V) -> Option<i64> {
        if let Node::Const(number) = self.node(v) { Some(number) } else { None }
    }

    pub fn is_bool(&self, v: V) -> bool {
        self.range(v).0 >= 0 && self.range(v).1 <= 1
    }

    pub(super) fn intern(&mut self, node: Node, range: Range) -> V {
        let fresh = V(self.nodes.len() as u32);
        let v = *self.known.entry(node).or_insert(fresh);
        if v == fresh {
            self.nodes.push(node);
            self.ranges.push(range);
            self.is_assumed.push(self.rests_on_assumption(node));
        }
        v
    }

    fn rests_on_assumption(&self, node: Node) -> bool {
        use Binary::*;
        let is_assumed = |v: V| self.is_assumed[v.0 as usize];
        match node {
            Node::Bounded(..) | Node::Carried(_) => true,
            Node::Binary(Eq | Ne | Lt | Le | Below | NotBelow, ..) => false,
            Node::Binary(And, a, b) if self.is_always_bool(a) || self.is_always_bool(b) => false,
            Node::Binary(_, a, b) | Node::Select(_, a, b) => is_assumed(a) || is_assumed(b),
            Node::Unary(_, a) => is_assumed(a),
            _ => false,
        }
    }

    fn is_always_bool(&self, v: V) -> bool {
        self.is_bool(v) && !self.is_assumed[v.0 as usize]
    }

    /// The node, or a constant if its range has one value.
    pub(super) fn ranged(&mut self, node: Node, range: Range) -> V {
        if range.0 == range.1 { self.int(range.0) } else { self.intern(node, range) }
    }

    pub fn int(&mut self, number: i64) -> V {
        if let 0 | 1 = number { V(number as u32) } else { self.intern(Node::Const(number), (number, number)) }
    }

    /// A word of the state, of which only the low `bits` are in use.
    pub fn state(&mut self, word: usize, bits: u32) -> V {
        self.ranged(Node::State(word as u32), range::of_bits(bits))
    }

    /// A word of the case, which lies in this range if the case has a word there.
    pub fn input(&mut self, index: V, range: Range) -> V {
        let word = self.intern(Node::Input(index), range::ANY);
        self.bounded(word, range)
    }

    pub fn carried(&mut self, range: Range) -> V {
        self.intern(Node::Carried(self.nodes.len() as u32), range)
    }

    /// Whether the node depends on a variable of a loop that was begun when there were so many nodes, or later.
    pub fn varies_since(&self, v: V, first: usize) -> bool {
        let mut varies = vec![false; (v.0 as usize + 1).saturating_sub(first)];
        for (at, node) in self.nodes[first..].iter().enumerate().take(varies.len()) {
            varies[at] = matches!(node, Node::Carried(_));
            node.for_each_operand(|operand| {
                varies[at] |= (operand.0 as usize).checked_sub(first).is_some_and(|own| varies[own])
            });
        }
        varies.last() == Some(&true)
    }

    pub fn carried_bits(&mut self, bits: u32) -> V {
        self.carried(range::of_bits(bits))
    }

    binary_methods!(add Add, sub Sub, mul Mul, and And, or Or, xor Xor, shl Shl, shr Shr, min Min, max Max);
    binary_methods!(eq Eq, ne Ne, lt Lt, le Le, below Below);

    pub fn apply(&mut self, op: Binary, a: impl Operand, b: impl Operand) -> V {
        let (a, b) = (a.node(self), b.node(self));
        self.binary(op, a, b)
    }

    /// Whether `+`, `-`, `*` or `<<` could wrap on these.
    pub fn may_wrap(&self, op: Binary, a: V, b: V) -> bool {
        range::exact(op, self.range(a), self.range(b)).is_none()
    }

    pub fn binary(&mut self, op: Binary, a: V, b: V) -> V {
        if let (Some(a), Some(b)) = (self.constant(a), self.constant(b)) {
            return self.int(op.fold(a, b));
        }
        let range = range::binary(op, self.range(a), self.range(b));
        if range.0 == range.1 {
            return self.int(range.0);
        }
        self.simplified(op, a, b).unwrap_or_else(|| self.intern(Node::Binary(op, a, b), range))
    }

    pub fn unary(&mut self, op: Unary, a: V) -> V {
        match self.constant(a) {
            Some(a) => self.int(op.fold(a)),
            None => self.ranged(Node::Unary(op, a), range::unary(op, self.range(a))),
        }
    }

    /// Of a truth value.
    pub fn not(&mut self, a: V) -> V {
        match self.node(a) {
            Node::Binary(Binary::Eq, x, y) => self.ne(x, y),
            Node::Binary(Binary::Ne, x, y) => self.eq(x, y),
            Node::Binary(Binary::Lt, x, y) => self.le(y, x),
            Node::Binary(Binary::Le, x, y) => self.lt(y, x),
            Node::Binary(Binary::Below, x, y) => self.binary(Binary::NotBelow, x, y),
            Node::Binary(Binary::NotBelow, x, y) => self.below(x, y),
            _ => self.xor(a, V::ONE),
        }
    }

    /// The bits of `a` that are not in `b`.
    pub fn without(&mut self, a: V, b: V) -> V {
        let others = self.xor(b, -1);
        self.and(a, others)
    }

    pub fn select(&mut self, condition: V, a: impl Operand, b: impl Operand) -> V {
        let (a, b) = (a.node(self), b.node(self));
        let (x, y) = (self.range(a), self.range(b));
        match (condition, a, b) {
            (V::ONE, ..) => a,
            (V::ZERO, ..) => b,
            _ if a == b => a,
            (_, _, V::ZERO) if self.is_bool(a) => self.and(condition, a),
            (_, V::ONE, _) if self.is_always_bool(b) => self.or(condition, b),
            (_, V::ZERO, _) | (_, _, V::ONE) if self.is_bool(a) && self.is_bool(b) => {
                let opposite = self.not(condition);
                self.select(opposite, b, a)
            }
            _ if self.joins_tests && self.offset(a) == (self.offset(b).0, self.offset(b).1.wrapping_add(1)) => {
                self.add(b, condition)
            }
            _ if self.node(condition) == Node::Binary(Binary::Lt, a, b) => self.min(a, b),
            _ => self.intern(Node::Select(condition, a, b), (x.0.min(y.0), x.1.max(y.1))),
        }
    }

    /// The node as another plus a constant.
    pub fn offset(&self, v: V) -> (V, i64) {
        match self.node(v) {
            Node::Const(number) => (V::ZERO, number),
            Node::Binary(Binary::Add, base, by) if let Some(by) = self.constant(by) => (base, by),
            _ => (v, 0),
        }
    }

    /// Joins the nodes in a balanced tree, which a processor can work on in parallel.
    pub fn joined(&mut self, op: Binary, items: &[V], empty: V) -> V {
        match items {
            [] => empty,
            [only] => *only,
            _ => {
                let (left, right) = items.split_at(items.len() / 2);
                let (left, right) = (self.joined(op, left, empty), self.joined(op, right, empty));
                self.binary(op, left, right)
            }
        }
    }

    /// The item at a computed index, or any if that is out of range.
    pub fn nth(&mut self, items: &[V], index: V) -> V {
        let place = |item: V| if let Node::Input(at) = self.node(item) { Some(self.offset(at)) } else { None };
        if let Some((base, first)) = items.first().and_then(|&first| place(first))
            && items.iter().zip(first..).all(|(&item, at)| place(item) == Some((base, at)))
            && items.len() > 1
        {
            let start = self.add(base, first);
            let index = self.add(start, index);
            return self.input(index, range::ANY);
        }
        let first = match (items.first().map(|&first| self.node(first)), self.constant(index)) {
            (_, Some(at)) => return items.get(at as usize).copied().unwrap_or(V::ZERO),
            (None, _) => return V::ZERO,
            (Some(Node::State(first)), _) if items.len() > 2 => first,
            _ => u32::MAX,
        };
        let run =
            items.iter().zip(first..u32::MAX).take_while(|&(&item, word)| self.node(item) == Node::State(word)).count();
        let (mut result, rest) = match run {
            0 => (items[0], 1),
            _ => {
                let word = self.add(index, i64::from(first));
                (self.intern(Node::StateAt(word), range::ANY), run)
            }
        };
        for (at, &item) in items.iter().enumerate().skip(rest) {
            let is_here = self.eq(index, at as i64);
            result = self.select(is_here, item, result);
        }
        result
    }
}
