//! `engine lsp`.

mod buffer;
mod lines;
mod wire;

use super::{Ended, Status, files, terminal};
use crate::lang::check::Base;
use crate::lang::{Diagnostic, Source};
use buffer::Buffer;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::MarkupKind;
use serde_json::{Value as Json, from_value, json};
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use url::Url;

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
        while let Some(message) = wire::read(&mut input).map_err(broken)? {
            let replies: Vec<Message> = match message {
                Ok(Message::Request(request)) => vec![server.answer(request).into()],
                // The protocol asks for status 1 if `shutdown` did not come first.
                Ok(Message::Notification(notice)) if notice.method == "exit" && server.stage == Stage::ShutDown => {
                    break;
                }
                Ok(Message::Notification(notice)) if notice.method == "exit" => return Ok(Status::Differs),
                Ok(Message::Notification(notice)) if server.stage == Stage::Serving => {
                    server.take_notice(notice).unwrap_or_else(|error| {
                        terminal::diagnose(&Diagnostic::warning(format!("a notification is malformed: {error}")));
                        Vec::new()
                    })
                }
                Ok(_) => Vec::new(),
                Err(error) => refuse_unread(&error).map(|()| Vec::new()).map_err(broken)?,
            };
            replies.iter().try_for_each(|reply| reply.write(&mut io::stdout().lock())).map_err(broken)?;
        }
        Ok(Status::Answered)
    }
}

/// This reply has a null for its id, which a `Response` cannot.
fn refuse_unread(error: &serde_json::Error) -> io::Result<()> {
    let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
    let error = json!({ "code": code as i32, "message": error.to_string() });
    let (body, mut out) = (json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string(), io::stdout().lock());
    write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush())
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Uninitialized,
    Serving,
    ShutDown,
}

/// A URI is kept as the editor spells it, since some leave brackets and blanks unescaped.
#[derive(Default)]
struct Server {
    documents: HashMap<String, Buffer>,
    stage: Stage,
    takes_markdown: bool,
}

fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// A shipped puzzle has none.
fn uri_of(file: &str) -> Option<String> {
    let path = Some(Path::new(file)).filter(|path| path.is_absolute()).map(real)?;
    Url::from_file_path(path).ok().map(String::from)
}

/// With no `..`, if the file has been saved.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn uri_in(params: &Json) -> serde_json::Result<String> {
    from_value(params["textDocument"]["uri"].clone())
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let refusal = |code: ErrorCode, reason: &str| Response::new_err(id.clone(), code as i32, reason.to_owned());
        match (self.stage, method == "initialize") {
            (Stage::Uninitialized, false) => refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            (Stage::Serving, true) => refusal(ErrorCode::InvalidRequest, "the server is initialized already"),
            (Stage::ShutDown, _) => refusal(ErrorCode::InvalidRequest, "the server is shut down"),
            _ => match self.result(&method, params) {
                Ok(Some(result)) => Response::new_ok(id, result),
                Ok(None) => refusal(ErrorCode::MethodNotFound, &format!("{method} is not supported")),
                Err(error) => refusal(ErrorCode::InvalidParams, &error.to_string()),
            },
        }
    }

    fn initialize(&mut self, params: &Json) -> Json {
        let formats = params["capabilities"]["textDocument"]["hover"]["contentFormat"].as_array();
        self.takes_markdown = formats.and_then(|formats| formats.first()).is_some_and(|best| best == "markdown");
        self.stage = Stage::Serving;
        json!({
            "serverInfo": { "name": "puz", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": lsp_types::TextDocumentSyncKind::FULL,
                "hoverProvider": true,
                "definitionProvider": true,
                "completionProvider": { "triggerCharacters": ["."] },
                "documentFormattingProvider": true,
            },
        })
    }

    /// `None` for a method that is not served.
    fn result(&mut self, method: &str, params: Json) -> serde_json::Result<Option<Json>> {
        Ok(Some(match method {
            "initialize" => self.initialize(&params),
            "shutdown" => {
                self.stage = Stage::ShutDown;
                Json::Null
            }
            "textDocument/formatting" => json!(self.documents.get(&uri_in(&params)?).and_then(Buffer::formatting)),
            "textDocument/hover" | "textDocument/definition" | "textDocument/completion" => {
                let (uri, position) = (uri_in(&params)?, from_value(params["position"].clone())?);
                let markup = if self.takes_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
                self.documents.get(&uri).map_or(Json::Null, |document| match method {
                    "textDocument/hover" => json!(document.hover(position, markup)),
                    "textDocument/completion" => json!(document.completion(position)),
                    _ => json!(document.definition(position).and_then(|(file, range)| {
                        Some(json!({ "uri": file.map_or(Some(uri.clone()), uri_of)?, "range": range }))
                    })),
                })
            }
            _ => return Ok(None),
        }))
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) -> serde_json::Result<Vec<Message>> {
        let text = match method.as_str() {
            "textDocument/didOpen" => &params["textDocument"]["text"],
            "textDocument/didChange" => match params["contentChanges"].as_array().and_then(|changes| changes.last()) {
                Some(whole) => &whole["text"],
                None => return Ok(Vec::new()),
            },
            "textDocument/didClose" => {
                let uri = uri_in(&params)?;
                self.documents.remove(&uri);
                return Ok(
                    [vec![publish(json!({ "uri": uri, "diagnostics": [] }))], self.update_variants(&uri)].concat()
                );
            }
            _ => return Ok(Vec::new()),
        };
        let (uri, text): (_, String) = (uri_in(&params)?, from_value(text.clone())?);
        let version = from_value(params["textDocument"]["version"].clone())?;
        Ok([vec![self.update(&uri, &text, version)], self.update_variants(&uri)].concat())
    }

    /// Checks again each other document that may extend the one that has changed or been closed.
    fn update_variants(&mut self, changed: &str) -> Vec<Message> {
        let variants = self.documents.iter().filter(|(uri, document)| *uri != changed && document.extends());
        let variants: Vec<_> = variants.map(|(uri, own)| (uri.clone(), own.text.clone(), own.version)).collect();
        variants.into_iter().map(|(uri, text, version)| self.update(&uri, &text, version)).collect()
    }

    fn update(&mut self, uri: &str, text: &str, version: Option<i64>) -> Message {
        let (earlier, path) = (self.documents.remove(uri), path_of(uri).unwrap_or_default());
        let mut document =
            Buffer::new(&path.to_string_lossy(), text, &|variant, base| self.base(variant, base), earlier);
        let mut published = json!({ "uri": uri, "diagnostics": document.diagnostics() });
        // The protocol lets the version be left out, but not be null.
        version.into_iter().for_each(|version| published["version"] = json!(version));
        document.version = version;
        self.documents.insert(uri.to_owned(), document);
        publish(published)
    }

    /// A file that is open in the editor is taken as it stands there.
    fn base(&self, variant: &Source, base: Base) -> Result<Source, Diagnostic> {
        if let Base::File(name) = base
            && let path = real(&Path::new(&variant.name).with_file_name(name))
            && let Some((_, open)) =
                self.documents.iter().find(|(uri, _)| path_of(uri).is_some_and(|own| real(&own) == path))
        {
            return Ok(Source::new(&path.to_string_lossy(), &open.text));
        }
        files::base(variant, base)
    }
}

fn publish(diagnostics: Json) -> Message {
    Notification::new("textDocument/publishDiagnostics".to_owned(), diagnostics).into()
}
