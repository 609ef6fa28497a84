//! A game played with keys, on a terminal.

use super::frame::{self, Menu};
use super::game::{Game, Outlook};
use super::screen::Screen;
use crate::cli::{Status, signals, terminal};
use crate::lang::{Diagnostic, Evaluated, Point};
use crate::solve::replay::Drawing;
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::style::Stylize;
use std::time::Duration;

/// How long a signal or a finished search may go unnoticed.
const TICK: Duration = Duration::from_millis(40);
const ARROWS: [KeyCode; 4] = [KeyCode::Up, KeyCode::Down, KeyCode::Left, KeyCode::Right];

#[derive(Default)]
struct Controls {
    selected: usize,
    wants_hint: bool,
    /// The beginning of some keys of the spec.
    typed: String,
    /// The board as last shown, and the cell that is kept in view.
    shown: Drawing,
    focus: Point,
    menu_columns: usize,
}

fn unusable(error: std::io::Error) -> Diagnostic {
    error!("cannot use the terminal: {error}")
}

pub fn play(game: &mut Game) -> Evaluated<Status> {
    let (screen, mut controls) = (Screen::enter().map_err(unusable)?, Controls::default());
    let mut is_stale = true;
    while !screen.must_end() {
        if game.listen(false)? {
            controls.select_hint(game);
            is_stale = true;
        }
        if std::mem::take(&mut is_stale) {
            screen.show(&controls.lines(game, screen.size())?).map_err(unusable)?;
        }
        if event::poll(TICK).map_err(unusable)? {
            is_stale = true;
            if let Event::Key(key) = event::read().map_err(unusable)?
                && key.kind != KeyEventKind::Release
                && let Some(status) = controls.press(key, game)?
            {
                drop(screen);
                if status == Status::Interrupted {
                    signals::forward_typed_interrupt();
                }
                return Ok(status);
            }
        }
    }
    Ok(Status::Interrupted)
}

impl Controls {
    /// Returns a status if the key ends the game.
    fn press(&mut self, key: KeyEvent, game: &mut Game) -> Evaluated<Option<Status>> {
        let (is_control, count) = (key.modifiers.contains(KeyModifiers::CONTROL), game.choices.len().max(1));
        let typed = std::mem::take(&mut self.typed);
        if let (KeyCode::Char(letter), false) = (key.code, is_control)
            && (self.type_keys(format!("{typed}{letter}"), game)? || self.type_keys(letter.to_string(), game)?)
        {
            return Ok(None);
        }
        match key.code {
            KeyCode::Char('c') if is_control => return Ok(Some(Status::Interrupted)),
            KeyCode::Char('d') if is_control => return Ok(Some(Status::Answered)),
            KeyCode::Char('q') | KeyCode::Esc => return Ok(Some(Status::Answered)),
            KeyCode::Char('u' | 'z') | KeyCode::Backspace => self.change(game, Game::undo)?,
            KeyCode::Char('r') | KeyCode::Home => self.change(game, Game::restart)?,
            KeyCode::Char('h' | '?') => {
                self.wants_hint = true;
                self.select_hint(game);
            }
            KeyCode::Enter | KeyCode::Char(' ') if !game.choices.is_empty() => {
                let at = self.selected;
                self.change(game, |game| game.choose(at))?;
            }
            KeyCode::Tab => self.selected = (self.selected + 1) % count,
            KeyCode::BackTab => self.selected = (self.selected + count - 1) % count,
            code => {
                if let Some(side) = ARROWS.iter().position(|&arrow| arrow == code) {
                    self.steer(side, game)?;
                }
            }
        }
        Ok(None)
    }

    /// Says whether these are keys that the spec gives a move, or their beginning. They come before our own.
    fn type_keys(&mut self, typed: String, game: &mut Game) -> Evaluated<bool> {
        if let Some(at) = game.pressed(|button| button.keys.as_ref() == Some(&typed)) {
            return self.change(game, |game| game.choose(at)).map(|()| true);
        }
        let has_begun =
            game.drawing.buttons.iter().flat_map(|button| &button.keys).any(|keys| keys.starts_with(&typed));
        self.typed = if has_begun { typed } else { String::new() };
        Ok(has_begun)
    }

    fn steer(&mut self, side: usize, game: &mut Game) -> Evaluated<()> {
        if is_steered(game) {
            return game.arrows[side].map_or(Ok(()), |at| self.change(game, |game| game.choose(at)));
        }
        let columns = self.menu_columns as isize;
        let moved = self.selected.checked_add_signed([-columns, columns, -1, 1][side]);
        self.selected = moved.filter(|&at| at < game.choices.len()).unwrap_or(self.selected);
        Ok(())
    }

    /// The selection stays with its label if it can, and keeps off the moves that have an arrow.
    fn change<'s, 'p>(
        &mut self,
        game: &mut Game<'s, 'p>,
        change: impl FnOnce(&mut Game<'s, 'p>) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let label = game.choices.get(self.selected).map(|choice| choice.label.clone());
        change(game)?;
        let free = || (0..game.choices.len()).filter(|&at| !game.arrows.contains(&Some(at)));
        let same = free().find(|&at| Some(&game.choices[at].label) == label.as_ref());
        (self.selected, self.wants_hint) = (same.or_else(|| free().next()).unwrap_or(0), false);
        Ok(())
    }

    fn select_hint(&mut self, game: &Game) {
        self.selected = game.hint().filter(|_| self.wants_hint).unwrap_or(self.selected);
    }

    fn lines(&mut self, game: &Game, (columns, rows): (usize, usize)) -> Evaluated<Vec<String>> {
        let in_color = terminal::wants_color(&std::io::stdout());
        let previews = !game.has_begun() && !game.choices.is_empty();
        let drawing = if previews { game.preview(self.selected)? } else { game.drawing.clone() };
        if !drawing.shapes.iter().map(|shape| &shape.cells).eq(self.shown.shapes.iter().map(|shape| &shape.cells)) {
            self.focus = frame::focus(&self.shown, &drawing);
        }
        let message = if self.wants_hint { frame::hint(game) } else { frame::verdict(game).unwrap_or_default() };
        let message = match game.outlook {
            Outlook::Won if in_color => message.green().bold().to_string(),
            Outlook::Lost if in_color => message.red().bold().to_string(),
            _ => message,
        };
        let keys = match game.choices.len() {
            0 => "",
            _ if is_steered(game) => "arrows move, tab and enter pick, h hint, ",
            _ => "arrows select, enter plays, h hint, ",
        };
        let is_taken =
            |key: char| game.drawing.buttons.iter().flat_map(|own| &own.keys).any(|own| own.starts_with(key));
        let (undo, restart) = (if is_taken('u') { "backspace" } else { "u" }, if is_taken('r') { "home" } else { "r" });
        let menu = Menu::new(game, columns);
        let below = [
            vec![message],
            menu.lines(self.selected, in_color),
            vec![format!("{keys}{undo} undo, {restart} restart, q quit")],
        ]
        .concat();
        let board =
            frame::board(&drawing, self.focus, (columns, rows.saturating_sub(below.len() + 3).max(1)), in_color);
        (self.shown, self.menu_columns) = (drawing, menu.columns);
        Ok([vec![frame::heading(game), String::new()], board, vec![String::new()], below].concat())
    }
}

fn is_steered(game: &Game) -> bool {
    game.arrows.iter().any(Option::is_some)
}
