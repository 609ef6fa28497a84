//! Tables in the state, and the shorthands for lists and loops.

use super::{fails, output, path, size};

/// Runs the statements once, on a list in the state.
#[track_caller]
fn after(statements: &str) -> String {
    let state = "state xs: list of 0..=99 max 6 = [1, 2, 3]\nstate done = false";
    output(&format!("{state}\nmove m {{\ndone = true\n{statements}\n}}\ngoal done\noutput \"{{xs}}\""), "")
}

#[test]
fn a_list_changes_at_either_end_and_in_the_middle() {
    assert_eq!(after("push_front(xs, 9)\ninsert(xs, 2, 8)\ninsert(xs, 5, 7)"), "9 1 8 2 3 7");
    assert_eq!(after("push(xs, pop_front(xs))"), "2 3 1");
    assert_eq!(after("insert(xs, 0, pop(xs))"), "3 1 2");
    assert_eq!(after("let item = remove_at(xs, 1)\nxs[0] += item * 10"), "21 3");
    assert_eq!(after("let total = 0\nwhile count(xs) > 0 { total += pop(xs) }\npush(xs, total)"), "6");
    let stacks = "state stacks: [list of 1..=2 max 2; 2] = [[1, 2], []]\n\
                  move put(a in stacks, b in stacks where count(a) > 0) { push(b, pop(a)) }\ngoal stacks[1] == [2, 1]";
    assert_eq!(path(stacks, ""), "put(1,2) put(1,2)");
}

#[test]
fn collections_are_paired_and_grouped() {
    assert_eq!(after("xs = [i * x for (i, x) in enumerate(xs)]"), "0 2 6");
    assert_eq!(after("xs = [a + b for (a, b) in zip(xs, {20, 10})]"), "11 22");
    assert_eq!(after("let by = grouped(x in [5, 4, 3]: x % 2)\nxs = by[1] + (by[7] else []) + keys(by)"), "5 3 0 1");
    assert_eq!(after("xs = values({'b': 1, 'a': 2})"), "2 1");
}

#[test]
fn an_order_chains() {
    assert_eq!(after("xs = [x for x in xs where 1 < x <= 3]"), "2 3");
    assert_eq!(after("xs = [x for x in xs where 9 > 2 >= x > 1]"), "2");
}

#[test]
fn continue_ends_a_round_and_return_a_move() {
    assert_eq!(after("for x in xs {\nif x == 2 { continue }\nx *= 10\n}"), "10 2 30");
    let both = "for x in 4..9 {\nif x == 4 { continue }\nif x == 7 { break }\npush(xs, x)\n}";
    assert_eq!(after(both), "1 2 3 5 6");
    assert_eq!(after("for x in xs {\nif x == 1 { continue }\nif x == 3 { return }\nx = 0\n}\npop(xs)"), "1 0 3");
    let spec = "state n: 0..=9 = 0\nmove m(k in 1..=2) {\nif k == 2 { return }\nrequire false\n}\n\
                after {\nif n == 3 { return }\nn += 1\n}\ngoal n == 3";
    assert_eq!((path(spec, "").as_str(), size(spec, "")), ("m(2) m(2) m(2)", (4, 3)));
}

#[test]
fn a_table_may_be_state() {
    let river = "enum Bank { near, far }\nstate at = {name: Bank.near for name in ['wolf', 'goat', 'kale', 'man']}\n\
                 def cross(places, name) { places[name] = if places[name] == near then far else near }\n\
                 move row(name in at where at[name] == at['man']) as \"{name}\" {\n\
                 cross(at, 'man')\nif name != 'man' { cross(at, name) }\n}\n\
                 always at['goat'] == at['man'] or at['goat'] not in [at['wolf'], at['kale']]\n\
                 goal near not in values(at)\noutput \"{cost} {at} {at['fox'] else '-'} {'fox' in at}\"";
    assert_eq!(output(river, ""), "7 goat:far kale:far man:far wolf:far - false");
    assert_eq!(size(river, "").0, 10);
    let stock = "state stock: table of 0..=2 = {'a': 0}\ngoal stock['a'] == 9\n";
    fails(&format!("{stock}move m {{ stock['a'] += 1 }}"), "", &["`stock` cannot"]);
    fails(&format!("{stock}move m {{ stock['b'] = 1 }}"), "", &["none", "stock['b']"]);
    fails(&format!("{stock}move m {{ stock = {{'b': 1}} }}"), "", &["one entry at a time"]);
}

#[test]
fn a_declared_board_has_cells() {
    let spec = "board[2, 3]\npiece at = cell(0, 0)\nmove step(d in orthogonal) { at += d }\n\
                always at in board.cells\ngoal at == cell(board.rows - 1, board.columns - 1)";
    assert_eq!((output(spec, "").as_str(), size(spec, "").0), ("3", 6));
}

#[test]
fn copies_of_copies_are_bounded() {
    let spec = format!("state xs: [0..=1; 1] = [0]\nmove m {{}}\ngoal xs{} == []", "[0..]".repeat(60));
    fails(&spec, "", &["too large"]);
}

#[test]
fn a_record_is_assigned_to_several_places() {
    assert_eq!(after("(xs[0], xs[2]) = (0b11, 0x10)"), "3 2 16");
    assert_eq!(after("let pair = (xs[1], xs[0])\nxs[0], xs[1] = pair"), "2 1 3");
    let spec = "state p: (0..=2, bool) = (0, false)\nmove m { p = (min(p.0 + 1, 2), not p.1) }\ngoal p == (2, true)";
    assert_eq!((output(spec, "").as_str(), size(spec, "").0), ("3", 4));
}

#[test]
fn a_grid_of_symbols_is_written_as_it_is_read() {
    let spec = "input { map: grid of { any '.#' } }\nstate own = map\nmove m { own[cell(1, 0)] = '#' }\n\
                goal own != map\noutput \"{own}\\n{grid(c in map.cells: c.row)}\"";
    assert_eq!(output(spec, ".#\n..\n"), ".#\n#.\n0 0\n1 1");
}
