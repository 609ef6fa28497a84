//! Spec and text to cases.

mod cursor;
mod field;
mod grid;
mod lines;
mod picture;
mod rows;
mod setting;

pub use setting::Settings;

use crate::check::code::{Expr, ExprKind};
use crate::check::model::{CASE, Cases, Format, Model, Setup};
use crate::eval::{Constants, Evaluated, Machine, cells_of};
use crate::limits::{Budget, Halt, Limit, Limits};
use crate::source::Diagnostic;
use crate::value::{Board, Size, Value};
use cursor::{Cursor, Read, is_blank, is_punctuation, plain};
use grid::Origin;
use std::sync::Arc;
use std::time::Duration;

/// One case of an input, with everything that the spec works out from it.
#[derive(Debug)]
pub struct Case {
    pub model: Arc<Model>,
    /// From 1.
    pub number: usize,
    pub constants: Constants,
    /// The time that the spec's `let`s and checks took, which counts against the case.
    pub spent: Duration,
    /// The limit that stopped them, if one did. Such a case cannot be compiled.
    pub stopped: Option<Limit>,
}

/// Yields each case as soon as its text has been read, and ends after the first error.
pub struct Reader<'r> {
    cursor: Cursor<'r>,
    settings: Settings,
    limits: Limits,
    case: Case,
    /// The fields of the records being read.
    fields: Vec<(usize, Value)>,
    /// Where each input field of this case began, by constant.
    origins: Vec<(usize, Origin)>,
    /// The number of cases, if the input gives it.
    total: Option<usize>,
    finished: bool,
    /// Remarks for the user, to be taken by the caller.
    pub notes: Vec<Diagnostic>,
}

impl Iterator for Reader<'_> {
    type Item = Result<Case, Halt>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.finished {
            return None;
        }
        let read = self.read_case();
        self.finished |= !matches!(read, Ok(true));
        let (model, number) = (self.case.model.clone(), self.case.number);
        match read {
            Ok(more) => more.then(|| Ok(std::mem::replace(&mut self.case, blank_case(&model, number + 1)))),
            Err(halt) => {
                Some(Err(halt.map_fault(|fault| fault.within(&model.source).note(format!("in case {number}")))))
            }
        }
    }
}

fn blank_case(model: &Arc<Model>, number: usize) -> Case {
    let mut constants = Constants::new(model);
    constants.values[CASE] = Value::Int(number as i64);
    Case { model: model.clone(), number, constants, spent: Duration::ZERO, stopped: None }
}

/// Whether the spec reads anything at all.
pub fn reads_input(model: &Model) -> bool {
    model.setup.iter().any(is_read)
}

fn is_read(step: &Setup) -> bool {
    matches!(step, Setup::Read { .. } | Setup::Expect { .. } | Setup::SkipLine)
}

