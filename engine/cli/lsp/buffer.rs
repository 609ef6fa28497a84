//! A document that is open in the editor, in the terms of the Language Server Protocol.

use super::lines::Lines;
use crate::lang::check::Loader;
use crate::lang::{Diagnostic, FileId, Severity, Source, Span, syntax};
use crate::tools::editor::{Completion, CompletionKind, Document, Hover};
use lsp_types::{
    CompletionItem, CompletionItemKind, DiagnosticSeverity, Documentation, HoverContents, MarkupContent, MarkupKind,
    Position, Range, TextEdit,
};

pub struct Buffer {
    document: Document,
    /// As the editor has it.
    pub text: String,
    pub version: Option<i64>,
    lines: Lines,
}

/// The author's text, which must not be taken for Markdown.
fn escaped(text: &str) -> String {
    let is_markup = |c: &char| "\\`*_[]<>&#|~!".contains(*c);
    text.chars().flat_map(|c| Some(c).filter(is_markup).map(|_| '\\').into_iter().chain([c])).collect()
}

fn completion_item(completion: Completion) -> CompletionItem {
    let kind = match completion.kind {
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Enum => CompletionItemKind::ENUM,
        CompletionKind::Variant => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Constant => CompletionItemKind::CONSTANT,
        CompletionKind::Variable => CompletionItemKind::VARIABLE,
        CompletionKind::Field => CompletionItemKind::FIELD,
    };
    CompletionItem {
        label: completion.word,
        kind: Some(kind),
        detail: completion.signature,
        documentation: completion.documentation.map(|text| Documentation::String(text.to_owned())),
        ..Default::default()
    }
}

impl Buffer {
    pub fn new(name: &str, text: &str, load: Loader, earlier: Option<Buffer>) -> Buffer {
        let document = Document::new(name, text, load, earlier.map(|earlier| earlier.document));
        Buffer {
            lines: Lines::new(&document.source.text, text.starts_with('\u{feff}')),
            text: text.to_owned(),
            version: None,
            document,
        }
    }

    fn range(&self, span: Span) -> Range {
        self.lines.range(&self.document.source.text, span)
    }

    fn offset(&self, position: Position) -> usize {
        self.lines.offset(&self.document.source.text, position)
    }

    pub fn extends(&self) -> bool {
        self.text.contains("extends")
    }

    pub fn diagnostics(&self) -> Vec<lsp_types::Diagnostic> {
        let Document { source, sources, diagnostics, .. } = &self.document;
        let converted = |found: &Diagnostic| {
            let elsewhere = found.span.filter(|span| span.file != FileId::default());
            let origin =
                elsewhere.map(|span| format!("\nin {}, line {}", sources.of(span).name, sources.line_of(span)));
            // A mistake in another file is shown where that file is named.
            let named = || source.text.find("extends").map(|at| Span::new(at, at + "extends".len()));
            let notes = found.notes.iter().map(|note| format!("\nnote: {note}"));
            let hints = found.hints.iter().map(|hint| format!("\nhint: {hint}"));
            lsp_types::Diagnostic {
                range: self.range(if elsewhere.is_some() { named() } else { found.span }.unwrap_or_default()),
                severity: Some(match found.severity {
                    Severity::Error => DiagnosticSeverity::ERROR,
                    Severity::Warning => DiagnosticSeverity::WARNING,
                    Severity::Note => DiagnosticSeverity::INFORMATION,
                }),
                source: Some("puz".to_owned()),
                message: [found.message.clone()].into_iter().chain(origin).chain(notes).chain(hints).collect(),
                ..Default::default()
            }
        };
        diagnostics.iter().map(converted).collect()
    }

    /// `None` if the text does not parse.
    pub fn formatting(&self) -> Option<Vec<TextEdit>> {
        let source = &self.document.source;
        let formatted = syntax::format(source).ok()?;
        let edit = TextEdit::new(self.range(Span::new(0, source.text.len())), formatted.replace('\n', source.line_end));
        Some(if formatted == source.text { Vec::new() } else { vec![edit] })
    }

    pub fn completion(&self, position: Position) -> Vec<CompletionItem> {
        self.document.completion(self.offset(position)).into_iter().map(completion_item).collect()
    }

    pub fn hover(&self, position: Position, kind: MarkupKind) -> Option<lsp_types::Hover> {
        let Hover { word, signature, role, prose } = self.document.hover(self.offset(position))?;
        let value = match (kind == MarkupKind::Markdown, role) {
            (true, Some(role)) => format!("```puz\n{signature}\n```\n*{role}*\n\n{}", escaped(&prose)),
            (true, None) => format!("```puz\n{signature}\n```\n{prose}"),
            (false, Some(role)) => format!("{signature}\n{role}\n\n{prose}"),
            (false, None) => format!("{signature}\n{prose}"),
        };
        let contents = HoverContents::Markup(MarkupContent { kind, value: value.trim_end().to_owned() });
        Some(lsp_types::Hover { contents, range: Some(self.range(word)) })
    }

    /// With the name of the file, if that is another.
    pub fn definition(&self, position: Position) -> Option<(Option<&str>, Range)> {
        let span = self.document.definition(self.offset(position))?;
        let Source { name, text, .. } = self.document.sources.of(span);
        Some(match span.file == FileId::default() {
            true => (None, self.range(span)),
            false => (Some(name), Lines::new(text, false).range(text, span)),
        })
    }
}
