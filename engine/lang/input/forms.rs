//! The other forms in which people type a character, and what parts one word from the next.

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// The ASCII character that a full-width or typographic one stands for.
pub fn plain(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '\u{2010}' | '\u{2011}' | '\u{2212}' => '-',
        '\u{3001}' => ',',
        '\u{2019}' | '\u{2032}' => '\'',
        // Only a blank that takes up a column can stand for a space.
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => ' ',
        _ => c,
    }
}

pub fn is_punctuation(c: char) -> bool {
    matches!(plain(c), ',' | ';')
}

pub fn is_separator(c: char) -> bool {
    is_blank(c) || is_punctuation(c)
}

pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|word| !word.is_empty())
}

pub fn is_number(word: &str) -> bool {
    let digits = word.strip_prefix(|c| matches!(plain(c), '-' | '+')).unwrap_or(word);
    !digits.is_empty() && digits.chars().all(|c| plain(c).is_ascii_digit())
}

/// The same letter in the other case, if there is one.
pub fn other_case(c: char) -> Option<char> {
    let mut other = c.to_lowercase().chain(c.to_uppercase()).filter(|&form| form != c);
    other.next().filter(|_| other.next().is_none())
}

/// The forms that `c` may have been meant as, the nearest first.
pub fn forms(c: char) -> impl Iterator<Item = char> {
    std::iter::once(plain(c)).chain(std::iter::once_with(move || other_case(plain(c))).flatten())
}

/// Whether `word` is `spelling` in the other letter case or in full-width forms.
pub fn resembles(word: &str, spelling: &str) -> bool {
    word.chars().count() == spelling.chars().count()
        && word.chars().zip(spelling.chars()).all(|(c, meant)| c == meant || forms(c).any(|form| form == meant))
}

/// Which letters of a field were written as they are, and which in the other case. Where letters name things, one that
/// is written both ways may have been meant as two.
#[derive(Clone, Copy, Default)]
pub struct Letters {
    as_they_are: u32,
    in_other_case: u32,
}

impl Letters {
    /// Says whether `meant` has now been written in both cases.
    pub fn clash(&mut self, written: char, meant: char) -> bool {
        if !meant.is_ascii_alphabetic() {
            return false;
        }
        let bit = 1 << (meant as u32 % 32);
        *(if plain(written) == meant { &mut self.as_they_are } else { &mut self.in_other_case }) |= bit;
        self.as_they_are & self.in_other_case & bit != 0
    }
}
