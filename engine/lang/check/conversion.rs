//! What to write where a value has the wrong type.

use super::types::Type;

pub fn conversion(found: &Type, wanted: &Type) -> Option<&'static str> {
    Some(match (found, wanted) {
        (_, Type::Cell) if *found == Type::region() => "`one(region)` is the only cell of a region",
        (Type::Record(_) | Type::List(_), Type::Cell) => "a cell is written `cell(row, column)`",
        (Type::Record(_) | Type::List(_), Type::Dir) => {
            "a direction is written `dir(rows, columns)`, or `up` and the like"
        }
        (Type::Piece, Type::Cell) => "`piece.center` is its middle cell",
        (Type::Int, Type::Bool) => "compare it with something, as in `n != 0`",
        (Type::Bool, Type::Int) => "`int(test)` is 1 or 0",
        (Type::Text, Type::Int) => "`int(text)` is the number that text spells",
        (Type::Text, Type::Enum(..)) => "write a variant without quotes",
        (Type::Cell, Type::Bool) => "compare it, or test it with `cell in region`",
        (Type::List(item), Type::Bool) if **item == Type::Bool => "write `all(tests)` or `any(tests)`",
        (Type::Set(item), Type::Bool) if **item == Type::Bool => "a test takes no braces: join several with `and`",
        (Type::List(_) | Type::Set(_), Type::Bool) => "write `not is_empty(items)`, or `item in items`",
        (Type::List(_) | Type::Set(_), Type::Int) => "`count(items)` is how many there are",
        (Type::Text, Type::List(item)) if **item == Type::Text => "`list(word)` is the list of its letters",
        (Type::Set(_), Type::Table(..)) => "start a table with its keys, as in `{key: 0 for key in keys}`",
        (Type::Set(_), Type::List(_)) => "`list(items)` makes a list of a set",
        (_, Type::List(item)) if found.unify(item).is_some() => "`[value; n]` is a list of `n` copies",
        (_, Type::Set(item)) if found.unify(item).is_some() => "`{value}` is a set of one",
        (_, Type::Grid(item, _)) if found.unify(item).is_some() => "write `grid(c in board.cells: value)`",
        (Type::Int | Type::Dir | Type::Cell | Type::Enum(..), Type::Text) => {
            "to write a value as text, put it in quotes and braces: `\"{value}\"`"
        }
        _ => return None,
    })
}
