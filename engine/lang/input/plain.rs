//! Numbers and words as a judge writes them, which are most of a large input and need none of the reader's care.

/// The number at `at`, and where it ends. It must open the line or follow one space, have no sign or zero in front of
/// it, and be followed by a space or the end of the line.
#[inline(always)]
pub fn plain_number(line: &[u8], at: usize) -> Option<(i64, usize)> {
    const MAX_DIGITS: usize = 18;
    let start = if at == 0 { 0 } else { (*line.get(at)? == b' ').then_some(at + 1)? };
    let first = line.get(start)?.wrapping_sub(b'0');
    let (mut number, mut end) = ((first <= 9).then_some(i64::from(first))?, start + 1);
    while let Some(&byte) = line.get(end).filter(|&&byte| byte != b' ') {
        if !byte.is_ascii_digit() || first == 0 || end - start == MAX_DIGITS {
            return None;
        }
        (number, end) = (number * 10 + i64::from(byte - b'0'), end + 1);
    }
    Some((number, end))
}

/// Where the word at `at` lies, if it is of ASCII letters and digits and stands as a plain number does.
pub fn plain_word(line: &[u8], at: usize) -> Option<std::ops::Range<usize>> {
    let start = if at == 0 { 0 } else { (*line.get(at)? == b' ').then_some(at + 1)? };
    let end = start + line[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    (end > start && line.get(end).is_none_or(|&byte| byte == b' ')).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::plain_number;

    #[test]
    fn only_the_exact_form_is_plain() {
        assert_eq!(plain_number(b"12 0 345", 0), Some((12, 2)));
        assert_eq!(plain_number(b"12 0 345", 2), Some((0, 4)));
        assert_eq!(plain_number(b"12 0 345", 4), Some((345, 8)));
        for other in ["", " 1", "01", "-1", "+1", "1,000", "1\t2", "1x", "9999999999999999999"] {
            assert_eq!(plain_number(other.as_bytes(), 0), None, "{other}");
        }
        assert_eq!(plain_number(b"1  2", 1), None);
    }
}
