//! Declarations.

use super::doc::{Doc, docs};
use super::expr::{binder_start, names};
use super::{Blank, Brackets, Printer};
use crate::lang::syntax::ast::*;

/// A declaration with a block has a blank line on each side.
fn has_block(item: &Item) -> bool {
    use ItemKind::{After, Before, Draw, Example, Input, Move, StartRules};
    matches!(item.kind, Input { .. } | Move { .. } | StartRules(_) | Before(_) | After(_) | Draw(_) | Example { .. })
        || matches!(
            item.kind,
            ItemKind::About(_)
                | ItemKind::Output { solved: Printed::Block(_), .. }
                | ItemKind::Summary(Printed::Block(_))
                | ItemKind::Def(Def { body: DefBody::Block(_), .. })
                | ItemKind::Hint(Hint::Symmetry { .. })
        )
}

impl Printer<'_> {
    pub fn spec(&mut self, items: &[Item]) -> Doc {
        let (mut parts, mut blank) = (Vec::new(), Blank::Never);
        for item in items {
            let own = if has_block(item) { Blank::Always } else { Blank::AsWritten };
            parts.push(self.new_line(item.span.start, if blank == Blank::AsWritten { own } else { blank }));
            parts.push(self.item(item));
            blank = own;
        }
        docs![Doc::Sequence(parts), self.comments_before(u32::MAX, blank).0, Doc::Newline]
    }

    fn item(&mut self, item: &Item) -> Doc {
        let end = item.span.end;
        match &item.kind {
            ItemKind::Puzzle(name, base) => docs!["puzzle ", name, self.clause(" extends ", base.as_ref())],
            ItemKind::Param { name, range, default } => {
                docs!["param ", name, self.clause(": ", range.as_ref()), " = ", self.expr(default)]
            }
            ItemKind::Input { cases, fields } => {
                let cases = match cases {
                    Cases::One => docs![],
                    Cases::Each { until } => docs![" each case", self.clause(" until ", until.as_ref())],
                    Cases::Counted => " counted cases".into(),
                };
                docs!["input", cases, " ", self.fields(fields, end)]
            }
            ItemKind::Enum { name, variants } => {
                let variants =
                    self.bracketed(Brackets::padded(end), variants, |_, name| name.into(), |name| name.span.start);
                docs!["enum ", name, " ", variants]
            }
            ItemKind::Setup(field) => self.field(field),
            ItemKind::Def(Def { name, parameters, body }) => {
                let body = match body {
                    DefBody::Expr(value) => docs!["= ", self.expr(value)],
                    DefBody::Block(block) => self.block(block),
                };
                docs!["def ", name, parameters.as_deref().map(names), " ", body]
            }
            ItemKind::Variable { is_piece, name, domain, initial } => {
                let domain = domain.as_ref().map(|domain| docs![": ", self.domain(domain)]);
                docs![if *is_piece { "piece " } else { "state " }, name, domain, " = ", self.expr(initial)]
            }
            ItemKind::Interchangeable { list, only: None } => docs!["interchangeable ", list],
            ItemKind::Interchangeable { list, only: Some((member, test)) } => {
                docs!["interchangeable ", member, " in ", list, " where ", self.expr(test)]
            }
            ItemKind::StartAfter(labels) => docs!["start after ", self.expr(labels)],
            ItemKind::Start { parameters, label } => {
                docs!["start", self.parameters(parameters).unwrap_or("()".into()), self.clause(" as ", label.as_ref())]
            }
            ItemKind::Move { name, parameters, label, body } => {
                docs![
                    "move ",
                    name,
                    self.parameters(parameters),
                    self.clause(" as ", label.as_ref()),
                    " ",
                    self.block(body)
                ]
            }
            ItemKind::StartRules(body) => docs!["start ", self.block(body)],
            ItemKind::StopAtTies => "stop at ties".into(),
            ItemKind::Before(body) => docs!["before ", self.block(body)],
            ItemKind::After(body) => docs!["after ", self.block(body)],
            ItemKind::Always(test) => docs!["always ", self.expr(test)],
            ItemKind::Goal(test) => docs!["goal ", self.expr(test)],
            ItemKind::Objective { maximize, value } => {
                docs![if *maximize { "maximize " } else { "minimize " }, self.expr(value)]
            }
            ItemKind::Limit(moves) => docs!["limit ", self.expr(moves), " moves"],
            ItemKind::Output { solved, unsolvable } => {
                docs!["output ", self.printed(solved), unsolvable.as_ref().map(|text| self.otherwise("", text))]
                    .grouped()
            }
            ItemKind::Summary(text) => docs!["summary ", self.printed(text)],
            ItemKind::Players([first, second]) => docs!["players ", first, ", ", second],
            ItemKind::Ending { winner: Some(winner), test } => {
                docs!["win ", self.expr(winner), " if ", self.expr(test)]
            }
            ItemKind::Ending { winner: None, test } => docs!["tie if ", self.expr(test)],
            ItemKind::Without { rule, only } => docs!["without ", rule, self.clause(" where ", only.as_ref())],
            ItemKind::Draw(body) => docs!["draw ", self.block(body)],
            ItemKind::Board { sizes, wraps } => {
                let wraps = wraps.as_ref().map(|axis| docs![" wraps", axis.as_ref().map(|axis| docs![" ", axis])]);
                docs!["board", self.sizes(sizes), wraps]
            }
            ItemKind::Hint(hint) => docs!["hint ", self.hint(hint)],
            ItemKind::Example { title, steps } => {
                docs!["example ", self.expr(title), " ", self.braced(steps, end, Self::example_step)]
            }
            ItemKind::About(remarks) => docs!["about ", self.braced(remarks, end, Self::remark)],
        }
    }

    fn printed(&mut self, printed: &Printed) -> Doc {
        match printed {
            Printed::Text(text) => self.expr(text),
            Printed::Block(body) => self.block(body),
        }
    }

    fn hint(&mut self, hint: &Hint) -> Doc {
        match hint {
            Hint::Reversible => "reversible".into(),
            Hint::Bound(bound) => docs!["bound ", self.expr(bound)],
            Hint::Best(best) => docs!["best ", self.expr(best)],
            Hint::Dead(test) => docs!["dead ", self.expr(test)],
            Hint::Unsolvable(test) => docs!["unsolvable ", self.expr(test)],
            Hint::Symmetry { parameters, body } => {
                docs!["symmetry", self.parameters(parameters), " ", self.block(body)]
            }
            Hint::Patterns { additive, variable, any, kept } => {
                let (word, keeps) =
                    (if *additive { "sum " } else { "max " }, if *any { " keeps any " } else { " keeps " });
                docs![word, variable, keeps, self.expr(kept)]
            }
        }
    }

    fn example_step(&mut self, step: &Node<ExampleStep>, blank: Blank) -> Doc {
        let before = self.new_line(step.span.start, blank);
        match &step.kind {
            ExampleStep::Set(name, value) => docs![before, "set ", name, " = ", self.expr(value)],
            ExampleStep::Claim(word, text) => docs![before, word, " ", self.expr(text)],
        }
    }

    fn remark(&mut self, remark: &Node<Remark>, blank: Blank) -> Doc {
        let Remark { word, level, text } = &remark.kind;
        docs![self.new_line(remark.span.start, blank), word, self.clause(" ", level.as_ref()), " ", self.expr(text)]
    }

    fn parameters(&mut self, binders: &[Binder]) -> Option<Doc> {
        let last = binders.last()?;
        let end = self.next_closer(last.filter.as_ref().unwrap_or(&last.source).span.end);
        Some(self.bracketed(Brackets::new("()", end), binders, Self::binder, binder_start))
    }

    /// The offset of the first `)` from here on that is in no comment.
    fn next_closer(&self, from: u32) -> u32 {
        let mut closers = self.text[from as usize..].match_indices(')').map(|(at, _)| from + at as u32);
        let is_code = |at: &u32| self.comments.iter().take_while(|span| span.start < *at).all(|span| span.end <= *at);
        closers.find(is_code).unwrap_or(from)
    }
}
