//! Makes valid levels out of others.

use super::constraints::{Constraints, Freedom};
use super::grid_draft::GridDraft;
use super::layout::Layout;
use super::palette::Palettes;
use super::pick;
use super::repair::Repairer;
use super::writer::{Weight, Writer};
use crate::lang::{
    Board, CASE, Case, Cases, Constants, Evaluated, Format, Machine, Point, Reader, Settings, Setup, Size, Spec, Value,
};
use crate::limits::{Budget, Claim, Limit, Limits};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many edits are tried in search of one that passes the spec's checks.
const ATTEMPTS: usize = 60;
/// While a level is edited, each of its cells and items stands in a few drafts at once.
const DRAFTS: usize = 4;

/// One valid case.
#[derive(Clone, Debug)]
pub struct Level {
    /// By constant.
    pub values: Vec<Value>,
    /// Without the count before the cases or the line after them.
    pub text: String,
    pub weight: Weight,
    /// Whether some field is a number at an end of its range.
    pub is_at_edge: bool,
}

pub struct Generator {
    pub spec: Arc<Spec>,
    pub settings: Settings,
    pub limits: Limits,
    layout: Layout,
    pub palettes: Palettes,
    /// The most cells and items in a level.
    pub room: usize,
    /// Whether a level must keep to the spec's `judge` conditions.
    pub obeys_judge: bool,
    /// The extents of each field, if a level must keep them.
    extents: Option<Vec<Option<Size>>>,
    /// By the constant of a grid.
    constraints: BTreeMap<usize, Constraints>,
    /// The steps that read a field, each as often as it should be edited.
    lots: Vec<usize>,
}

impl Generator {
    /// `text` is the input that `sample` was read from, whose layout is copied where the spec leaves a choice.
    pub fn new(sample: &Case, text: &str, settings: &Settings, budget: &Budget) -> Evaluated<Generator> {
        let spec = sample.spec.clone();
        drop(room_to_edit(&spec, &sample.constants.values, budget)?);
        let lot = |step: &Setup| match step {
            Setup::Read { format: Format::Grid(_), .. } => 8,
            Setup::Read { format: Format::List(..), .. } => 4,
            Setup::Read { .. } => 1,
            _ => 0,
        };
        let lots: Vec<usize> = spec.setup.iter().enumerate().flat_map(|(at, step)| vec![at; lot(step)]).collect();
        if lots.is_empty() {
            let error = error!("`{}` reads no input, so there is nothing to vary", spec.name);
            return Err(error.hint("give the spec an `input` block").into());
        }
        let mut generator = Generator {
            settings: Settings { strict: false, ..settings.clone() },
            limits: budget.limits.clone(),
            layout: Layout::default(),
            palettes: Palettes::new(sample),
            room: usize::MAX,
            obeys_judge: false,
            extents: None,
            constraints: BTreeMap::new(),
            lots,
            spec,
        };
        generator.layout = Layout::of_sample(&generator.spec, text, &|layout| {
            let level =
                generator.written(sample.constants.values.clone(), &[], layout, &mut Rng::with_seed(0), budget)?;
            Some((generator.input(&[&level]), level.text))
        });
        budget.poll()?;
        Ok(generator)
    }

    /// The level of a case that was read.
    pub fn level(&self, case: &Case, budget: &Budget) -> Evaluated<Level> {
        let level = self.with_values(case.constants.values.clone(), budget).map(|(level, _)| level);
        budget.poll().and_then(|()| room_to_edit(&self.spec, &case.constants.values, budget))?;
        level.ok_or_else(|| {
            let error = error!("case {} of the sample cannot be written back", case.number);
            error.note("written in the spec's format, it reads as another case or as none").into()
        })
    }

    /// From now on, every grid and list keeps the size that it has in this level.
    pub fn keep_size_of(&mut self, level: &Level) {
        self.room = level.weight.size * 2;
        self.extents = Some(self.extents_of(&level.values));
    }

