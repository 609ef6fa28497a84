//! Spec and text to cases.

mod brackets;
mod cells;
mod cursor;
mod doubt;
mod field;
mod fixed;
mod forms;
mod grid;
mod lasting;
mod letter_case;
mod lines;
mod list;
mod marked;
mod origin;
mod outline;
mod picture;
mod plain;
mod rows;
mod run_length;
mod runs;
mod setting;
mod titles;
mod word_grid;

pub use origin::GridPlaces;
pub use runs::Runs;
pub use setting::Settings;

use crate::lang::{
    Board, CASE, Cases, Constants, Diagnostic, ErrorKind, Evaluated, Format, Machine, Sanction, Setup, Severity, Size,
    Spec, Value,
};
use crate::limits::{Halt, Limit, Limits};
use cursor::{Cursor, Read};
use forms::{Letters, resembles, words};
use lasting::Lasting;
use origin::Origin;
use outline::Outline;
use rustc_hash::FxHashSet;
use std::sync::Arc;
use std::time::Duration;

const ROW_TOO_MANY: &str = "there may be a row too many, or a size above may be too small";

/// One case of an input, with everything that the spec works out from it.
#[derive(Debug)]
pub struct Case {
    pub spec: Arc<Spec>,
    /// From 1.
    pub number: usize,
    /// What the pack calls it.
    pub title: Option<String>,
    /// Whether it keeps to the spec's `judge` conditions.
    pub suits_judge: bool,
    pub constants: Constants,
    /// The time that reading it and the spec's `let`s and checks took, which counts against the case.
    pub spent: Duration,
    /// The limit that stopped them, if one did. Such a case cannot be compiled.
    pub stopped: Option<Limit>,
}

impl Case {
    /// The same case, for a spec that differs only in its rules.
    pub fn for_rules(&self, spec: &Arc<Spec>) -> Case {
        Case { spec: spec.clone(), title: None, constants: self.constants.for_rules(spec), ..*self }
    }

    /// Its number, and its title if it has one: `2 "Yard"`.
    pub fn name(&self) -> String {
        self.title.as_ref().map_or(self.number.to_string(), |title| format!("{} \"{title}\"", self.number))
    }
}

/// Yields each case as soon as its text has been read, and ends after the first error.
pub struct Reader<'r> {
    cursor: Cursor<'r>,
    settings: Settings,
    outline: Outline,
    lasting: Lasting,
    case: Case,
    /// The fields of the records being read.
    fields: Vec<(usize, Value)>,
    /// Where each input field of this case began, by constant.
    origins: Vec<(usize, Origin)>,
    /// The number of cases, if the input gives it.
    total: Option<usize>,
    finished: bool,
    /// Collections of the values that a word may be, each with its spellings.
    spellings: Vec<(Value, field::Allowed)>,
    /// What the words of this case may be, by the address of the expression that says so.
    allowances: Vec<(usize, field::Allowed)>,
    /// The words of this case. One that comes again shares its memory, as the name of a town does.
    words: FxHashSet<Arc<str>>,
    /// The letters met in this field.
    letters: Letters,
    /// Whether the rest of the line is one word, with its letters set apart.
    joins_letters: bool,
    doubts: Vec<doubt::Doubt>,
    /// The titles and comments since the last case.
    prose: titles::Prose,
    /// Whether a `Title:` line has stood above a case.
    has_stated_title: bool,
    opens_with_tag: Option<bool>,
    is_in_field: bool,
    /// Whether this only tries some rows, for another reader, as a case by themselves.
    is_trial: bool,
    /// Remarks for the user, to be taken by the caller.
    pub notes: Vec<Diagnostic>,
}

impl Iterator for Reader<'_> {
    type Item = Result<Case, Halt>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.finished {
            return None;
        }
        let spec = self.case.spec.clone();
        self.cursor.begin_case();
        if let Err(halt) = self.apply_settings(&spec) {
            self.finished = true;
            return Some(Err(halt.map_fault(|fault| spec.sources.quoted(fault))));
        }
        let read = self.read_case(&spec);
        self.case.spent = self.cursor.time_spent();
        self.finished |= !matches!(read, Ok(true));
        let number = self.case.number;
        match read {
            Ok(more) => {
                more.then(|| Ok(std::mem::replace(&mut self.case, blank_case(&spec, number + 1, &self.settings))))
            }
            Err(halt) => Some(Err(halt.map_fault(|fault| {
                let cause = if fault.span.is_some() { ErrorKind::Rule } else { ErrorKind::Input };
                spec.sources.quoted(self.with_cause(fault)).note(format!("in case {}", self.case.name())).blaming(cause)
            }))),
        }
    }
}

fn blank_case(spec: &Arc<Spec>, number: usize, settings: &Settings) -> Case {
    let mut constants = Constants::new(spec);
    (constants.uses_indexes, constants.evaluator) = (!settings.ignores_indexes, settings.evaluator);
    constants.values[CASE] = Value::Int(number as i64);
    Case { spec: spec.clone(), number, title: None, suits_judge: true, constants, spent: Duration::ZERO, stopped: None }
}

