//! `engine fmt`.

use super::{Ended, Failure, Status, conclude, files, terminal};
use crate::source::{Diagnostic, decode_all, printable};
use crate::syntax;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Four times the size of the largest spec, which is room for it in any encoding.
const MAX_BYTES: u64 = 4 << 20;

/// Lay specs out in the one standard way
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine fmt --check puzzles/log.puz")]
pub struct Fmt {
    /// The .puz files to rewrite; `-` reads standard input and prints the result
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and exit 1 if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(super) fn execute(self) -> Ended {
        Ok(self.specs.iter().map(|path| conclude(self.format(path))).fold(Status::Answered, Status::max))
    }

    fn format(&self, path: &Path) -> Ended {
        let ((name, stream), mut bytes) = (files::open(Some(path), true)?, Vec::new());
        stream.take(MAX_BYTES).read_to_end(&mut bytes).map_err(|error| files::unreadable(path, error))?;
        if bytes.len() as u64 == MAX_BYTES {
            return Err(Diagnostic::error(format!("{name} is larger than a spec may be")).into());
        }
        let source = decode_all(&name, &bytes)?;
        let formatted = syntax::format(&source).map_err(Failure)?;
        let differs = formatted != source.text;
        if self.check && differs {
            terminal::print(&format!("{}\n", printable(&name)));
            return Ok(Status::Differs);
        } else if !self.check && path == Path::new("-") {
            terminal::print(&terminal::guarded(&formatted));
        } else if differs {
            let line_end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
            let _at_work = (terminal::interrupt(), terminal::AtWork::begin());
            replace(path, &formatted.replace('\n', line_end)).map_err(|error| {
                Diagnostic::error(format!("cannot write {name}: {error}")).note("it is left as it was")
            })?;
        }
        Ok(match terminal::interrupt().load(std::sync::atomic::Ordering::Relaxed) {
            true => terminal::exit(Status::Interrupted),
            false => Status::Answered,
        })
    }
}

/// The file holds its old text or its new one at every moment. A link is followed, and permissions are kept.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let metadata = fs::metadata(&path)?;
    if !metadata.is_file() || metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only, or not a plain file"));
    }
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(text.as_bytes())?;
    let file: &File = draft.as_file();
    file.set_permissions(metadata.permissions())?;
    file.sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
