//! Signals, limits and files, as a shell meets them.

use crate::harness::{ENGINE, Ran, engine_in, heed_interrupts, root};
use portable_pty::{CommandBuilder, native_pty_system};
use std::fs::{read_dir, read_to_string, write};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const LEVEL: &str = "3\nBBB\n000\nEEE\n";
/// This prints a line, and then searches for longer than any test.
const ENDLESS: &str = "printf '0\\n1\\n' | $E run endless.puz";
const ENDLESS_SPEC: &str = "puzzle endless\ninput each case { far: 0..=1 }\nstate n: 0..1 << 50 = 0\n\
    move on { n += 1 }\ngoal n == far << 49\n";

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("level.in"), LEVEL).unwrap();
    write(folder.path().join("endless.puz"), ENDLESS_SPEC).unwrap();
    folder
}

/// Runs a script in which `$E` is the engine.
fn shell(folder: &Path, script: &str) -> Ran {
    heed_interrupts();
    let output = Command::new("bash").args(["-c", script]).env("E", ENGINE).current_dir(folder).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { stdout: text(&output.stdout), stderr: text(&output.stderr), status: output.status.code().unwrap_or(-1) }
}

/// Runs a script on a terminal, types keys once a line holds `cue`, and gives all that is shown after that.
fn on_terminal(folder: &Path, script: &str, cue: &str, keys: &str) -> String {
    let pair = native_pty_system().openpty(Default::default()).unwrap();
    let mut command = CommandBuilder::new("bash");
    command.args(["-c", script]);
    command.cwd(folder);
    [("E", ENGINE), ("TERM", "xterm"), ("NO_COLOR", "")].iter().for_each(|(name, value)| command.env(name, value));
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let (mut screen, mut shown) = (BufReader::new(pair.master.try_clone_reader().unwrap()), Vec::new());
    while !String::from_utf8_lossy(&shown).contains(cue) {
        assert_ne!(screen.read_until(*cue.as_bytes().last().unwrap(), &mut shown).unwrap(), 0);
    }
    let mut keyboard = pair.master.take_writer().unwrap();
    keyboard.write_all(keys.as_bytes()).unwrap();
    let rest = screen.lines().map_while(Result::ok).collect::<Vec<_>>().join("\n");
    child.wait().unwrap();
    rest
}

#[track_caller]
fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "never: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn has_ended(pid_file: &Path) -> bool {
    let stat = read_to_string(format!("/proc/{}/stat", read_to_string(pid_file).unwrap().trim()));
    stat.is_err() || stat.is_ok_and(|stat| stat.contains(") Z "))
}

#[test]
fn ctrl_c_at_a_terminal_stops_a_shell_loop() {
    let folder = folder();
    let shown = on_terminal(folder.path(), &format!("for n in 1; do {ENDLESS}; done; echo after"), "0\r", "\x03");
    assert!(shown.contains("interrupt") && !shown.contains("after\n") && !shown.ends_with("after"), "{shown}");
    let shown = on_terminal(folder.path(), "for n in 1; do $E play log level.in; done; echo onward", "q quit", "\x03");
    assert!(!shown.contains("onward"), "{shown}");
}

#[test]
fn an_ignored_interrupt_stays_ignored() {
    let script = format!(
        "trap '' INT; {ENDLESS} --timeout 1s > out & until [ -s out ]; do sleep 0.01; done; kill -INT $!; wait $!"
    );
    let ran = shell(folder().path(), &script);
    assert!(ran.status == 3 && ran.stderr.contains("time limit"), "{ran:?}");
}