/// Whether the spec reads anything at all.
pub fn reads_input(spec: &Spec) -> bool {
    spec.setup.iter().any(Setup::is_read)
}

/// Whether a line that begins with `;` is a comment.
pub fn has_comments(spec: &Spec) -> bool {
    Outline::of(spec).has_comments
}

impl<'r> Reader<'r> {
    /// `name` is what messages call the input.
    pub fn new(
        spec: &Arc<Spec>,
        name: &str,
        bytes: impl std::io::Read + Send + 'r,
        settings: &Settings,
        limits: &Limits,
    ) -> Reader<'r> {
        let outline = Outline::of(spec);
        let mut cursor = Cursor::new(name, lines::Lines::new(Box::new(bytes), limits.host), settings.strict, limits);
        cursor.skips_empty_fields = !outline.reads_punctuation;
        Reader {
            cursor,
            settings: settings.clone(),
            outline,
            lasting: Lasting::default(),
            case: blank_case(spec, 1, settings),
            fields: Vec::new(),
            origins: Vec::new(),
            total: None,
            finished: false,
            spellings: Vec::new(),
            allowances: Vec::new(),
            words: FxHashSet::default(),
            letters: Letters::default(),
            joins_letters: false,
            doubts: Vec::new(),
            prose: Default::default(),
            has_stated_title: false,
            opens_with_tag: None,
            is_in_field: false,
            is_trial: false,
            notes: Vec::new(),
        }
    }

    /// Stands in for the case whose reading this limit has ended, so that it can be reported like any stopped case.
    pub fn unread_case(&self, limit: Limit) -> Case {
        Case {
            spent: self.case.spent,
            stopped: Some(limit),
            ..blank_case(&self.case.spec, self.case.number, &self.settings)
        }
    }

    /// A case that has only the parameters.
    pub fn parameters(&mut self) -> Read<&Case> {
        self.apply_settings(&self.case.spec.clone()).map(|()| &self.case)
    }

    /// Says whether there was a case to read.
    fn read_case(&mut self, spec: &Spec) -> Read<bool> {
        let last_read = self.outline.reads.map(|(_, last)| last);
        self.finished = spec.cases == Cases::One || last_read.is_none();
        self.origins.clear();
        self.allowances.clear();
        self.words.clear();
        if last_read.is_some() && !self.find_case(spec)? {
            return Ok(false);
        }
        self.take_title();
        let start = (self.cursor.number, self.cursor.rest().len());
        for (at, step) in spec.setup.iter().enumerate() {
            let (is_last_read, is_check) = (Some(at) == last_read, matches!(step, Setup::Check { .. }));
            if self.case.stopped.is_some() && (is_check || Some(at) > last_read) {
                continue;
            }
            // A case that is stopped is still read to its end if it can be, so that the next one is found.
            let next = match spec.setup[at + 1..].iter().find(|step| step.is_read()) {
                Some(Setup::Expect { text, new_line: false }) => Some(text),
                _ => None,
            };
            match self.up_to(next, |reader| reader.run_step(step, spec, reader.finished && is_last_read)) {
                Err(Halt::Limit(limit)) if (is_check || Some(at) > last_read) && limit != Limit::Interrupted => {
                    self.case.stopped = Some(limit)
                }
                result => result?,
            }
            if is_last_read && self.finished {
                self.expect_end("the end of the input")?;
            } else if is_last_read && start == (self.cursor.number, self.cursor.rest().len()) && self.total.is_none() {
                return Err(self
                    .cursor
                    .error(0..self.cursor.line.len(), "a case that reads nothing never gets past this")
                    .into());
            } else if is_last_read {
                self.cursor.end_line()?;
                self.refuse_stray_row(step)?;
            }
        }
        Ok(true)
    }

    /// Moves to the start of the next case, if there is one.
    fn find_case(&mut self, spec: &Spec) -> Read<bool> {
        let first = self.outline.reads.map(|(first, _)| &spec.setup[first]);
        let format = if let Some(Setup::Read { format, .. }) = first { Some(format) } else { None };
        if self.case.number == 1 {
            self.skip_title(spec)?;
        }
        let Cases::Each { until } = &spec.cases else {
            let is_marked = matches!(format, Some(Format::Grid(grid)) if grid.marker.is_some());
            if spec.cases == Cases::Counted && self.total.is_none() {
                self.total = Some(self.number(0..=i64::MAX, &|| "the number of cases".to_owned())? as usize);
            }
            let more = self.total.is_none_or(|total| self.case.number <= total);
            if more && !is_marked {
                self.find_first_line()?;
            }
            return if more { Ok(true) } else { self.expect_end("no more cases").map(|()| false) };
        };
        let found = match format {
            Some(Format::Grid(grid)) if grid.marker.is_some() => self.find_marked_row(grid)?,
            _ => self.find_data()?,
        };
        let closes = |line: &str, last: &str| {
            words(line).count() == words(last).count() && words(line).zip(words(last)).all(|(a, b)| resembles(a, b))
        };
        match until {
            Some(last) if !found => {
                Err(self.cursor.cut_off(&format!("another case, or the closing line `{last}`")).into())
            }
            Some(last) if closes(self.cursor.rest(), last) => {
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

    /// Passes the comments above a case. Blank lines are left to its first field, to which they may be data.
    fn find_first_line(&mut self) -> Read<()> {
        if !self.outline.has_comments || !self.cursor.at_line_end() && self.cursor.at > 0 {
            return Ok(());
        }
        self.cursor.end_line()?;
        let mut line = self.cursor.load()?.then(|| self.cursor.line.clone());
        let mut ahead = 0..;
        while line.as_ref().is_some_and(|line| line.trim().is_empty()) {
            line = self.cursor.line_ahead(ahead.next().unwrap_or(0))?;
        }
        self.note_opening_line();
        if line.is_some_and(|line| titles::is_comment(&line)) {
            self.find_data()?;
        }
        Ok(())
    }

    fn expect_end(&mut self, wanted: &str) -> Read<()> {
        self.cursor.end_line()?;
        if !self.find_data()? {
            return Ok(());
        }
        let error = self.cursor.unexpected(0..self.cursor.line.len(), wanted);
        Err(error.hint(ROW_TOO_MANY).into())
    }

    fn run_step(&mut self, step: &Setup, spec: &Spec, to_the_end: bool) -> Read<()> {
        match step {
            Setup::Read { constant, format, new_line } => {
                self.begin_field(*new_line)?;
                self.is_in_field = true;
                let (value, origin) = self.field(format, &spec.constants[*constant].0, to_the_end)?;
                self.is_in_field = false;
                self.origins.push((*constant, origin));
                self.case.constants.values[*constant] = value;
            }
            Setup::Expect { text, new_line: false } if self.cursor.is_at(text) => self.fixed(text)?,
            Setup::Expect { text, new_line } => self.begin_field(*new_line).and_then(|()| self.fixed(text))?,
            Setup::SkipLine => {
                self.cursor.end_line()?;
                if !self.cursor.load()? {
                    return Err(self.cursor.cut_off("a line").into());
                }
                self.cursor.drop_line();
            }
            Setup::Let { constant, value } => {
                let kept = self.lasting.take(*constant, &self.case.constants);
                self.case.constants.values[*constant] =
                    kept.map_or_else(|| self.evaluate(|machine| machine.eval_once(spec, value)), Ok)?;
                self.lasting.keep(*constant, value, &self.case.constants);
            }
            Setup::Board(sizes) => {
                let size = self.size(sizes)?;
                self.set_board(size);
            }
            Setup::Check { binders, condition, sanction, message, at } => {
                let mut failure = None;
                self.evaluate(|machine| {
                    machine.each::<Halt>(binders, &mut |machine| {
                        if !machine.test(condition)? {
                            let bound = binders.last().map(|binder| machine.slots[binder.slot].clone());
                            let culprit = at.as_ref().map(|at| machine.eval(at)).transpose()?.or(bound);
                            failure = Some((machine.text(message)?, culprit.unwrap_or_default()));
                        }
                        Ok(failure.is_none())
                    })
                })?;
                if let Some((message, culprit)) = failure {
                    let mut report = self.failed_check(message, condition, &culprit);
                    match sanction {
                        Sanction::Refusal => return Err(report.into()),
                        Sanction::Note => {
                            report.severity = Severity::Note;
                            self.notes.push(spec.sources.quoted(report).blaming(ErrorKind::Input));
                        }
                        Sanction::NotForJudge => self.case.suits_judge = false,
                    }
                }
            }
        }
        Ok(())
    }

    fn begin_field(&mut self, new_line: bool) -> Read<()> {
        match (self.cursor.strict, new_line) {
            (true, true) => self.cursor.end_line(),
            (false, true) if self.cursor.at_line_end() => self.cursor.end_line(),
            (true, false) if self.cursor.at_line_end() => {
                self.cursor.tolerate(self.cursor.at..self.cursor.at, "a line that ends early")
            }
            _ => Ok(()),
        }
    }

    fn set_board(&mut self, size: Size) {
        self.case.constants.board.get_or_insert(Board { size, wraps: self.case.spec.wraps });
    }

    /// Runs some of the spec's code, on the clock of the case. Time spent waiting for input is not on it.
    fn evaluate<T>(&mut self, run: impl FnOnce(&mut Machine) -> Evaluated<T>) -> Read<T> {
        let budget = self.cursor.budget();
        let mut machine = Machine::new(&self.case.spec, &self.case.constants, &budget);
        self.fields.iter().for_each(|(slot, value)| machine.slots[*slot] = value.clone());
        run(&mut machine)
    }
}
