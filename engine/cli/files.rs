//! Finds and opens specs and inputs.

use super::shipped::{SHIPPED, shipped};
use super::{Failure, terminal};
use crate::check::{self, model::Model};
use crate::input::{Reader, Settings, reads_input};
use crate::limits::Limits;
use crate::source::{Diagnostic, Source, decode_all, nearest};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::Arc;

/// More than this is not read of a spec, which the checker would refuse anyway.
const MAX_SPEC_BYTES: u64 = 4 << 20;

pub fn unreadable(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display()))
}

/// The file at this path or, if there is none, the shipped puzzle of this name.
pub fn source(spec: &Path) -> Result<Source, Diagnostic> {
    let (name, mut bytes) = (spec.to_string_lossy(), Vec::new());
    if let (Some(puzzle), false) = (shipped(&name), spec.is_file()) {
        return Ok(Source::new(&format!("{name}.puz"), puzzle.spec));
    }
    File::open(spec).and_then(|file| file.take(MAX_SPEC_BYTES).read_to_end(&mut bytes)).map_err(|error| {
        let stem = spec.file_stem().unwrap_or_default().to_string_lossy();
        match nearest(&stem, SHIPPED.iter().map(|puzzle| puzzle.name)) {
            _ if spec.with_extension("puz").is_file() => {
                unreadable(spec, error).hint(format!("did you mean {name}.puz?"))
            }
            Some(meant) => unreadable(spec, error).hint(format!("for the shipped puzzle, write `{meant}`")),
            None => unreadable(spec, error).hint("give a .puz file, or one of the names that `engine list` prints"),
        }
    })?;
    if bytes.len() as u64 == MAX_SPEC_BYTES {
        return Err(
            Diagnostic::error(format!("{name} is too large to be a spec")).hint("the spec comes first, then the input")
        );
    }
    decode_all(&name, &bytes)
}

pub fn model(spec: &Path) -> Result<Arc<Model>, Failure> {
    check::load(&source(spec)?).map(Arc::new).map_err(Failure)
}

/// A name for messages, and the bytes: of standard input if there is no path or it is `-`.
pub fn open(path: Option<&Path>, will_read: bool) -> Result<(String, Box<dyn Read + Send>), Diagnostic> {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => {
            Ok((path.display().to_string(), Box::new(File::open(path).map_err(|error| unreadable(path, error))?)))
        }
        None => {
            if will_read && io::stdin().is_terminal() {
                terminal::tell("waiting for input from the terminal: type it and end with Ctrl-D, or give a file");
            }
            Ok(("<stdin>".to_owned(), Box::new(io::stdin())))
        }
    }
}

pub fn reader(
    model: &Arc<Model>,
    input: Option<&Path>,
    settings: &Settings,
    limits: &Limits,
) -> Result<Reader<'static>, Diagnostic> {
    let (name, bytes) = open(input, reads_input(model))?;
    Ok(Reader::new(model, &name, bytes, settings, limits))
}
