//! Standard output and error, colour, and Ctrl-C.

use super::Status;
use crate::lang::{Color, Diagnostic, printable};
use crate::solve::replay::Drawing;
use crossterm::style::{Color as Ansi, Stylize};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};

/// Writes results at once. If nobody reads them any more, the process ends quietly.
pub fn print(text: &str) {
    super::progress::erase();
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => exit(Status::Answered),
        Err(error) => {
            diagnose(&error!("cannot write the output: {error}"));
            exit(Status::Refused)
        }
    }
}

/// Writes a line to standard error.
pub fn tell(line: &str) {
    super::progress::erase();
    // If standard error is closed there is nowhere left to say so.
    let _ = writeln!(io::stderr().lock(), "{line}");
}

/// For standard error.
pub fn rendered(diagnostic: &Diagnostic) -> String {
    diagnostic.render(wants_color(&io::stderr()))
}

pub fn diagnose(diagnostic: &Diagnostic) {
    tell(&rendered(diagnostic));
}

pub fn exit(status: Status) -> ! {
    super::progress::erase();
    std::process::exit(status as i32)
}

pub fn wants_color(stream: &impl IsTerminal) -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) && stream.is_terminal()
}

/// A spec's output or labels: exact in a file or a pipe, and with control characters spelled out on a terminal.
pub fn guarded(text: &str) -> std::borrow::Cow<'_, str> {
    static IS_TERMINAL: OnceLock<bool> = OnceLock::new();
    if *IS_TERMINAL.get_or_init(|| io::stdout().is_terminal()) { printable(text) } else { text.into() }
}

pub fn picture(drawing: &Drawing, in_color: bool) -> String {
    drawing.styled(&|symbol, shape| match shape.color.filter(|_| in_color) {
        Some(color) => symbol.with(ansi(color)).to_string(),
        None => symbol.to_owned(),
    })
}

pub fn ansi(color: Color) -> Ansi {
    Ansi::AnsiValue(match color {
        Color::Red => 196,
        Color::Orange => 208,
        Color::Yellow => 178,
        Color::Green => 34,
        Color::Cyan => 37,
        Color::Blue => 33,
        Color::Purple => 135,
        Color::Pink => 205,
        Color::Brown => 130,
        Color::Gray => 244,
    })
}

static AT_WORK: AtomicUsize = AtomicUsize::new(0);

/// While one of these lives, Ctrl-C sets the interrupt flag and leaves the ending to its holder.
pub struct AtWork(());

impl AtWork {
    pub fn begin() -> AtWork {
        AT_WORK.fetch_add(1, Relaxed);
        AtWork(())
    }
}

impl Drop for AtWork {
    fn drop(&mut self) {
        AT_WORK.fetch_sub(1, Relaxed);
    }
}

/// Ends the process as interrupted, unless some work will do so with its own report.
pub fn exit_if_idle() {
    if AT_WORK.load(Relaxed) == 0 {
        exit_interrupted();
    }
}

pub fn exit_interrupted() -> ! {
    tell("stopped by an interrupt");
    exit(Status::Interrupted)
}

/// The flag that Ctrl-C sets. A second Ctrl-C, or one while nothing is at work, ends the process.
pub fn interrupt() -> Arc<AtomicBool> {
    static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    let install = || {
        let flag = Arc::new(AtomicBool::new(false));
        let raised = flag.clone();
        // Without a handler Ctrl-C still ends the process, only with no report.
        let _ = ctrlc::set_handler(move || {
            if raised.swap(true, Relaxed) {
                exit(Status::Interrupted);
            }
            exit_if_idle();
        });
        flag
    };
    FLAG.get_or_init(install).clone()
}
