//! `engine play`, through a real terminal and through a pipe.

use crate::harness::{ENGINE, engine, root};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use tempfile::NamedTempFile;

const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
/// Pushing right twice wins. Pushing the box down ruins the level.
const SOKOBAN: &str = "#######\n#     #\n#@$ . #\n#     #\n#######\n";
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

fn file(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// The terminal's modes before the game.
    modes: String,
    _level: NamedTempFile,
}

impl Terminal {
    fn play(spec: &str, level: &str, no_color: &str) -> Terminal {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let (level, modes) = (file(level), format!("{:?}", pair.master.get_termios()));
        let mut command = CommandBuilder::new(ENGINE);
        command.args(["play", spec, level.path().to_str().unwrap()]);
        command.cwd(root());
        command.env("NO_COLOR", no_color);
        command.env("TERM", "xterm");
        let (child, mut reader) = (pair.slave.spawn_command(command).unwrap(), pair.master.try_clone_reader().unwrap());
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        let (keys, parser) = (pair.master.take_writer().unwrap(), vt100::Parser::new(24, 80, 0));
        let mut terminal = Terminal { child, master: pair.master, keys, output, parser, modes, _level: level };
        terminal.shows("q quit");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn text(&self) -> String {
        self.parser.screen().contents()
    }

    /// Waits until the screen holds this text.
    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Terminal {
        while !self.text().contains(text) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { panic!("no `{text}` in\n{}", self.text()) };
            self.parser.process(&bytes);
        }
        self
    }

    fn has_color(&self) -> bool {
        let mut cells =
            (0..24).flat_map(|row| (0..80).filter_map(move |column| self.parser.screen().cell(row, column)));
        cells.any(|cell| cell.fgcolor() != vt100::Color::Default)
    }

    /// The exit status, of a game that must have put the terminal back as it was.
    #[track_caller]
    fn ends(&mut self) -> u32 {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.parser.process(&bytes);
        }
        assert!(!self.parser.screen().alternate_screen() && !self.parser.screen().hide_cursor());
        assert_eq!(format!("{:?}", self.master.get_termios()), self.modes);
        self.child.wait().unwrap().exit_code()
    }
}

#[test]
fn arrows_move_and_a_lost_level_warns_until_it_is_undone() {
    let mut game = Terminal::play("sokoban", SOKOBAN, "");
    assert!(game.has_color());
    game.press(UP).press(RIGHT).press(DOWN).shows("sokoban: 3 moves").shows("cannot be won");
    game.press("uh").shows("sokoban: 2 moves").shows("Hint: l, with 4 moves to go.");
    game.press("r").shows("sokoban: 0 moves").shows("#@$ . #");
    game.press(RIGHT).press(RIGHT).shows("Solved!").press("q");
    assert_eq!(game.ends(), 0);
    assert_eq!(game.text().trim_end(), "sokoban: 2 moves, solved\nR R");
}

#[test]
fn a_menu_offers_other_moves_and_a_hint_selects_one() {
    let mut game = Terminal::play("hanoi", "2 3", "");
    game.shows("[1>2]").press(RIGHT).shows("[1>3]").press("\r").shows("hanoi: 1 move");
    for left in ["3 moves", "2 moves", "1 move"] {
        game.press("h").shows(&format!("with {left} to go")).press("\r");
    }
    game.shows("hanoi: 4 moves").shows("Solved!").press("q");
    assert_eq!(game.ends(), 0);
}

#[test]
fn no_color_is_obeyed() {
    let mut game = Terminal::play("sokoban", SOKOBAN, "1");
    assert!(!game.press(RIGHT).press(RIGHT).shows("Solved!").has_color());
    assert_eq!(game.press("q").ends(), 0);
}

