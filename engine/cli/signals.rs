//! Signals, and how the process ends.

use super::{Status, progress, terminal};
use crate::limits::locked;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Once};

static INTERRUPT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static AT_WORK: AtomicUsize = AtomicUsize::new(0);
/// Whether the interrupt was a key, which a shell round the engine should hear of too.
static WAS_TYPED: AtomicBool = AtomicBool::new(false);
/// Whether the interrupt was SIGTERM, by which the process must then end.
static WAS_TERMINATED: AtomicBool = AtomicBool::new(false);
static LOOSE_ENDS: Mutex<LooseEnds> = Mutex::new(LooseEnds { process_groups: Vec::new(), restore_terminal: None });

/// What must be put right however the process ends.
pub struct LooseEnds {
    pub process_groups: Vec<u32>,
    pub restore_terminal: Option<fn()>,
}

/// While this is held, no signal that can be caught ends the process.
pub fn loose_ends() -> MutexGuard<'static, LooseEnds> {
    listen();
    locked(&LOOSE_ENDS)
}

/// The flag that Ctrl-C sets. A second Ctrl-C, or one while nothing is at work, ends the process.
pub fn interrupt() -> Arc<AtomicBool> {
    listen();
    INTERRUPT.clone()
}

fn listen() {
    static LISTENING: Once = Once::new();
    // Without handlers a signal still ends the process, only with no report.
    LISTENING.call_once(|| drop(system::listen()));
}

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

fn on_interrupt(was_typed: bool) {
    WAS_TYPED.fetch_or(was_typed, Relaxed);
    if INTERRUPT.swap(true, Relaxed) {
        exit(Status::Interrupted);
    }
    exit_if_idle();
}

/// Schedulers send SIGTERM some time before they kill, so work in hand is asked to stop and report. Says whether there is any.
#[cfg(unix)]
fn asks_work_to_stop() -> bool {
    let is_playing = locked(&LOOSE_ENDS).restore_terminal.is_some();
    !is_playing && !WAS_TERMINATED.swap(true, Relaxed) && !INTERRUPT.swap(true, Relaxed) && AT_WORK.load(Relaxed) > 0
}

/// Ctrl-C on a raw terminal is a key and no signal, so the engine sends the one that the terminal would have.
pub fn forward_typed_interrupt() {
    WAS_TYPED.store(true, Relaxed);
    system::interrupt_others();
}

/// Ends the process as interrupted, unless some work will do so with its own report.
pub fn exit_if_idle() {
    if AT_WORK.load(Relaxed) == 0 {
        exit_interrupted();
    }
}

pub fn exit_interrupted() -> ! {
    terminal::tell("stopped by an interrupt");
    exit(Status::Interrupted)
}

/// The guard keeps other threads from beginning anything more.
fn tidy_up() -> MutexGuard<'static, LooseEnds> {
    let ends = locked(&LOOSE_ENDS);
    ends.process_groups.iter().for_each(|&group| system::kill_group(group));
    ends.restore_terminal.iter().for_each(|restore| restore());
    progress::erase();
    ends
}

pub fn exit(status: Status) -> ! {
    let _tidied = tidy_up();
    if WAS_TERMINATED.load(Relaxed) {
        system::end_as_terminated();
    } else if status == Status::Interrupted && WAS_TYPED.load(Relaxed) {
        system::end_as_interrupted();
    }
    std::process::exit(status as i32)
}

#[cfg(unix)]
pub mod system {
    #![allow(unsafe_code)]

    use super::{Status, asks_work_to_stop, exit, on_interrupt, tidy_up};
    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ, c_int};
    use rustix::process::{self, Pid, Signal};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;
    use signal_hook::low_level::emulate_default_handler;

    /// As `nohup` and a shell's `&` ask.
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only writes the present one there.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }

    #[cfg(target_os = "linux")]
    fn was_typed(info: &libc::siginfo_t) -> bool {
        info.si_code == libc::SI_KERNEL
    }

    /// macOS names a sender even for a key, so every interrupt is taken for one.
    #[cfg(not(target_os = "linux"))]
    fn was_typed(_: &libc::siginfo_t) -> bool {
        true
    }

    pub fn listen() -> std::io::Result<()> {
        let caught = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal));
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(caught)?;
        let serve = move || {
            for info in signals.forever() {
                if info.si_signo == SIGINT {
                    on_interrupt(was_typed(&info));
                    continue;
                } else if info.si_signo == SIGTERM && asks_work_to_stop() && end_after_grace().is_ok() {
                    continue;
                }
                let tidied = tidy_up();
                if tidied.restore_terminal.is_none() {
                    let _ = emulate_default_handler(info.si_signo);
                }
                std::process::exit(Status::Interrupted as i32);
            }
        };
        std::thread::Builder::new().spawn(serve).map(drop)
    }

    /// Whoever sends SIGTERM expects an end, even of work that is slow to report.
    fn end_after_grace() -> std::io::Result<()> {
        const GRACE: std::time::Duration = std::time::Duration::from_secs(10);
        let wait = || {
            std::thread::sleep(GRACE);
            exit(Status::Interrupted)
        };
        std::thread::Builder::new().spawn(wait).map(drop)
    }

    /// With a handler, a write past `ulimit -f` fails like any other, and does not end the process.
    pub fn survive_file_size_limit() {
        let _ = signal_hook::flag::register(SIGXFSZ, Default::default());
    }

    /// Ends the process once its terminal is gone, since crossterm would read from that for ever.
    pub fn exit_on_hangup() -> std::io::Result<()> {
        use rustix::event::{PollFd, PollFlags, poll};
        let watch = || {
            let out = std::io::stdout();
            let mut watched = [PollFd::new(&out, PollFlags::empty())];
            while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
            if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
                exit(Status::Interrupted);
            }
        };
        std::thread::Builder::new().spawn(watch).map(drop)
    }

    pub fn kill_group(group: u32) {
        // It may have ended already.
        let _ = Pid::from_raw(group as i32).map(|group| process::kill_process_group(group, Signal::KILL));
    }

    pub fn interrupt_others() {
        if process::getpgrp() != process::getpid() {
            let _ = process::kill_current_process_group(Signal::INT);
        }
    }

    pub fn end_as_terminated() {
        let _ = emulate_default_handler(SIGTERM);
    }

    /// A shell leaves its loop only if its child dies of the signal, and then gives status 130 itself. The leader of a
    /// session has no shell round it.
    pub fn end_as_interrupted() {
        if process::getsid(None) != Ok(process::getpid()) {
            let _ = emulate_default_handler(SIGINT);
        }
    }
}

#[cfg(not(unix))]
pub mod system {
    pub fn listen() -> Result<(), ctrlc::Error> {
        ctrlc::set_handler(|| super::on_interrupt(true))
    }

    pub fn survive_file_size_limit() {}

    pub fn exit_on_hangup() -> std::io::Result<()> {
        Ok(())
    }

    pub fn kill_group(_: u32) {}

    pub fn interrupt_others() {}

    pub fn end_as_terminated() {}

    pub fn end_as_interrupted() {}
}
