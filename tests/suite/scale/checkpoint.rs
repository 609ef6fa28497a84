use super::{NINE_PANCAKES, pancakes};
use crate::harness::{ENGINE, Ran, engine_in, files};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const BY_LAYERS: [&str; 6] = ["run", "pancake", "--path", "--algo", "bfs", "--no-hints"];

fn resumed(folder: &Path, command: &[&str], more: &[&str], input: &str) -> Ran {
    engine_in(folder, &[command, more, &["--checkpoint", "kept"]].concat(), input)
}

fn kept(folder: &Path) -> Vec<PathBuf> {
    files(&folder.join("kept"), "ckpt")
}

fn largest(folder: &Path) -> PathBuf {
    kept(folder).into_iter().max_by_key(|file| fs::metadata(file).unwrap().len()).unwrap()
}

/// A folder with the first layers of a search, and what that search prints when it is left alone.
fn begun() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(resumed(folder.path(), &BY_LAYERS, &["--max-states", "60000"], &pancakes(9)).status, 3);
    let unbroken = engine_in(folder.path(), &BY_LAYERS, pancakes(9)).ok();
    (folder, unbroken)
}

#[test]
fn a_stopped_run_goes_on_to_the_same_output_and_leaves_other_files_alone() {
    let (folder, unbroken) = begun();
    let (folder, notes) = (folder.path(), folder.path().join("kept/case-1-notes.ckpt"));
    fs::write(&notes, "mine").unwrap();
    let layers = largest(folder);
    assert!(fs::metadata(&layers).unwrap().len() > 50_000);
    assert_eq!(resumed(folder, &BY_LAYERS, &[], &pancakes(9)).ok(), unbroken);
    assert!(!layers.exists(), "the layers of an answered case are freed");
    // No search could end within this limit, so the answer is the one that was kept.
    assert_eq!(resumed(folder, &BY_LAYERS, &["--max-states", "1"], &pancakes(9)).ok(), unbroken);
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
}

#[test]
fn damage_is_named_and_never_trusted() {
    let damages: [fn(&mut Vec<u8>); 2] = [|bytes| bytes[40_000] ^= 1, |bytes| bytes[30..].fill(0xff)];
    for damage in damages {
        let (folder, unbroken) = begun();
        let (layers, folder) = (largest(folder.path()), folder.path());
        let mut bytes = fs::read(&layers).unwrap();
        damage(&mut bytes);
        fs::write(&layers, bytes).unwrap();
        let ran = resumed(folder, &BY_LAYERS, &[], &pancakes(9));
        assert!(ran.stderr.contains(layers.file_name().unwrap().to_str().unwrap()), "{ran:?}");
        assert_eq!(ran.ok(), unbroken);
    }
}

#[test]
fn work_for_another_input_is_named_and_not_used() {
    let (folder, _) = begun();
    let ran = resumed(folder.path(), &BY_LAYERS, &[], &pancakes(8));
    assert!(ran.stderr.contains("was made for another spec, input, options or version"), "{ran:?}");
    assert_eq!(ran.ok(), engine_in(folder.path(), &BY_LAYERS, pancakes(8)).ok());
}

#[test]
fn two_runs_cannot_share_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let _holder = puz::Options::new().checkpoint(folder.path().join("kept")).unwrap();
    assert!(resumed(folder.path(), &BY_LAYERS, &[], &pancakes(5)).refused().contains("another run is using"));
}

#[test]
fn a_count_that_is_killed_again_and_again_ends_with_the_published_table() {
    for more in [&[][..], &["--disable", "ranks"]] {
        let (folder, command) = (tempfile::tempdir().unwrap(), ["explore", "pancake", "level.in", "--json"]);
        fs::write(folder.path().join("level.in"), pancakes(9)).unwrap();
        for milliseconds in (20..200).step_by(30) {
            let mut run = Command::new(ENGINE);
            run.current_dir(&folder).args(command).args(more).args(["--checkpoint", "kept"]).stdout(Stdio::null());
            let mut child = run.spawn().unwrap();
            std::thread::sleep(std::time::Duration::from_millis(milliseconds));
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        assert_eq!(resumed(folder.path(), &command, more, "").json()[0]["by_depth"], json!(NINE_PANCAKES));
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_cannot_write_says_so_and_still_answers() {
    let (folder, unbroken) = begun();
    fs::write(folder.path().join("level.in"), pancakes(9)).unwrap();
    let script = format!("ulimit -f 40; exec \"$0\" {} level.in --checkpoint small", BY_LAYERS.join(" "));
    let output = Command::new("sh").current_dir(&folder).args(["-c", &script, ENGINE]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), unbroken);
    assert!(String::from_utf8_lossy(&output.stderr).contains("The run goes on"), "{output:?}");
}

#[test]
fn a_summary_counts_the_cases_that_an_earlier_run_answered() {
    let spec = "puzzle climb
        input each case { top: 1..=1000000 }
        state n: 0..=top = 0
        move up { require n < top
          n += 1 }
        goal n == top
        summary \"{sum(c in cases: c.cost)}\"";
    let (folder, command) = (tempfile::tempdir().unwrap(), ["run", "climb.puz"]);
    fs::write(folder.path().join("climb.puz"), spec).unwrap();
    assert_eq!(
        resumed(folder.path(), &command, &["--max-states", "1000"], "5\n9000\n").stdout,
        "5\nstopped\nstopped\n"
    );
    assert_eq!(resumed(folder.path(), &command, &[], "5\n9000\n").ok(), "5\n9000\n9005\n");
}

#[test]
fn a_program_gets_the_warnings_and_its_answers_hold_no_lock() {
    let (folder, _) = begun();
    let solve = || {
        let options = puz::Options::new().checkpoint(folder.path().join("kept")).unwrap();
        puz::Spec::load("pancake").unwrap().solve(pancakes(6).as_bytes(), &options).unwrap().remove(0)
    };
    let (first, second) = (solve(), solve());
    assert_eq!(first.output(), second.output());
    let warnings = first.case().warnings();
    assert!(warnings.iter().any(|own| own.to_string().contains("was made for another spec")), "{warnings:?}");
}
