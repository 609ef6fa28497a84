//! `engine generate`.

use super::flags::Flags;
use super::progress::Ticker;
use super::report::grouped;
use super::sample::{self, Opened, Sample};
use super::{Ended, Status, terminal};
use crate::limits::Halt;
use crate::tools::generate::{self, Effort, Harvest, Mechanic, Wish};
use crate::tools::inputs::Freedom;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::json;

const DEFAULT_TIME: Duration = Duration::from_secs(10);

/// Search for a harder level of the same size as a sample
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  engine generate log puzzles/log/forest.in --timeout 5s > harder.in",
    mut_arg("timeout", |arg| arg.help("Search for this long, such as 30s or 2m [default: 10s, or no limit with --tries]")),
    mut_arg("max_states", |arg| arg.help("Pass over a level that takes more states [default: 200000, or 4 times the sample's]"))
)]
pub struct Generate {
    #[command(flatten)]
    sample: Sample,
    /// Stop after trying this many levels
    #[arg(long, value_name = "N")]
    tries: Option<u64>,
    /// Take only levels whose best solution costs this much, such as 20, 20..=30 or 20..
    #[arg(long, value_name = "RANGE", value_parser = costs)]
    cost: Option<RangeInclusive<u64>>,
    /// Take only levels with exactly one best solution
    #[arg(long)]
    unique: bool,
    /// Take only levels that are dearer or unsolvable without this: a move, a bool parameter, or PARAMETER=VALUE
    #[arg(long, value_name = "RULE")]
    needs: Vec<String>,
    /// Take only levels that are dearer or unsolvable if every state must meet this condition
    #[arg(long, value_name = "TEST")]
    breaks: Vec<String>,
    /// Print this many of the best levels, no two with like solutions
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
    /// Change only these cells, such as 2..=5,3.. with rows and columns from 1 [default: all but the outline]
    #[arg(long, value_name = "ROWS,COLUMNS", value_parser = area)]
    area: Vec<[RangeInclusive<u64>; 2]>,
    /// Leave this where it is, and add no more: a class of the legend, or some symbols
    #[arg(long, value_name = "THING", allow_hyphen_values = true)]
    pin: Vec<String>,
    /// Keep the number of this, as is done for whatever the sample has just one of
    #[arg(long, value_name = "THING", allow_hyphen_values = true)]
    keep: Vec<String>,
    /// Let the number of this change, though the sample has just one
    #[arg(long, value_name = "THING", allow_hyphen_values = true)]
    vary: Vec<String>,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

/// A range as the language writes it, with either end left open, or one number.
fn costs(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let number = |text: &str, open: u64| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let range = || match text.split_once("..") {
        None => text.parse().ok().map(|cost| cost..=cost),
        Some((low, high)) => Some(match high.strip_prefix('=') {
            Some(last) => number(low, 0)?..=last.parse().ok()?,
            None => number(low, 0)?..=number(high, u64::MAX)?.checked_sub(1)?,
        }),
    };
    range()
        .filter(|range| !range.is_empty())
        .ok_or("expected a cost or a range that holds one, such as 20, 20..=30 or 20..")
}

fn area(text: &str) -> Result<[RangeInclusive<u64>; 2], &'static str> {
    let ranges =
        text.split_once(',').and_then(|(rows, columns)| Some([costs(rows.trim()).ok()?, costs(columns.trim()).ok()?]));
    ranges.ok_or("expected the rows and the columns, each a number or a range, such as 2..=5,3.. or ..,.. for all")
}

fn standing(harvest: &Harvest) -> String {
    let best = harvest.levels.first().and_then(|level| level.cost);
    let best = best.map_or("no level as asked".to_owned(), |cost| format!("best cost {cost}"));
    let sample = harvest.sample_cost.map_or("is unsolvable".to_owned(), |cost| format!("costs {cost}"));
    format!("{best} after {} tries; the sample {sample}", grouped(harvest.tries))
}

impl Generate {
    pub(super) fn execute(mut self) -> Ended {
        self.flags.timeout = self.flags.timeout.or(self.tries.is_none().then_some(DEFAULT_TIME));
        self.sample.open(&self.flags, 1, |opened| self.search(opened))
    }

    fn search(&self, Opened { solver, threads, mut generator, cases, seed, budget }: Opened) -> Result<Status, Halt> {
        let costs = self.cost.clone().unwrap_or(0..=u64::MAX);
        let rules = self.needs.iter().map(|rule| Mechanic::new(rule, &solver, &generator.settings));
        let conditions = self.breaks.iter().map(|test| Mechanic::breaking(test, &solver, &generator.settings));
        let needs = rules.chain(conditions).collect::<Result<_, _>>()?;
        let (areas, pinned) = (self.area.clone(), self.pin.clone());
        let freedom = Freedom { areas, pinned, kept: self.keep.clone(), varied: self.vary.clone() };
        let wish = Wish { costs, is_unique: self.unique, needs, count: self.count.into(), freedom };
        let ticker = Ticker::start();
        let effort = Effort { seed, tries: self.tries, threads };
        let progress = |harvest: &Harvest| ticker.tick(|| standing(harvest));
        let harvest = generate::search(&mut generator, &solver, &cases[0], &wish, &effort, &budget, &progress)?;
        if self.json {
            for rated in &harvest.levels {
                terminal::print(&format!(
                    "{}\n",
                    json!({ "cost": rated.cost, "input": generator.input(&[&rated.level]) })
                ));
            }
        } else if !harvest.levels.is_empty() {
            let levels: Vec<_> = harvest.levels.iter().map(|rated| &rated.level).collect();
            terminal::print(&terminal::guarded(&generator.input(&levels)));
        }
        sample::report_fault(&harvest.first_fault, &solver);
        let too_hard = (harvest.too_hard > 0).then(|| format!("; {} too hard to rate", grouped(harvest.too_hard)));
        terminal::tell(&format!("{}{}; seed {seed}", standing(&harvest), too_hard.unwrap_or_default()));
        Ok(if harvest.is_interrupted {
            Status::Interrupted
        } else if harvest.levels.is_empty() {
            terminal::tell("  hint: raise --timeout or --tries, ask for less, or start from a larger sample");
            Status::Stopped
        } else {
            Status::Answered
        })
    }
}
