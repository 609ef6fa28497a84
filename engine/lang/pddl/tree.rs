//! Text to nested lists of words, in small letters.

use crate::lang::syntax::scan::MAX_NESTING;
use crate::lang::{Diagnostic, FileId, Span, shortened};
use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/pddl.pest"]
struct Tokens;

pub type Read<T> = Result<T, Diagnostic>;

pub struct Node {
    /// `None` for a list.
    word: Option<String>,
    items: Vec<Node>,
    pub span: Span,
}

/// The list of all that the file holds.
pub fn parse(text: &str, file: FileId) -> Read<Node> {
    let list = |span| Node { word: None, items: Vec::new(), span };
    let tokens = Tokens::parse(Rule::file, text).map_err(|error| error!("{error}"))?;
    let (mut inner, mut outer) = (list(Span::default().in_file(file)), Vec::new());
    for token in tokens.flatten() {
        let span = Span::new(token.as_span().start(), token.as_span().end()).in_file(file);
        match token.as_rule() {
            Rule::open if outer.len() == MAX_NESTING => {
                return Err(error!("brackets nest more than {MAX_NESTING} deep here").at(span));
            }
            Rule::open => outer.push(std::mem::replace(&mut inner, list(span))),
            Rule::close => {
                let around = outer.pop().ok_or_else(|| error!("this `)` closes nothing").at(span))?;
                let closed = Node { span: inner.span.to(span), ..std::mem::replace(&mut inner, around) };
                inner.items.push(closed);
            }
            // A word processor's dash would otherwise pass for a name, and change the task in silence.
            Rule::word
                if let Some(stray) = token.as_str().chars().find(|c| !c.is_ascii_graphic() && !c.is_alphanumeric()) =>
            {
                return Err(error!("`{}` has no place in PDDL", stray.escape_debug())
                    .at(span)
                    .hint("a dash is a plain `-`"));
            }
            Rule::word => inner.items.push(Node { word: Some(token.as_str().to_lowercase()), items: Vec::new(), span }),
            _ => {}
        }
    }
    if outer.is_empty() { Ok(inner) } else { Err(error!("this `(` is never closed").at(inner.span)) }
}

impl Node {
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = self.word.as_ref().map_or("a list".to_owned(), |word| format!("`{}`", shortened(word, 40)));
        error!("expected {what}, found {found}").at(self.span)
    }

    pub fn word(&self) -> Read<&str> {
        self.word.as_deref().ok_or_else(|| self.expected("a name"))
    }

    pub fn list(&self) -> Read<&[Node]> {
        if self.word.is_none() { Ok(&self.items) } else { Err(self.expected("`(`")) }
    }

    /// A list's first word, and the rest. `()` counts as `(and)`.
    pub fn form(&self) -> Read<(&str, &[Node])> {
        self.list()?.split_first().map_or(Ok(("and", &[])), |(head, rest)| Ok((head.word()?, rest)))
    }

    /// The rest, which must have so many items.
    pub fn operands<const N: usize>(&self) -> Read<&[Node; N]> {
        let (head, rest) = self.form()?;
        rest.try_into().map_err(|_| error!("`{head}` takes {N}, but is given {}", rest.len()).at(self.span))
    }
}

/// `a b - t c`: each name with its type, if it has one.
pub fn typed(mut items: &[Node]) -> Read<Vec<(&Node, Option<&Node>)>> {
    let mut all = Vec::new();
    while let Some(dash) = items.iter().position(|item| item.word.as_deref() == Some("-")) {
        let ty = items.get(dash + 1).ok_or_else(|| error!("a type must follow this `-`").at(items[dash].span))?;
        all.extend(items[..dash].iter().map(|name| (name, Some(ty))));
        items = &items[dash + 2..];
    }
    all.extend(items.iter().map(|name| (name, None)));
    Ok(all)
}
