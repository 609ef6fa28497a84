//! One line of progress on standard error, if that is a terminal, for work that has taken over a second.

use super::report::{bytes, grouped};
use super::terminal::is_screen;
use crate::limits::{Budget, locked};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
/// A run that has taken this long is told of the cause, if that is known.
const SLOW: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_millis(200);
const ERASE_LINE: &str = "\r\x1b[K";

static WATCHED: Mutex<BTreeMap<usize, Arc<Budget>>> = Mutex::new(BTreeMap::new());
static IS_DRAWN: AtomicBool = AtomicBool::new(false);

fn watched() -> MutexGuard<'static, BTreeMap<usize, Arc<Budget>>> {
    locked(&WATCHED)
}

/// Whether work that took so long was slow, with no terminal to say why as it went on.
pub fn was_slow_unseen(time: Duration) -> bool {
    time >= SLOW && !is_screen(&io::stderr())
}

/// The case is shown for as long as this lives.
pub struct Watch(usize);

pub fn watch(case: usize, budget: &Arc<Budget>) -> Option<Watch> {
    static IS_RUNNING: OnceLock<bool> = OnceLock::new();
    let is_running =
        *IS_RUNNING.get_or_init(|| is_screen(&io::stderr()) && std::thread::Builder::new().spawn(draw_forever).is_ok());
    is_running.then(|| {
        watched().insert(case, budget.clone());
        Watch(case)
    })
}

impl Drop for Watch {
    fn drop(&mut self) {
        watched().remove(&self.0);
        erase();
    }
}

fn draw_forever() {
    let (began, mut has_explained) = (Instant::now(), false);
    loop {
        std::thread::sleep(INTERVAL);
        if !has_explained
            && began.elapsed() >= SLOW
            && let Some(why) = watched().values().find_map(|budget| budget.slowness())
        {
            erase();
            has_explained = writeln!(io::stderr().lock(), "note: this is slow because {why}").is_ok();
        }
        if let Some((case, budget)) = watched().first_key_value().filter(|(_, budget)| budget.elapsed() >= DELAY) {
            let rate = (budget.states() as f64 / budget.elapsed().as_secs_f64()) as u64;
            let (depth, states, memory) =
                (budget.bound(), grouped(budget.states()), bytes(budget.limits.host.resident_bytes()));
            show(&format!("case {case}: depth {depth}, {states} states, {} a second, {memory}", grouped(rate)));
        }
    }
}

/// Replaces the progress line. Call it only if standard error is a terminal.
fn show(line: &str) {
    let columns = crossterm::terminal::size().map_or(80, |(columns, _)| usize::from(columns).max(20));
    IS_DRAWN.store(true, Relaxed);
    let _ = write!(io::stderr().lock(), "{ERASE_LINE}{}", line.chars().take(columns - 1).collect::<String>());
}

pub fn erase() {
    if IS_DRAWN.swap(false, Relaxed) {
        let _ = io::stderr().lock().write_all(ERASE_LINE.as_bytes());
    }
}

/// Progress that its caller words, for work that is not one case.
pub struct Ticker(Option<Cell<Instant>>);

impl Ticker {
    pub fn start() -> Ticker {
        Ticker(is_screen(&io::stderr()).then(|| Cell::new(Instant::now() + DELAY)))
    }

    pub fn tick(&self, line: impl FnOnce() -> String) {
        if let Some(due) = self.0.as_ref().filter(|due| due.get() <= Instant::now()) {
            due.set(Instant::now() + INTERVAL);
            show(&line());
        }
    }
}
