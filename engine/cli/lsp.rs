//! `engine lsp`.

use super::{Ended, Status, terminal};
use crate::lang::Diagnostic;
use crate::tools::editor::Document;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, DocumentFormattingParams,
    Location, PublishDiagnosticsParams, TextDocumentPositionParams, Uri,
};
use serde_json::{Value as Json, from_value, json};
use std::collections::HashMap;
use std::io;

/// Serve an editor over the Language Server Protocol
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine lsp    (as the command that your editor starts for .puz files)")]
pub struct Lsp {
    /// Talk over standard input and output, as it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub(super) fn execute(self) -> Ended {
        let broken = |error: io::Error| error!("cannot talk to the editor: {error}");
        let (mut server, mut input) = (Server::default(), io::stdin().lock());
        while let Some(message) = Message::read(&mut input).map_err(broken)? {
            let reply = match message {
                Message::Request(request) => Some(server.answer(request).into()),
                // The protocol asks for status 1 if `shutdown` did not come first.
                Message::Notification(notice) if notice.method == "exit" && server.is_shut_down => break,
                Message::Notification(notice) if notice.method == "exit" => return Ok(Status::Differs),
                Message::Notification(notice) => server.take_notice(notice).unwrap_or_else(|error| {
                    terminal::diagnose(&Diagnostic::warning(format!("a notification is malformed: {error}")));
                    None
                }),
                Message::Response(_) => None,
            };
            reply.map_or(Ok(()), |reply: Message| reply.write(&mut io::stdout().lock())).map_err(broken)?;
        }
        Ok(Status::Answered)
    }
}

#[derive(Default)]
struct Server {
    documents: HashMap<String, Document>,
    is_shut_down: bool,
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let refusal = |code: ErrorCode, reason: String| Response::new_err(id.clone(), code as i32, reason);
        if self.is_shut_down {
            return refusal(ErrorCode::InvalidRequest, "the server is shut down".to_owned());
        }
        match self.result(&method, params) {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => refusal(ErrorCode::MethodNotFound, format!("{method} is not supported")),
            Err(error) => refusal(ErrorCode::InvalidParams, error.to_string()),
        }
    }

    /// `None` for a method that is not served.
    fn result(&mut self, method: &str, params: Json) -> serde_json::Result<Option<Json>> {
        Ok(Some(match method {
            "initialize" => json!({
                "serverInfo": { "name": "puz", "version": env!("CARGO_PKG_VERSION") },
                "capabilities": {
                    "textDocumentSync": lsp_types::TextDocumentSyncKind::FULL,
                    "hoverProvider": true,
                    "definitionProvider": true,
                    "completionProvider": { "triggerCharacters": ["."] },
                    "documentFormattingProvider": true,
                },
            }),
            "shutdown" => {
                self.is_shut_down = true;
                Json::Null
            }
            "textDocument/formatting" => {
                let DocumentFormattingParams { text_document, .. } = from_value(params)?;
                json!(self.documents.get(text_document.uri.as_str()).and_then(Document::formatting))
            }
            "textDocument/hover" | "textDocument/definition" | "textDocument/completion" => {
                let TextDocumentPositionParams { text_document, position } = from_value(params)?;
                self.documents.get(text_document.uri.as_str()).map_or(Json::Null, |document| match method {
                    "textDocument/hover" => json!(document.hover(position)),
                    "textDocument/completion" => json!(document.completion(position)),
                    _ => json!(document.definition(position).map(|range| Location::new(text_document.uri, range))),
                })
            }
            _ => return Ok(None),
        }))
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) -> serde_json::Result<Option<Message>> {
        Ok(match method.as_str() {
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document: opened } = from_value(params)?;
                Some(self.update(opened.uri, &opened.text, opened.version))
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: changed, content_changes } = from_value(params)?;
                content_changes.last().map(|whole| self.update(changed.uri, &whole.text, changed.version))
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document: closed } = from_value(params)?;
                self.documents.remove(closed.uri.as_str());
                Some(publish(PublishDiagnosticsParams::new(closed.uri, Vec::new(), None)))
            }
            _ => None,
        })
    }

    fn update(&mut self, uri: Uri, text: &str, version: i32) -> Message {
        let document = Document::new(text, self.documents.remove(uri.as_str()));
        let diagnostics = document.diagnostics();
        self.documents.insert(uri.as_str().to_owned(), document);
        publish(PublishDiagnosticsParams::new(uri, diagnostics, Some(version)))
    }
}

fn publish(diagnostics: PublishDiagnosticsParams) -> Message {
    Notification::new("textDocument/publishDiagnostics".to_owned(), diagnostics).into()
}
