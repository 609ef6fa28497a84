//! Finds and opens specs and inputs, and rewrites files.

use super::flags::{Flags, Level};
use super::{Failure, report, signals, terminal};
use crate::lang::check;
use crate::lang::pddl::{self, Keeping};
use crate::lang::{Diagnostic, ErrorKind, Reader, Settings, Source, Spec, decode_all, reads_input};
use crate::limits::{Budget, Halt, Limits};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use crate::tools::spec_files::{base, decode_spec, source, spec_bytes, unreadable};

/// Spans are 32 bits, and no real file of moves comes near this.
const MAX_TEXT_BYTES: u64 = 1 << 28;
const MAX_LINKS: usize = 40;
const END_OF_INPUT: &str = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
const CHUNK: u64 = 1 << 20;
/// How many times a text is copied on the way to plain UTF-8 with plain line ends.
const DECODING_COPIES: usize = 4;

pub fn unwritable(path: &Path, error: io::Error) -> Diagnostic {
    error!("cannot write {}: {error}", path.display()).blaming(ErrorKind::File)
}

pub fn checked(spec: &Source, flags: &Flags) -> check::Report {
    let (report, amendments) = (check::check(spec, &base), flags.amendments());
    report
        .spec
        .as_ref()
        .filter(|_| !amendments.is_empty())
        .map(|spec| check::amended(spec, &amendments))
        .unwrap_or(report)
}

pub fn spec(spec: &Path, flags: &Flags) -> Result<Arc<Spec>, Failure> {
    spec_from(&source(spec)?, flags)
}

pub fn spec_from(source: &Source, flags: &Flags) -> Result<Arc<Spec>, Failure> {
    let spec = checked(source, flags).into_spec().map_err(Failure)?;
    spec.cautions.iter().for_each(terminal::diagnose);
    Ok(Arc::new(spec))
}

/// As `spec`, where a PDDL domain may stand for the spec and its problem for the input.
pub fn spec_of(level: &Level, flags: &Flags, keeping: Keeping) -> Result<Arc<Spec>, Failure> {
    let (source, limits) = (source(&level.spec)?, flags.options().limits);
    if !pddl::is_pddl(&source) {
        return spec_from(&source, flags);
    }
    let problem = read_text(level.input.as_deref().unwrap_or(Path::new("-")), &limits)?;
    match (pddl::spec(source, problem, keeping, &Budget::new(&limits)), flags.amendments()) {
        (Ok(spec), amendments) if amendments.is_empty() => Ok(Arc::new(spec)),
        (Ok(spec), amendments) => Err(Failure(check::amended(&spec, &amendments).diagnostics)),
        (Err(Halt::Fault(fault)), _) => Err(fault.into()),
        (Err(Halt::Limit(limit)), _) => {
            terminal::print("stopped\n");
            terminal::tell(&report::stopped_reading(1, limit, &flags.options()));
            signals::exit(report::status_of(limit))
        }
    }
}

/// A name for messages, and the bytes: of standard input if there is no path or it is `-`.
pub fn open(path: Option<&Path>, will_read: bool) -> Result<(String, Box<dyn Read + Send>), Diagnostic> {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => {
            Ok((path.display().to_string(), Box::new(File::open(path).map_err(|error| unreadable(path, error))?)))
        }
        None => {
            if will_read && io::stdin().is_terminal() {
                terminal::tell(&format!(
                    "waiting for input from the terminal: type it and end with {END_OF_INPUT}, or give a file"
                ));
            }
            Ok(("<stdin>".to_owned(), Box::new(io::stdin())))
        }
    }
}

pub fn reader(
    spec: &Arc<Spec>,
    input: Option<&Path>,
    settings: &Settings,
    limits: &Limits,
) -> Result<Reader<'static>, Diagnostic> {
    let (name, bytes) = open(input, reads_input(spec))?;
    Ok(Reader::new(spec, &name, bytes, settings, limits))
}

/// A whole file, or standard input for `-`, in any encoding that an input may have.
pub fn read_text(path: &Path, limits: &Limits) -> Result<Source, Diagnostic> {
    let ((name, mut file), mut bytes) = (open(Some(path), true)?, Vec::new());
    while (&mut file).take(CHUNK).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))? > 0 {
        if bytes.len() as u64 > MAX_TEXT_BYTES {
            return Err(error!("{name} is larger than {}", report::bytes(MAX_TEXT_BYTES)));
        } else if Budget::new(limits).room_for(DECODING_COPIES * bytes.len()).is_err() {
            let cap = report::bytes(limits.memory_cap());
            let error = error!("{name} is too large for the memory limit of {cap}");
            return Err(error.hint("raise --max-memory"));
        }
    }
    decode_all(&name, &bytes)
}

/// Where a write to this path lands, even if no file is there yet.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path = path.with_file_name(target);
    }
    Err(io::Error::other("its links lead in a circle"))
}

/// The file holds its old text or its new one at every moment. A link is followed, and permissions are kept.
pub fn write(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let written = match fs::metadata(path) {
        // A device or a pipe has no old text to lose.
        Ok(old) if !old.is_file() => fs::write(path, text),
        Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        old => through_links(path).and_then(|target| replace(&target, old.ok().map(|old| old.permissions()), text)),
    };
    written.map_err(|error| unwritable(path, error))
}

fn replace(target: &Path, permissions: Option<fs::Permissions>, text: &str) -> io::Result<()> {
    let _undisturbed = signals::loose_ends();
    let create = |draft: &Path| File::create_new(draft);
    let mut draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(target), create)?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(target).map(drop).map_err(io::Error::from)
}
