//! What must hold for any bytes at all. The fuzz targets and the seeded tests of the suite both call these.

use puz::{Backend, Case, Error, Options, Outcome, Spec};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

/// The line between the spec and its input, in a case for `run`.
pub const DIVIDER: &str = "\n=====\n";

fn limited() -> Options {
    Options::new().threads(1).max_states(300).timeout(Duration::from_millis(200))
}

/// A spec is accepted, or refused with a message.
pub fn spec(bytes: &[u8]) {
    if let Err(error) = Spec::parse("damaged.puz", &String::from_utf8_lossy(bytes)) {
        assert!(error.to_string().starts_with("error: "), "{error}");
    }
}

/// The shipped specs, and some that use the input formats which those leave out.
pub fn readers(repository: &Path) -> Vec<Spec> {
    let entries = ["puzzles", "tests/fuzz/formats"].map(|folder| std::fs::read_dir(repository.join(folder)).unwrap());
    let mut paths: Vec<_> = entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "puz"));
    paths.sort();
    let parse = |path| Spec::parse("reader.puz", &std::fs::read_to_string(path).unwrap());
    paths.iter().map(|path| parse(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))).collect()
}

/// Hands out one byte at a time, as a slow pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(1).read(buffer)
    }
}

fn cases_in(spec: &Spec, input: impl Read + Send, strict: bool) -> Result<usize, Error> {
    spec.cases(input, &limited().strict(strict)).try_fold(0, |count, case| case.map(|_| count + 1))
}

/// The first line names a spec, and the rest is its input. That is read or refused with a place, and whether it is read
/// depends neither on its line ends nor on how its bytes arrive. What a strict reader accepts, any reader does.
pub fn input(readers: &[Spec], bytes: &[u8]) {
    let Some(end) = bytes.iter().position(|&byte| byte == b'\n') else { return };
    let Some(spec) = readers.iter().find(|spec| spec.name().as_bytes() == &bytes[..end]) else { return };
    let input = &bytes[end + 1..];
    let read = cases_in(spec, input, false);
    if let Err(error) = &read {
        let message = error.to_string();
        assert!(error.limit().is_some() || message.contains("-->") && message.contains("in case "), "{message}");
    }
    let must_agree = |other: Result<usize, Error>, how: &str| {
        if [&read, &other].iter().all(|result| result.as_ref().err().and_then(Error::limit).is_none()) {
            assert_eq!(read.as_ref().ok(), other.as_ref().ok(), "{how}: {read:?} and {other:?}");
        }
    };
    must_agree(cases_in(spec, Trickle(input), false), "a byte at a time");
    if let Ok(count) = cases_in(spec, input, true) {
        must_agree(Ok(count), "strictly");
    }
    if let Some(text) = std::str::from_utf8(input).ok().filter(|text| !text.contains(['\r', '\u{feff}'])) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        must_agree(cases_in(spec, &utf16[..], false), "as UTF-16 with CRLF");
    }
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Answer { output: String, cost: Option<u64>, labels: Vec<String> },
    Fault,
}

/// `None` if a limit stopped it.
fn verdict(case: Result<Case, Error>) -> Option<Verdict> {
    let answer = match case.and_then(|case| case.solve()) {
        Ok(answer) => answer,
        Err(error) => return error.limit().is_none().then_some(Verdict::Fault),
    };
    let solution = answer.solution();
    // A drawing may have a mistake of its own, but must not panic.
    drop(solution.map(|solution| solution.steps()));
    let labels = solution.iter().flat_map(|solution| solution.labels()).map(str::to_owned).collect();
    let cost = solution.map(|solution| solution.cost());
    let is_stopped = matches!(answer.outcome(), Outcome::Stopped(_));
    (!is_stopped).then(|| Verdict::Answer { output: answer.output().to_owned(), cost, labels })
}

/// A spec, the divider and an input: native code finds the interpreter's solution, or both find a mistake.
/// Says whether two answers were compared.
pub fn run(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let (spec, input) = text.split_once(DIVIDER).unwrap_or((&text, ""));
    let Ok(spec) = Spec::parse("damaged.puz", spec) else { return false };
    let on = |backend| verdict(spec.cases(input.as_bytes(), &limited().backend(backend)).next()?);
    let Some(reference) = on(Backend::Interpreter) else { return false };
    on(Backend::Native).is_some_and(|native| {
        assert_eq!(native, reference, "native code and the interpreter differ");
        reference != Verdict::Fault
    })
}
