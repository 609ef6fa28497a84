//! Statements and blocks.

use super::Printer;
use super::doc::{Doc, docs};
use super::expr::pattern;
use crate::lang::syntax::ast::*;

impl Printer<'_> {
    /// A block with a line for each statement.
    pub fn block(&mut self, block: &Block) -> Doc {
        self.braced(&block.kind, block.span.end, |printer, stmt, blank| {
            docs![printer.new_line(stmt.span.start, blank), printer.statement(stmt)]
        })
    }

    /// A block inside another. One plain statement may share the line of its braces.
    pub fn inner_block(&mut self, block: &Block) -> Doc {
        let has_block = |kind: &StmtKind| {
            matches!(kind, StmtKind::If { .. } | StmtKind::While { .. } | StmtKind::For(..) | StmtKind::Repeat(..))
        };
        match &block.kind[..] {
            [only] if !has_block(&only.kind) && !self.has_comment_before(block.span.end) => {
                docs!["{", docs![Doc::Break(" "), self.statement(only)].indented(), Doc::Break(" "), "}"]
            }
            _ => self.block(block),
        }
    }

    fn statement(&mut self, stmt: &Stmt) -> Doc {
        match &stmt.kind {
            StmtKind::Let(names, value) => docs!["let ", pattern(names), " = ", self.expr(value)],
            StmtKind::Require(test) => docs!["require ", self.expr(test)],
            StmtKind::If { arms, otherwise }
                if let Some(doc) = self.match_statement(arms, otherwise.as_ref(), stmt.span.end) =>
            {
                doc
            }
            StmtKind::If { arms, otherwise } => {
                let mut parts = Vec::new();
                for (test, body) in arms {
                    let word = if parts.is_empty() { "if " } else { " else if " };
                    parts.push(docs![word, self.expr(test), " ", self.inner_block(body)]);
                }
                parts.extend(otherwise.as_ref().map(|body| docs![" else ", self.inner_block(body)]));
                Doc::Sequence(parts)
            }
            StmtKind::While { settles, test, body } => {
                docs![if *settles { "settle while " } else { "while " }, self.expr(test), " ", self.inner_block(body)]
            }
            StmtKind::For(binders, body) => docs!["for ", self.binders(binders), " ", self.inner_block(body)],
            StmtKind::Repeat(name, range, body) => {
                docs!["repeat ", name, " in ", self.expr(range), " ", self.inner_block(body)]
            }
            StmtKind::Choose(binders) => docs!["choose ", self.binders(binders)],
            StmtKind::Cost(amount) => docs!["cost ", self.expr(amount)],
            StmtKind::Gain(amount) => docs!["gain ", self.expr(amount)],
            StmtKind::Roll(binders, weight) => {
                docs!["roll ", self.binders(binders), self.clause(" weight ", weight.as_ref())]
            }
            StmtKind::Break => "break".into(),
            StmtKind::Continue => "continue".into(),
            StmtKind::Return(value) => docs!["return", self.clause(" ", value.as_ref())],
            StmtKind::Paint { cells, symbol, color, look } => docs![
                "paint ",
                self.expr(cells),
                self.clause(" as ", symbol.as_ref()),
                color.as_ref().map(|name| docs![" in ", name]),
                self.clause(" like ", look.as_ref())
            ],
            StmtKind::Button { label, text, taps, key } => docs![
                "button ",
                self.expr(label),
                self.clause(" as ", text.as_ref()),
                (!taps.is_empty()).then(|| docs![" at ", self.in_a_row(taps)]),
                self.clause(" key ", key.as_ref())
            ],
            StmtKind::Print(line) => docs!["print ", self.expr(line)],
            StmtKind::Assign { targets, operator, values } => {
                docs![self.in_a_row(targets), " ", operator.unwrap_or(""), "= ", self.in_a_row(values)]
            }
            StmtKind::Expr(value) => self.expr(value),
        }
        .grouped()
    }
}
