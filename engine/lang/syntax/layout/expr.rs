//! Expressions and binders. Parentheses, numbers and quotes stay as they were written.

use super::doc::{Doc, docs, joined};
use super::{Blank, Brackets, Printer};
use crate::lang::syntax::ast::*;
use crate::lang::syntax::parse::operator;

pub fn names(names: &[Name]) -> Doc {
    docs!["(", joined(names.iter().map(Doc::from), || ", ".into()), ")"]
}

pub fn pattern(pattern: &Pattern) -> Doc {
    match pattern {
        Pattern::Name(name) => name.into(),
        Pattern::Tuple(parts) => names(parts),
    }
}

pub fn binder_start(binder: &Binder) -> u32 {
    binder.pattern.names().first().map_or(binder.source.span, |name| name.span).start
}

fn is_short(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Prefix(_, operand) => is_short(operand),
        kind => matches!(kind, ExprKind::Int(_) | ExprKind::Name(_) | ExprKind::Text(_)),
    }
}

impl Printer<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Doc {
        let (written, end) = (&self.text[expr.span.range()], expr.span.end);
        match &expr.kind {
            ExprKind::Text(parts)
                if let ([TextPart::Plain(picture)], true) =
                    (&parts[..], written.starts_with("\"\"\"") && written.contains('\n')) =>
            {
                let lines = picture.split('\n').chain(["\"\"\""]).map(|line| docs![Doc::Newline, line]);
                docs!["\"\"\"", Doc::Sequence(lines.collect()).indented()]
            }
            ExprKind::Int(_) | ExprKind::Text(_) | ExprKind::Name(_) => written.into(),
            ExprKind::Prefix(sign, operand) => docs![if *sign == "not" { "not " } else { sign }, self.expr(operand)],
            ExprKind::Infix(dots @ (".." | "..="), first, last) => docs![self.expr(first), *dots, self.expr(last)],
            ExprKind::Infix(sign, ..) => self.chain(expr, operator(sign).1),
            ExprKind::If(..) => self.match_value(expr).unwrap_or_else(|| self.conditional(expr).indented().grouped()),
            ExprKind::Matches(..) | ExprKind::Unmatched(..) => unreachable!("these stand only in a `match`"),
            ExprKind::Member(of, name) => docs![self.expr(of), ".", name],
            ExprKind::Call(name, values) => docs![name, self.values("()", values, end)],
            ExprKind::Fold(name, binders, body) => {
                let (gap, binders) = (self.gap(binder_start(&binders[0]), Doc::Break("")), self.binders(binders));
                let body = body.as_ref().map(|body| docs![":", self.continued(body)]);
                docs![name, self.enclosed("()", docs![gap, binders, body], end)]
            }
            ExprKind::Index(of, index) => docs![self.expr(of), "[", self.expr(index), "]"],
            ExprKind::Slice { of, start, end, inclusive } => {
                let (of, dots) = (self.expr(of), if *inclusive { "..=" } else { ".." });
                let [start, end] = [start, end].map(|bound| bound.as_ref().map(|bound| self.expr(bound)));
                docs![of, "[", start, dots, end, "]"]
            }
            ExprKind::Parens(inner) => docs!["(", self.expr(inner), ")"],
            ExprKind::Record(entries) => self.bracketed(
                Brackets::new("()", end),
                entries,
                |printer, (name, value)| docs![name.as_ref().map(|name| docs![name, ": "]), printer.expr(value)],
                |(name, value)| name.as_ref().map_or(value.span, |name| name.span).start,
            ),
            ExprKind::Copies(item, count) => docs!["[", self.expr(item), "; ", self.expr(count), "]"],
            ExprKind::List(items, binders) | ExprKind::Set(items, binders) => {
                let pair = if matches!(expr.kind, ExprKind::List(..)) { "[]" } else { "{}" };
                if binders.is_empty() {
                    return self.values(pair, items, end);
                }
                let item = docs![self.gap(items[0].span.start, Doc::Break("")), self.expr(&items[0])];
                self.comprehension(pair, item, binders, end)
            }
            ExprKind::Table(entries, binders) => {
                let entry = |printer: &mut Self, (key, value): &(Expr, Expr)| {
                    docs![printer.expr(key), ": ", printer.expr(value)]
                };
                if binders.is_empty() {
                    return self.bracketed(Brackets::new("{}", end), entries, entry, |(key, _)| key.span.start);
                }
                let item = docs![self.gap(entries[0].0.span.start, Doc::Break("")), entry(self, &entries[0])];
                self.comprehension("{}", item, binders, end)
            }
        }
    }

    /// A value after a space, or on the next line if it does not fit.
    fn continued(&mut self, value: &Expr) -> Doc {
        docs![self.gap(value.span.start, Doc::Break(" ")), self.expr(value)].indented().grouped()
    }

    /// Values with commas between them, on one line.
    pub fn in_a_row(&mut self, values: &[Expr]) -> Doc {
        joined(values.iter().map(|value| self.expr(value)), || ", ".into())
    }

    /// The word and the value, if there is a value.
    pub fn clause(&mut self, word: &str, value: Option<&Expr>) -> Option<Doc> {
        value.map(|value| docs![word, self.expr(value)])
    }

    fn values(&mut self, pair: &'static str, values: &[Expr], end: u32) -> Doc {
        let fills = values.iter().all(is_short) && !self.has_comment_before(end);
        match values {
            [] => pair.into(),
            // The brackets of a sole argument break for both.
            [only @ Expr { kind: ExprKind::List(..) | ExprKind::Set(..) | ExprKind::Table(..), .. }]
                if pair == "()" =>
            {
                docs!["(", self.expr(only), ")"]
            }
            _ => self.bracketed(Brackets { fills, ..Brackets::new(pair, end) }, values, Self::expr, |value| {
                value.span.start
            }),
        }
    }

    fn enclosed(&mut self, pair: &str, inside: Doc, end: u32) -> Doc {
        let inside = docs![inside, self.comments_before(end, Blank::Never).0];
        docs![&pair[..1], inside.indented(), Doc::Break(""), &pair[1..]].grouped()
    }

    fn comprehension(&mut self, pair: &str, item: Doc, binders: &[Binder], end: u32) -> Doc {
        let inside = docs![item, self.gap(binder_start(&binders[0]), Doc::Break(" ")), "for ", self.binders(binders)];
        self.enclosed(pair, inside, end)
    }

    /// Operators that bind alike break together: before `and` and `or`, and after the others.
    fn chain(&mut self, mut first: &Expr, power: u8) -> Doc {
        let mut links = Vec::new();
        while let ExprKind::Infix(sign, left, right) = &first.kind
            && operator(sign).1 == power
        {
            links.push((*sign, &**right));
            first = left;
        }
        let first = self.expr(first);
        let link = |(sign, operand): (&str, &Expr)| match sign {
            "and" | "or" => docs![self.gap(operand.span.start, Doc::Break(" ")), sign, " ", self.expr(operand)],
            // Written so, it may be meant as a power. Spaces would silence the warning of that.
            "^" if self.text[..operand.span.start as usize].ends_with('^') => docs![sign, self.expr(operand)],
            _ if matches!(operand.kind, ExprKind::List(..) | ExprKind::Set(..)) => {
                docs![" ", sign, " ", self.expr(operand)]
            }
            _ => docs![" ", sign, self.gap(operand.span.start, Doc::Break(" ")), self.expr(operand)],
        };
        docs![first, Doc::Sequence(links.into_iter().rev().map(link).collect()).indented()].grouped()
    }

    fn conditional(&mut self, expr: &Expr) -> Doc {
        let ExprKind::If(condition, then, otherwise) = &expr.kind else { return self.expr(expr) };
        if let ExprKind::Matches(..) = condition.kind {
            return self.expr(expr);
        }
        let arm =
            docs!["if ", self.expr(condition), self.gap(then.span.start, Doc::Break(" ")), "then ", self.expr(then)];
        docs![arm.grouped(), self.gap(otherwise.span.start, Doc::Break(" ")), "else ", self.conditional(otherwise)]
    }

    pub fn binder(&mut self, binder: &Binder) -> Doc {
        let head = docs![pattern(&binder.pattern), " in ", self.expr(&binder.source)];
        let filter = |test: &Expr| docs![self.gap(test.span.start, Doc::Break(" ")), "where ", self.expr(test)];
        docs![head, binder.filter.as_ref().map(filter).map(|filter| filter.indented().grouped())]
    }

    pub fn binders(&mut self, binders: &[Binder]) -> Doc {
        let mut parts = vec![self.binder(&binders[0])];
        for binder in &binders[1..] {
            parts.push(
                docs![",", self.gap(binder_start(binder), Doc::Break(" ")), self.binder(binder)].indented().grouped(),
            );
        }
        Doc::Sequence(parts)
    }
}
