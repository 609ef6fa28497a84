//! Cuts a line of some notation into its words, with repeated groups written out.

use super::{Context, Evaluated};
use crate::lang::Value;

impl Context<'_> {
    pub(super) fn tokens(&self, text: &str, words: &[Value]) -> Evaluated {
        // Each open bracket stands among the tokens until it is closed.
        let (mut tokens, mut open, mut rest) = (Vec::new(), Vec::new(), text.trim_start());
        while let Some(next) = rest.chars().next() {
            self.budget.poll()?;
            self.room_to_grow(tokens.len(), 1)?;
            let fitting =
                words.iter().filter_map(Value::word).filter(|word| !word.is_empty() && rest.starts_with(word));
            let word = fitting.max_by_key(|word| word.len());
            let (token, after) = rest.split_at(word.map_or(next.len_utf8(), str::len));
            rest = after;
            if let Some(start) = open.pop_if(|_| word.is_none() && next == ')') {
                let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
                let times = if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) };
                let group: Vec<Value> = tokens.drain(start..).skip(1).collect();
                let added = group.len().saturating_mul(times);
                self.room_to_grow(tokens.len(), added)?;
                tokens.extend(group.iter().cycle().take(added).cloned());
                rest = after;
            } else {
                open.extend((word.is_none() && next == '(').then_some(tokens.len()));
                tokens.push(Value::text(token));
            }
            rest = rest.trim_start();
        }
        Ok(Value::list(tokens))
    }
}
