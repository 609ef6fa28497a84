//! Talks to `engine lsp` over its pipes, as an editor does.

use crate::harness::{ENGINE, engine};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

const URI: &str = "file:///maze.puz";
const SPEC: &str = "puzzle 미로
input { 판: grid of { 벽 '#', 길 '.' } }
// Where <b>it</b> stands.
piece 말 = first(판.길)
def 앞(d) = 말 + d
move 걷기(d in orthogonal) as \"🙂{d}\" { require 앞(d) in 판.길
  말 = 앞(d) }
goal 말 == last(판.길) // count
";

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    text: String,
}

impl Editor {
    fn start() -> Editor {
        let mut server = Command::new(ENGINE).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Editor { replies: BufReader::new(server.stdout.take().unwrap()), server, text: String::new() }
    }

    fn open(text: &str) -> (Editor, Value) {
        let mut editor = Editor::start();
        editor.text = text.to_owned();
        let capabilities = json!({ "textDocument": { "hover": { "contentFormat": ["markdown", "plaintext"] } } });
        let reply = editor.ask("initialize", json!({ "capabilities": capabilities }));
        assert_eq!(reply["result"]["capabilities"]["hoverProvider"], true);
        editor.send(json!({ "method": "initialized", "params": {} }));
        let document = json!({ "uri": URI, "languageId": "puz", "version": 1, "text": text });
        editor.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        let diagnostics = editor.receive()["params"]["diagnostics"].take();
        (editor, diagnostics)
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_text(&message.to_string());
    }

    fn send_text(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(self.replies.read_line(&mut header).unwrap(), 0, "the server has ended");
        }
        let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.replies.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.receive()
    }

    /// Replaces the text, and gives the new diagnostics.
    fn edit(&mut self, text: String) -> Value {
        let params = json!({ "textDocument": { "uri": URI, "version": 2 }, "contentChanges": [{ "text": text }] });
        self.text = text;
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        self.receive()["params"]["diagnostics"].take()
    }

    /// The position just after the first `snippet`.
    fn after(&self, snippet: &str) -> Value {
        let before = &self.text[..self.text.find(snippet).unwrap() + snippet.len()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({ "line": before.matches('\n').count(), "character": column })
    }

    fn query(&mut self, what: &str, snippet: &str) -> Value {
        let params = json!({ "textDocument": { "uri": URI }, "position": self.after(snippet) });
        self.ask(&format!("textDocument/{what}"), params)["result"].take()
    }

    fn offers(&mut self, snippet: &str) -> Vec<String> {
        let items = self.query("completion", snippet);
        items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.server.wait().unwrap();
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn diagnostics_follow_the_typing_and_count_utf16_units() {
    let (mut editor, diagnostics) = Editor::open(SPEC);
    assert_eq!(diagnostics, json!([]));
    for line_end in ["\n", "\r\n"] {
        let found = editor.edit(SPEC.replace("in 판.길\n", "in 판.물\n").replace('\n', line_end));
        assert_eq!(
            (&found[0]["range"], &found[0]["severity"], &found[1]),
            (&range(5, 56, 57), &json!(1), &Value::Null)
        );
        assert!(found[0]["message"].as_str().unwrap().contains("hint: it has `.벽`, `.길`"), "{found}");
    }
    assert_eq!(editor.edit(format!("{SPEC}let 남음 = 1"))[0]["severity"], 2);
    editor.send(json!({ "method": "textDocument/didClose", "params": { "textDocument": { "uri": URI } } }));
    assert_eq!(editor.receive()["params"]["diagnostics"], json!([]));
}

#[test]
fn hover_and_definition_know_each_name() {
    let (mut editor, _) = Editor::open(SPEC);
    let mut hover = |snippet: &str| editor.query("hover", snippet)["contents"]["value"].take();
    assert_eq!(hover("goal 말"), "```puz\n말: cell\n```\n*state variable*\n\nWhere \\<b\\>it\\</b\\> stands.");
    assert_eq!(hover("require 앞"), "```puz\n앞(d: dir): cell\n```\n*def*");
    assert_eq!(hover("🙂{d"), "```puz\nd: dir\n```\n*chosen value*");
    assert_eq!(hover("first(판.길"), "```puz\n.길: region\n```");
    assert_eq!(hover("orthog"), "```puz\northogonal: list of dir\n```\nUp, down, left and right.");
    assert_eq!(hover("// cou"), Value::Null);
    assert_eq!(editor.query("definition", "in 판"), json!({ "uri": URI, "range": range(1, 8, 9) }));
    assert_eq!(editor.query("definition", "말 = 앞(d")["range"], range(5, 8, 9));
    assert_eq!(editor.query("definition", "last"), Value::Null);
}

#[test]
fn completion_works_in_a_line_that_is_half_written() {
    let (mut editor, _) = Editor::open(SPEC);
    for typed in ["require 판.", "require count(판."] {
        editor.edit(SPEC.replace("  말 = ", &format!("  {typed}\n  말 = ")));
        assert_eq!(editor.offers(typed)[..3], ["벽", "길", "cells"]);
    }
    editor.edit(SPEC.to_owned());
    let offered = editor.offers("  말 = ");
    assert_eq!(offered[..4], ["d", "앞", "말", "판"]);
    assert!(offered.contains(&"flood".to_owned()));
    assert_eq!(editor.offers("goal ")[0], "앞");
    assert!(editor.offers("\ngo").contains(&"goal".to_owned()));
    assert!(editor.offers("// Where").is_empty());
}

#[test]
fn formatting_is_that_of_the_command() {
    let (mut editor, _) = Editor::open(SPEC);
    let params = json!({ "textDocument": { "uri": URI }, "options": { "tabSize": 8, "insertSpaces": false } });
    let edits = editor.ask("textDocument/formatting", params.clone())["result"].take();
    let whole = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 8, "character": 0 } });
    assert_eq!(edits, json!([{ "range": whole, "newText": engine(&["fmt", "-"], SPEC).ok() }]));
    editor.edit("goal (".to_owned());
    assert_eq!(editor.ask("textDocument/formatting", params)["result"], Value::Null);
}

