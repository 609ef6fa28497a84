//! A grid drawn with thin walls: cells at the odd rows and columns of a picture, and `|`, `-` and `+` between them.

use super::Reader;
use super::cursor::Read;
use super::forms::{is_blank, is_separator, plain};
use super::grid::Draft;
use super::origin::{Place, Spacing};
use crate::lang::{Alphabet, Point, Region, Size};
use std::sync::Arc;

impl Reader<'_> {
    /// Reads the cells into `draft`, and returns those that can be left in each orthogonal direction.
    pub(super) fn picture(
        &mut self,
        size: Size,
        alphabet: &Alphabet,
        name: &str,
        draft: &mut Draft,
    ) -> Read<[Arc<Region>; 4]> {
        let (height, width) = (2 * size.rows + 1, 2 * size.columns + 1);
        let (mut exits, mut first_indent) = (Point::ORTHOGONAL.map(|_| Region::full(size)), None);
        for y in 0..height {
            if !self.cursor.find_content()? {
                return Err(self.cursor.cut_off(&format!("line {} of {height} of the picture `{name}`", y + 1)).into());
            }
            let line = &self.cursor.line;
            let own_indent = line.chars().take_while(|&c| is_blank(c)).count();
            // A row of cells may open with a gap in the border, so there the first line's indentation decides.
            let opens_with_wall = y % 2 == 0 || line.trim_start_matches(is_blank).starts_with('|');
            let indent = if opens_with_wall { own_indent } else { first_indent.unwrap_or(0).min(own_indent) };
            first_indent.get_or_insert(indent);
            if line.chars().count() != width || indent > 0 {
                self.cursor.tolerate(0..line.len(), "a line of the picture with another width")?;
            }
            let mut characters = line.char_indices().skip(indent);
            for x in 0..width {
                let (at, c) = characters.next().unwrap_or((line.len(), ' '));
                let wall = match (y % 2, x % 2) {
                    _ if at == line.len() && y % 2 == x % 2 && !(y % 2 == 1 && alphabet.code(' ').is_some()) => {
                        return Err(self
                            .cursor
                            .error(at..at, format!("expected {width} characters in this line of `{name}`, found {x}"))
                            .into());
                    }
                    (1, 1) => {
                        draft.codes.push(self.symbol(alphabet, at, c, name)?);
                        continue;
                    }
                    (0, 0) => '+',
                    (0, _) => '-',
                    _ => '|',
                };
                if plain(c) != wall && (wall == '+' || plain(c) != ' ') {
                    let wanted = if wall == '+' { "`+`".to_owned() } else { format!("`{wall}` or a space") };
                    return Err(self
                        .cursor
                        .unexpected(at..at + c.len_utf8(), &format!("{wanted} in the picture `{name}`"))
                        .into());
                }
                if plain(c) != c {
                    self.cursor.tolerate(at..at + 1, "a symbol in another form")?;
                }
                for (side, step) in Point::ORTHOGONAL.into_iter().enumerate().filter(|_| plain(c) == wall) {
                    let beside = Point::flat(y as i32, x as i32) - step;
                    if beside.row % 2 == 1 && beside.column % 2 == 1 {
                        exits[side].put(Point::flat(beside.row / 2, beside.column / 2), false);
                    }
                }
            }
            if let Some((at, _)) = characters.find(|&(_, c)| !is_separator(c)) {
                return Err(self.cursor.unexpected(at..line.len(), "the end of the line").into());
            }
            if y % 2 == 1 {
                draft.widths.push(size.columns);
                draft
                    .origins
                    .push(Place { line: self.cursor.number, spacing: Spacing::Even { column: indent + 1, stride: 2 } });
            }
            self.cursor.drop_line();
        }
        Ok(exits.map(Arc::new))
    }
}
