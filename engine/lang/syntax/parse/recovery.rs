//! How much to leave out after a mistake, so that parsing can go on.

use crate::lang::syntax::scan::carries_on;
use std::ops::Range;

/// The line at this offset if it is a statement or field by itself, and otherwise its whole declaration.
pub fn faulty_part(text: &str, item_starts: &[usize], at: usize) -> Range<usize> {
    let next = item_starts.partition_point(|&start| start <= at);
    let item = item_starts[next - 1]..item_starts.get(next).map_or(text.len(), |start| start - 1).max(at);
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
    let (before, line, after) = (text[..start].trim_end(), text[start..end].trim(), text[end..].trim_start());
    let is_whole = |line: &str| !line.ends_with(['=', ',', '+', '-', '*', '|', '&']);
    let stands_alone = start > item.start
        && text[item.start..start].contains('{')
        && !line.is_empty()
        && line.matches('{').count() == line.matches('}').count()
        && !line.starts_with('}')
        && !line.contains("\"\"\"")
        && is_whole(before)
        && !carries_on(line)
        && !carries_on(after)
        && !after.starts_with('{');
    if stands_alone { start..end } else { item }
}
