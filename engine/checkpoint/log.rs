//! One file of a checkpoint: a header, and then entries that are only ever appended.
//!
//! The header is `MAGIC`, `VERSION` and a fingerprint. An entry is the lengths of its head and its body, those two, and
//! a checksum that also covers the fingerprint and the entry's offset. Whatever follows the first bad entry is dropped.
//! So a write that is cut off loses only itself, and an entry is forced to disk only before what it replaces is deleted.

use super::{Checkpoint, EXTENSION, Fingerprint};
use crate::limits::{Halt, locked};
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAGIC: &[u8] = b"puz checkpoint ";
const VERSION: &[u8] = b"1\n";
const CHECKSUM_BYTES: usize = 16;
const MAX_HEAD_WORDS: u64 = 1 << 20;
/// Less than this waits in memory, so that a small search makes no file.
const BUFFERED: usize = 1 << 16;
/// About so many bytes are read or written at a time, which keeps them in the cache for their checksum.
const BLOCK: usize = 1 << 18;

pub struct Entry {
    pub head: Vec<u64>,
    body: Range<u64>,
}

pub struct Log {
    checkpoint: Arc<Checkpoint>,
    pub path: PathBuf,
    fingerprint: Fingerprint,
    file: Option<File>,
    /// The sound entries that the file had when it was opened.
    pub entries: Vec<Entry>,
    /// The bytes of the file that count, and those that are to follow them.
    length: u64,
    pending: Vec<u8>,
    has_failed: bool,
}

pub type Bytes<'b> = &'b mut dyn FnMut(&[u8]) -> Result<(), Halt>;

/// A file that was cut off as it was being made has only the beginning of `MAGIC`.
pub fn is_ours(path: &Path) -> bool {
    let mut first = Vec::new();
    fs::symlink_metadata(path).is_ok_and(|found| found.is_file())
        && File::open(path).and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut first)).is_ok()
        && MAGIC.starts_with(&first)
}

impl Log {
    pub fn open(checkpoint: &Arc<Checkpoint>, kind: &str, fingerprint: Fingerprint) -> Log {
        // This leaves all that reads and writes logs out of the playground's download.
        if !cfg!(hosted) {
            unreachable!("only a hosted build can open a checkpoint");
        }
        let (path, is_there) = place(checkpoint, &format!("{kind}-{}", fingerprint.short()));
        let (checkpoint, entries, pending) = (checkpoint.clone(), Vec::new(), Vec::new());
        let mut log = Log { checkpoint, path, fingerprint, file: None, entries, length: 0, pending, has_failed: false };
        if is_there && let Err(error) = log.scan() {
            let path = log.path.display().to_string();
            let message = format!("the checkpoint {path} is not whole: {error}. That part of the work is done again");
            log.checkpoint.warn_once(&path, message);
            log.truncate(log.entries.len());
        }
        log
    }

    fn header(&self) -> Vec<u8> {
        [MAGIC, VERSION, &self.fingerprint.0].concat()
    }

    fn checksum_at(&self, offset: u64) -> blake3::Hasher {
        let mut hasher = blake3::Hasher::new_keyed(&self.fingerprint.0);
        hasher.update(&offset.to_le_bytes());
        hasher
    }

    fn scan(&mut self) -> io::Result<()> {
        self.file = Some(File::options().read(true).write(true).open(&self.path)?);
        let (mut reader, mut header) = (BufReader::with_capacity(BLOCK, File::open(&self.path)?), self.header());
        let size = reader.get_ref().metadata()?.len();
        reader.read_exact(&mut header).map_err(cut_off)?;
        if header != self.header() {
            return Err(io::Error::other("its header is damaged, or is that of another version or another search"));
        }
        self.length = header.len() as u64;
        while self.length < size {
            let entry = self.read_entry(&mut reader).map_err(cut_off)?;
            self.length = entry.body.end + CHECKSUM_BYTES as u64;
            self.entries.push(entry);
        }
        Ok(())
    }

    fn read_entry(&self, reader: &mut BufReader<File>) -> io::Result<Entry> {
        let damaged = || io::Error::other(format!("it is damaged after byte {}", self.length));
        let (mut lengths, mut checksum) = ([0u64; 2], [0; CHECKSUM_BYTES]);
        reader.read_exact(bytemuck::cast_slice_mut(&mut lengths))?;
        let [head_words, body_bytes] = lengths;
        let mut head = vec![0u64; (head_words <= MAX_HEAD_WORDS).then_some(head_words as usize).ok_or_else(damaged)?];
        reader.read_exact(bytemuck::cast_slice_mut(&mut head))?;
        let mut hasher = self.checksum_at(self.length);
        hasher.update(bytemuck::cast_slice(&lengths)).update(bytemuck::cast_slice(&head));
        io::copy(&mut reader.by_ref().take(body_bytes), &mut hasher)?;
        reader.read_exact(&mut checksum)?;
        if !hasher.finalize().as_bytes().starts_with(&checksum) {
            return Err(damaged());
        }
        let start = self.length + 8 * (2 + head_words);
        Ok(Entry { head, body: start..start + body_bytes })
    }

