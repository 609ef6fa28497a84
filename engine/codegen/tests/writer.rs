//! Writes random well-typed specs from the phrases in `phrases.txt`, which explains their notation.

use fastrand::Rng;
use std::collections::HashMap;

struct Kind<'p> {
    /// What ends the nesting, if this is a type of value.
    leaf: Option<&'p str>,
    /// Each as many times as its weight.
    phrases: Vec<&'p str>,
}

pub struct Phrases<'p>(HashMap<&'p str, Kind<'p>>);

struct Variable<'p> {
    name: String,
    kind: &'p str,
    is_assignable: bool,
}

struct Writer<'p> {
    kinds: &'p HashMap<&'p str, Kind<'p>>,
    random: &'p mut Rng,
    scope: Vec<Variable<'p>>,
    names_made: usize,
    deepest: usize,
}

impl<'p> Phrases<'p> {
    pub fn parse(text: &'p str) -> Phrases<'p> {
        let (mut kinds, mut current) = (HashMap::new(), "");
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            if !line.starts_with(' ') {
                let (name, leaf) = line.split_once(" = ").map_or((line, None), |(name, leaf)| (name, Some(leaf)));
                current = name.trim_end_matches(" +");
                kinds.extend((current == name).then(|| (name, Kind { leaf, phrases: Vec::new() })));
                continue;
            }
            for phrase in line.trim().split(" || ") {
                let weighed = phrase.split_once("* ").and_then(|(weight, rest)| Some((weight.parse().ok()?, rest)));
                let (weight, phrase) = weighed.unwrap_or((1, phrase));
                kinds.get_mut(current).unwrap().phrases.extend(std::iter::repeat_n(phrase, weight));
            }
        }
        Phrases(kinds)
    }

    pub fn spec(&self, random: &mut Rng) -> String {
        let deepest = random.usize(1..=3);
        Writer { kinds: &self.0, random, scope: Vec::new(), names_made: 0, deepest }
            .write("spec", 0)
            .replace("\\n", "\n")
    }
}

/// The text before the next mark, the mark, the word after it, and the rest.
fn next_mark(text: &str) -> Option<(&str, char, &str, &str)> {
    let is_mark = |pair: &[u8]| b"<$@#".contains(&pair[0]) && pair[1].is_ascii_lowercase();
    let at = text.as_bytes().windows(2).position(is_mark)?;
    let (mark, after) = (char::from(text.as_bytes()[at]), &text[at + 1..]);
    let (word, rest) = match mark {
        '<' => after.split_once('>')?,
        _ => after.split_at(after.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(after.len())),
    };
    Some((&text[..at], mark, word, rest))
}

impl<'p> Writer<'p> {
    /// The latest is favoured, so that a binder's name gets used.
    fn variable(&mut self, kind: &str, to_assign: bool) -> Option<String> {
        let fits = |variable: &&Variable| variable.kind == kind && (variable.is_assignable || !to_assign);
        let fitting: Vec<&Variable> = self.scope.iter().filter(fits).collect();
        let chosen = if self.random.u8(..3) == 0 { fitting.last() } else { self.random.choice(&fitting) };
        chosen.map(|variable| variable.name.clone())
    }

    fn write(&mut self, name: &str, depth: usize) -> String {
        let kind = self.kinds.get(name).unwrap_or_else(|| panic!("there are no phrases for `{name}`"));
        let ends =
            kind.leaf.filter(|_| depth >= self.deepest + usize::from(name == "bool") || self.random.u8(..4) == 0);
        if let Some(leaf) = ends {
            let variable = self.variable(name, false).filter(|_| self.random.u8(..5) > 0);
            return variable.or_else(|| self.filled(leaf, usize::MAX / 2)).expect("a leaf needs no variable");
        }
        loop {
            let phrase = kind.phrases[self.random.usize(..kind.phrases.len())];
            if let Some(text) = self.filled(phrase, depth + usize::from(kind.leaf.is_some())) {
                return text;
            }
        }
    }

    /// `None` if the phrase needs a variable that is not in scope.
    fn filled(&mut self, phrase: &'p str, depth: usize) -> Option<String> {
        let mut names = HashMap::new();
        for (_, mark, word, _) in std::iter::successors(next_mark(phrase), |&(.., rest)| next_mark(rest)) {
            self.names_made += usize::from(mark == '$');
            match mark {
                '$' => names.insert((mark, word), format!("{word}{}", self.names_made)),
                '<' => None,
                _ => names.insert((mark, word), self.variable(word, mark == '@')?),
            };
        }
        let (mut text, mut rest) = (String::new(), phrase);
        while let Some((before, mark, word, after)) = next_mark(rest) {
            let part = if mark == '<' { self.hole(word, &mut names, depth) } else { names[&(mark, word)].clone() };
            text.extend([before, &part]);
            rest = after;
        }
        Some(text + rest)
    }

    fn hole(&mut self, hole: &'p str, names: &mut HashMap<(char, &'p str), String>, depth: usize) -> String {
        let (hole, alias) = hole.split_once(" as ").map_or((hole, None), |(hole, alias)| (hole, Some(alias)));
        let outer = self.scope.len();
        for (name, kind) in hole.split(' ').filter_map(|word| word.split_once(':')) {
            let name = names.get(&('$', name)).map_or(name, String::as_str).to_owned();
            self.scope.push(Variable { name, kind: kind.trim_end_matches('!'), is_assignable: kind.ends_with('!') });
        }
        let text = self.write(hole.split(' ').next().unwrap(), depth);
        self.scope.truncate(outer);
        names.extend(alias.map(|alias| (('$', alias), text.clone())));
        text
    }
}
