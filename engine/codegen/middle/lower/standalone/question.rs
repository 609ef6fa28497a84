//! What a standalone program is to find out, and by which rules.

use crate::lang::{Asked, Column, CountView, Expr, MOVES, Slot, Span, Spec, Value, Variable};
use crate::model::RuleFacts;
use std::sync::Arc;

pub struct Question {
    /// With a clock in place of each region that spreads, where that serves.
    pub spec: Arc<Spec>,
    /// The slots of those clocks. They are no part of a state.
    pub clocks: Vec<Slot>,
    /// By constant. Only those of the parameters have values.
    pub parameters: Vec<Value>,
    pub facts: RuleFacts,
    /// Whether the output speaks of the moves or the states on the way, and whether it or the start needs labels.
    pub wants_path: bool,
    pub wants_labels: bool,
    pub takes_hints: bool,
    /// A running total that the output needs only the best of. A search may leave it out of the state.
    pub total: Option<Slot>,
}

impl Question {
    pub fn new(spec: &Arc<Spec>, parameters: Vec<Value>, trusts_hints: bool) -> Question {
        let (facts, wants_path) = (RuleFacts::of(spec), spec.needs_path());
        let is_plain = spec.asked.iter().all(|(_, asked)| matches!(asked, Asked::Path(_))) && spec.objective.is_none();
        let takes_hints = trusts_hints && is_plain;
        let wants_labels = spec.start.after.is_some() || texts(spec).any(|text| text.reads.contains(&MOVES));
        let total = facts.total.map(|at| &spec.variables[at]).filter(|total| may_leave_out(spec, total));
        let total = total.map(|total| total.slot);
        let question = Question {
            spec: spec.clone(),
            clocks: Vec::new(),
            parameters,
            facts,
            wants_path,
            wants_labels,
            takes_hints,
            total,
        };
        let Some(timed) = spec
            .timed
            .as_ref()
            .filter(|timed| !timed.are_counters && is_plain && !wants_path && question.facts.step_cost.is_some())
        else {
            return question;
        };
        let clocks = timed.names.iter().map(|name| spec.variables[name].slot).collect();
        let timed = Spec { output: spec.output.clone(), summary: spec.summary.clone(), ..(*timed.spec).clone() };
        Question { spec: Arc::new(timed), clocks, takes_hints: false, ..question }
    }

    /// Its number among the lines of all the spec's files, end to end.
    pub fn line_of(&self, span: Span) -> usize {
        let before = &self.spec.sources.files[..usize::from(span.file.0)];
        before.iter().map(|file| file.text.lines().count()).sum::<usize>() + self.spec.sources.line_of(span)
    }

    pub fn tells_arrivals(&self) -> bool {
        let lists = self.spec.asks(|asked| matches!(asked, Asked::Reached(_) | Asked::States));
        lists && self.spec.stops_at_ties
            || self.spec.asks(|asked| matches!(asked, Asked::Column(Column::Ways | Column::Starts)))
    }

    /// The number to count modulo, if that is all that is asked of the solutions.
    pub fn shared_modulus(&self) -> Option<&Expr> {
        let views = Vec::from_iter(
            self.spec
                .asked
                .iter()
                .filter_map(|(_, asked)| if let Asked::Solutions(view) = asked { Some(view) } else { None }),
        );
        if let [CountView::Modulo(modulus)] = views[..] { Some(modulus) } else { None }
    }

    /// The variables that a state holds.
    pub fn stored(&self) -> impl Iterator<Item = (&String, &Variable)> {
        self.spec.stated_variables().filter(|(_, variable)| !self.clocks.contains(&variable.slot))
    }
}

/// Whether a running total begins the same in every start, and nothing is asked but its best.
fn may_leave_out(spec: &Spec, total: &Variable) -> bool {
    let is_fixed = spec.start.binders.is_empty() || total.initial.reads.is_empty() && spec.start.rules.is_empty();
    let asks_more = spec.needs_path() || !spec.asked.is_empty() || spec.valuation.is_some();
    is_fixed && spec.start.after.is_none() && spec.move_limit.is_none() && !asks_more
}

/// All that is worked out of a case to be printed.
pub fn texts(spec: &Spec) -> impl Iterator<Item = &Expr> {
    let output = spec.output.iter().flat_map(|output| output.unsolvable.iter().chain([&output.solved]));
    output.chain(spec.summary.iter().map(|summary| &summary.entry))
}
