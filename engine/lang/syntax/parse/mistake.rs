//! Turns the parser's list of rules that would have fitted into the author's words.

use super::Rule;
use super::remedy::Site;
use crate::lang::{Diagnostic, Span, listed, shortened};
use pest::error::{Error, ErrorVariant, InputLocation};

pub const DECLARATIONS: &[&str] = &[
    "puzzle",
    "param",
    "input",
    "board",
    "enum",
    "let",
    "check",
    "judge",
    "def",
    "state",
    "piece",
    "interchangeable",
    "start",
    "move",
    "before",
    "after",
    "always",
    "goal",
    "maximize",
    "minimize",
    "players",
    "win",
    "tie",
    "without",
    "limit",
    "stop",
    "output",
    "summary",
    "draw",
    "about",
    "hint",
    "example",
];

pub const STATEMENTS: &[&str] = &[
    "let", "require", "if", "else", "match", "while", "for", "repeat", "choose", "cost", "break", "continue", "return",
    "paint", "print", "gain", "roll", "button",
];

/// How a keyword or a punctuation mark is spelled.
pub fn token(rule: Rule) -> Option<&'static str> {
    macro_rules! keywords {
        ($($name:ident)*) => {
            match rule {
                $(Rule::$name => return Some(&stringify!($name)["kw_".len()..]),)*
                _ => {}
            }
        };
    }
    keywords!(
        kw_after kw_always kw_as kw_at kw_before kw_best kw_board kw_bound kw_break kw_case kw_cases kw_check
        kw_choose kw_continue kw_cost kw_counted kw_dead kw_def kw_digits kw_draw kw_each kw_else kw_enum kw_example
        kw_for kw_goal kw_grid kw_hint kw_if kw_in kw_input kw_interchangeable kw_judge kw_keeps kw_let kw_letters
        kw_limit kw_line kw_list kw_max kw_move kw_moves kw_of kw_optional kw_output kw_paint kw_param
        kw_print kw_puzzle kw_repeat kw_require kw_return kw_reversible kw_set kw_skip kw_start kw_symmetry
        kw_table kw_then kw_unsolvable kw_until kw_where kw_while kw_with kw_word kw_wraps
        kw_extends kw_match kw_players kw_summary kw_win kw_without kw_gain kw_roll kw_stop kw_ties kw_weight kw_settle
        kw_about kw_button kw_key kw_like
    );
    Some(match rule {
        Rule::p_arrow => "=>",
        Rule::p_assign => "=",
        Rule::p_bar => "|",
        Rule::p_close => "}",
        Rule::p_colon => ":",
        Rule::p_comma => ",",
        Rule::p_end => "\n",
        Rule::p_end_index => "]",
        Rule::p_index => "[",
        Rule::p_left => "(",
        Rule::p_open => "{",
        Rule::p_quote => "\"",
        Rule::p_right => ")",
        Rule::p_semicolon => ";",
        Rule::p_through => "..=",
        _ => return None,
    })
}

pub fn explain(error: &Error<Rule>, text: &str) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rest = &text[at..];
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    let found = &rest[..word.max(rest.chars().next().map_or(0, char::len_utf8))];
    let span = Span::new(at, at + found.trim_end().len());
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return crate::lang::syntax::scan::too_deep(span);
    };
    let site = Site::new(text, at, positives);
    if let Some(known) = site.familiar_mistake() {
        return known;
    }
    let mut expected: Vec<String> = Vec::new();
    for words in positives.iter().filter_map(|&rule| described(rule)) {
        if !expected.contains(&words) {
            expected.push(words);
        }
    }
    if positives.contains(&Rule::kw_require) || positives.contains(&Rule::assignment) {
        expected = vec!["a statement".to_owned()];
    } else if positives.contains(&Rule::kw_skip) {
        expected = vec!["a field, a `let` or a `check`".to_owned()];
    } else if expected.is_empty() {
        expected.push("an operator".to_owned());
    }
    let shown = match found {
        "" => "the end of the file".to_owned(),
        "\n" => "the end of the line".to_owned(),
        _ => format!("`{}`", shortened(found, 40)),
    };
    let error = error!("expected {}, found {shown}", listed(&expected, "or")).at(span);
    site.pattern().into_iter().fold(error, Diagnostic::hint)
}

/// Leaves out what could merely have continued an expression that is already whole.
fn described(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::p_end | Rule::EOI => "the end of the line",
        Rule::p_left | Rule::p_index | Rule::p_bar | Rule::kw_where | Rule::kw_weight => return None,
        Rule::look | Rule::kw_like => return None,
        Rule::taps => "`at`",
        Rule::remark => "a line such as `title \"Boxes\"`",
        Rule::class => "a class such as `wall '#'`",
        Rule::legend => "a legend such as `{ wall '#', floor '.' }`",
        Rule::values_domain => "the values that it may take",
        Rule::field => "`name: format`",
        Rule::label => "`as`",
        Rule::sum_word => "`sum`",
        Rule::max_word => "`max`",
        Rule::name => "a name",
        Rule::text | Rule::symbols => "text in quotes",
        Rule::expr | Rule::arm | Rule::span | Rule::operand | Rule::prefix | Rule::argument | Rule::entry => "a value",
        Rule::assigner => "`=`",
        Rule::block | Rule::fields => "`{`",
        Rule::binder | Rule::binders => "`name in values`",
        Rule::parameters => "`(`",
        Rule::format => "a format such as `1..=9`, `word` or `grid of ...`",
        _ => return token(rule).map(|spelling| format!("`{spelling}`")),
    };
    Some(words.to_owned())
}
