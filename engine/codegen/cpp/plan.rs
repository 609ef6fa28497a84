//! Which of the runtime's searches a program runs, and the constants that those go by.

use super::widths::{bounds, most_bits};
use crate::codegen::middle::lower::standalone::Question;
use crate::codegen::middle::shape::LETTERS;
use crate::codegen::middle::{LAST_NONE, heap};
use crate::lang::{Asked, MAX_ITEMS, Sought, input};

const NARROW_BITS: i128 = 62;

pub struct Plan<'p> {
    question: &'p Question,
    /// Whether it seeks the least cost or the best state, and not the value of a game or of moves.
    is_plain: bool,
    /// That of every move, or 0. In a game, or with `gain` or `roll`, a state's cost is the fewest moves to it.
    step_cost: u64,
    surveys: bool,
    counts: bool,
}

impl<'p> Plan<'p> {
    pub fn new(question: &'p Question) -> Plan<'p> {
        let is_plain = question.spec.game.is_none() && question.spec.valuation.is_none();
        Plan {
            question,
            is_plain,
            step_cost: if is_plain { question.facts.step_cost.unwrap_or(0) } else { 1 },
            surveys: question.spec.asks(|asked| matches!(asked, Asked::Reached(_) | Asked::States | Asked::Goals)),
            counts: question.spec.asks(|asked| matches!(asked, Asked::Solutions(_))),
        }
    }

    fn lists_states(&self) -> bool {
        self.question.spec.asks(|asked| matches!(asked, Asked::Reached(_)))
    }

    /// Where moves differ in cost, a limit on their number makes that a part of the state.
    fn counts_moves(&self) -> bool {
        self.question.spec.move_limit.is_some() && self.step_cost == 0
    }

    /// Whether every state of every input fits one word.
    pub fn is_narrow(&self) -> bool {
        let limit = self.question.spec.move_limit.as_ref().filter(|_| self.counts_moves());
        most_bits(self.question, limit).is_some_and(|bits| bits <= NARROW_BITS)
    }

    pub fn constants(&self, max_bytes: u64) -> Vec<String> {
        let (question, spec) = (self.question, &*self.question.spec);
        let numbers = [
            ("LETTERS", LETTERS),
            ("EMPTY", heap::EMPTY),
            ("HEAP_TOP", heap::TOP),
            ("HEAP_END", heap::END),
            ("FIRST_BLOCK", heap::GLOBALS),
            ("MAX_ITEMS", MAX_ITEMS as i64),
            // The rest is left to the input, the queues and the program itself.
            ("MAX_BYTES", (max_bytes.min(1 << 40) / 8 * 7) as i64),
            ("NARROW_BITS", NARROW_BITS as i64),
            ("VARIABLES", question.stored().count() as i64),
            ("STEP_COST", self.step_cost as i64),
        ];
        let truths = [
            ("READS_INPUT", input::reads_input(spec)),
            ("HAS_COMMENTS", input::has_comments(spec)),
            ("HAS_LIMIT", spec.move_limit.is_some()),
            ("COUNTS_MOVES", self.counts_moves()),
            ("HAS_OBJECTIVE", spec.objective.is_some()),
            ("MAXIMIZES", spec.objective.as_ref().is_none_or(|objective| objective.maximize)),
            ("VISITS_ALL", self.surveys || spec.objective.is_some()),
            ("LISTS_STATES", self.lists_states()),
            ("WANTS_PATH", question.wants_path),
            ("HAS_TOTAL", question.total.is_some()),
            ("IS_GAME", spec.game.is_some()),
            ("IS_SCORED", spec.game.as_ref().is_some_and(|game| game.is_scored)),
            ("HAS_CHANCE", spec.has_chance()),
            ("SEEKS_RATIO", spec.seeks(Sought::Ratio)),
        ];
        let none = format!("constexpr long long NONE = LLONG_MIN + {};", LAST_NONE - i64::MIN);
        let numbers = numbers.into_iter().map(|(name, number)| format!("constexpr long long {name} = {number};"));
        [none]
            .into_iter()
            .chain(numbers)
            .chain(truths.map(|(name, holds)| format!("constexpr bool {name} = {holds};")))
            .collect()
    }

    /// These come before the searches.
    pub fn switches(&self) -> Vec<String> {
        let spec = &*self.question.spec;
        let has_members = spec.variables.values().any(|variable| variable.interchangeable.is_some());
        let reward = match spec.valuation.map(|own| own.sought) {
            Some(Sought::Cost) => "cost",
            Some(Sought::Chance) => "success",
            Some(Sought::Objective) => "objective",
            _ => "gain",
        };
        let (sorted, forgetting) =
            if has_members { ("sort_members(draft)", " groups.clear(); ") } else { ("draft", "") };
        vec![
            format!("inline State with_members_sorted(State draft) {{ return {sorted}; }}"),
            format!("inline void forget_members() {{{forgetting}}}"),
            "enum class Reward { gain, cost, success, objective };".to_owned(),
            format!("constexpr Reward REWARD = Reward::{reward};"),
            "State played_to_start(State state);".to_owned(),
            "void follow_if_wanted(const std::vector<State>& states);".to_owned(),
        ]
    }

    /// And these after them.
    pub fn steps(&self) -> Vec<String> {
        let spec = &*self.question.spec;
        let value = match () {
            () if spec.has_chance() => "expectation_of",
            () if spec.valuation.is_some() => "total_gain",
            () => "result_of_game",
        };
        let following = match self.is_plain && self.question.wants_path {
            true => "& states) {\n\tif (!states.empty()) follow(states, is_cheaper);\n}",
            false => "&) {}",
        };
        let shortcut = match self.question.total {
            Some(_) => format!("\tif (solve_without_total({})) return;\n\tis_total_kept = true;\n", self.gain_search()),
            None => String::new(),
        };
        let steps: String = self.searches().iter().map(|step| format!("\t{step};\n")).collect();
        vec![
            format!(
                "State played_to_start(State state) {{ return {}; }}",
                if spec.start.after.is_some() { "after_opening(state)" } else { "state" }
            ),
            format!("void follow_if_wanted(const std::vector<State>{following}"),
            format!("Int value_of_state(State state) {{ return {value}(state); }}"),
            format!("void solve_case() {{\n{shortcut}\tbegin_search();\n{steps}}}"),
        ]
    }

    fn searches(&self) -> Vec<String> {
        let (question, spec) = (self.question, &*self.question.spec);
        let counts_alone = self.counts && !self.surveys && !question.wants_path && spec.objective.is_none();
        let (line, counting) = (|name: &str| question.wants_path.then(|| format!("{name}()")), self.counting());
        let steps = match () {
            () if self.is_plain => [
                (!counts_alone).then(|| format!("{}()", self.shortest_search())),
                self.counts.then_some(counting),
                question.tells_arrivals().then(|| format!("survey_arrivals({})", spec.stops_at_ties)),
            ],
            () if spec.has_chance() => [self.survey(), Some("find_expectation()".to_owned()), None],
            () if spec.seeks(Sought::Ratio) => {
                [self.survey(), Some("find_best_ratio()".to_owned()), line("find_best_way")]
            }
            () if spec.valuation.is_some() => {
                [self.survey(), Some(format!("{}()", self.gain_search())), line("find_best_way")]
            }
            () => [self.survey(), Some("play_game()".to_owned()), line("find_best_line")],
        };
        steps.into_iter().flatten().collect()
    }

    fn gain_search(&self) -> &'static str {
        let needs_values = self.question.spec.game.is_some() || self.question.wants_path || self.surveys;
        if needs_values { "find_best_total" } else { "sweep_or_find_best_total" }
    }

    fn survey(&self) -> Option<String> {
        self.surveys.then(|| "search_breadth_first()".to_owned())
    }

    fn shortest_search(&self) -> &'static str {
        let has_bound = self.question.takes_hints && !self.question.spec.hints.bounds.is_empty();
        let needs_order = self.question.wants_path || self.lists_states() || self.counts_moves();
        match (self.step_cost, has_bound || needs_order) {
            (1.., _) if !has_bound => "search_breadth_first",
            (_, true) => "search_by_cost",
            (_, false) => "sweep_or_search",
        }
    }

    fn counting(&self) -> String {
        let Some(modulus) = self.question.shared_modulus() else { return "count_solutions<BigCount>()".to_owned() };
        let is_small =
            bounds(self.question, modulus).is_some_and(|ends| ends.iter().all(|end| u32::try_from(end.abs()).is_ok()));
        format!(
            "ways_modulus = modulus_of_counts();\n\tcount_solutions<Remainder<{}>>()",
            if is_small { "unsigned" } else { "Bits" }
        )
    }
}
