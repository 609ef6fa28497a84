//! Runs the grammar, and builds the syntax tree from what it matched.

mod expr;
mod format;
mod item;
mod mistake;
mod statement;

use super::ast::{Expr, Name, Node, Spec};
use super::scan::scan;
use crate::source::{Diagnostic, Span};
use pest::Parser;

pub use expr::MAX_DEPTH;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/puz.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Parsed<T> = Result<T, Diagnostic>;

const MAX_ERRORS: usize = 10;

/// The syntax tree, or a mistake for each declaration that does not parse.
pub fn parse(source: &str) -> Result<Spec, Vec<Diagnostic>> {
    let scanned = scan(source).map_err(|error| vec![error])?;
    let mut text = scanned.text;
    let mut errors = Vec::new();
    while errors.len() < MAX_ERRORS {
        let error = match Grammar::parse(Rule::spec, &text) {
            Ok(_) if !errors.is_empty() => break,
            Ok(mut pairs) => {
                let items = Parts::of(pairs.next().expect("a spec is one pair")).all(item::item);
                return items.map(|items| Spec { items, comments: scanned.comments }).map_err(|error| vec![error]);
            }
            Err(error) => mistake::explain(&error, &text),
        };
        // Blank the declaration at fault, and look for mistakes in the others.
        let at = error.span.map_or(0, |span| span.start as usize);
        let next = scanned.item_starts.partition_point(|&start| start <= at);
        let faulty = scanned.item_starts[next - 1]..scanned.item_starts.get(next).copied().unwrap_or(text.len());
        if text[faulty.clone()].trim().is_empty() && !errors.is_empty() {
            break;
        }
        errors.push(error);
        text.replace_range(faulty.clone(), &"\n".repeat(faulty.len()));
    }
    Err(errors)
}

fn span_of(pair: &Pair) -> Span {
    let start = pair.as_span().start();
    Span::new(start, start + pair.as_str().trim_end().len())
}

fn name(pair: Pair) -> Name {
    Name { text: pair.as_str().to_owned(), span: span_of(&pair) }
}

/// A node that spans `pair`, with a kind built from the pair's rule and parts.
fn node<'a, K>(pair: Pair<'a>, build: impl FnOnce(Rule, &mut Parts<'a>) -> Parsed<K>) -> Parsed<Node<K>> {
    let (span, rule) = (span_of(&pair), pair.as_rule());
    Ok(Node { kind: build(rule, &mut Parts::of(pair)).map_err(|error| error.at(span))?, span })
}

/// The children of a pair, less keywords and punctuation. The grammar guarantees what `next` unwraps.
struct Parts<'a>(std::iter::Peekable<std::vec::IntoIter<Pair<'a>>>);

impl<'a> Parts<'a> {
    fn of(pair: Pair<'a>) -> Parts<'a> {
        let meaningful = |part: &Pair| part.as_rule() != Rule::EOI && mistake::token(part.as_rule()).is_none();
        Parts(pair.into_inner().filter(meaningful).collect::<Vec<_>>().into_iter().peekable())
    }

    fn next(&mut self) -> Pair<'a> {
        self.0.next().expect("the grammar requires this part")
    }

    fn take(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.0.next_if(|part| part.as_rule() == rule)
    }

    fn name(&mut self) -> Name {
        name(self.next())
    }

    fn expr(&mut self) -> Parsed<Expr> {
        expr::expr(self.next())
    }

    fn optional_expr(&mut self) -> Parsed<Option<Expr>> {
        self.0.next().map(expr::expr).transpose()
    }

    /// Builds each of the next parts that has this rule.
    fn each<T>(&mut self, rule: Rule, build: impl FnMut(Pair<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        std::iter::from_fn(|| self.take(rule)).map(build).collect()
    }

    fn all<T>(&mut self, build: impl FnMut(Pair<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.0.by_ref().map(build).collect()
    }
}