    /// From now on, every grid keeps the outline of this level's and the number of its single things, or else what
    /// `freedom` says. `moving` has the cells that the state covers at the start.
    pub fn constrain(&mut self, level: &Level, moving: &[Point], freedom: &Freedom) -> Evaluated<()> {
        let (mut constants, mut grids) = (Vec::new(), Vec::new());
        for (constant, format) in fields(&self.spec) {
            if let (Format::Grid(format), Some(draft)) = (format, GridDraft::of(&level.values[constant])) {
                constants.push(constant);
                grids.push((format, draft));
            }
        }
        freedom.check(&grids)?;
        for (constant, (format, draft)) in constants.into_iter().zip(grids) {
            let constraints =
                self.palettes.of(format).map(|palette| Constraints::new(draft, format, palette, moving, freedom));
            self.constraints.extend(constraints.map(|constraints| (constant, constraints)));
        }
        Ok(())
    }

    /// A whole input that holds these cases.
    pub fn input(&self, levels: &[&Level]) -> String {
        let cases = levels.iter().map(|level| level.text.as_str());
        match &self.spec.cases {
            Cases::One => cases.collect::<Vec<_>>().join("\n"),
            Cases::Counted => format!("{}\n{}", levels.len(), cases.collect::<String>()),
            Cases::Each { until } => cases.chain(until.iter().flat_map(|last| [last.as_str(), "\n"])).collect(),
        }
    }

