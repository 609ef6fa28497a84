//! Two analyses of the flow of data: which variables are known to be 0, and which values are never read.
//!
//! Together they remove most counting of owners, since a temporary is 0 before it is set and after it is handed on.
//! Each goes over the function until what it assumes of the loops holds, and then once more to rewrite it.

use super::tree::{Expr, Stmt};
use crate::codegen::middle::Label;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

struct Pass {
    /// By the order in which loops are met, what holds at the head of each.
    heads: Vec<FixedBitSet>,
    loops: usize,
    /// What holds at the end of each block.
    ends: FxHashMap<Label, FixedBitSet>,
    has_changed: bool,
    rewrites: bool,
}

fn run(mut walk: impl FnMut(&mut Pass)) {
    let mut pass = Pass { heads: Vec::new(), loops: 0, ends: FxHashMap::default(), has_changed: true, rewrites: false };
    while !pass.rewrites {
        (pass.rewrites, pass.has_changed, pass.loops) = (!pass.has_changed, false, 0);
        walk(&mut pass);
    }
}

pub fn propagate_zeros(body: &mut [Stmt], parameters: u32, variables: u32) {
    let mut maybe_set = FixedBitSet::with_capacity(variables as usize);
    maybe_set.insert_range(..parameters as usize);
    run(|pass| pass.forward(body, &mut maybe_set.clone()));
}

pub fn drop_dead_values(body: &mut [Stmt], variables: u32) {
    run(|pass| pass.backward(body, &mut FixedBitSet::with_capacity(variables as usize)));
}

fn zero_unless_set(expr: &mut Expr, maybe_set: &FixedBitSet) {
    match *expr {
        Expr::Variable(variable) if !maybe_set[variable as usize] => *expr = Expr::Const(0),
        _ => expr.parts_mut().iter_mut().for_each(|part| zero_unless_set(part, maybe_set)),
    }
}

impl Pass {
    /// Runs `walk` on what holds at the head of the next loop, and notes what it then gives.
    fn through_loop(&mut self, set: &mut FixedBitSet, walk: impl FnOnce(&mut Pass, &mut FixedBitSet)) {
        let number = self.loops;
        self.loops += 1;
        self.heads.resize(self.heads.len().max(self.loops), FixedBitSet::with_capacity(set.len()));
        set.union_with(&self.heads[number]);
        walk(self, set);
        self.has_changed |= !set.is_subset(&self.heads[number]);
        self.heads[number].union_with(set);
    }

    /// Where no path leads, nothing is set.
    fn forward(&mut self, body: &mut [Stmt], maybe_set: &mut FixedBitSet) {
        for stmt in body {
            if self.rewrites {
                stmt.heads_mut().into_iter().for_each(|head| zero_unless_set(head, maybe_set));
            }
            match stmt {
                Stmt::Set(variable, value) => maybe_set.set(*variable as usize, *value != Expr::Const(0)),
                Stmt::If(_, then, otherwise) => {
                    let mut other = maybe_set.clone();
                    self.forward(then, maybe_set);
                    self.forward(otherwise, &mut other);
                    maybe_set.union_with(&other);
                }
                Stmt::Block(label, inner) => {
                    self.ends.insert(*label, FixedBitSet::new());
                    self.forward(inner, maybe_set);
                    maybe_set.union_with(&self.ends[label]);
                }
                Stmt::Loop(inner) => {
                    self.through_loop(maybe_set, |pass, set| pass.forward(inner, set));
                    maybe_set.clear();
                }
                Stmt::Leave(label) => {
                    self.ends.entry(*label).or_default().union_with(maybe_set);
                    maybe_set.clear();
                }
                Stmt::Fail => maybe_set.clear(),
                _ => {}
            }
        }
    }

    fn backward(&mut self, body: &mut [Stmt], live: &mut FixedBitSet) {
        for stmt in body.iter_mut().rev() {
            match stmt {
                Stmt::Set(variable, value) if !live[*variable as usize] => {
                    let matters = value.effects().matter();
                    if self.rewrites {
                        *stmt = Stmt::Run(if matters { value.clone() } else { Expr::Const(0) });
                    }
                    if !matters {
                        continue;
                    }
                }
                Stmt::Set(variable, _) => live.remove(*variable as usize),
                Stmt::If(_, then, otherwise) => {
                    let mut other = live.clone();
                    self.backward(then, live);
                    self.backward(otherwise, &mut other);
                    live.union_with(&other);
                }
                Stmt::Block(label, inner) => {
                    self.ends.insert(*label, live.clone());
                    self.backward(inner, live);
                }
                Stmt::Loop(inner) => {
                    live.clear();
                    self.through_loop(live, |pass, set| pass.backward(inner, set));
                }
                Stmt::Leave(label) => live.clone_from(&self.ends[label]),
                Stmt::Fail => live.clear(),
                _ => {}
            }
            for head in stmt.heads() {
                head.descend(&mut |part| {
                    if let Expr::Variable(variable) = part {
                        live.insert(*variable as usize)
                    }
                });
            }
        }
    }
}
