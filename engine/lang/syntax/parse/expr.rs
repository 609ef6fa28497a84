//! Expressions: precedence, literals and binders.

use super::{Pair, Parsed, Parts, Rule, name, node, span_of};
use crate::lang::syntax::ast::*;
use crate::lang::syntax::habit::function_for;
use crate::lang::syntax::scan::too_deep;
use crate::lang::{Diagnostic, Span};

/// The deepest that expressions may nest, so that the passes that recurse on them stay within the stack.
pub const MAX_DEPTH: usize = 200;

const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const NEGATION: u8 = 13;
const OPERATORS: &[(&[&str], u8)] = &[
    (&["else"], 1),
    (&["or"], 2),
    (&["and"], 3),
    (&["==", "!=", "<", "<=", ">", ">=", "in", "not in", "within", "covers"], COMPARISON),
    (&["..", "..="], 6),
    (&["|"], 7),
    (&["^"], 8),
    (&["&"], 9),
    (&["<<", ">>"], 10),
    (&["+", "-"], 11),
    (&["*", "/", "%"], 12),
];

/// An infix operator's spelling and how tightly it binds.
pub fn operator(text: &str) -> (&'static str, u8) {
    let text = if text.starts_with("not") { "not in" } else { text };
    let mut all = OPERATORS.iter().flat_map(|&(spellings, power)| spellings.iter().map(move |&one| (one, power)));
    all.find(|&(spelling, _)| spelling == text).expect("the grammar has no other operator")
}

/// Whether `a first b second c` compares `b` with both its neighbours.
pub fn chains(first: &str, second: &str) -> bool {
    [["<", "<="], [">", ">="]].iter().any(|order| order.contains(&first) && order.contains(&second))
}

pub fn expr(pair: Pair) -> Parsed<Expr> {
    let span = span_of(&pair);
    if depth(&pair) > MAX_DEPTH {
        return Err(too_deep(span));
    }
    build(pair)
}

/// A bound on the depth of the tree that `pair` will become.
fn depth(pair: &Pair) -> usize {
    let chained = [Rule::infix, Rule::prefix, Rule::member, Rule::call, Rule::slice, Rule::patterns_of_arm];
    let links = pair.clone().children().filter(|part| chained.contains(&part.as_rule())).count();
    links + pair.clone().children().map(|part| depth(&part)).max().unwrap_or(0)
}

fn build(pair: Pair) -> Parsed<Expr> {
    let span = span_of(&pair);
    let kind =
        match pair.as_rule() {
            Rule::expr | Rule::arm | Rule::span => return climb(&mut Parts::of(pair), 0),
            Rule::operand => {
                let mut parts = Parts::of(pair);
                let primary = build(parts.next())?;
                return parts.0.try_fold(primary, postfix);
            }
            Rule::match_value => return super::arms::match_value(pair),
            Rule::name => ExprKind::Name(pair.as_str().to_owned()),
            Rule::number => ExprKind::Int(number(pair.as_str()).map_err(|_| {
                error!("this number is too large").at(span).note(format!("the largest is {}", i64::MAX))
            })?),
            _ => return node(pair, compound),
        };
    Ok(Expr { kind, span })
}

fn number(written: &str) -> Result<i64, std::num::ParseIntError> {
    let plain = written.replace('_', "");
    match plain.split_at_checked(2) {
        Some(("0x", digits)) => i64::from_str_radix(digits, 16),
        Some(("0b", digits)) => i64::from_str_radix(digits, 2),
        _ => plain.parse(),
    }
}

fn climb(parts: &mut Parts, least: u8) -> Parsed<Expr> {
    let mut left = match parts.take(Rule::prefix) {
        Some(sign) => {
            let (spelling, power) = if sign.as_str() == "-" { ("-", NEGATION) } else { ("not", NOT) };
            let operand = climb(parts, power)?;
            Expr { span: span_of(&sign).to(operand.span), kind: ExprKind::Prefix(spelling, Box::new(operand)) }
        }
        None => build(parts.next())?,
    };
    let mut compared = None;
    loop {
        let Some(sign) = parts.0.next_if(|part| operator(part.as_str()).1 >= least) else { return Ok(left) };
        let (spelling, power) = operator(sign.as_str());
        if power == COMPARISON && compared.replace(spelling).is_some_and(|earlier| !chains(earlier, spelling)) {
            let error = error!("these comparisons cannot be chained").at(span_of(&sign));
            return Err(error.hint("write `a == b and b == c`: only an order chains, as in `0 <= x < n`"));
        }
        let right = climb(parts, power + 1)?;
        left =
            Expr { span: left.span.to(right.span), kind: ExprKind::Infix(spelling, Box::new(left), Box::new(right)) };
    }
}

