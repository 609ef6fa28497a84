//! Recognises the syntax mistakes that people often make, and says what to write.

use super::Rule;
use super::mistake::{DECLARATIONS, STATEMENTS};
use crate::lang::syntax::habit::keyword_for;
use crate::lang::{Diagnostic, Span, nearest};

/// Marks of other languages, and what to do about each.
const MARKS: &[(&str, &str)] = &[
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("===", "write `==`"),
    ("!==", "write `!=`"),
    ("<>", "write `!=`"),
    ("=<", "write `<=`"),
    ("++", "write `+= 1`"),
    ("--", "write `-= 1`"),
    ("**", "write `pow(base, exponent)`"),
    (":=", "write `=`"),
    ("...", "write `1..=9` to take in the 9, or `1..9` to stop before it"),
    ("::", "a variant of an enum goes by its own name alone"),
    ("~", "flip bits with `^`, as in `bits ^ 0xff`"),
    ("?", "write `if test then a else b`"),
    ("“", "write straight quotes, `\"`"),
    ("‘", "write straight quotes, `'`"),
];

/// A sample of each kind of line, by its first word.
const PATTERNS: &[(&str, &str)] = &[
    ("puzzle", "puzzle my_maze"),
    ("param", "param steps: 1..=9 = 3"),
    ("input", "input { n: 1..=100 }"),
    ("board", "board[rows, columns]"),
    ("enum", "enum Side { near, far }"),
    ("let", "let name = value"),
    ("check", "check n > 0 else \"n must be positive\""),
    ("def", "def double(n) = 2 * n"),
    ("state", "state name: 0..=9 = 0"),
    ("piece", "piece name = one(board.start)"),
    ("start", "start(first in board.cells)"),
    ("move", "move step(d in orthogonal) as \"{d}\" { ... }"),
    ("always", "always n != 3"),
    ("goal", "goal n == 9"),
    ("limit", "limit 10 moves"),
    ("output", "output \"{cost}\" else \"-1\""),
    ("hint", "hint bound count(boxes - targets)"),
    ("example", "example \"title\" { ... }"),
    ("if", "if n > 0 { ... } else { ... }"),
    ("while", "while n > 0 { ... }"),
    ("for", "for i in 0..n { ... }"),
    ("repeat", "repeat steps in 1..=3 { ... }"),
    ("choose", "choose d in orthogonal"),
    ("roll", "roll face in 1..=6"),
    ("stop", "stop at ties"),
    ("paint", "paint walker as '@' in red"),
    ("button", "button \"{k}\" as \"Flip {k}\" at cells key k"),
    ("about", "about { title \"Boxes\" }"),
];

/// Where the parser gave up.
pub struct Site<'a> {
    text: &'a str,
    at: usize,
    expected: &'a [Rule],
    /// The line up to there, less its indentation, and from there on.
    before: &'a str,
    after: &'a str,
    /// The first word of the line, and of the declaration.
    leader: &'a str,
    declaration: &'a str,
    is_nested: bool,
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

