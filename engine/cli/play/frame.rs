//! What a game looks like, as lines of text.

use super::game::{Game, Outlook};
use crate::cli::terminal;
use crate::lang::{Point, Size, counted, printable};
use crate::solve::replay::{Drawing, outcome};
use crossterm::style::Stylize;
use unicode_width::UnicodeWidthStr;

const MENU_ROWS: usize = 4;

pub fn heading(game: &Game) -> String {
    if !game.has_begun() {
        return format!("{}: choose a start", game.name());
    }
    let cap = game.cap.map_or(String::new(), |cap| format!(" of at most {cap}"));
    let cost = if game.cost() == game.moves_made() { String::new() } else { format!(", cost {}", game.cost()) };
    let side = game.player.as_ref().map_or(String::new(), |player| format!(", you are {player}"));
    format!("{}: {}{cap}{cost}{side}", game.name(), counted(game.moves_made(), "move"))
}

/// What the player must know unasked.
pub fn verdict(game: &Game) -> Option<String> {
    let replies = Some(game.replies().join(" ")).filter(|labels| !labels.is_empty());
    let news = match game.outlook {
        Outlook::Won => Some("Solved!".to_owned()),
        Outlook::Lost if game.labels().is_empty() => Some("This level has no solution.".to_owned()),
        Outlook::Lost => Some("The level cannot be won from here: undo or restart.".to_owned()),
        Outlook::Heading(result) if game.choices.is_empty() => {
            Some(format!("Game over: {}.", outcome(&game.solver.spec, result)))
        }
        _ => None,
    };
    let replies = replies.map(|labels| format!("The engine played {}.", printable(&labels)));
    replies.into_iter().chain(news).reduce(|first, second| format!("{first} {second}"))
}

pub fn hint(game: &Game) -> String {
    match (game.outlook, game.hint()) {
        (Outlook::Winnable(moves), Some(at)) => {
            format!("Hint: {}, with {} to go.", printable(&game.choices[at].label), counted(moves, "move"))
        }
        (Outlook::Heading(result), Some(at)) => {
            format!(
                "Hint: {}. With best play {}.",
                printable(&game.choices[at].label),
                outcome(&game.solver.spec, result)
            )
        }
        (Outlook::Unknown(limit), Some(at)) => {
            format!(
                "Hint: {} looks best, but the search reached its --{}.",
                printable(&game.choices[at].label),
                limit.name()
            )
        }
        (Outlook::Unknown(limit), _) => format!("No hint: the search reached its --{}.", limit.name()),
        _ => verdict(game).unwrap_or("Thinking...".to_owned()),
    }
}

/// What stays in the terminal after a game.
pub fn farewell(game: &Game) -> String {
    if game.labels().is_empty() {
        return String::new();
    }
    let ending = if game.outlook == Outlook::Won { ", solved" } else { "" };
    format!("{}{ending}\n{}\n", heading(game), printable(&game.labels().join(" ")))
}

/// The choices in rows and columns of one width.
pub struct Menu {
    items: Vec<String>,
    pub columns: usize,
}

impl Menu {
    pub fn new(game: &Game, width: usize) -> Menu {
        let item = |at: usize| {
            let arrow = game.arrows.iter().zip(["↑ ", "↓ ", "← ", "→ "]).find(|(choice, _)| **choice == Some(at));
            format!("{}{}", arrow.map_or("", |(_, arrow)| arrow), printable(&game.choices[at].label))
        };
        let mut items: Vec<String> = (0..game.choices.len()).map(item).collect();
        let widest = items.iter().map(|item| item.width()).max().unwrap_or(0);
        items.iter_mut().for_each(|item| *item += &" ".repeat(widest - item.width()));
        Menu { items, columns: (width / (widest + 3)).max(1) }
    }

    /// The page that holds the selection. Brackets mark it, so that it shows without colour.
    pub fn lines(&self, selected: usize, in_color: bool) -> Vec<String> {
        let page = self.columns * MENU_ROWS;
        let shown = self.items.iter().enumerate().skip(selected / page * page).take(page);
        let item = |(at, item): (usize, &String)| match at == selected {
            true if in_color => format!("[{item}]").reverse().to_string(),
            true => format!("[{item}]"),
            false => format!(" {item} "),
        };
        let mut lines: Vec<String> =
            shown.map(item).collect::<Vec<_>>().chunks(self.columns).map(|row| row.join(" ")).collect();
        lines.extend((self.items.len() > page).then(|| format!(" {} of {}", selected + 1, self.items.len())));
        lines
    }
}

/// Where the picture has changed, or else its topmost shape.
pub fn focus(before: &Drawing, after: &Drawing) -> Point {
    let is_new = |at: &usize| before.shapes.get(*at).is_none_or(|old| old.cells != after.shapes[*at].cells);
    let changed = (0..after.shapes.len()).rev().find(is_new).map(|at| &after.shapes[at]);
    changed.or(after.shapes.last()).and_then(|shape| shape.cells.first()).copied().unwrap_or_default()
}

/// The part of a drawing round `focus` that fits in so many columns and rows.
pub fn board(drawing: &Drawing, focus: Point, (columns, rows): (usize, usize), in_color: bool) -> Vec<String> {
    let begin = |middle: i32, room: usize, all: usize| {
        (middle.max(0) as usize).saturating_sub(room / 2).min(all.saturating_sub(room))
    };
    let (mut cut, mut skipped) = (drawing.clone(), 0);
    if let Some((size, corner)) = drawing.frame {
        let (focus, rows) = (focus - corner, rows.saturating_sub(drawing.lines.len()).max(1));
        let widest = drawing.shapes.iter().map(|shape| shape.symbol.width()).max().unwrap_or(1);
        let columns = (columns / if widest > 1 { widest + 1 } else { 1 }).max(1);
        if drawing.exits.is_some() {
            // Thin walls are kept by their place on the whole board, so it is drawn whole and its lines are cut.
            skipped = begin(focus.row * 2 + 1, rows, size.rows * 2 + 1);
        } else if size.layers * (size.rows + 1) > rows + 1 || size.columns > columns {
            let (row, column) = (begin(focus.row, rows, size.rows), begin(focus.column, columns, size.columns));
            let corner = corner + Point { layer: focus.layer, row: row as i32, column: column as i32 };
            cut.frame = Size::new(&[1, size.rows.min(rows), size.columns.min(columns)]).map(|size| (size, corner));
        }
    }
    terminal::picture(&cut, in_color).lines().skip(skipped).take(rows).map(str::to_owned).collect()
}