fn postfix(left: Expr, pair: Pair) -> Parsed<Expr> {
    let (span, rule) = (left.span.to(span_of(&pair)), pair.as_rule());
    let receiver = match &left.kind {
        ExprKind::Member(of, _) => &pair.get_input()[of.span.range()],
        _ => "",
    };
    let (of, mut parts) = (Box::new(left), Parts::of(pair));
    let kind = match (rule, &of.kind) {
        (Rule::member, _) => ExprKind::Member(of, parts.name()),
        (Rule::call, ExprKind::Name(text)) => call(Name { text: text.clone(), span: of.span }, parts)?,
        (Rule::call, ExprKind::Member(_, method)) => {
            let rest = if parts.0.peek().is_some() { ", ..." } else { "" };
            let function = function_for(&method.text).unwrap_or(&method.text);
            let error = error!("there are no methods: a function takes all its values in parentheses");
            return Err(error.at(method.span).hint(format!("write `{function}({receiver}{rest})`")));
        }
        (Rule::call, _) => {
            let error = error!("only a function's name can be followed by `(`").at(span);
            return Err(error.hint("to multiply, write `*`"));
        }
        _ => match (parts.take(Rule::open_start), Box::new(build(parts.next())?), parts.take(Rule::open_end)) {
            (Some(dots), end, _) => {
                ExprKind::Slice { of, start: None, end: Some(end), inclusive: dots.as_str() == "..=" }
            }
            (_, start, Some(_)) => ExprKind::Slice { of, start: Some(start), end: None, inclusive: false },
            (_, index, _) => ExprKind::Index(of, index),
        },
    };
    Ok(Expr { kind, span })
}

/// `x in xs` is a binder, not a test, in a call that has a `where` or a `:`.
fn call(callee: Name, mut parts: Parts) -> Parsed<ExprKind> {
    let inner = |pair| build(Parts::of(pair).next());
    let arguments = parts.all(|argument| {
        let mut parts = Parts::of(argument);
        let value = build(parts.next())?;
        Ok((value, parts.take(Rule::filter).map(inner).transpose()?, parts.take(Rule::yielded).map(inner).transpose()?))
    })?;
    if arguments.iter().all(|(_, filter, yielded)| filter.is_none() && yielded.is_none()) {
        return Ok(ExprKind::Call(callee, arguments.into_iter().map(|(value, ..)| value).collect()));
    }
    let (mut binders, mut body) = (Vec::new(), None);
    for (head, filter, yielded) in arguments {
        let span = head.span;
        let bound = split_binder(head).filter(|_| body.is_none());
        let (pattern, source) = bound.ok_or_else(|| not_a_binder(span))?;
        binders.push(Binder { pattern, source, filter });
        body = yielded.map(Box::new);
    }
    Ok(ExprKind::Fold(callee, binders, body))
}

fn not_a_binder(span: Span) -> Diagnostic {
    error!("expected `name in values` here").at(span).hint("as in `sum(x in xs where x > 0: x * x)`")
}

fn split_binder(head: Expr) -> Option<(Pattern, Expr)> {
    let as_name = |expr: Expr| match expr.kind {
        ExprKind::Name(text) => Some(Name { text, span: expr.span }),
        _ => None,
    };
    // `else` binds more loosely than `in`, but here it belongs to the values.
    if let ExprKind::Infix("else", first, fallback) = head.kind {
        let (pattern, source) = split_binder(*first)?;
        let span = source.span.to(fallback.span);
        return Some((pattern, Expr { kind: ExprKind::Infix("else", Box::new(source), fallback), span }));
    }
    let ExprKind::Infix("in", left, source) = head.kind else { return None };
    let pattern = match left.kind {
        ExprKind::Record(fields) => {
            Pattern::Tuple(fields.into_iter().map(|(_, name)| as_name(name)).collect::<Option<_>>()?)
        }
        _ => Pattern::Name(as_name(*left)?),
    };
    Some((pattern, *source))
}