    /// Passes an entry's body to `visit`, in pieces that are multiples of `unit` bytes.
    pub fn read(&self, entry: &Entry, unit: usize, visit: Bytes) -> Result<(), Halt> {
        let failure = |error: io::Error| error!("cannot read the checkpoint {}: {error}", self.path.display());
        let mut file = self.file.as_ref().expect("a log with entries has a file");
        let mut block = vec![0; BLOCK.next_multiple_of(unit).min((entry.body.end - entry.body.start) as usize)];
        file.seek(SeekFrom::Start(entry.body.start)).map_err(failure)?;
        for first in entry.body.clone().step_by(block.len().max(1)) {
            block.truncate((entry.body.end - first) as usize);
            file.read_exact(&mut block).map_err(failure)?;
            visit(&block)?;
        }
        Ok(())
    }

    /// `out` must be as long as the body.
    pub fn read_into(&self, entry: &Entry, mut out: &mut [u8]) -> Result<(), Halt> {
        self.read(entry, 1, &mut |bytes| {
            out.write_all(bytes).expect("the fingerprint fixes the body's length");
            Ok(())
        })
    }

    pub fn body(&self, entry: &Entry) -> Result<Vec<u8>, Halt> {
        let mut body = vec![0; (entry.body.end - entry.body.start) as usize];
        self.read_into(entry, &mut body).map(|()| body)
    }

    /// Keeps only so many of the entries that it was opened with.
    pub fn truncate(&mut self, entries: usize) {
        self.entries.truncate(entries);
        self.length = self.entries.last().map_or(0, |last| last.body.end + CHECKSUM_BYTES as u64);
        if let Some(Err(error)) = self.file.as_ref().map(|file| file.set_len(self.length)) {
            self.fail(error);
        }
    }

    /// Appends an entry, and says whether it has reached the file.
    pub fn write(&mut self, head: &[u64], body: &[u8]) -> bool {
        let appended = self.append(head, body.len(), |put| body.chunks(BLOCK).try_for_each(put));
        self.flush();
        appended.is_ok() && !self.has_failed
    }

    /// Forces all that is written to disk, with the file's name, and says whether it is there.
    pub fn sync(&mut self) -> bool {
        self.flush();
        // Windows cannot open a folder, and some file systems cannot sync one.
        let sync_folder = || drop(File::open(&self.checkpoint.folder).and_then(|folder| folder.sync_all()));
        match self.file.as_ref().map(File::sync_all) {
            Some(Err(error)) => self.fail(error),
            _ => sync_folder(),
        }
        !self.has_failed
    }

    /// Appends an entry whose body `fill` gives in pieces, `bytes` in all. It may wait in memory until `flush`.
    pub fn append(
        &mut self,
        head: &[u64],
        bytes: usize,
        fill: impl FnOnce(Bytes) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        if self.has_failed {
            return Ok(());
        } else if self.length == 0 && self.pending.is_empty() {
            self.pending = self.header();
        }
        let mut hasher = self.checksum_at(self.length + self.pending.len() as u64);
        let mut put = |bytes: &[u8]| {
            hasher.update(bytes);
            self.put(bytes);
            Ok(())
        };
        put(bytemuck::cast_slice(&[&[head.len() as u64, bytes as u64], head].concat()))?;
        fill(&mut put).inspect_err(|_| self.has_failed = true)?;
        self.put(&hasher.finalize().as_bytes()[..CHECKSUM_BYTES]);
        if bytes >= BUFFERED || self.length > 0 {
            self.flush();
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) {
        if self.pending.len() + bytes.len() < BUFFERED {
            return self.pending.extend_from_slice(bytes);
        }
        self.flush();
        self.write_out(bytes);
    }

    pub fn flush(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        self.write_out(&pending);
    }

    fn write_out(&mut self, bytes: &[u8]) {
        if self.has_failed || bytes.is_empty() {
            return;
        }
        let offset = self.length;
        match self.made_file().and_then(|file| file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes))) {
            Ok(()) => self.length += bytes.len() as u64,
            Err(error) => self.fail(error),
        }
    }

    fn made_file(&mut self) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(|| File::create_new(&self.path), Ok)?;
        if self.length == 0 {
            locked(&self.checkpoint.names)
                .extend(self.path.file_name().map(|name| name.to_string_lossy().into_owned()));
        }
        Ok(self.file.insert(file))
    }

    fn fail(&mut self, error: io::Error) {
        self.has_failed = true;
        let message = format!("cannot write the checkpoint {}: {error}", self.path.display());
        self.checkpoint.warn_once("writing", format!("{message}. The run goes on, but may keep no more of its work"));
    }
}

/// The path for a log, and whether it is there already. A file that is not known to be ours keeps its name.
fn place(checkpoint: &Checkpoint, stem: &str) -> (PathBuf, bool) {
    let mut name = format!("{stem}{EXTENSION}");
    loop {
        let (path, is_there) = (checkpoint.folder.join(&name), locked(&checkpoint.names).contains(&name));
        if !is_there || is_ours(&path) {
            return (path, is_there);
        }
        let what = "is damaged, or was not written by the engine, so it is left alone and not used";
        checkpoint.warn_once(&name, format!("the checkpoint {} {what}", path.display()));
        name.insert(name.len() - EXTENSION.len(), '+');
    }
}

fn cut_off(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { io::Error::other("it is cut off or damaged") } else { error }
}
