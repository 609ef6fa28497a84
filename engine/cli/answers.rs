//! The cases that a checkpoint has the answers to, as they were printed. Later builds must go on reading these.

use super::batch::Printed;
use super::{Status, terminal};
use crate::checkpoint::{CaseCheckpoint, Fingerprint, Log};
use crate::lang::{Case, Diagnostic, Value};
use crate::limits::locked;
use crate::solve::Solver;
use serde_json::{Value as Json, json};
use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::sync::Mutex;

const KIND: &str = "answers";

/// What a case prints, and what the summary keeps of it.
type Answer = (Printed, Value);

pub struct Answers {
    /// The head of an entry is a case's number and its fingerprint.
    log: Mutex<Log>,
    by_number: HashMap<u64, Vec<usize>>,
}

impl Answers {
    /// `form` stands for the command, and its flags that decide what is printed.
    pub fn open(solver: &Solver, form: &str) -> Option<Answers> {
        let checkpoint = solver.options.checkpoint.as_ref()?;
        let screen = [io::stdout().is_terminal(), terminal::wants_color(&io::stdout())].map(u8::from);
        let (spec, choices) = (solver.spec_fingerprint(), solver.options.choices());
        let fingerprint = Fingerprint::lasting([&spec.0, choices.as_bytes(), form.as_bytes(), &screen]);
        checkpoint.note_strangers(KIND, &format!("{KIND}-{}", fingerprint.short()));
        let (log, mut by_number) = (Log::open(checkpoint, KIND, fingerprint), HashMap::<_, Vec<_>>::new());
        log.entries.iter().enumerate().for_each(|(at, entry)| by_number.entry(entry.head[0]).or_default().push(at));
        Some(Answers { log: Mutex::new(log), by_number })
    }

    pub fn recalled_or(
        &self,
        solver: &Solver,
        case: &Case,
        work: impl FnOnce() -> Result<Answer, Diagnostic>,
    ) -> Result<Answer, Diagnostic> {
        let Some(kept) = solver.checkpoint(case)? else { return work() };
        let head = [&[case.number as u64][..], &kept.fingerprint.words()].concat();
        let recalled = self.recalled(&head, &kept).filter(|_| case.stopped.is_none());
        // Processes pass over a case only if all have its answer.
        let own = [u64::from(recalled.is_some())];
        let have_all = solver.options.peers.iter().flat_map(|peers| peers.gather(&own)).all(|theirs| theirs == [1]);
        if let Some(answer) = recalled.filter(|_| have_all) {
            return Ok(answer);
        }
        let (printed, entry) = work()?;
        if let (Status::Answered, Some(entry)) = (printed.status, written(&entry)) {
            let body = json!([printed.results, printed.notes, entry]).to_string();
            let mut log = locked(&self.log);
            if log.write(&head, body.as_bytes()) && kept.has_work() && log.sync() {
                kept.discard();
            }
        }
        Ok((printed, entry))
    }

    fn recalled(&self, head: &[u64], kept: &CaseCheckpoint) -> Option<Answer> {
        let log = locked(&self.log);
        let mut entries = self.by_number.get(&head[0])?.iter().map(|&at| &log.entries[at]);
        let Some(entry) = entries.find(|entry| entry.head == head) else {
            kept.checkpoint.note_stranger(&log.path);
            return None;
        };
        let (results, notes, entry): (_, _, Json) = serde_json::from_slice(&log.body(entry).ok()?).ok()?;
        Some((Printed { results, notes, status: Status::Answered }, read(&entry)?))
    }
}

/// `None` for a value that means nothing without its board or its enum. Such a case is solved again.
fn written(value: &Value) -> Option<Json> {
    let all = |items: &[Value]| items.iter().map(written).collect::<Option<Vec<Json>>>();
    Some(match value {
        Value::None => Json::Null,
        Value::Bool(truth) => json!(truth),
        Value::Int(number) => json!(number),
        Value::Text(text) => json!(**text),
        Value::List(items) => json!(all(items)?),
        Value::Record(fields) => json!({ "fields": all(fields)? }),
        _ => return None,
    })
}

fn read(json: &Json) -> Option<Value> {
    let all = |items: &[Json]| items.iter().map(read).collect::<Option<Vec<Value>>>();
    Some(match json {
        Json::Null => Value::None,
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => Value::Int(number.as_i64()?),
        Json::String(text) => Value::text(text),
        Json::Array(items) => Value::list(all(items)?),
        Json::Object(record) => Value::record(all(record.get("fields")?.as_array()?)?),
    })
}
