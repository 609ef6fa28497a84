//! Names from other languages, and what this one says in their place.

/// The built-in or member that does the same work.
pub fn function_for(foreign: &str) -> Option<&'static str> {
    Some(match foreign {
        "len" | "length" | "size" => "count",
        "append" | "push_back" => "push",
        "appendleft" => "push_front",
        "group_by" | "groupby" => "grouped",
        "popleft" => "pop_front",
        "str" | "string" | "to_string" => "text",
        "sort" => "sorted",
        "reverse" => "reversed",
        "index" | "index_of" | "indexOf" => "find",
        "empty" | "isEmpty" => "is_empty",
        "null" | "nil" => "none",
        "north" => "up",
        "south" => "down",
        "west" => "left",
        "east" => "right",
        "directions" | "dirs" => "orthogonal",
        "y" => "row",
        "x" | "col" => "column",
        "height" => "rows",
        "width" | "cols" => "columns",
        _ => return None,
    })
}

/// Advice for a word that has no one word in its place.
pub fn advice_for(foreign: &str, is_called: bool) -> Option<&'static str> {
    Some(match foreign {
        "range" => "write `0..n` for the numbers below `n`, or `1..=n` to take in `n`",
        "pass" => "an empty block is `{}`",
        "ord" | "chr" => "`find('a'..='z', letter)` is a letter's position, and `('a'..='z')[n]` the letter at one",
        "popcount" | "bit_count" => "write `count(i in 0..n where bits >> i & 1 == 1)`, or keep a set in place of bits",
        "split" => "let the input do it: `[word; line]` reads the words of a line",
        "replace" => "join slices, as in `word[..i] + other + word[i + 1..]`",
        "map" | "filter" if is_called => "write `[value for x in xs where test]`",
        "remove" => "a list loses an item by `remove_at(list, index)`, and a set by `set -= item`",
        "items" if is_called => "loop over the keys, and read `table[key]`",
        "contains" => "write `item in collection`",
        "real" | "float" | "double" | "decimal" => {
            "numbers are whole: read a decimal as a `word` and take `scaled(word, 2)`, get a probability from `roll`, and print with `rounded`"
        }
        "random" | "rand" | "randint" => "write `roll face in 1..=6` in a move",
        "gain" => "write `gain amount` in a move, and then `maximize gain`",
        "chance" | "probability" => {
            "`maximize chance` asks for the probability of the goal, in a spec that has a `roll`"
        }
        "best" => "only `output` can read it, in a spec that has `maximize` or `minimize`",
        "cost" | "moves" => {
            "only `output` can read the solution: a rule that needs a count keeps it in a `state` variable"
        }
        _ => return None,
    })
}

/// The keyword that begins the same kind of declaration or statement.
pub fn keyword_for(foreign: &str) -> Option<&'static str> {
    Some(match foreign {
        "var" | "const" | "val" | "auto" | "int" => "let",
        "fn" | "func" | "fun" | "function" => "def",
        "elif" | "elsif" | "elseif" => "else if",
        "assert" | "guard" | "when" | "ensure" => "require",
        "action" | "rule" => "move",
        "win" | "target" => "goal",
        "invariant" => "always",
        "foreach" => "for",
        "test" => "example",
        _ => return None,
    })
}
