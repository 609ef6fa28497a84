//! Makes a function short enough to read: it folds constants, drops what does nothing, and nests expressions.

use super::flow;
use super::tree::{Expr, Stmt};
use super::usage::{Usage, usages};
use crate::codegen::middle::{Binary, Function};

/// An expression takes in no more once it has so many parts.
const MAX_PARTS: usize = 28;
const MAX_ROUNDS: usize = 8;

/// `names` has what the spec calls each variable. One that takes another's place takes its name.
pub fn simplify(body: &mut Vec<Stmt>, function: &Function, names: &mut [Option<String>]) {
    for _ in 0..MAX_ROUNDS {
        let before = body.clone();
        tidy(body);
        flow::propagate_zeros(body, function.parameters, function.variables);
        tidy(body);
        flow::drop_dead_values(body, function.variables);
        tidy(body);
        Nesting { usages: usages(body, function.parameters, function.variables), names }.body(body);
        if *body == before {
            break;
        }
    }
    // A variable that is set and never read would draw a warning.
    loop {
        let before = body.clone();
        tidy(body);
        flow::drop_dead_values(body, function.variables);
        tidy(body);
        if *body == before {
            return;
        }
    }
}

fn fold(expr: &mut Expr) {
    use {Binary::*, Expr::Const};
    expr.parts_mut().iter_mut().for_each(fold);
    let is_idle = |own: &Expr| !own.effects().matter();
    *expr = match &*expr {
        Expr::Binary(op, sides) => match (op, &**sides) {
            (_, [Const(a), Const(b)]) if let Some(folded) = op.fold(*a, *b) => Const(folded),
            // No path comes to these.
            (Add | Sub | Mul, [Const(_), Const(_)]) => Const(0),
            (Add | Sub | WrappingSub | Or | Xor | Shl | Sar, [own, Const(0)]) | (Add | Or, [Const(0), own]) => {
                own.clone()
            }
            (Mul | Div, [own, Const(1)]) | (Mul, [Const(1), own]) => own.clone(),
            (And, [own, Const(1)] | [Const(1), own]) | (Eq, [own, Const(1)]) | (Ne, [own, Const(0)])
                if own.is_truth() =>
            {
                own.clone()
            }
            (And | Mul, [own, Const(0)] | [Const(0), own]) | (Below, [own, Const(0)]) if is_idle(own) => Const(0),
            (Or, [own, Const(1)] | [Const(1), own]) if own.is_truth() && is_idle(own) => Const(1),
            (Eq | Le | Ne | Lt | Below, [a, b]) if a == b && is_idle(a) => Const(matches!(op, Eq | Le).into()),
            _ => return,
        },
        Expr::Select(parts) => match &**parts {
            [Const(truth), then, otherwise] => if *truth != 0 { then } else { otherwise }.clone(),
            [test, then, otherwise] if then == otherwise && is_idle(test) => then.clone(),
            _ => return,
        },
        Expr::Call(callee, arguments) => match arguments[..] {
            [Const(..=0)] if callee.counts_owners => Const(0),
            _ => return,
        },
        _ => return,
    }
}

fn is_jump(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Leave(_) | Stmt::Fail | Stmt::Loop(_))
}

fn tidy(body: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(body) {
        stmt.heads_mut().into_iter().for_each(fold);
        stmt.bodies_mut().into_iter().for_each(tidy);
        match stmt {
            Stmt::Run(value) if !value.effects().matter() => {}
            Stmt::Set(variable, Expr::Variable(own)) if variable == own => {}
            Stmt::If(Expr::Const(truth), then, otherwise) => body.extend(if truth != 0 { then } else { otherwise }),
            Stmt::If(test, then, otherwise) => body.push(match (&then[..], &otherwise[..]) {
                ([], []) => Stmt::Run(test),
                ([Stmt::Set(variable, a)], [Stmt::Set(same, b)])
                    if variable == same && is_small([&test, a, b]) && !a.effects().and(b.effects()).writes =>
                {
                    Stmt::Set(*variable, Expr::Select(Box::new([test, a.clone(), b.clone()])))
                }
                _ => Stmt::If(test, then, otherwise),
            }),
            Stmt::Block(label, mut inner) => {
                inner.pop_if(|last| *last == Stmt::Leave(label));
                match inner.iter().any(|own| own.has(&mut |own| *own == Stmt::Leave(label))) {
                    true => body.push(Stmt::Block(label, inner)),
                    false => body.extend(inner),
                }
            }
            Stmt::Source(..) => {
                body.pop_if(|last| matches!(last, Stmt::Source(..)));
                body.push(stmt);
            }
            other => body.push(other),
        }
        if body.last().is_some_and(is_jump) {
            return;
        }
    }
}

fn is_small<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
    exprs.into_iter().map(|expr| expr.count(|_| true)).sum::<usize>() <= MAX_PARTS
}