fn compound(rule: Rule, parts: &mut Parts) -> Parsed<ExprKind> {
    let boxed = |pair| build(pair).map(Box::new);
    let comprehension = |parts: &mut Parts| match parts.take(Rule::comprehension) {
        Some(clause) => binders(Parts::of(clause).next()),
        None => Ok(Vec::new()),
    };
    Ok(match rule {
        Rule::text => ExprKind::Text(parts.all(text_part)?),
        Rule::conditional => ExprKind::If(boxed(parts.next())?, boxed(parts.next())?, boxed(parts.next())?),
        Rule::parens => {
            let mut entries = parts.all(|entry| {
                let mut parts = Parts::of(entry);
                Ok((parts.take(Rule::name).map(name), build(parts.next())?))
            })?;
            match entries[..] {
                [(None, _)] => ExprKind::Parens(Box::new(entries.remove(0).1)),
                _ => ExprKind::Record(entries),
            }
        }
        Rule::list => match (parts.each(Rule::expr, build)?, parts.take(Rule::copies)) {
            (mut items, Some(count)) => ExprKind::Copies(Box::new(items.remove(0)), boxed(Parts::of(count).next())?),
            (items, None) => ExprKind::List(items, comprehension(parts)?),
        },
        _ => {
            let elements = parts.each(Rule::element, |element| {
                let mut parts = Parts::of(element);
                Ok((build(parts.next())?, parts.optional_expr()?))
            })?;
            if elements.iter().all(|(_, value)| value.is_none()) {
                ExprKind::Set(elements.into_iter().map(|(member, _)| member).collect(), comprehension(parts)?)
            } else {
                let lacking = |key: &Expr| error!("this key of a table lacks `: value`").at(key.span);
                let entries =
                    elements.into_iter().map(|(key, value)| value.ok_or_else(|| lacking(&key)).map(|v| (key, v)));
                ExprKind::Table(entries.collect::<Parsed<_>>()?, comprehension(parts)?)
            }
        }
    })
}

fn text_part(pair: Pair) -> Parsed<TextPart> {
    Ok(TextPart::Plain(match (pair.as_rule(), pair.as_str()) {
        (Rule::hole, _) => return build(Parts::of(pair).next()).map(TextPart::Hole),
        (Rule::picture, text) => unindented(text),
        (Rule::escape, "\\n") => "\n".to_owned(),
        (Rule::escape, "\\t") => "\t".to_owned(),
        (Rule::escape, text @ ("\\\\" | "\\\"" | "\\{" | "\\}")) => text[1..].to_owned(),
        (Rule::escape, text) => {
            let error = error!("`{text}` is not an escape").at(span_of(&pair));
            return Err(error.hint("the escapes are \\n, \\t, \\\\, \\\", \\{ and \\}"));
        }
        (_, text) => text.to_owned(),
    }))
}

/// The lines between two `"""`, less the indentation of the closing one.
fn unindented(text: &str) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    if lines.len() == 1 {
        return text.to_owned();
    }
    let indent = lines.pop_if(|last| last.trim().is_empty()).map_or(0, str::len);
    let opening = usize::from(lines[0].trim().is_empty());
    let margin = |line: &str| indent.min(line.len() - line.trim_start_matches([' ', '\t']).len());
    lines[opening..].iter().map(|line| &line[margin(line)..]).collect::<Vec<_>>().join("\n")
}

pub fn pattern(pair: Pair) -> Pattern {
    match pair.as_rule() {
        Rule::name => Pattern::Name(name(pair)),
        _ => Pattern::Tuple(Parts::of(pair).0.map(name).collect()),
    }
}

pub fn binder(pair: Pair) -> Parsed<Binder> {
    let mut parts = Parts::of(pair);
    Ok(Binder { pattern: pattern(parts.next()), source: parts.expr()?, filter: parts.optional_expr()? })
}

pub fn binders(pair: Pair) -> Parsed<Vec<Binder>> {
    Parts::of(pair).all(binder)
}
