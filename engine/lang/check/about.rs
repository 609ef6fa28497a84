//! What a spec says to its players.

use super::expr::plain_text;
use super::{Checked, Declarations, fail};
use crate::lang::syntax::ast::{self, ExprKind, Remark};

/// What the `about` block of a spec says to players.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Story {
    /// The name of the game.
    pub title: Option<String>,
    /// Who made it.
    pub author: Option<String>,
    /// What to do, and how.
    pub help: Option<String>,
    /// Each is a level, by its title or by its number from 1, and what is shown before it.
    pub messages: Vec<(String, String)>,
    /// What is shown once every level is solved.
    pub ending: Option<String>,
}

impl Declarations<'_> {
    pub fn about(&mut self, remarks: &[ast::Node<Remark>]) -> Checked<()> {
        remarks.iter().try_for_each(|remark| self.spec.story.add(&remark.kind))
    }
}

impl Story {
    fn add(&mut self, Remark { word, level, text }: &Remark) -> Checked<()> {
        let place = match (word.text.as_str(), level) {
            ("message", Some(level)) => {
                self.messages.push((level_name(level)?, plain_text(text)?));
                return Ok(());
            }
            ("message", None) => {
                let error = error!("this message names no level").at(word.span);
                return fail(error.hint("put the level's number or title first, as in `message 2 \"Mind the ice\"`"));
            }
            ("title" | "author" | "help" | "ending", Some(_)) => {
                return fail(error!("`{}` takes one text", word.text).at(word.span));
            }
            ("title", _) => &mut self.title,
            ("author", _) => &mut self.author,
            ("help", _) => &mut self.help,
            ("ending", _) => &mut self.ending,
            _ => {
                let error = error!("`about` cannot say `{}`", word.text).at(word.span);
                return fail(error.hint("it can say title, author, help, message and ending"));
            }
        };
        match place.replace(plain_text(text)?) {
            Some(_) => fail(error!("`about` has only one `{}`", word.text).at(word.span)),
            None => Ok(()),
        }
    }
}

fn level_name(level: &ast::Expr) -> Checked<String> {
    match level.kind {
        ExprKind::Int(0) => fail(error!("levels are numbered from 1").at(level.span)),
        ExprKind::Int(number) => Ok(number.to_string()),
        _ => plain_text(level),
    }
}
