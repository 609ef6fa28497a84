//! Spellings that are legal here and mean something else where the author comes from. None may pass in silence: one that
//! is plainly a slip is refused, and the others get a warning on every run.

use super::scope::Role;
use super::types::Type;
use super::{Checked, Checker, Declarations, fail};
use crate::lang::syntax::ast::{Expr, ExprKind};
use crate::lang::{BUILTINS, Diagnostic, Span};
use std::collections::HashSet;

const ARITHMETIC: [&str; 5] = ["+", "-", "*", "/", "%"];

/// The operand that stands last in some arithmetic, and the operator before it.
fn last_operand<'e>(expr: &'e Expr, before: &'static str) -> (&'e Expr, &'static str) {
    match &expr.kind {
        ExprKind::Infix(operator, _, right) if ARITHMETIC.contains(operator) || *operator == "^" => {
            last_operand(right, operator)
        }
        ExprKind::Prefix("-", inner) => last_operand(inner, before),
        _ => (expr, before),
    }
}

fn first_operand(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Infix(operator, left, _) if ARITHMETIC.contains(operator) => first_operand(left),
        _ => expr,
    }
}

impl Checker<'_> {
    pub fn watch_infix(&mut self, operator: &str, left: &Expr, right: &Expr) -> Checked<()> {
        match operator {
            "^" => return self.watch_power(left, right),
            "else" => self.watch_fallback(right),
            _ => {}
        }
        Ok(())
    }

    /// `^` binds more loosely than arithmetic, so in `3 * 10^9 + 7` its operands are not the two numbers beside it.
    fn watch_power(&mut self, left: &Expr, right: &Expr) -> Checked<()> {
        let ((base, before), exponent, sources) = (last_operand(left, ""), first_operand(right), self.scope.sources);
        let decimal = |expr: &Expr| sources.slice(expr.span).parse::<u64>().ok();
        let is_tight = base.span.end + 1 == exponent.span.start;
        let is_divisor = ["%", "/"].contains(&before);
        let is_plainly_meant = match (decimal(base), decimal(exponent)) {
            (_, Some(0 | 1)) => return Ok(()),
            (Some(2 | 10), Some(_)) => true,
            (Some(2 | 10), None) if is_divisor && !is_tight => return Ok(()),
            (Some(base @ (2 | 10)), None) => base == 10 || is_tight,
            (Some(_), Some(_)) => false,
            (Some(_), None) | (None, Some(2 | 3)) if is_tight => false,
            (None, Some(2 | 3)) if exponent.span != right.span => false,
            _ => return Ok(()),
        };
        let (span, [base, exponent]) =
            (base.span.to(exponent.span), [base, exponent].map(|own| sources.slice(own.span)));
        let complaint = |complaint: Diagnostic| {
            let hint = format!(
                "for a power write `pow({base}, {exponent})`, and for an exclusive or put `{base}` in parentheses"
            );
            complaint.at(span).hint(hint)
        };
        if is_plainly_meant {
            return fail(complaint(error!("`^` is an exclusive or, and not a power")));
        }
        self.mistakes.caution(complaint(Diagnostic::warning("`^` is an exclusive or, and not a power")));
        Ok(())
    }

    /// Nobody adds to 0 on purpose, so `value else 0 + more` is meant to add to the value too.
    pub fn watch_fallback(&mut self, fallback: &Expr) {
        let first = first_operand(fallback);
        if matches!((&fallback.kind, &first.kind), (ExprKind::Infix("+" | "*", ..), ExprKind::Int(0))) {
            let warning = Diagnostic::warning("all of this belongs to the `else`").at(fallback.span);
            self.mistakes.caution(warning.hint("end the `else` with a parenthesis, as in `(value else 0) + 1`"));
        }
    }

    /// For a word by which the text in this span could ask for a result, had the author not taken it.
    pub fn watch_hidden_result(&mut self, word: &str, span: Span) {
        let Some(symbol) = self.scope.peek(word).map(|entry| &self.scope.symbols[entry.symbol]) else { return };
        let written = self.scope.sources.slice(span);
        let is_member = |(at, _): &(usize, &str)| {
            written[..*at].ends_with('.') && !written[at + word.len()..].starts_with(is_in_word)
        };
        let used = symbol.uses.iter().copied().find(|own| span.contains(*own) && *own != span);
        let is_field = || symbol.role == Role::State && word == "cost" || written.starts_with("summary");
        let as_member = || written.match_indices(word).find(is_member).filter(|_| is_field()).map(|_| span);
        if let Some(place) = used.or_else(as_member).filter(|_| symbol.role != Role::Solution) {
            let line = self.scope.sources.line_of(symbol.span);
            let warning = Diagnostic::warning(format!(
                "`{word}` here is the {} of line {line}, which hides the result of that name",
                symbol.role
            ));
            self.mistakes.caution(warning.at(place).hint(format!("give the {} another name", symbol.role)));
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a comment reads as the rest of an expression: it has only known names, and no two stand side by side.
fn is_code(text: &str, is_known: impl Fn(&str) -> bool) -> bool {
    let compares = text.contains(['<', '>']) || text.contains("==") || text.contains("!=");
    let text = if compares { text.replace(" and ", " & ").replace(" or ", " | ") } else { text.to_owned() };
    let is_sign =
        |c: char| "+-*/%()[]<>&|{}".contains(c) || c == ',' && text.contains('(') || "=!".contains(c) && compares;
    let is_operand = |operand: &str| {
        let name = operand.split('.').next().unwrap_or_default();
        operand.split('.').all(|word| !word.is_empty() && word.chars().all(is_in_word)) && is_known(name)
    };
    let mut operands = text.split(is_sign).map(str::trim).filter(|operand| !operand.is_empty()).peekable();
    operands.peek().is_some() && operands.all(is_operand)
}

impl Declarations<'_> {
    /// A comment that follows a number and holds only an expression is likely to be Python's division.
    pub fn watch_comments(&mut self) {
        let scope = &self.code.scope;
        let names: HashSet<&str> = scope.symbols.iter().map(|symbol| symbol.name.as_str()).collect();
        let numbers = scope.symbols.iter().filter(|symbol| symbol.ty == Some(Type::Int));
        let numbers: HashSet<&str> = numbers.map(|symbol| symbol.name.as_str()).collect();
        let is_number = |word: &str| numbers.contains(word) || word.chars().all(|c| c.is_ascii_digit());
        let is_known =
            |word: &str| is_number(word) || names.contains(word) || BUILTINS.iter().any(|own| own.name == word);
        for &comment in &self.tree.comments {
            let before = scope.sources.of(comment).text[..comment.start as usize].trim_end_matches([' ', '\t']);
            let follows_number = before.ends_with([')', ']'])
                || before.rsplit(|c| !is_in_word(c)).next().is_some_and(|last| !last.is_empty() && is_number(last));
            let text = scope.sources.slice(comment)[2..].split(" // ").next().unwrap_or_default().trim();
            // A lone name that is no number, such as `// left`, is a remark.
            let (first, rest) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
            if follows_number && (is_number(first) || rest.starts_with(['(', '[', '.'])) && is_code(text, is_known) {
                let warning = Diagnostic::warning("`//` begins a comment, and does not divide").at(comment);
                self.code
                    .mistakes
                    .caution(warning.hint("`/` divides whole numbers; if this is a comment, add a word to it"));
            }
        }
    }
}