/// Whether this statement, without those inside it, may change what the value would be, or how it would fail.
fn disturbs(stmt: &Stmt, value: &Expr) -> bool {
    let (own, mut is_disturbed) = (stmt.own_effects(), false);
    value.descend(&mut |part| match part {
        Expr::Variable(variable) => is_disturbed |= matches!(stmt, Stmt::Set(set, _) if set == variable),
        Expr::Global(address) => stmt.own_globals(&mut |globals| is_disturbed |= globals.contains(address)),
        Expr::Load(_) => is_disturbed |= own.writes,
        Expr::Call(callee, _) => {
            is_disturbed |= callee.effects.writes || callee.effects.reads && own.writes;
            is_disturbed |= callee.effects.fails && (own.writes || matches!(stmt, Stmt::Leave(_) | Stmt::Source(..)));
        }
        _ => {}
    });
    is_disturbed
}

/// Whether the variable is read in a part that is not always worked out.
fn is_skipped(expr: &Expr, variable: u32) -> bool {
    let has_it = |side: &Expr| side.count(|part| *part == Expr::Variable(variable)) > 0;
    expr.count(|part| matches!(part, Expr::Select(parts) if parts[1..].iter().any(has_it))) > 0
}

/// Whether all that is worked out beside the variable, in no fixed order, can be neither changed by it nor change it.
fn is_sequenced(expr: &Expr, variable: u32, value: &Expr) -> bool {
    let (has_it, effects) = (|own: &Expr| own.count(|part| *part == Expr::Variable(variable)) > 0, value.effects());
    let clashes = |other: &Expr| {
        other.effects().writes && effects.reads || effects.writes && other.effects() != Default::default()
    };
    expr.parts().iter().all(|part| if has_it(part) { is_sequenced(part, variable, value) } else { !clashes(part) })
}

fn substitute(expr: &mut Expr, variable: u32, value: &Expr) {
    match *expr {
        Expr::Variable(own) if own == variable => *expr = value.clone(),
        _ => expr.parts_mut().iter_mut().for_each(|part| substitute(part, variable, value)),
    }
}

fn substitute_within(stmt: &mut Stmt, variable: u32, value: &Expr) {
    stmt.heads_mut().into_iter().for_each(|head| substitute(head, variable, value));
    stmt.bodies_mut().into_iter().flatten().for_each(|inner| substitute_within(inner, variable, value));
}

struct Nesting<'n> {
    usages: Vec<Usage>,
    names: &'n mut [Option<String>],
}

impl Nesting<'_> {
    /// Copies go first, so that the counts of uses are right for the rest.
    fn body(&mut self, body: &mut Vec<Stmt>) {
        let mut at = 0;
        while at < body.len() {
            if let Some((variable, value, last)) = self.replaceable(&body[at], &body[at + 1..]) {
                body[at + 1..=at + 1 + last].iter_mut().for_each(|stmt| substitute_within(stmt, variable, &value));
                if let Expr::Variable(source) = value {
                    self.usages[source as usize].uses += self.usages[variable as usize].uses - 1;
                    let name = self.names[variable as usize].take();
                    self.names[source as usize] = self.names[source as usize].take().or(name);
                }
                body.remove(at);
            } else {
                body[at].bodies_mut().into_iter().for_each(|inner| self.body(inner));
                at += 1;
            }
        }
    }

    /// If this sets a variable whose value can stand in its place: those two, and the last of the later statements to read it.
    fn replaceable(&self, stmt: &Stmt, later: &[Stmt]) -> Option<(u32, Expr, usize)> {
        let Stmt::Set(variable, value) = stmt else { return None };
        let (usage, is_word) =
            (self.usages[*variable as usize], value.parts().is_empty() && !matches!(value, Expr::Call(..)));
        let may_nest = usage.uses == 1 && self.names[*variable as usize].is_none();
        (usage.sets == 1 && usage.is_local && usage.uses > 0 && (is_word || may_nest)).then_some(())?;
        let mut left = usage.uses;
        for (at, next) in later.iter().enumerate() {
            let (heads, is_disturbed) = (next.heads(), next.has(&mut |own| disturbs(own, value)));
            let in_heads: usize = heads.iter().map(|head| head.count(|part| *part == Expr::Variable(*variable))).sum();
            // A compiler may find where a store goes before a call on its right has moved the heap.
            let heap = matches!(next, Stmt::Store(Expr::Load(_), _)).then(|| Expr::Load(Box::new(Expr::Const(0))));
            let together = Expr::Call(Default::default(), heads.into_iter().cloned().chain(heap).collect());
            let fits = is_sequenced(&together, *variable, value)
                && (is_word
                    || is_small([&together, value]) && !(value.effects().matter() && is_skipped(&together, *variable)));
            if in_heads == left && fits || is_word && !is_disturbed && next.uses(*variable) == left {
                return Some((*variable, value.clone(), at));
            } else if is_disturbed || !is_word && next.uses(*variable) > 0 {
                return None;
            }
            left = left.checked_sub(next.uses(*variable))?;
        }
        None
    }
}
