//! The built-in names. The checker reads its types from these signatures, and the editor and the manual their text.

use super::code::Fold;
use crate::lang::{Point, Value};

pub struct Builtin {
    pub name: &'static str,
    pub group: &'static str,
    /// `many T` is anything that can be looped over, and `cells` a cell, a piece, or many of either.
    /// A signature that has ` in ` takes binders, and one without `->` is a statement.
    pub signatures: &'static [&'static str],
    pub doc: &'static str,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Value(fn() -> Value),
    Op(Op),
    Fold(Fold),
    /// Short for other operations on its values.
    Shorthand,
    /// The checker expands it by name.
    Special,
}

impl Builtin {
    /// Each way to use it, with its name.
    pub fn forms(&self) -> impl Iterator<Item = String> {
        self.signatures.iter().map(|own| format!("{}{}{own}", self.name, if own.starts_with('(') { "" } else { ": " }))
    }
}

pub fn builtin(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name == name)
}

fn dirs(groups: &[&[Point]]) -> Value {
    Value::list(groups.concat().into_iter().map(Value::Dir))
}

fn knight() -> Value {
    dirs(&[&[(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)].map(|(r, c)| Point::flat(r, c))])
}

/// A row that says `op Name` also declares `Op::Name`, so that a new function takes only its row and an arm in `eval`.
macro_rules! builtins {
    ($($group:literal { $($name:literal $(op $op:ident)? $(is $meaning:expr)?, [$($signature:literal),+] $doc:literal;)+ })+) => {
        pub static BUILTINS: &[Builtin] = {
            use Meaning::{Fold as F, Shorthand, Special, Value as V};
            &[$($(Builtin {
                name: $name,
                group: $group,
                signatures: &[$($signature),+],
                doc: $doc,
                meaning: $(Meaning::Op(Op::$op))? $($meaning)?,
            },)+)+]
        };

        /// A pure function of its operands and the board.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            Neg, Not, Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Lt, Le, In, Within,
            /// Both ends included.
            Range,
            Index,
            /// The items at a list of indices.
            Gather,
            /// From the second operand up to, and not including, the third.
            Slice,
            Field(usize),
            /// A cell's or direction's layer, row or column.
            Axis(usize),
            /// A grid's or a piece's extent along an axis.
            Extent(usize),
            /// The cells of a grid whose value is in a list.
            Class,
            /// A value written with no white space, for a label.
            Compact,
            /// The table with the first operand's values under the second's keys, which ascend.
            Keyed,
            /// From pairs of a key and an item, the table of each key's items.
            Group,
            /// Of a count that is kept as its digits: the int, the remainder, and the sign of its difference from another.
            CountInt, CountRem, CountOrder,
            /// An error, for a later roll of a move.
            NoOutcome,
            Insert, Remove, MakeList, MakeRecord, MakeTable, MakeGrid, SortByKey, Copies, CellsOf, Center, Name, Offsets, Min, Max,
            $($($($op,)?)+)+
        }
    };
}

