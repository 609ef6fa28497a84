//! The words that could stand at a place. The editor filters them by what is typed.

use super::Document;
use super::hover::signatures;
use crate::lang::check::{Role, Symbol};
use crate::lang::syntax::{DECLARATIONS, STATEMENTS, code_holds};
use crate::lang::{BUILTINS, members};
use lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation, Position};
use std::collections::HashSet;

const IN_EXPRESSIONS: &[&str] = &["and", "or", "not", "in", "within", "covers", "where", "if", "then", "else"];

fn item(label: &str, kind: Kind, detail: Option<String>) -> CompletionItem {
    CompletionItem { label: label.to_owned(), kind: Some(kind), detail, ..Default::default() }
}

fn kind(symbol: &Symbol) -> Kind {
    match symbol.role {
        Role::Def => Kind::FUNCTION,
        Role::Enum => Kind::ENUM,
        Role::Variant => Kind::ENUM_MEMBER,
        Role::Param | Role::Field | Role::Constant => Kind::CONSTANT,
        _ => Kind::VARIABLE,
    }
}

impl Document {
    pub fn completion(&self, position: Position) -> Vec<CompletionItem> {
        let word = self.word_at(self.offset(position));
        let line = self.source.text[..word.start as usize].rsplit('\n').next().unwrap_or_default();
        let keywords = |words: &'static [&str]| words.iter().map(|word| item(word, Kind::KEYWORD, None));
        if !code_holds(&self.source.text, word.start as usize) {
            return Vec::new();
        } else if line.is_empty() {
            return keywords(DECLARATIONS).collect();
        } else if self.is_member(word) {
            let known = self.holder_of(word).map(|ty| members(&ty)).unwrap_or_default();
            return known.iter().map(|(name, _, ty)| item(name, Kind::FIELD, Some(ty.to_string()))).collect();
        }
        let own = self.in_sight(word.start).map(|symbol| item(&symbol.name, kind(symbol), Some(self.heading(symbol))));
        let built_in = BUILTINS.iter().map(|builtin| {
            let kind = if builtin.signatures[0].starts_with('(') { Kind::FUNCTION } else { Kind::CONSTANT };
            let documentation = Some(Documentation::String(builtin.doc.to_owned()));
            CompletionItem { documentation, ..item(builtin.name, kind, Some(signatures(builtin))) }
        });
        let keywords = keywords(if line.trim().is_empty() { STATEMENTS } else { IN_EXPRESSIONS });
        let mut seen = HashSet::new();
        own.chain(built_in).chain(keywords).filter(|item| seen.insert(item.label.clone())).collect()
    }
}