#[test]
fn a_write_that_fails_keeps_the_old_file_and_leaves_no_other() {
    let folder = folder();
    let ran = shell(folder.path(), "echo old > page.html; ulimit -f 4; $E view log level.in -o page.html");
    assert!(ran.refused().contains("cannot write page.html: File too large"));
    assert_eq!(read_to_string(folder.path().join("page.html")).unwrap(), "old\n");
    assert_eq!(read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn view_spares_its_level_and_takes_a_dash_for_standard_output() {
    let folder = folder();
    for script in ["$E view log -o level.in < level.in", "ln level.in twin; $E view log level.in -o twin"] {
        assert!(shell(folder.path(), script).refused().contains("would overwrite"));
    }
    assert_eq!(read_to_string(folder.path().join("level.in")).unwrap(), LEVEL);
    for target in ["-", "/dev/stdout"] {
        assert!(shell(folder.path(), &format!("$E view log level.in -o {target}")).ok().contains("</html>"));
    }
    assert!(!folder.path().join("-").exists());
}

#[test]
fn view_replaces_only_a_page() {
    let folder = folder();
    let setup = "$E new base --from log && echo 'puzzle v extends \"base.puz\"' > v.puz && ln base.puz base.html";
    shell(folder.path(), &format!("{setup} && cp level.in other.in && ln -s other.in link.html")).ok();
    let snapshot = read_dir(folder.path().join("base")).unwrap().map(|entry| entry.unwrap().path());
    let snapshot = snapshot.filter(|path| path.extension().is_some_and(|own| own == "snap")).min().unwrap();
    for target in ["base.puz", "base.html", "v.puz", "endless.puz", "other.in", "link.html", snapshot.to_str().unwrap()]
    {
        let before = read_to_string(folder.path().join(target)).unwrap();
        let error = shell(folder.path(), &format!("$E view v.puz level.in -o {target}")).refused();
        assert!(error.contains("would overwrite"), "{error}");
        assert_eq!(read_to_string(folder.path().join(target)).unwrap(), before);
    }
    shell(folder.path(), "$E view log level.in -o page && $E view v.puz level.in -o page").ok();
}

#[test]
fn sigterm_gives_the_best_so_far_and_then_ends_the_process() {
    let folder = folder();
    let tiles = "5 5\n14 5 9 2 18 8 23 19 12 17 15 0 10 20 4 6 11 21 1 7 24 3 16 22 13\n";
    let sorted: Vec<String> = (0..25).map(|tile| tile.to_string()).collect();
    write(folder.path().join("tiles.in"), format!("{tiles}{}\n", sorted.join(" "))).unwrap();
    let script = "$E run tiles tiles.in --anytime --checkpoint kept & \
        until ls kept/*solution* >/dev/null 2>&1 && [ $(cat kept/*solution* | wc -c) -gt 200 ]; do kill -0 $! || exit; sleep 0.02; done; \
        kill -TERM $!; wait $!";
    let ran = shell(folder.path(), script);
    assert!(ran.status == 143 && ran.stderr.contains("is not proved least"), "{ran:?}");
    assert!(ran.stdout.trim().parse::<u64>().is_ok_and(|cost| cost > 50), "{ran:?}");
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    let folder = tempfile::tempdir().unwrap();
    for signal in ["TERM", "HUP", "TERM", "HUP"] {
        let script = format!(
            "for n in $(seq 100 400); do echo 'puzzle  p' > $n.puz; done; $E fmt *.puz & \
             until [ \"$(cat 100.puz)\" = 'puzzle p' ]; do :; done; kill -{signal} $!; wait; ls -A | grep -v '^[0-9]*.puz$'"
        );
        assert_eq!(shell(folder.path(), &script).stdout, "");
    }
}

#[test]
fn fmt_finds_line_ends_in_text_and_not_in_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let bytes: Vec<u8> = "\u{feff}puzzle  不\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    write(folder.path().join("a.puz"), bytes).unwrap();
    engine_in(folder.path(), &["fmt", "a.puz"], "").ok();
    assert_eq!(read_to_string(folder.path().join("a.puz")).unwrap(), "puzzle 不\n");
}

#[test]
fn a_closed_pipe_keeps_the_verdict_of_a_comparison() {
    let folder = folder();
    shell(folder.path(), "$E new maze && rm maze/first.snap && echo 'puzzle  p' > ugly.puz && echo U > moves").ok();
    for command in ["test maze", "verify log level.in moves", "stress log level.in -- true", "fmt --check ugly.puz"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Command::new(ENGINE).args(command.split(' ')).current_dir(&folder).stdout(writer).output().unwrap();
        assert_eq!(ran.status.code(), Some(1), "{command}");
    }
}

#[test]
fn stress_ends_its_grandchildren_on_any_signal() {
    for signal in ["TERM", "HUP", "INT"] {
        let folder = folder();
        let script = format!(
            "set -m; $E stress log level.in --threads 1 --timeout 5m -- sh -c 'sleep 300 & echo $! > pid; wait' & \
             until [ -s pid ]; do sleep 0.01; done; kill -{signal} $!; wait $!"
        );
        let ran = shell(folder.path(), &script);
        wait_until(signal, || has_ended(&folder.path().join("pid")));
        assert_eq!(ran.stderr.contains("stopped by an interrupt"), signal != "HUP", "{ran:?}");
    }
}

#[test]
fn stress_keeps_to_the_limits_of_the_judge() {
    let folder = folder();
    write(folder.path().join("boards.in"), format!("1 1\n*\n1 30\n{}\n", ".".repeat(30))).unwrap();
    for (puzzle, sample, is_valid) in [
        ("log", "level.in", "NR == 1 && $1 < 4 { exit 1 }"),
        (
            "fullboard",
            "boards.in",
            "NF == 2 { if ($1 > 30 || $2 > 30 || bare) exit 1; bare = 1 } /[.]/ { bare = 0 } END { if (bare) exit 1 }",
        ),
    ] {
        write(folder.path().join("valid.awk"), is_valid).unwrap();
        let program = format!("cat > copy; awk -f valid.awk copy && $E run {puzzle} copy");
        let script =
            format!("$E stress {puzzle} {sample} --seed 1 --threads 1 --timeout 1m --tries 80 -- sh -c '{program}'");
        assert!(shell(folder.path(), &script).ok().contains("no difference found"));
    }
}

#[test]
fn play_ends_when_its_terminal_closes() {
    let folder = folder();
    let pair = native_pty_system().openpty(Default::default()).unwrap();
    let mut command = CommandBuilder::new("bash");
    command.args(["-c", &format!("trap '' HUP; echo $$ > pid; TERM=xterm exec {ENGINE} play log level.in")]);
    command.cwd(folder.path());
    let mut child = pair.slave.spawn_command(command).unwrap();
    BufReader::new(pair.master.try_clone_reader().unwrap()).read_until(b'q', &mut Vec::new()).unwrap();
    drop(pair);
    wait_until("the game ends", || has_ended(&folder.path().join("pid")));
    assert!(!child.wait().unwrap().success());
}

#[test]
fn colour_follows_the_environment() {
    let folder = folder();
    let has_color = |setting: &str| {
        let script = format!("unset CI; echo go; {setting} $E run log level.in --show");
        on_terminal(folder.path(), &script, "go", "").contains('\x1b')
    };
    assert_eq!(["", "TERM=dumb", "CLICOLOR=0", "NO_COLOR=1"].map(has_color), [true, false, false, false]);
    assert!(shell(folder.path(), "NO_COLOR= CLICOLOR_FORCE=1 $E run log level.in --show").ok().contains('\x1b'));
}

#[test]
fn the_default_memory_cap_is_within_the_limits_on_mapping() {
    let spec =
        "puzzle wide\nstate n: [0..1 << 60; 400] = [0; 400]\nmove on(i in 0..400) { n[i] += 1 }\ngoal n[0] < 0\n";
    let folder = folder();
    write(folder.path().join("wide.puz"), spec).unwrap();
    for flag in ["-d", "-v"] {
        let script = format!("ulimit {flag} 700000; $E run wide.puz --threads 1 --max-disk 0 --no-derive");
        let ran = shell(folder.path(), &script);
        assert!(ran.status == 3 && ran.stderr.contains("the memory limit of"), "{ran:?}");
    }
}

#[test]
fn a_temporary_folder_in_memory_is_not_spilled_to() {
    let script = "export TMPDIR=/dev/shm; echo 15 4 | $E explore hanoi --max-memory 40M --disable bitmap --no-derive & \
        until ls -l /proc/$!/fd | grep -m 1 deleted; do kill -0 $! || exit; sleep 0.02; done; kill $!";
    let ran = shell(root(), script);
    assert!(ran.stdout.contains("/var/tmp/"), "{ran:?}");
}

#[test]
fn native_code_is_refused_plainly_where_memory_may_not_be_executed() {
    const PR_SET_MDWE: i32 = 65;
    let run = |backend: &str| {
        let mut command = Command::new(ENGINE);
        command.args(["run", "hanoi", "puzzles/hanoi/four-discs.in", "--backend", backend]).current_dir(root());
        // SAFETY: `prctl` is a plain system call, which may be made between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| match libc::prctl(PR_SET_MDWE, 1u64, 0u64, 0u64, 0u64) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            })
        };
        command.output()
    };
    // Linux has had this switch since 6.3.
    let native = match run("native") {
        Err(error) if error.raw_os_error() == Some(libc::EINVAL) => return,
        started => started.unwrap(),
    };
    assert!(String::from_utf8_lossy(&native.stderr).contains("does not let it make memory executable"));
    assert_eq!((native.status.code(), run("auto").unwrap().status.code()), (Some(2), Some(0)));
}
