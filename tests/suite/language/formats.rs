//! What an `input` block can say.

use super::{fails, output};

fn echoing(input_block: &str, template: &str) -> String {
    format!("{input_block}\nstate idle = true\nmove rest {{}}\ngoal idle\noutput \"{template}\"")
}

#[track_caller]
fn read(fields: &str, input: &str, template: &str) -> String {
    output(&echoing(&format!("input {{\n{fields}\n}}"), template), input)
}

#[test]
fn numbers_and_words() {
    assert_eq!(read("a: int, b: 0..a, c: [2, 3, 5]", "9\n8 5", "{a + b + c}"), "22");
    assert_eq!(read("w: word, v: word of 'a'..='c' '_'", "x-1 a_c", "{w}/{v}"), "x-1/a_c");
    assert_eq!(read("l: letters, d: digits 0..=9", "abc 042", "{l}/{sum(d)}/{count(d)}"), "a b c/6/3");
    assert_eq!(read("d: orthogonal", "L", "{d == left}"), "true");
    assert_eq!(read("n: int\ntitle: line", "1\ntwo  words ", "[{title}]"), "[two  words]");
    assert_eq!(output(&echoing("enum Suit { club, heart }\ninput { s: Suit }", "{s == heart}"), "heart"), "true");
}

#[test]
fn lists_and_records() {
    let edges = "n: 1..=9, m: 0..=9\nedges: [(from: 1..=n, to: 1..=n, toll: int); m]";
    assert_eq!(read(edges, "3 2\n1 2 10\n2 3 -4", "{edges} {sum(e in edges: e.toll)}"), "(1,2,10) (2,3,-4) 6");
    assert_eq!(read("rows: [[int; line]; end]", "1 2\n3\n4 5 6\n", "{rows}"), "[1 2] [3] [4 5 6]");
    assert_eq!(read("bags: [(k: 0..=3, items: [word; k]); 2]", "2 a b\n0", "{bags}"), "(2,[a b]) (0,[])");
}

#[test]
fn alternatives_fixed_words_and_skipped_lines() {
    assert_eq!(read("xs: [\"-\" => 0 | \"many\" => 99 | 1..=9; line]", "3 - many", "{xs}"), "3 0 99");
    assert_eq!(read("skip line\n\"Target:\", n: int", "any 1 thing\nTarget: 7", "{n}"), "7");
}

#[test]
fn every_way_to_count_cases() {
    let read =
        |heading: &str, input: &str| output(&echoing(&format!("input {heading} {{ n: int }}"), "{case}:{n}"), input);
    assert_eq!(read("", "5"), "1:5");
    assert_eq!(read("counted cases", "2\n5\n6"), "1:5\n2:6");
    assert_eq!(read("each case", "5\n6\n0"), "1:5\n2:6\n3:0");
    assert_eq!(read("each case until \"0\"", "5\n6\n0"), "1:5\n2:6");
}

#[test]
fn grids_of_characters_digits_and_numbers() {
    assert_eq!(read("g: grid[2, 2] of { a 'a', b 'b' }", "ab\nba", "{g.b}"), "0,1 1,0");
    assert_eq!(read("g: grid of digits 0..=9", "123\n456", "{g.rows}x{g.columns} {g[cell(1, 0)]}"), "2x3 4");
    assert_eq!(read("g: grid[2, 2] of int", "10 -2\n3 40", "{sum(g)}"), "51");
    assert_eq!(read("g: grid[2, 1, 2] of { a 'a', b 'b' }", "aa\n\nab", "{g.layers} {g.b}"), "2 1,0,1");
}

#[test]
fn grid_options() {
    let legend = "of { a 'a', b 'b' } with";
    assert_eq!(read(&format!("g: grid[2, 2] {legend} one_line"), "aaba", "{g.b}"), "1,0");
    assert_eq!(read(&format!("g: grid {legend} ragged"), "a\naab", "{g.columns} {g[cell(0, 2)]}"), "3 none");
    assert_eq!(read(&format!("g: grid {legend} run_length"), "2ab|b2a", "{g.b}"), "0,2 1,0");
    assert_eq!(read(&format!("g: grid {legend} marker 'b'"), "Level one\nab\nba\nThe end", "{g.rows}"), "2");
    let picture = "+-+-+-+\n|a a|b|\n+-+-+-+";
    assert_eq!(read(&format!("g: grid[1, 3] {legend} thin_walls"), picture, "{exits(g, right)}"), "0,0");
}