builtins! {
    "Constants" {
        "true" is V(|| Value::Bool(true)), ["bool"] "Yes.";
        "false" is V(|| Value::Bool(false)), ["bool"] "No.";
        "none" is V(|| Value::None), ["T"] "No value: a removed piece, or a search that found nothing.";
        "case" is Special, ["int"] "The number of the case, from 1.";
        "up" is V(|| Value::Dir(Point::UP)), ["dir"] "One row up. Written `U`.";
        "down" is V(|| Value::Dir(Point::DOWN)), ["dir"] "One row down. Written `D`.";
        "left" is V(|| Value::Dir(Point::LEFT)), ["dir"] "One column left. Written `L`.";
        "right" is V(|| Value::Dir(Point::RIGHT)), ["dir"] "One column right. Written `R`.";
        "above" is V(|| Value::Dir(Point::ABOVE)), ["dir"] "The next layer. Written `A`.";
        "below" is V(|| Value::Dir(Point::BELOW)), ["dir"] "The layer before. Written `B`.";
        "orthogonal" is V(|| dirs(&[&Point::ORTHOGONAL])), ["list of dir"] "Up, down, left and right.";
        "diagonal" is V(|| dirs(&[&Point::DIAGONAL])), ["list of dir"] "The four diagonal steps, written `UL`, `UR`, `DL` and `DR`.";
        "around" is V(|| dirs(&[&Point::ORTHOGONAL, &Point::DIAGONAL])), ["list of dir"] "A king's eight steps.";
        "knight" is V(knight), ["list of dir"] "A knight's eight jumps, written like `U2L`.";
        "spatial" is V(|| dirs(&[&Point::ORTHOGONAL, &[Point::ABOVE, Point::BELOW]])), ["list of dir"] "The six steps on a board with layers.";
        "hexagonal" is V(|| dirs(&[&Point::ORTHOGONAL, &Point::DIAGONAL[1..3]])), ["list of dir"]
            "The six steps on a hex board whose every row lies half a cell right of the one above: `orthogonal`, `UR` and `DL`.";
    }
    "Numbers" {
        "abs" op Abs, ["(n: int) -> int"] "The number without its sign.";
        "sign" op Sign, ["(n: int) -> int"] "-1, 0 or 1.";
        "gcd" op Gcd, ["(a: int, b: int) -> int"] "The greatest common divisor, never negative.";
        "lcm" op Lcm, ["(a: int, b: int) -> int"] "The least common multiple, never negative.";
        "pow" op Pow, ["(base: int, exponent: int) -> int"] "A power. The exponent may not be negative.";
        "sqrt" op Sqrt, ["(n: int) -> int"] "The square root, rounded down.";
        "digits" op Digits, ["(n: int) -> list of int", "(n: int, width: int) -> list of int"]
            "The decimal digits, the highest first, with zeros in front up to `width`.";
        "int" op Int, ["(spelled: text) -> int", "(truth: bool) -> int", "(digits: list of int) -> int"]
            "The number that text or decimal digits spell. 1 for `true` and 0 for `false`.";
        "scaled" op Scaled, ["(decimal: text, places: int) -> int"]
            "A decimal such as `0.25`, times ten for each place. It is an error if it has more places.";
    }
    "Text" {
        "rounded" op Rounded, ["(above: int, below: int, places: int) -> text", "(best: T, places: int) -> text"]
            "A fraction, or an expectation or a best ratio, as a decimal. Halves round away from zero.";
        "truncated" op Truncated, ["(above: int, below: int, places: int) -> text", "(best: T, places: int) -> text"]
            "The same, with the later places cut off.";
        "text" op Format, ["(value: T) -> text"] "The value as a template writes it.";
        "lower" op Lower, ["(word: text) -> text"] "In small letters.";
        "upper" op Upper, ["(word: text) -> text"] "In capitals.";
        "join" op Join, ["(items: many T) -> text", "(items: many T, between: text) -> text"]
            "The items written one after another.";
        "tokens" op Tokens, ["(written: text, words: list of text) -> list of text"]
            "The text cut into these words, the longest first, with or without blanks between them. `(a b)3` stands for `a b a b a b`. Any other character, or a bracket without its mate, is a token by itself.";
    }
    "Collections" {
        "count" op Count, ["(items: many T) -> int", "(x in items where test) -> int"] "How many there are.";
        "is_empty" op IsEmpty, ["(items: many T) -> bool"] "Whether there are none.";
        "all" is F(Fold::All), ["(tests: many bool) -> bool", "(x in items: test) -> bool"] "Whether every test holds.";
        "any" is F(Fold::Any), ["(tests: many bool) -> bool", "(x in items: test) -> bool"] "Whether some test holds.";
        "sum" is F(Fold::Sum), ["(items: many int) -> int", "(x in items: number) -> int"] "The total.";
        "min" is F(Fold::Min), ["(items: many T) -> T", "(a: T, b: T) -> T", "(x in items: value) -> T"]
            "The least, or `none` if there is nothing. It takes two values or more, or one collection.";
        "max" is F(Fold::Max), ["(items: many T) -> T", "(a: T, b: T) -> T", "(x in items: value) -> T"]
            "The greatest, or `none` if there is nothing. It takes two values or more, or one collection.";
        "first" op First, ["(items: many T) -> T", "(x in items where test) -> T"] "The first item, or `none`.";
        "last" op Last, ["(items: many T) -> T", "(x in items where test) -> T"] "The last item, or `none`.";
        "one" op One, ["(items: many T) -> T"] "The only item. It is an error if there is not exactly one.";
        "find" op Find, ["(items: list of T, item: T) -> int", "(board: grid of T, item: T) -> cell", "(word: text, letter: text) -> int"]
            "The first index or cell that holds the item, or `none`.";
        "list" op List, ["(items: many T) -> list of T", "(x in items: value) -> list of T"] "The items in their order.";
        "set" op Set, ["(items: many T) -> set of T", "(x in items: value) -> set of T"] "The different items.";
        "sorted" op Sorted, ["(items: many T) -> list of T", "(x in items: key) -> list of T"]
            "The items in ascending order, or in that of their keys.";
        "reversed" op Reversed, ["(word: text) -> text", "(items: many T) -> list of T"] "Last first.";
        "rotated" op Rotated,
            ["(items: list of T, by: int) -> list of T", "(word: text, by: int) -> text", "(shape: piece) -> piece", "(shape: piece, quarters: int) -> piece"]
            "A list with each item moved `by` places toward the end, and round to the front. A piece turned clockwise about its center.";
        "grouped" is Special, ["(x in items: key) -> table from K to list of T"]
            "The items that have each key, in their order. A key that no item has gives `none`: write `table[key] else []`.";
        "keys" is Shorthand, ["(entries: table from K to T) -> list of K"] "The keys, in ascending order.";
        "values" is Shorthand, ["(entries: table from K to T) -> list of T"] "The values, in the order of their keys.";
        "enumerate" is Shorthand, ["(items: many T) -> list of (int, T)"] "Each item after its index, counted from 0.";
        "zip" is Shorthand, ["(a: many K, b: many T) -> list of (K, T)"] "The items side by side, as far as the shorter goes.";
        "flatten" op Flatten, ["(groups: many many T) -> list of T"] "The items of each group in turn.";
        "chunks" op Chunks, ["(items: many T, size: int) -> list of list of T"] "The items in groups of `size`. The last may be shorter.";
        "subsets" op Subsets,
            ["(items: many T) -> list of set of T", "(items: many T, size: int) -> list of set of T", "(items: many T, sizes: many int) -> list of set of T"]
            "Every subset, or those of the given sizes, the smaller first.";
        "permutations" op Permutations, ["(items: many T) -> list of list of T"] "Every order of the items.";
        "is_distinct" op IsDistinct, ["(items: many T) -> bool"] "Whether no item stands twice.";
        "repeated" op Repeated, ["(items: list of T) -> list of int", "(board: grid of T) -> list of cell"]
            "The indices or cells whose value also stands earlier.";
        "closure" is Special, ["(x in seeds: next) -> set of T"]
            "The seeds, and all that they lead to. `next` gives the collection of values that one value leads to.";
        "matching" op Matching, ["(costs: list of list of int) -> int"]
            "The least total of one entry from each row, no two in a column. Entries that are `none` cannot be taken; the result is `none` if no choice is left.";
        "number" is Special, ["(member: T) -> int"]
            "In a label or a drawing: the position in the input, from 1, of a parameter that ranges over a list of the state.";
    }
    "Statements" {
        "push" is Special, ["(items: list of T, item: T)"] "Adds an item at the end.";
        "push_front" is Special, ["(items: list of T, item: T)"] "Adds an item at the front.";
        "insert" is Special, ["(items: list of T, index: int, item: T)"] "Adds an item, which then has this index.";
        "pop" is Special, ["(items: list of T)"] "Removes the last item. It gives that item to a `let`, an assignment or a `push`.";
        "pop_front" is Special, ["(items: list of T)"] "The same for the first item.";
        "remove_at" is Special, ["(items: list of T, index: int)"] "The same for the item at this index.";
        "swap" is Special, ["(a: T, b: T)"] "Exchanges two variables, or parts of them.";
    }
    "Cells and directions" {
        "cell" op Cell, ["(row: int, column: int) -> cell", "(layer: int, row: int, column: int) -> cell"]
            "The cell at these coordinates, counted from 0 at the top left.";
        "dir" op Dir, ["(rows: int, columns: int) -> dir", "(layers: int, rows: int, columns: int) -> dir"]
            "The step of so many rows down and columns right.";
        "clockwise" op Clockwise, ["(d: dir) -> dir"] "A quarter turn to the right.";
        "anticlockwise" op Anticlockwise, ["(d: dir) -> dir"] "A quarter turn to the left.";
        "manhattan" op Manhattan, ["(a: cell, b: cell) -> int"] "The layers, rows and columns between two cells, added up. It does not wrap.";
        "neighbors" op Neighbors, ["(c: cell) -> list of cell", "(c: cell, steps: many dir) -> list of cell"]
            "The cells of the board one step away. The steps are `orthogonal` unless given, or `spatial` on a board with layers.";
        "square" op Square, ["(middle: cell, reach: int) -> list of cell"] "The square that reaches so far each way, cells off the board included.";
        "ray" op Ray, ["(from: cell, d: dir, through: region) -> list of cell"]
            "The cells after `from` in a straight line, for as long as they are in `through`.";
        "lines" op Lines, ["(d: dir) -> list of list of cell"] "The board cut into straight lines, each running along `d` from edge to edge.";
    }
    "Regions and grids" {
        "region" op Region, ["(shapes: cells) -> region"] "The cells of the board that these cover.";
        "shifted" op Shifted, ["(area: region, d: dir) -> region"] "Every cell moved by `d`. Those that leave the board are dropped.";
        "touching" op Touching, ["(area: region) -> region", "(area: region, least: int) -> region"]
            "The cells that have a neighbour in `area`, or at least so many.";
        "flood" op Flood, ["(from: region, through: region) -> region", "(from: region, through: region, steps: many dir) -> region"]
            "The cells of `from`, and those that steps within `through` reach from them.";
        "distances" op Distances, ["(from: region, through: region) -> grid of int", "(from: region, through: region, steps: many dir) -> grid of int"]
            "The fewest steps from `from` to each cell of that flood, and `none` elsewhere.";
        "exits" op Exits, ["(board: grid of T, d: dir) -> region"] "On a grid with thin walls, the cells that have no wall on side `d`.";
        "grid" is Special, ["(c in cells: value) -> grid of T"] "A grid as large as the board, with `none` at the cells not given.";
        "symmetries" op Symmetries, ["(area: region) -> list of grid of cell"]
            "The turns and reflections, but the identity, that map `area` onto itself. Each gives the image of every cell of `area`.";
    }
    "Pieces" {
        "rigid" op Rigid, ["(shape: cells) -> piece"] "One piece that covers these cells.";
        "pieces" op Pieces, ["(board: grid of T, area: region) -> list of piece"]
            "A piece for each symbol that stands in `area`, named after it, in the order of the symbols.";
        "mirrored" op Mirrored, ["(shape: piece) -> piece"] "The piece flipped left to right about its center.";
        "is_line" op IsLine, ["(shape: cells, length: int) -> bool"] "Whether these are so many cells side by side in one row or column.";
    }
}
