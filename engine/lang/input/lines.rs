//! Cuts a stream of bytes into lines, whatever its encoding and line ends.
//!
//! It reads no further than the line asked for, so a case can be answered before the next is typed.

use crate::lang::source::{Encoding, decode_utf16};
use crate::limits::{Budget, Limit};
use std::io::{self, Read};
use std::time::{Duration, Instant};

const CHUNK: usize = 1 << 16;
pub const MAX_LINE_BYTES: usize = 1 << 26;

pub enum Unread {
    Failed(io::Error),
    Limit(Limit),
}

pub struct Lines<'r> {
    reader: Box<dyn Read + Send + 'r>,
    encoding: Option<Encoding>,
    /// Bytes that are not decoded yet.
    raw: Vec<u8>,
    decoded: Vec<u8>,
    taken: usize,
    ended: bool,
    after_return: bool,
    /// The first way in which the bytes were not plain UTF-8 lines, for a strict reader to refuse.
    pub oddity: Option<&'static str>,
    /// The time spent waiting for bytes, in all.
    pub waited: Duration,
}

/// How many more bytes belong to a line end that began with a carriage return.
fn line_end_left(rest: &[u8]) -> usize {
    match rest {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        _ => 0,
    }
}

impl<'r> Lines<'r> {
    pub fn new(reader: Box<dyn Read + Send + 'r>) -> Lines<'r> {
        Lines {
            reader,
            encoding: None,
            raw: Vec::new(),
            decoded: Vec::new(),
            taken: 0,
            ended: false,
            after_return: false,
            oddity: None,
            waited: Duration::ZERO,
        }
    }

    /// The next line without its end. One with a zero byte, or that is too long, is cut short there.
    pub fn next(&mut self, budget: &dyn Fn() -> Budget) -> Result<Option<&[u8]>, Unread> {
        let mut searched = 0;
        let length = loop {
            if self.after_return {
                // Converting line ends twice makes CR CR LF, which is still one end.
                match &self.decoded[self.taken..] {
                    [] | [b'\r'] if !self.ended => {
                        self.fill().map_err(Unread::Failed)?;
                        continue;
                    }
                    rest => self.taken += line_end_left(rest),
                }
                self.after_return = false;
            }
            let rest = &self.decoded[self.taken..];
            match memchr::memchr3(b'\n', b'\r', 0, &rest[searched..]).map(|found| searched + found) {
                Some(length) => break length + usize::from(rest[length] == 0),
                None if self.ended || rest.len() > MAX_LINE_BYTES => return Ok(self.last()),
                None => searched = rest.len(),
            }
            // The caller copies the line.
            budget().room_for(searched).map_err(Unread::Limit)?;
            self.fill().map_err(Unread::Failed)?;
        };
        let start = self.taken;
        self.after_return = self.decoded.get(start + length) == Some(&b'\r');
        self.taken = (start + length + 1).min(self.decoded.len());
        if self.after_return {
            self.oddity.get_or_insert("a carriage return at the end of the line");
        }
        let line = &self.decoded[start..start + length];
        if line.ends_with(&[0x1a]) {
            self.oddity.get_or_insert("a Ctrl-Z");
        }
        Ok(Some(line.strip_suffix(&[0x1a]).unwrap_or(line)))
    }

    /// What has arrived after the last line that was taken.
    pub fn arrived(&self) -> &[u8] {
        let rest = &self.decoded[self.taken..];
        &rest[if self.after_return { line_end_left(rest) } else { 0 }..]
    }

    fn last(&mut self) -> Option<&[u8]> {
        let start = std::mem::replace(&mut self.taken, self.decoded.len());
        let line = &self.decoded[start..];
        if !line.is_empty() {
            self.oddity.get_or_insert(if line.ends_with(&[0x1a]) {
                "a Ctrl-Z"
            } else {
                "no newline after the last line"
            });
        }
        (!line.is_empty()).then(|| line.strip_suffix(&[0x1a]).unwrap_or(line))
    }

    fn fill(&mut self) -> io::Result<()> {
        self.decoded.drain(..std::mem::take(&mut self.taken));
        let target = if self.encoding == Some(Encoding::Utf8) { &mut self.decoded } else { &mut self.raw };
        let filled = target.len();
        target.resize(filled + CHUNK, 0);
        let began = Instant::now();
        let read = loop {
            match self.reader.read(&mut target[filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result,
            }
        };
        self.waited += began.elapsed();
        target.truncate(filled + read.as_ref().map_or(0, |&count| count));
        self.ended = read? == 0;
        if self.encoding.is_none() {
            if self.raw.len() < 3 && !self.ended && !self.raw.is_ascii() {
                return Ok(());
            }
            let (encoding, mark) = Encoding::sniff(&self.raw);
            self.encoding = Some(encoding);
            self.oddity = (mark > 0).then_some("a byte order mark");
            self.raw.drain(..mark);
        }
        if let Some(Encoding::Utf16 { big_endian }) = self.encoding {
            self.raw.drain(..decode_utf16(&self.raw, big_endian, &mut self.decoded));
            if self.ended && !self.raw.is_empty() {
                self.decoded.push(if self.raw == [0x1a] { 0x1a } else { 0xff });
            }
        } else {
            self.decoded.append(&mut self.raw);
        }
        Ok(())
    }
}
