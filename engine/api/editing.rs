use super::spec::INPUT_NAME;
use super::{Error, Message, Options, Spec};
use crate::lang::check::spec::Param;
use crate::lang::{Evaluated, Expr, GridPlaces, Reader, Source, syntax};
use crate::limits::{Budget, with_deep_stack};
use crate::solve::{self, Solver};
use crate::tools::editor::{Completion, Document};
use crate::tools::generate::{self, Effort, Wish};
use crate::tools::inputs::Generator;
use crate::tools::shipped::shipped_base;
use std::time::Duration;

/// The text of a spec that is being edited, and may have mistakes. Its lines must end in LF alone.
pub struct Draft(Document);

impl Draft {
    /// Checks the text. While it cannot be parsed, the names of an `earlier` draft are still offered as completions.
    pub fn new(name: &str, text: &str, earlier: Option<Draft>) -> Draft {
        Draft(with_deep_stack(|| Document::new(name, text, &shipped_base, earlier.map(|earlier| earlier.0))))
    }

    /// Its errors and warnings.
    pub fn messages(&self) -> Vec<Message> {
        self.0.diagnostics.iter().map(Message::of).collect()
    }

    /// The words that could stand at this byte, whatever is typed there so far.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        self.0.completion(self.0.source.text.floor_char_boundary(offset))
    }

    /// The text as `engine fmt` lays it out.
    pub fn formatted(&self) -> Result<String, Error> {
        with_deep_stack(|| syntax::format(&self.0.source)).map_err(Error::several)
    }
}

/// A grid of symbols in an input, for an editor to paint on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputGrid {
    /// The number of its case.
    pub case: usize,
    /// The name of its field.
    pub name: String,
    /// The name of each class, with its symbols.
    pub legend: Vec<(String, Vec<String>)>,
    /// The line of each row, and the column of each of its cells, from 1. A cell may lie past the end of a short line.
    pub rows: Vec<(usize, Vec<usize>)>,
}

/// A `param`, as the spec writes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// What [`Options::set`] calls it.
    pub name: String,
    /// The values that it may take, if the spec says.
    pub values: Option<String>,
    /// The value that it has unless it is set.
    pub default: String,
}

impl Spec {
    /// In the order of the spec.
    pub fn parameters(&self) -> Vec<Parameter> {
        let written = |value: &Expr| self.0.sources.slice(value.span).to_owned();
        let parameter = |(name, own): (&String, &Param)| Parameter {
            name: name.clone(),
            values: own.range.as_ref().map(written),
            default: written(&own.default),
        };
        self.0.params.iter().map(parameter).collect()
    }

    /// As `engine generate`, on one thread: the hardest level of the sample's size that is found within the options'
    /// timeout, or else in ten seconds, with its cost. `None` if no level that was tried can be solved.
    pub fn generate(
        &self,
        sample: &str,
        case: usize,
        seed: u64,
        options: &Options,
    ) -> Result<Option<(String, u64)>, Error> {
        let mut solving = solve::Options { threads: Some(1), ..options.solving.clone() };
        solving.limits.timeout.get_or_insert(Duration::from_secs(10));
        let (settings, budget) = (solving.reading(options.reading.clone()), Budget::new(&solving.limits));
        let search = || -> Evaluated<_> {
            let mut reader = Reader::new(&self.0, INPUT_NAME, sample.as_bytes(), &settings, &budget.limits);
            let case = reader.nth(case.saturating_sub(1)).ok_or_else(|| error!("the sample has no case {case}"))??;
            let mut generator = Generator::new(&case, sample, &settings, &budget)?;
            let wish = Wish {
                costs: 0..=u64::MAX,
                is_unique: false,
                needs: Vec::new(),
                count: 1,
                freedom: Default::default(),
            };
            let (solver, effort) = (Solver::new(&self.0, solving), Effort { seed, tries: None, threads: 1 });
            let harvest = generate::search(&mut generator, &solver, &case, &wish, &effort, &budget, &|_| {})?;
            Ok(harvest.levels.first().and_then(|best| Some((generator.input(&[&best.level]), best.cost?))))
        };
        with_deep_stack(search).map_err(|halt| Error::of(halt.map_fault(|fault| self.0.sources.quoted(fault))))
    }

    /// The grids of an input that have a character for each cell. Those of a case that fails a `check` are included.
    pub fn grids(&self, input: &str, options: &Options) -> Vec<InputGrid> {
        let text = Source::new(INPUT_NAME, input).text;
        let lines: Vec<&str> = text.lines().collect();
        let mut reader = Reader::new(&self.0, INPUT_NAME, text.as_bytes(), &options.reading, &options.solving.limits);
        let mut grids = Vec::new();
        for case in 1.. {
            let Some(read) = with_deep_stack(|| reader.next()) else { break };
            grids.extend(
                reader.grid_places(read.as_ref().ok()).iter().filter_map(|places| located(case, places, &lines)),
            );
        }
        grids
    }
}

/// `None` where the text is not the grid's own symbols, as with run lengths.
fn located(case: usize, GridPlaces { name, legend, grid, rows }: &GridPlaces, lines: &[&str]) -> Option<InputGrid> {
    let mut located = Vec::new();
    for (row, place) in rows.iter().enumerate().take(grid.size.layers * grid.size.rows) {
        let line = lines.get(place.line.checked_sub(1)?)?;
        let characters: Vec<char> = line.chars().collect();
        let column = |cell: usize| {
            let (column, symbol) = (place.column(line, cell), grid.value_at(row * grid.size.columns + cell));
            let is_there = |written: &char| {
                symbol.word().is_some_and(|symbol| symbol.to_lowercase().chars().eq(written.to_lowercase()))
            };
            characters.get(column).is_none_or(is_there).then_some(column + 1)
        };
        located.push((place.line, (0..grid.size.columns).map(column).collect::<Option<_>>()?));
    }
    let symbols =
        |class: &crate::lang::Value| class.as_slice().unwrap_or_default().iter().map(ToString::to_string).collect();
    let legend = legend.iter().map(|(name, class)| (name.clone(), symbols(class))).collect();
    Some(InputGrid { case, name: name.clone(), legend, rows: located })
}