impl<'r> Reader<'r> {
    /// `name` is what messages call the input.
    pub fn new(
        model: &Arc<Model>,
        name: &str,
        bytes: impl std::io::Read + Send + 'r,
        settings: &Settings,
        limits: &Limits,
    ) -> Reader<'r> {
        Reader {
            cursor: Cursor::new(name, lines::Lines::new(Box::new(bytes)), settings.strict, limits),
            settings: settings.clone(),
            limits: limits.clone(),
            case: blank_case(model, 1),
            fields: Vec::new(),
            origins: Vec::new(),
            total: None,
            finished: false,
            notes: Vec::new(),
        }
    }

    /// Says whether there was a case to read.
    fn read_case(&mut self) -> Read<bool> {
        let model = self.case.model.clone();
        let last_read = model.setup.iter().rposition(is_read);
        self.finished = model.cases == Cases::One || last_read.is_none();
        self.apply_settings(&model)?;
        self.cursor.forget();
        self.origins.clear();
        if last_read.is_some() && !self.find_case(&model)? {
            return Ok(false);
        }
        for (at, step) in model.setup.iter().enumerate() {
            match self.run_step(step, &model, self.finished && Some(at) == last_read) {
                Err(Halt::Limit(limit)) if Some(at) > last_read && limit != Limit::Interrupted => {
                    self.case.stopped = Some(limit);
                    break;
                }
                result => result?,
            }
            if Some(at) == last_read && self.finished {
                self.expect_end("the end of the input")?;
            } else if Some(at) == last_read {
                self.cursor.end_line()?;
            }
        }
        Ok(true)
    }

    /// Moves to the start of the next case, if there is one.
    fn find_case(&mut self, model: &Model) -> Read<bool> {
        let first = model.setup.iter().find(|step| is_read(step));
        let format = if let Some(Setup::Read { format, .. }) = first { Some(format) } else { None };
        if self.case.number == 1 && (model.cases == Cases::Counted || self.is_numeric(format, model)) {
            self.skip_title()?;
        }
        let Cases::Each { until } = &model.cases else {
            if model.cases == Cases::Counted && self.total.is_none() {
                self.total = Some(self.number(0..=i64::MAX, &|| "the number of cases".to_owned())? as usize);
            }
            let more = self.total.is_none_or(|total| self.case.number <= total);
            return if more { Ok(true) } else { self.expect_end("no more cases").map(|()| false) };
        };
        let found = match format {
            Some(Format::Grid(grid)) if grid.marker.is_some() => self.find_marked_row(grid)?,
            _ => self.cursor.find_content(self.case.number > 1 && ends_in_blank_line(model))?,
        };
        let words = |line: &str| -> Vec<String> {
            line.split(|c| is_blank(c) || is_punctuation(c))
                .filter(|word| !word.is_empty())
                .map(|word| word.chars().map(plain).collect())
                .collect()
        };
        match until {
            Some(last) if !found => {
                Err(self.cursor.cut_off(&format!("another case, or the closing line `{last}`")).into())
            }
            Some(last) if words(self.cursor.rest()) == words(last) => {
                if self.cursor.rest() != last {
                    self.cursor.tolerate(0..self.cursor.line.len(), "the closing line in another form")?;
                }
                self.cursor.drop_line();
                self.expect_end(&format!("nothing after the line `{last}`")).map(|()| false)
            }
            None if !found && self.case.number == 1 => Err(self.cursor.cut_off("a case").into()),
            _ => Ok(found),
        }
    }

    fn is_numeric(&self, format: Option<&Format>, model: &Model) -> bool {
        let first = model
            .setup
            .iter()
            .find_map(|step| if let Setup::Read { constant, .. } = step { Some(*constant) } else { None });
        matches!(format, Some(Format::Among(_)))
            && first.is_some_and(|constant| model.constants[constant].1 == crate::check::types::Type::Int)
    }

    /// Passes over one line of words above a header of numbers.
    fn skip_title(&mut self) -> Read<()> {
        let is_header = |cursor: &Cursor| {
            let opening = cursor.rest().trim_start_matches(|c| is_blank(c) || matches!(plain(c), '-' | '+'));
            opening.starts_with(|c| plain(c).is_ascii_digit())
        };
        if !self.cursor.find_content(false)?
            || is_header(&self.cursor)
            || !self.cursor.line.contains(char::is_alphabetic)
        {
            return Ok(());
        }
        let whole = 0..self.cursor.line.len();
        self.cursor.tolerate(whole.clone(), "a title")?;
        let error = self.cursor.unexpected(whole.clone(), "a number");
        let mut note = self.cursor.error(whole, "this line was taken for a title, and skipped");
        note.severity = crate::source::Severity::Note;
        self.cursor.drop_line();
        if !self.cursor.find_content(false)? || !is_header(&self.cursor) {
            return Err(error.into());
        }
        self.notes.push(note);
        Ok(())
    }

    fn expect_end(&mut self, wanted: &str) -> Read<()> {
        self.cursor.end_line()?;
        if !self.cursor.find_content(ends_in_blank_line(&self.case.model))? {
            return Ok(());
        }
        let error = self.cursor.unexpected(0..self.cursor.line.len(), wanted);
        Err(error.hint("there may be a row too many, or a size above may be too small").into())
    }

    fn run_step(&mut self, step: &Setup, model: &Model, to_the_end: bool) -> Read<()> {
        match step {
            Setup::Read { constant, format, new_line } => {
                self.begin_field(*new_line)?;
                let (value, origin) = self.field(format, &model.constants[*constant].0, to_the_end)?;
                self.origins.push((*constant, origin));
                self.case.constants.values[*constant] = value;
            }
            Setup::Expect { text, new_line } => self.begin_field(*new_line).and_then(|()| self.literal(text))?,
            Setup::SkipLine => {
                if !self.cursor.load()? {
                    return Err(self.cursor.cut_off("a line").into());
                }
                self.cursor.end_line()?;
                self.cursor.load()?;
                self.cursor.drop_line();
            }
            Setup::Let { constant, value } => {
                self.case.constants.values[*constant] = self.evaluate(|machine| machine.eval(value))?
            }
            Setup::Board(sizes) => {
                let size = self.size(sizes)?;
                self.set_board(size);
            }
            Setup::Check { binders, condition, message, at } => {
                let mut failure = None;
                self.evaluate(|machine| {
                    machine.each::<Halt>(binders, &mut |machine| {
                        if !machine.test(condition)? {
                            failure =
                                Some((machine.text(message)?, at.as_ref().map(|at| machine.eval(at)).transpose()?));
                        }
                        Ok(failure.is_none())
                    })
                })?;
                if let Some((message, place)) = failure {
                    return Err(self.failed_check(message, condition, place).into());
                }
            }
        }
        Ok(())
    }

    fn begin_field(&mut self, new_line: bool) -> Read<()> {
        match (self.cursor.strict, new_line) {
            (true, true) => self.cursor.end_line(),
            (true, false) if self.cursor.at_line_end() => {
                self.cursor.tolerate(self.cursor.at..self.cursor.at, "a line that ends early")
            }
            _ => Ok(()),
        }
    }

    /// Points at the cell given, or else at the last field that the condition reads.
    fn failed_check(&self, message: String, condition: &Expr, place: Option<Value>) -> Diagnostic {
        fn constants_read(expr: &mut Expr, found: &mut Vec<usize>) {
            found.extend(if let ExprKind::Constant(index) = expr.kind { Some(index) } else { None });
            expr.for_each_child(&mut |child| constants_read(child, found));
        }
        let (mut read, mut cell) = (Vec::new(), None);
        constants_read(&mut condition.clone(), &mut read);
        cells_of(&place.unwrap_or_default(), None, &mut |each| cell = Some(each));
        let candidates = || self.origins.iter().rev().filter(|(_, origin)| cell.is_none() || origin.is_grid());
        let origin = candidates().find(|(constant, _)| read.contains(constant)).or(candidates().next());
        match origin {
            Some((_, origin)) => origin.point(&self.cursor, Diagnostic::error(message), cell),
            None => Diagnostic::error(message).at(condition.span),
        }
    }

    fn set_board(&mut self, size: Size) {
        self.case.constants.board.get_or_insert(Board { size, wraps: self.case.model.wraps });
    }

    /// Runs some of the spec's code, on the clock of the case. Time spent waiting for input is not on it.
    fn evaluate<T>(&mut self, run: impl FnOnce(&mut Machine) -> Evaluated<T>) -> Read<T> {
        let budget = Budget::resumed(&self.limits, self.case.spent);
        let mut machine = Machine::new(&self.case.model, &self.case.constants, &budget);
        self.fields.iter().for_each(|(slot, value)| machine.slots[*slot] = value.clone());
        let result = run(&mut machine);
        self.case.spent = budget.elapsed();
        result
    }
}

/// Whether the exact layout has a blank line after a case: after a grid's last layer, or a grid with no size.
fn ends_in_blank_line(model: &Model) -> bool {
    let last = model.setup.iter().rfind(|step| is_read(step));
    matches!(last, Some(Setup::Read { format: Format::Grid(grid), .. })
        if grid.sizes.len() == 3 || grid.sizes.is_empty() && model.cases != Cases::One)
}
