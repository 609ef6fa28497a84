//! Statements as C++.

use super::expression::Expressions;
use super::names::comment;
use super::tree::{Expr, Stmt};
use super::usage::Usage;
use crate::codegen::middle::lower::standalone::FEW_ROUNDS;
use crate::codegen::middle::{Binary, Label};
use rustc_hash::FxHashSet;

/// A longer loop takes too long to compile if it is unrolled.
const MOST_UNROLLED_LINES: usize = 100;
const UNROLL: &str = "#pragma GCC unroll";

pub struct Statements<'s> {
    pub expressions: Expressions<'s>,
    pub usages: &'s [Usage],
    pub is_void: bool,
    pub declared: FxHashSet<u32>,
    /// The labels that a `goto` has named.
    pub targets: FxHashSet<Label>,
}

/// What `break` and `continue` leave.
#[derive(Clone, Copy, Default)]
pub struct Nearest {
    end: Option<Label>,
    round: Option<Label>,
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("\t{line}"))
}

fn braced(opening: String, body: Vec<String>) -> Vec<String> {
    [format!("{opening} {{").trim_start().to_owned()]
        .into_iter()
        .chain(indented(body))
        .chain(["}".to_owned()])
        .collect()
}

/// With no braces if the body is one plain statement.
fn headed(opening: String, body: Vec<String>) -> Vec<String> {
    match &body[..] {
        [only]
            if !only.starts_with(['i', 'I'])
                && only.ends_with(';')
                && !only.starts_with("for")
                && !only.starts_with("while") =>
        {
            vec![format!("{opening} {only}")]
        }
        [] => vec![format!("{opening} {{}}")],
        _ => braced(opening, body),
    }
}

/// The variable that this adds one to.
fn incremented(stmt: &Stmt) -> Option<u32> {
    let Stmt::Set(variable, value) = stmt else { return None };
    (*value == Expr::binary(Binary::Add, Expr::Variable(*variable), Expr::Const(1))).then_some(*variable)
}