#[test]
fn it_outlives_every_keystroke_and_every_bad_request() {
    let (mut editor, _) = Editor::open("");
    for (end, _) in SPEC.char_indices() {
        assert!(editor.edit(SPEC[..end].to_owned()).is_array());
        assert!(editor.query("completion", &SPEC[..end]).is_array());
        editor.query("hover", &SPEC[..end]);
    }
    let far = json!({ "textDocument": { "uri": URI }, "position": { "line": 99, "character": 99 } });
    assert_eq!(editor.ask("textDocument/hover", far).get("result"), Some(&Value::Null));
    assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    editor.ask("shutdown", Value::Null);
    editor.send(json!({ "method": "exit" }));
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn the_textmate_grammar_names_every_keyword() {
    let colours: Value = serde_json::from_str(include_str!("../../grammar/puz.tmLanguage.json")).unwrap();
    let patterns = colours["repository"].to_string().replace("\\\\b", " ");
    let known: Vec<&str> = patterns.split(|c: char| !c.is_alphabetic()).collect();
    let rules = include_str!("../../grammar/puz.pest").lines().filter(|line| line.starts_with("kw_"));
    let keywords: Vec<&str> = rules.map(|line| line.split('"').nth(1).unwrap()).collect();
    assert!(keywords.contains(&"require"));
    assert_eq!(keywords.iter().find(|word| !known.contains(word)), None);
}

#[test]
fn an_editor_that_is_plain_or_careless_is_served() {
    let (mut editor, uri) = (Editor::start(), "file:///[draft] maze.puz");
    let place = json!({ "textDocument": { "uri": uri }, "position": { "line": 3, "character": 6 } });
    assert_eq!(editor.ask("textDocument/hover", place.clone())["error"]["code"], -32002);
    editor.ask("initialize", json!({ "capabilities": {} }));
    editor.send_text("{ not json");
    assert_eq!(editor.receive()["error"]["code"], -32700);
    let opened = json!({ "textDocument": { "uri": uri, "version": 1, "text": SPEC } });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": opened }).to_string();
    editor.send_text(&message.replace("stands", r"\ud800 \ud83d\ude42 \\ud800"));
    assert_eq!(editor.receive()["params"], json!({ "uri": uri, "diagnostics": [], "version": 1 }));
    let value = "말: cell\nstate variable\n\nWhere <b>it</b> \u{fffd} 🙂 \\ud800.";
    assert_eq!(
        editor.ask("textDocument/hover", place)["result"]["contents"],
        json!({ "kind": "plaintext", "value": value })
    );
}

#[test]
fn a_variant_is_followed_into_its_base() {
    let (mut editor, _) = Editor::open(SPEC);
    let uri = "file:///variant.puz";
    let opened = json!({ "uri": uri, "version": 1, "text": "puzzle v extends \"maze.puz\"\ngoal 말 in 판.벽\n" });
    editor.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": opened } }));
    assert_eq!(editor.receive()["params"]["diagnostics"], json!([]));
    let place = json!({ "textDocument": { "uri": uri }, "position": { "line": 1, "character": 5 } });
    let found = editor.ask("textDocument/definition", place)["result"].take();
    assert_eq!((&found["uri"], &found["range"]["start"]), (&json!(URI), &json!({ "line": 3, "character": 6 })));
    editor.edit(SPEC.replace("first(판.길)", "first(nothing)"));
    let mistake = editor.receive()["params"]["diagnostics"][0].take();
    assert!(mistake["message"].as_str().unwrap().contains("in /maze.puz, line 4"), "{mistake}");
}

#[test]
fn a_variant_is_checked_again_when_its_base_is_closed_however_the_editor_spells_files() {
    for prefix in ["file://", "file:", "file://localhost"] {
        let (mut editor, _) = Editor::open("");
        let [base, variant] = ["base", "variant"].map(|name| format!("{prefix}/not%20saved/{name}.puz"));
        let mut notify = |method: &str, document: Value, replies: usize| {
            editor.send(json!({ "method": format!("textDocument/{method}"), "params": { "textDocument": document } }));
            (0..replies).map(|_| editor.receive()["params"].take()).collect::<Vec<_>>().remove(replies - 1)
        };
        notify("didOpen", json!({ "uri": base, "version": 1, "text": SPEC }), 1);
        let opened =
            notify("didOpen", json!({ "uri": variant, "version": 7, "text": "puzzle v extends \"base.puz\"" }), 1);
        assert_eq!(opened["diagnostics"], json!([]), "{prefix}");
        let again = notify("didClose", json!({ "uri": base }), 2);
        assert_eq!([&again["uri"], &again["version"]], [&json!(variant), &json!(7)]);
        assert!(again["diagnostics"][0]["message"].as_str().unwrap().contains("base.puz"), "{again}");
    }
}