#[test]
fn the_terminal_is_restored_after_ctrl_c_a_signal_or_an_error() {
    assert_eq!(Terminal::play("sokoban", SOKOBAN, "").press("\x03").ends(), 130);
    for signal in ["TERM", "INT", "QUIT", "HUP"] {
        let mut game = Terminal::play("sokoban", SOKOBAN, "");
        let kill = format!("kill -{signal} {}", game.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(game.ends(), 130, "{signal}");
    }
    let spec =
        file("puzzle broken\nstate n: 0..2 = 0\nmove on { n = 1 }\ngoal n == 1\ndraw { print \"{1 / (1 - n)}\" }");
    let mut game = Terminal::play(spec.path().to_str().unwrap(), "", "");
    assert_eq!(game.press("\r").ends(), 2);
    assert!(game.text().contains("in the drawing"), "{}", game.text());
}

#[test]
fn escapes_in_a_level_do_not_reach_the_terminal() {
    let mut game = Terminal::play("tests/web/hostile.puz", "\x1b[31mred b c", "1");
    game.press("h").shows("Hint: \\u{1b}[31mred,").press("\r").shows("1 move").press("q").ends();
    assert!(game.text().contains("\\u{1b}[31mred") && !game.has_color());
}

#[test]
fn a_board_taller_than_the_screen_keeps_the_piece_in_view() {
    let level = format!("60 2\n1#\n{}0#\n", ".#\n".repeat(58));
    let mut game = Terminal::play("keys", &level, "");
    game.shows("@#").press(&UP.repeat(58)).shows("58 moves").shows("1#\n@#");
    assert_eq!(game.press("q").ends(), 0);
}

fn scripted(spec: &str, level: &str, words: &str) -> String {
    engine(&["play", spec, file(level).path().to_str().unwrap()], words).ok()
}

#[test]
fn a_pipe_plays_by_labels_and_chooses_a_start_first() {
    let expected = "fullboard: choose a start\nmoves: start(0,0) start(0,1) start(0,2)\n\n\
        fullboard: 0 moves\n.O.\nThe level cannot be won from here: undo or restart.\nmoves: L R\n\n\
        fullboard: choose a start\nmoves: start(0,0) start(0,1) start(0,2)\n\n\
        fullboard: 0 moves\nO..\nmoves: R\nHint: R, with 1 move to go.\n\n\
        fullboard: 1 move\n++O\nSolved!\n";
    assert_eq!(scripted("fullboard", "1 3\n...\n", "start(0,1) undo start(0,0) hint R"), expected);
    let ran = engine(&["play", "hanoi", file("2 3").path().to_str().unwrap()], "2>1");
    assert!(ran.refused().contains("`2>1` is not a legal move here"));
}

#[test]
fn the_cap_and_the_objective_decide_what_wins() {
    let level = "2\n2 2\n4 0\n";
    assert!(scripted("merge", level, "L U").ends_with("Solved!\n"));
    assert!(!scripted("merge", level, "L").contains("Solved!"));
    let spec = file(
        "puzzle walk\nstate n: 0..9 = 1\nmove on { require n < 8\n n += 1 }\nmove back { require n > 0\n n -= 1 }\ngoal n == 3\nlimit 3 moves",
    );
    let wasted = scripted(spec.path().to_str().unwrap(), "", "back on on");
    assert_eq!(wasted.matches("cannot be won").count(), 3);
    assert!(
        wasted.ends_with("walk: 3 moves of at most 3\nn: 2\nThe level cannot be won from here: undo or restart.\n")
    );
}

#[test]
fn the_keys_of_a_spec_make_its_moves() {
    let mut game = Terminal::play("hanoi", "2 3", "");
    game.press("12").shows("hanoi: 1 move").press("1323").shows("Solved!").press("q");
    assert_eq!(game.ends(), 0);
    assert!(game.text().contains("1>2 1>3 2>3"), "{}", game.text());
    let mut game = Terminal::play("cube2", "U R", "");
    game.shows("backspace undo, home restart").press("RU").shows("Solved!").press("q");
    assert_eq!(game.ends(), 0);
}

#[test]
fn a_game_that_is_too_large_to_solve_is_still_defended() {
    let level = file("7 6");
    for moves in ["1 2 3 4", "1 1 1 1", "3 4 5 2"] {
        let arguments =
            ["play", "connect", level.path().to_str().unwrap(), "--max-states", "100", "--timeout", "200ms"];
        let played = engine(&arguments, format!("{moves} hint")).ok();
        assert!(played.contains("connect: 8 moves") && !played.contains("first wins"), "{played}");
    }
}
