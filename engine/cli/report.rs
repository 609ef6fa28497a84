//! Statistics, and what a stopped case says.

use super::Status;
use crate::api::Message;
use crate::lang::listed;
use crate::limits::Limit;
use crate::solve::replay::Verdict;
use crate::solve::{Gap, Options, Stats};
use serde_json::{Map, Value as Json, json};

/// What an item of a long list takes while it is made into text or JSON.
pub const ITEM_BYTES: usize = size_of::<Json>() + 32;

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

pub fn bytes(count: u64) -> String {
    match count {
        ..0x10_0000 => format!("{} KiB", count.div_ceil(1 << 10)),
        0x10_0000..0x2_8000_0000 => format!("{} MiB", count >> 20),
        _ => format!("{} GiB", count >> 30),
    }
}

pub fn status_of(limit: Limit) -> Status {
    if limit == Limit::Interrupted { Status::Interrupted } else { Status::Stopped }
}

pub fn stats_lines(case: usize, stats: &Stats) -> Vec<String> {
    let bits = stats.bits.map_or(String::new(), |bits| format!(" of {bits} bits"));
    let phases: Vec<String> =
        stats.phases.iter().map(|(name, time)| format!("{name} {:.3} s", time.as_secs_f64())).collect();
    let head = format!(
        "case {case}: backend {}, algorithm {}, {} states{bits}",
        stats.backend,
        stats.algorithm,
        grouped(stats.states)
    );
    let time = format!("  {:.3} s: {}", stats.time().as_secs_f64(), phases.join(", "));
    let generated = stats.generated.map_or(String::new(), |count| format!(", {} generated", grouped(count)));
    let work = stats.bits.map(|_| format!("{} expanded{generated}", grouped(stats.expanded)));
    let remarks = work.into_iter().chain(stats.remarks.iter().cloned()).chain(assumptions(&stats.assumes));
    [head, time].into_iter().chain(remarks.map(|remark| format!("  {remark}"))).collect()
}

/// What an answer or a bound rests on, if that is not proved.
pub fn assumptions(lines: &[usize]) -> Option<String> {
    let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
    let hints = if lines.len() == 1 { "hint on line" } else { "hints on lines" };
    (!lines.is_empty()).then(|| format!("this assumes the {hints} {}", listed(&numbers, "and")))
}

pub fn stats_json(stats: &Stats) -> Json {
    let phases: Map<String, Json> =
        stats.phases.iter().map(|(name, time)| (name.to_string(), json!(time.as_secs_f64()))).collect();
    json!({
        "backend": stats.backend,
        "algorithm": stats.algorithm,
        "states": stats.states,
        "expanded": stats.tallies().0,
        "generated": stats.tallies().1,
        "seconds": stats.time().as_secs_f64(),
        "bits": stats.bits,
        "phases": phases,
        "remarks": stats.remarks,
    })
}

pub fn error_json(error: &Message) -> Json {
    let span = error.span.as_ref();
    json!({
        "error": error.text,
        "kind": error.kind.to_string(),
        "file": span.map(|span| &span.file),
        "line": span.map(|span| span.line),
        "column": span.map(|span| span.column),
        "end_column": span.map(|span| span.end_column),
        "notes": error.notes,
        "hints": error.hints,
        "rendered": error.to_string(),
    })
}

/// Which limit it was, and what to try.
fn cause(limit: Limit, options: &Options) -> (String, &'static str) {
    let limits = &options.limits;
    match limit {
        Limit::Time => (format!("the time limit of {:?}", limits.timeout.unwrap_or_default()), "raise --timeout"),
        Limit::States => {
            (format!("the limit of {} states", grouped(limits.max_states.unwrap_or(0))), "raise --max-states")
        }
        Limit::Memory => (format!("the memory limit of {}", bytes(limits.memory_cap())), "raise --max-memory"),
        Limit::Disk => (
            format!(
                "the memory limit of {}, and then a full disk or the disk limit of {}",
                bytes(limits.memory_cap()),
                bytes(options.disk_cap())
            ),
            "raise --max-memory or --max-disk, or give a --spill-dir with more room",
        ),
        Limit::Interrupted => ("an interrupt".to_owned(), "let it run longer"),
    }
}

pub fn stopped_reading(case: usize, limit: Limit, options: &Options) -> String {
    let (cause, advice) = cause(limit, options);
    format!("case {case} was stopped by {cause} while it was being read\n  hint: {advice}")
}

/// `progress` says what the work had shown by then.
pub fn stopped(case: usize, limit: Limit, options: &Options, states: u64, seconds: f64, progress: &str) -> String {
    let (cause, advice) = cause(limit, options);
    format!(
        "case {case} was stopped by {cause}, after {} states and {seconds:.1} s\n  {progress}\n  hint: {advice}",
        grouped(states)
    )
}

/// Whether most of the time went on many states, so that leaving some out could help.
pub fn has_searched_long(stats: &Stats) -> bool {
    const FEW_A_SECOND: f64 = 10_000.0;
    let searching = stats.phases.iter().find(|(name, _)| *name == "search").map_or(0.0, |(_, time)| time.as_secs_f64());
    2.0 * searching > stats.time().as_secs_f64() && stats.states.max(stats.expanded) as f64 > FEW_A_SECOND * searching
}

/// A line for where the time went, and one for a variable that is too wide. Each begins with its line end.
pub fn slow_parts(limit: Limit, stats: &Stats) -> String {
    const WIDE_BITS: usize = 1024;
    let notable = stats.phases.iter().filter(|(_, time)| *time * 10 > stats.time());
    let phases = Vec::from_iter(notable.map(|(name, time)| format!("{name} ({:.1} s)", time.as_secs_f64())));
    let time = (limit == Limit::Time).then(|| format!("\n  the time went on {}", listed(&phases, "and")));
    let wide = stats.widest.iter().filter(|(_, bits)| *bits > WIDE_BITS && stats.bits >= Some(*bits));
    let wide = wide.map(|(name, bits)| {
        format!("\n  `{name}` takes {} bits of every state, which makes each one slow and large", grouped(*bits as u64))
    });
    time.into_iter().chain(wide).collect()
}

/// What a solution that is not proved best leaves open.
pub fn gap(case: usize, verdict: Verdict, gap: Gap, options: &Options, stats: &Stats) -> String {
    let claim = match verdict.best {
        None => format!("the cost of {} is not proved least", verdict.cost),
        Some(best) => format!("the value of {best} is not proved best"),
    };
    let bound = match (verdict.best, gap.best_possible) {
        (None, _) => format!("lower bound: any solution costs at least {}", stats.bound.min(verdict.cost)),
        (_, Some(bound)) => format!("bound: no solution has a better value than {bound}"),
        (_, None) => "no bound on the value is known".to_owned(),
    };
    let lines: Vec<String> = [claim, bound].into_iter().chain(assumptions(&stats.assumes)).collect();
    match gap.limit {
        Some(limit) => stopped(case, limit, options, stats.states, stats.time().as_secs_f64(), &lines.join("\n  ")),
        None => format!("case {case}: {}", lines.join("\n  ")),
    }
}