#[test]
fn legends_overlap_and_take_ranges_and_spaces() {
    let fields = "g: grid[1, 5] of { gap ' ', box '$*', target '.*', car 'A'..='C' }";
    assert_eq!(read(fields, "$ *.B", "{g.gap}/{g.box}/{g.target}/{g.car}"), "0,1/0,0 0,2/0,2 0,3/0,4");
    let grouped = "{[(p.name, p.width, p.height) for p in pieces(g, g.car)]}";
    assert_eq!(read("g: grid of { gap '.', car 'A'..='Z' }", "BAA\nB..", grouped), "(A,2,1) (B,1,2)");
}

#[test]
fn a_check_speaks_in_the_authors_words_at_the_cell() {
    let block =
        "input {\ng: grid of digits 0..=9\nfor c in g.cells { check g[c] < 5 else \"{g[c]} is too high\" at c }\n}";
    assert_eq!(output(&echoing(block, "fine"), "12\n34"), "fine");
    fails(&echoing(block, "fine"), "12\n37", &["7 is too high", "<input>:2:2"]);
    fails(&echoing("input { n: 1..=9 }", "{n}"), "10", &["from 1 to 9", "<input>:1:1"]);
}

#[test]
fn parameters_have_defaults_and_ranges() {
    let block = "enum Pace { slow, fast }\nparam pace = slow\nparam n: 1..=3 = 2\nparam on = false\nparam tag = 'x'";
    let spec = super::parse(&echoing(block, "{pace} {n} {on} {tag}")).unwrap();
    let run =
        |options| Ok::<_, puz::Error>(spec.cases(&b""[..], &options).next().unwrap()?.solve()?.output().to_owned());
    let options = puz::Options::new;
    assert_eq!(run(options()).unwrap(), "slow 2 false x");
    assert_eq!(
        run(options().set("pace", "fast").set("n", 3).set("on", true).set("tag", "y")).unwrap(),
        "fast 3 true y"
    );
    assert!(run(options().set("n", 4)).unwrap_err().to_string().contains("`n` cannot be 4"));
}

/// What a spec that reads these fields prints.
#[track_caller]
fn echoed(fields: &str, template: &str, input: &str) -> String {
    let rules = "state done = true\nmove undo { done = false }\ngoal done";
    super::output(&format!("input {{\n{fields}\n}}\n{rules}\noutput \"{template}\""), input)
}

#[test]
fn fixed_text_may_touch_the_values_beside_it() {
    assert_eq!(echoed("\"at x=\", x: int, \", y=\", y: int, \";\"", "{x} {y}", "at x=-3, y=100;\n"), "-3 100");
    assert_eq!(echoed("w: int, \"x\", h: int\nn: int", "{w} {h} {n}", "3x4\n5\n"), "3 4 5");
    assert_eq!(echoed("a: word, \"to\", b: word", "{a} {b}", "tomato to potato\n"), "tomato potato");
    assert_eq!(echoed("all: [(x: int, \",\", y: int); end]", "{all}", "1,000\n2 , 3\n"), "(1,0) (2,3)");
    let edges = "all: [(a: word, \"-\", b: word); end]";
    assert_eq!(echoed(edges, "{[b + a for (a, b) in all]}", "start-A\nb-end\n"), "Astart endb");
    let groups = "all: [(\"(\", items: [int; line], \")\"); line]";
    assert_eq!(echoed(groups, "{[sum(group.items) for group in all]}", "(1,2) () (30)\n"), "3 0 30");
    let spec = "input { pair: (a: int, \"->\", b: int) }\nstate s = true\nmove m { s = false }\ngoal s";
    super::fails(spec, "1 => 2\n", &["expected `->`, found `=>`", ":1:3"]);
}

#[test]
fn a_list_may_end_at_a_blank_line() {
    let rules = "rules: [(from: word, \"=>\", to: word); blank]\ntarget: word";
    assert_eq!(echoed(rules, "{rules} {target}", "e => H\nH => HO\n\nHOH\n"), "(e,H) (H,HO) HOH");
    assert_eq!(echoed("all: [[int; blank]; end]", "{[sum(group) for group in all]}", "1 2\n3\n\n\n4\n\n5"), "6 4 5");
}