impl Statements<'_> {
    pub fn body(&mut self, body: &[Stmt], nearest: Nearest) -> Vec<String> {
        let (mut lines, mut rest) = (Vec::new(), body);
        while let Some((stmt, later)) = rest.split_first() {
            rest = later;
            match (stmt, later.first()) {
                (Stmt::Set(variable, _), Some(next @ Stmt::Block(label, inner)))
                    if let [Stmt::Loop(inner)] = &inner[..]
                        && inner.last().and_then(incremented) == Some(*variable)
                        && self.is_only_in(*variable, next) =>
                {
                    let opening = self.statement(stmt, nearest).concat();
                    lines.extend(self.repeated(&opening, *label, inner));
                    rest = &later[1..];
                }
                _ => lines.extend(self.statement(stmt, nearest)),
            }
        }
        lines
    }

    fn is_only_in(&self, variable: u32, stmt: &Stmt) -> bool {
        let usage = self.usages[variable as usize];
        usage.is_local && !self.declared.contains(&variable) && usage.uses == stmt.uses(variable)
    }

    fn statement(&mut self, stmt: &Stmt, nearest: Nearest) -> Vec<String> {
        let value = |expr| self.expressions.value(expr);
        vec![match stmt {
            Stmt::Set(variable, own) => {
                let is_new = self.usages[*variable as usize].is_local && self.declared.insert(*variable);
                format!(
                    "{}{} = {};",
                    if is_new { "Int " } else { "" },
                    self.expressions.variables[*variable as usize],
                    value(own)
                )
            }
            // A function may hand on the results of another.
            Stmt::Store(place, own) if place == own => return Vec::new(),
            Stmt::Store(place, own) => format!("{} = {};", value(place), value(own)),
            Stmt::Run(own @ Expr::Call(callee, _)) if callee.effects.matter() => format!("{};", value(own)),
            Stmt::Run(own) => format!("void({});", value(own)),
            Stmt::If(test, then, otherwise) => return self.branch(test, [then, otherwise], nearest),
            Stmt::Block(label, inner) if let [Stmt::Loop(inner)] = &inner[..] => {
                return self.repeated(";", *label, inner);
            }
            Stmt::Block(label, inner) => {
                let lines = braced(String::new(), self.body(inner, nearest));
                return self.labelled(lines, *label);
            }
            Stmt::Loop(inner) => return braced("for (;;)".to_owned(), self.body(inner, Nearest::default())),
            Stmt::Leave(label) if nearest.end == Some(*label) => "break;".to_owned(),
            Stmt::Leave(label) if nearest.round == Some(*label) => "continue;".to_owned(),
            Stmt::Leave(label) => {
                self.targets.insert(*label);
                format!("goto done{};", label.0)
            }
            Stmt::Fail => "fail();".to_owned(),
            Stmt::Source(line, text) => format!("line = {line};  {}", comment(text)),
            Stmt::Return(_) if self.is_void => return Vec::new(),
            Stmt::Return(own) => format!("return {};", value(own)),
        }]
    }

    fn labelled(&self, mut lines: Vec<String>, label: Label) -> Vec<String> {
        lines.extend(self.targets.contains(&label).then(|| format!("done{}:;", label.0)));
        lines
    }

    fn branch(&mut self, test: &Expr, arms: [&[Stmt]; 2], nearest: Nearest) -> Vec<String> {
        match arms {
            [[Stmt::Fail], []] | [[], [Stmt::Fail]] => {
                vec![format!("check({});", self.expressions.test(test, arms[0].is_empty()))]
            }
            [only, []] | [[], only] => {
                headed(format!("if ({})", self.expressions.test(test, arms[1].is_empty())), self.body(only, nearest))
            }
            [then, otherwise] => {
                let mut lines = braced(format!("if ({})", self.expressions.test(test, true)), self.body(then, nearest));
                lines.pop();
                lines.extend(braced("} else".to_owned(), self.body(otherwise, nearest)));
                lines
            }
        }
    }

    /// `opening` is what a `for` begins with.
    fn repeated(&mut self, opening: &str, end: Label, mut body: &[Stmt]) -> Vec<String> {
        let (mut condition, mut step, mut is_short) = (String::new(), String::new(), false);
        if let Some((Stmt::If(test, then, otherwise), rest)) = body.split_first()
            && [then.as_slice(), otherwise].concat() == [Stmt::Leave(end)]
        {
            (condition, body) = (self.expressions.test(test, then.is_empty()), rest);
            is_short = opening.ends_with(" = 0;")
                && matches!(test, Expr::Binary(Binary::Lt, sides) if matches!(sides[1], Expr::Const(2..=FEW_ROUNDS)));
        }
        if let Some((variable, rest)) = body.split_last().and_then(|(last, rest)| Some((incremented(last)?, rest)))
            && (self.declared.contains(&variable) || !self.usages[variable as usize].is_local)
        {
            (step, body) = (format!(" ++{}", self.expressions.variables[variable as usize]), rest);
        }
        let lines = match body.split_last() {
            Some((Stmt::Block(round, inner), before)) if !matches!(inner[..], [Stmt::Loop(_)]) => {
                let nearest = Nearest { end: Some(end), round: Some(*round) };
                let (before, inner) = (self.body(before, nearest), self.body(inner, nearest));
                [
                    before,
                    if self.targets.contains(round) {
                        self.labelled(braced(String::new(), inner), *round)
                    } else {
                        inner
                    },
                ]
                .concat()
            }
            _ => self.body(body, Nearest { end: Some(end), round: None }),
        };
        let is_while = opening == ";" && step.is_empty() && !condition.is_empty();
        let head = match is_while {
            true => format!("while ({condition})"),
            false => format!("for ({opening} {condition};{step})").replacen("; ;", ";;", 1),
        };
        let is_small = lines.len() <= MOST_UNROLLED_LINES && !lines.iter().any(|line| line.contains(UNROLL));
        let pragma = (is_short && is_small).then(|| format!("{UNROLL} {FEW_ROUNDS}"));
        self.labelled(pragma.into_iter().chain(headed(head, lines)).collect(), end)
    }
}