    pub fn read<'t>(&self, input: &'t str) -> Reader<'t> {
        Reader::new(&self.spec, "<generated>", input.as_bytes(), &self.settings, &self.limits)
    }

    pub fn with_values(&self, values: Vec<Value>, budget: &Budget) -> Option<(Level, Case)> {
        self.checked(self.written(values, &[], &self.layout, &mut Rng::with_seed(0), budget)?)
    }

    /// A valid level that is an edit or two away and that `is_wanted`, if one turns up.
    pub fn varied(
        &self,
        level: &Level,
        rng: &mut Rng,
        budget: &Budget,
        is_wanted: &dyn Fn(&Level) -> bool,
    ) -> Option<(Level, Case)> {
        (0..ATTEMPTS).take_while(|_| budget.poll_clock().is_ok()).find_map(|_| {
            // Some changes are valid only in pairs.
            let count = if rng.u8(..5) == 0 { 2 } else { 1 };
            let edits: Vec<usize> = (0..count).filter_map(|_| pick(rng, &self.lots).copied()).collect();
            let made = self.written(level.values.clone(), &edits, &self.layout, rng, budget)?;
            let keeps_size = self.extents.as_ref().is_none_or(|extents| *extents == self.extents_of(&made.values));
            (keeps_size && made.text != level.text && is_wanted(&made)).then(|| self.checked(made))?
        })
    }

    /// A level that is at most so many valid steps away, and has no more than `size` cells and items.
    pub fn wandered(
        &self,
        level: &Level,
        steps: u32,
        size: usize,
        rng: &mut Rng,
        budget: &Budget,
    ) -> Option<(Level, Case)> {
        (0..steps).fold(None, |reached: Option<(Level, Case)>, _| {
            self.varied(reached.as_ref().map_or(level, |(level, _)| level), rng, budget, &|new| new.weight.size <= size)
                .or(reached)
        })
    }

    /// The constant and the format of each field.
    pub fn fields(&self) -> impl Iterator<Item = (usize, &Format)> {
        fields(&self.spec)
    }

    fn extents_of(&self, values: &[Value]) -> Vec<Option<Size>> {
        let extents = |(constant, format): (usize, &Format)| match (format, &values[constant]) {
            (_, Value::Grid(grid)) => Some(grid.size),
            (Format::Word(_), Value::Text(word)) => Size::new(&[word.chars().count()]),
            (_, Value::List(items)) => Size::new(&[items.len()]),
            _ => None,
        };
        self.fields().map(extents).collect()
    }

    /// Keeps a level only if its text reads back as the same case.
    fn checked(&self, level: Level) -> Option<(Level, Case)> {
        self.constraints.iter().all(|(&constant, own)| own.admit(&level.values[constant])).then_some(())?;
        let input = self.input(&[&level]);
        let mut reader = self.read(&input);
        let case =
            reader.next()?.ok().filter(|case| case.stopped.is_none() && (case.suits_judge || !self.obeys_judge))?;
        let is_same = self.fields().all(|(constant, _)| case.constants.values[constant] == level.values[constant]);
        // The reader's values are the same, and take far less memory than a draft's.
        let mut values = level.values;
        self.fields().for_each(|(constant, _)| values[constant] = case.constants.values[constant].clone());
        (is_same && reader.next().is_none()).then_some((Level { values, ..level }, case))
    }

    /// Goes through the fields as a reader would, so that each is edited and fitted within the ranges and sizes that
    /// those before it have set. `edits` are indices of steps.
    fn written(
        &self,
        values: Vec<Value>,
        edits: &[usize],
        layout: &Layout,
        rng: &mut Rng,
        budget: &Budget,
    ) -> Option<Level> {
        let spec = &*self.spec;
        let _room = room_to_edit(spec, &values, budget).ok()?;
        let mut constants = Constants::new(spec);
        constants.values = values;
        constants.values[CASE] = Value::Int(1);
        let donors: Vec<Value> = self.fields().map(|(constant, _)| constants.values[constant].clone()).collect();
        let (mut writer, cuts) = (Writer::new(layout), [(); 3].map(|()| rng.f64()));
        let last = spec.setup.iter().rposition(|step| !is_derived(step))?;
        for (at, step) in spec.setup[..=last].iter().enumerate() {
            let machine = Machine::new(spec, &constants, budget);
            let room = self.room.checked_sub(writer.weight.size)?;
            let mut repair = Repairer { machine, rng, palettes: &self.palettes, donors: &donors, cuts, room };
            let mut size = None;
            match step {
                Setup::Read { constant, format, new_line } => {
                    let mut value = repair.fit(format, &constants.values[*constant])?;
                    for _ in edits.iter().filter(|&&edit| edit == at) {
                        value = repair.edit(format, &value).and_then(|edited| repair.fit(format, &edited))?;
                        value =
                            self.constraints.get(constant).map_or(Some(value.clone()), |own| own.restored(&value))?;
                    }
                    budget.poll_clock().ok()?;
                    writer.begin_field(*new_line);
                    writer.field(&mut repair, format, &value, layout.is_unusual(at))?;
                    size = if let Value::Grid(grid) = &value { Some(grid.size) } else { None };
                    constants.values[*constant] = value;
                }
                Setup::Expect { text, new_line: false } => writer.fixed_in_line(text),
                Setup::Expect { text, .. } => {
                    writer.begin_field(true);
                    writer.fixed(text);
                }
                Setup::SkipLine => writer.line(layout.skipped(at)),
                Setup::Let { constant, value } => constants.values[*constant] = repair.machine.eval(value).ok()?,
                Setup::Board(sizes) => size = Some(repair.size(sizes)?),
                Setup::Check { .. } => {}
            }
            constants.board = constants.board.or(size.map(|size| Board { size, wraps: spec.wraps }));
        }
        let (weight, is_at_edge) = (writer.weight, writer.is_at_edge);
        let text = writer.finished(spec.cases != Cases::One);
        (weight.size <= self.room).then_some(Level { values: constants.values, text, weight, is_at_edge })
    }
}

pub fn fields(spec: &Spec) -> impl Iterator<Item = (usize, &Format)> {
    spec.setup.iter().filter_map(|step| match step {
        Setup::Read { constant, format, .. } => Some((*constant, format)),
        _ => None,
    })
}

/// Keep it for as long as there are drafts of a level that has these constants.
pub fn room_to_edit(spec: &Spec, values: &[Value], budget: &Budget) -> Result<Claim, Limit> {
    fn items(value: &Value) -> usize {
        match value {
            Value::Grid(grid) => grid.size.cells(),
            Value::Text(text) => text.len(),
            other => 1 + other.as_slice().map_or(0, |parts| parts.iter().map(items).sum()),
        }
    }
    budget
        .claim(fields(spec).map(|(constant, _)| items(&values[constant])).sum::<usize>() * DRAFTS * size_of::<Value>())
}

fn is_derived(step: &Setup) -> bool {
    matches!(step, Setup::Let { .. } | Setup::Check { .. } | Setup::Board(_))
}