impl<'a> Site<'a> {
    pub fn new(text: &'a str, at: usize, expected: &'a [Rule]) -> Site<'a> {
        let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let (before, after) = (text[line_start..at].trim_start(), text[at..].split('\n').next().unwrap_or_default());
        let leader = first_word(text[at - before.len()..].trim_start_matches(['}', ' ']));
        let heading =
            text[..line_start].lines().rev().find(|line| line.starts_with(['}']) || !first_word(line).is_empty());
        let is_nested = heading.is_some_and(|line| line.matches('{').count() > line.matches('}').count());
        let declaration = heading.filter(|_| is_nested).map_or(leader, first_word);
        Site { text, at, expected, before, after, leader, declaration, is_nested }
    }

    pub fn familiar_mistake(&self) -> Option<Diagnostic> {
        let found = self.foreign_mark().or_else(|| self.wrong_leader()).or_else(|| self.wrong_form())?;
        let length = first_word(self.after).len().max(self.after.chars().next().map_or(0, char::len_utf8));
        Some(found.at(Span::new(self.at, self.at + length)))
    }

    /// What a line like this one should look like.
    pub fn pattern(&self) -> Option<String> {
        let sample = match (self.declaration, self.leader) {
            ("example", _) if self.is_nested => "output \"3\"",
            ("input", leader) if self.is_nested && !["let", "check", "for", "skip"].contains(&leader) => {
                match self.before.contains("grid") || self.expects(Rule::symbols) {
                    true => "board: grid[rows, columns] of { wall '#', floor '.' }",
                    false if self.before.contains('[') => "sizes: [1..=100; n]",
                    false => "n: 1..=100",
                }
            }
            (_, "state") if self.before.contains("list of") => "state stack: list of 1..=9 max 20 = []",
            (_, "state") if self.before.contains(": [") => "state cups: [0..=9; n] = [0; n]",
            (_, leader) => PATTERNS.iter().find(|(word, _)| *word == leader)?.1,
        };
        Some(format!("as in `{sample}`"))
    }

    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    /// Whether a legend was taken for a table or a set, as it is if its first class is not well formed.
    fn is_in_legend(&self) -> bool {
        self.declaration == "input" && self.before.rsplit_once("of {").is_some_and(|(_, inside)| !inside.contains('}'))
    }

    /// The parser may have taken a part of the mark for an operator of ours.
    fn foreign_mark(&self) -> Option<Diagnostic> {
        MARKS.iter().find_map(|&(mark, advice)| {
            let mut starts = self.at.saturating_sub(mark.len())..=self.at;
            let start = starts.find(|&start| self.text.get(start..).is_some_and(|rest| rest.starts_with(mark)))?;
            let error = error!("`{mark}` is not part of this language");
            Some(error.at(Span::new(start, start + mark.len())).hint(advice))
        })
    }

    fn wrong_leader(&self) -> Option<Diagnostic> {
        let (leader, start) = (self.leader, self.at - self.before.len());
        let start = start + self.text[start..].find(leader)?;
        let error = |message: String| Diagnostic::error(message).at(Span::new(start, start + leader.len()));
        let at_top = self.expects(Rule::kw_puzzle) || self.expects(Rule::spec);
        if at_top && !leader.is_empty() && self.before.is_empty() {
            let meant = keyword_for(leader).filter(|word| DECLARATIONS.contains(word));
            let hint = match meant.or_else(|| nearest(leader, DECLARATIONS.iter().copied())) {
                _ if leader == "require" => {
                    "put it in a move, or write `always ...` for what every state must meet".into()
                }
                _ if leader == "else" || leader == "as" => "join it to the line above".into(),
                _ if STATEMENTS.contains(&leader) => {
                    "a statement belongs in the body of a `move`, `def` or `draw`".into()
                }
                _ if self.after[leader.len()..].trim_start().starts_with('=') => {
                    format!(
                        "write `let {leader} = ...` for a constant, or `state {leader}: 0..=9 = ...` for what moves change"
                    )
                }
                Some("let") => "write `let` for a constant, or `state` for what moves change".into(),
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("a declaration begins with one of: {}", DECLARATIONS.join(", ")),
            };
            return Some(error(format!("`{leader}` does not begin a declaration")).hint(hint));
        }
        if at_top && self.before.is_empty() && !self.after.starts_with(['{', '+', '*', '|', '&']) {
            let error = error!("expected a declaration, such as `state`, `move` or `goal`");
            return Some(error.hint("a value goes on to the next line only inside brackets, or after an operator"));
        }
        // A word and then another is no expression, so the first was meant for a keyword.
        let is_alone = self.before.trim_start_matches(['}', ' ']).trim_end() == leader;
        let has_body = ["move", "def", "before", "after", "draw", "hint"].contains(&self.declaration);
        if !self.is_nested || !is_alone || first_word(self.after).is_empty() || STATEMENTS.contains(&leader) {
            return None;
        }
        if !has_body {
            let is_rule = self.declaration == "input" && ["require", "assert"].contains(&leader);
            let hint = "write `check test else \"what is wrong\"`";
            return is_rule.then(|| error(format!("`{leader}` does not belong in the input")).hint(hint));
        }
        if DECLARATIONS.contains(&leader) {
            let hint = if leader == "check" {
                "a move states its conditions with `require`"
            } else {
                "move it out, below the `}`"
            };
            return Some(error(format!("`{leader}` cannot stand inside `{}`", self.declaration)).hint(hint));
        }
        let meant = keyword_for(leader).or_else(|| nearest(leader, STATEMENTS.iter().copied()))?;
        Some(error(format!("`{leader}` does not begin a statement")).hint(format!("did you mean `{meant}`?")))
    }

    fn wrong_form(&self) -> Option<Diagnostic> {
        let (before, next) = (self.before.trim_end(), self.after.trim_end());
        let starts = |marks: &[char]| next.starts_with(marks);
        let in_bracket = before.matches(['(', '[']).count() > before.matches([')', ']']).count();
        let is_test = ["require", "goal", "always", "if", "while", "check", "else"].contains(&self.leader);
        let is_variable = ["state", "piece"].contains(&self.leader);
        let wants_block = self.expects(Rule::p_open) && !self.expects(Rule::operand);
        let (message, hint) = match first_word(next) {
            _ if before.contains("\"{\"") => ("a `{` in double quotes begins a value", "write `'{'` or `\"\\{\"`"),
            _ if starts(&['|']) && self.declaration == "input" && before.ends_with(['"', '\'']) => {
                ("a choice of texts is a field, and needs a name", "write `_: \"this\" | \"that\"`")
            }
            _ if ["match", "switch"].contains(&self.leader) => (
                "a choice by cases is a `match`, with a line for each arm",
                "write `match x {`, then `a => ...`, `b | c => ...` and `_ => ...`, and then `}`",
            ),
            "max" if is_variable && before.ends_with(": text") => {
                ("the state keeps a word as a list of letters", "write `list of 'a'..='z' max 20 = list(word)`")
            }
            _ if starts(&['!']) && !next.starts_with("!=") => ("`!` is not part of this language", "write `not`"),
            _ if self.leader == "for" && next.contains(';') => {
                ("a `for` runs over a collection", "as in `for i in 0..n { ... }`")
            }
            _ if starts(&[';']) && !in_bracket => {
                ("a line does not end with `;`", "remove it, and give each statement a line of its own")
            }
            _ if next.starts_with("=>") && is_test => ("`=>` does not compare", "write `>=`"),
            _ if starts(&['=', ':'])
                && before == self.leader
                && ["goal", "output", "always", "puzzle"].contains(&before) =>
            {
                let error = error!("`{before}` takes no `{}`", &next[..1]);
                return self.pattern().map(|sample| error.hint(sample));
            }
            _ if starts(&['=']) && (is_test || in_bracket && self.expects(Rule::infix)) => {
                ("`=` assigns, and does not compare", "write `==`")
            }
            _ if next == ":" && !in_bracket && before != self.leader || next == ":" && self.expects(Rule::block) => {
                ("a block stands in braces, and has no `:`", "write `{` here, and `}` after its last line")
            }
            "" if next.is_empty() && self.text[self.at..].trim_start().starts_with('{') => {
                ("a block's `{` stands on the line that it belongs to", "move the `{` up to the end of this line")
            }
            "" if next.is_empty() && is_variable && self.expects(Rule::p_assign) => {
                ("a state variable needs the value that it starts with", "add `= value`, as in `state n: 0..=9 = 0`")
            }
            _ if before.is_empty() && starts(&['+', '*', '|', '&', '<', '>', '/', '^']) => {
                ("a line cannot begin with an operator", "put the operator at the end of the line above")
            }
            _ if starts(&[':']) && self.leader == "let" && !before.contains('=') => (
                "a `let` takes no type",
                "write `let name = value`; what moves change is a `state`, and that has a range",
            ),
            _ if before == "let mut" => ("there is no `mut`", "remove it: any `let` inside a rule can be assigned"),
            _ if starts(&[':']) && self.leader == "def" && in_bracket && !before.contains('=') => {
                ("the parameters of a `def` take no types", "write only their names, as in `def double(n) = 2 * n`")
            }
            _ if starts(&[':', ',', ')']) && self.leader == "move" && self.expects(Rule::kw_in) => (
                "a move's parameter must say which values it ranges over",
                "as in `move step(d in orthogonal)` or `move take(k in 1..=3)`",
            ),
            "if" if in_bracket && before.contains(" for ") => {
                ("a filter begins with `where`", "write `[x for x in xs where test]`")
            }
            "for" if in_bracket && self.expects(Rule::p_right) => {
                ("in a call, the `name in values` comes first", "as in `sum(x in xs: x * x)` or `all(x in xs: x > 0)`")
            }
            "if" if self.expects(Rule::infix) && self.leader != "move" => {
                ("a choice of values begins with its `if`", "write `if test then a else b`")
            }
            "if" | "when" | "where" | "require" if self.leader == "move" && wants_block => {
                ("a move's conditions stand in its body", "write `require test` as the first line after `{`")
            }
            "elif" | "elsif" | "elseif" => ("a second test begins with two words", "write `else if`"),
            _ if self.is_in_legend() => {
                ("a class of a legend is a name and then its symbols in quotes", "as in `{ wall '#', floor '.' }`")
            }
            "" if next.is_empty() && self.expects(Rule::kw_else) && self.leader == "check" => {
                ("a `check` needs the message to show when it fails", "add `else \"what is wrong\"`")
            }
            _ if self.expects(Rule::p_comma)
                && self.declaration == "input"
                && next[first_word(next).len()..].starts_with(':')
                && !starts(&[':']) =>
            {
                ("two fields on one line need a comma between them", "add `,` before this one")
            }
            "cost" if self.leader == "move" && wants_block => {
                ("a move's cost stands in its body", "write `cost 2` on a line after the `{`")
            }
            _ if starts(&[',']) && is_variable && !in_bracket && before.contains('=') => {
                ("a declaration names one variable", "give each its own line")
            }
            word if self.before.ends_with(|c: char| c.is_ascii_digit())
                && word.strip_prefix('e').is_some_and(|power| power.parse::<u8>().is_ok()) =>
            {
                ("a number has no exponent", "write it out, as in `1_000_000_000`, or as `pow(10, 9)`")
            }
            "is" => ("there is no `is`", "write `==` or `!=`"),
            "mod" => ("there is no `mod`", "write `%`"),
            _ if starts(&[','])
                && self.expects(Rule::open_end) | self.expects(Rule::p_end_index)
                && self.expects(Rule::infix)
                && self.declaration != "input"
                && !is_variable =>
            {
                ("an index is one value", "write `grid[cell(row, column)]`, or `list[i][j]` for a list of lists")
            }
            _ if self.expects(Rule::kw_then) && !["if", "else"].contains(&self.leader) => {
                ("an `if` that gives a value needs `then` and `else`", "write `if test then a else b`")
            }
            _ if self.expects(Rule::kw_else) && self.leader == "if" && before.contains(" then ") => {
                ("an `if` that runs statements takes braces, and no `then`", "write `if test { ... }`")
            }
            _ if self.expects(Rule::kw_else) && before.contains(" then ") && self.expects(Rule::infix) => {
                ("an `if` that gives a value needs an `else`", "write `if test then a else b`")
            }
            _ => return None,
        };
        Some(Diagnostic::error(message).hint(hint))
    }
}
