//! Every built-in and operator, on constants and on the state.

use super::output;
use crate::harness::root;

const MAP: &str = "aa.#\nb..#\n.#..";

/// Each expression with its value as a template writes it. `n` is 6, `xs` is `[3, 1, 3, 2]`, `w` is `'Abc'`, `c` is the
/// cell (1,1), `d` is right, `area` is the `a` cells, `p` is the piece on the letters, and `g` is the map.
#[rustfmt::skip]
const VALUES: &[(&str, &str)] = &[
    ("1 + n * 2 - 12 / n % 5", "11"), ("n | 1 ^ 3 & n << 1 + 0", "7"), ("-n + 1", "-5"),
    ("not n == 5 and n in 1..=6 or false", "true"), ("n in 1..6", "false"), ("(n > 5) ^ true", "false"),
    ("rounded(n, 16, 2)", "0.38"), ("truncated(-n, 16, 2)", "-0.37"), ("scaled('-.50', n)", "-500000"),
    ("find(xs, 9) else n", "6"), ("find(xs, 9) == none", "true"), ("case + n", "7"),
    ("xs < [3, 2]", "true"), ("(n, w) < (6, 'B')", "true"), ("c < cell(1, 0)", "false"),
    ("xs + [n]", "3 1 3 2 6"), ("w + w[1..]", "Abcbc"), ("'bc' in w", "true"), ("xs[..=1]", "3 1"), ("xs[xs[1..]]", "1 2 3"),
    ("{n: w}[6]", "Abc"), ("{n: w}[5]", "none"), ("(n, w).1", "Abc"), ("[n; 2]", "6 6"), ("{x % 2 for x in xs}", "0 1"),
    ("xs within 1..=3", "true"), ("set(xs) covers [1, n]", "false"), ("set(xs) ^ {1, n}", "2 3 6"), ("set(xs) - 3 + n", "1 2 6"),
    ("area + c", "0,0 0,1 1,1"), ("area & p", "0,0 0,1"), ("region(p) - area", "1,0"), ("area ^ p", "1,0"), ("p covers area", "true"),
    ("c + d * 2", "1,3"), ("c - cell(0, 3)", "DL2"), ("-d + up", "UL"), ("(c.row, c.column, d.column)", "(1,1,1)"),
    ("(p + d).cells", "0,1 0,2 1,1"), ("(p.center, p.width, p.height, p.depth, p.shape)", "(0,0,2,2,1,[0 R D])"),
    ("g[c + up]", "a"), ("g.wall", "0,3 1,3 2,1"), ("g[area]", "a a"), ("'b' in g", "true"),

    ("[c + up, c + down, c + left, c + right, c + above, c + below]", "0,1 2,1 1,0 1,2 1,1,1 -1,1,1"),
    ("orthogonal + [d]", "U D L R R"), ("diagonal", "UL UR DL DR"), ("around", "U D L R UL UR DL DR"),
    ("knight", "U2L U2R UL2 UR2 DL2 DR2 D2L D2R"), ("spatial", "U D L R A B"), ("hexagonal", "U D L R UR DL"),

    ("abs(1 - n)", "5"), ("[sign(-n), sign(n - 6), sign(n)]", "-1 0 1"), ("gcd(-n, 15)", "3"),
    ("lcm(-n, 15)", "30"), ("pow(n, 3)", "216"),
    ("sqrt(n * 8)", "6"), ("digits(n * 17)", "1 0 2"), ("digits(n, 3)", "0 0 6"),
    ("int(xs)", "3132"), ("int(text(n) + '1')", "61"), ("int(n > 1)", "1"),
    ("lower(w)", "abc"), ("upper(w)", "ABC"), ("join(xs)", "3132"), ("join(w, '-')", "A-b-c"),
    ("tokens('aab a(b (aa)2)2', ['a', 'b', 'aa'])", "aa b a b aa aa b aa aa"),
    ("tokens(') (a)0 é2 (b', ['a', 'b', ''])", ") é 2 ( b"),

    ("[count(xs), count(area), count(w), count(p), count(g)]", "4 2 3 3 12"), ("count(x in xs where x == 3)", "2"),
    ("[is_empty(area), is_empty(area - p), is_empty(xs[..0])]", "false true true"),
    ("all(x in xs: x < 3)", "false"), ("all([n > 1, n > 2])", "true"), ("any(x in xs: x < 2)", "true"), ("any([n < 1])", "false"),
    ("sum(xs)", "9"), ("sum(x in xs, y in 0..x where y > 0: y)", "7"),
    ("[min(xs), min(n, 4, 5), min(x in xs: -x), min(xs[..0])]", "1 4 -3 none"),
    ("[max(xs), max(n, 4, 5), max(x in xs: -x), max(x in xs where x > n)]", "3 6 -1 none"),
    ("[first(xs), first(x in xs where x < 3), last(xs), last(x in xs where x != 2)]", "3 1 2 3"),
    ("[first(area), last(area), one(area - cell(0, 0))]", "0,0 0,1 0,1"),
    ("[find(xs, 3), find(w, 'c')]", "0 2"), ("find(g, 'b')", "1,0"),
    ("list(w)", "A b c"), ("list(x in xs: x + n)", "9 7 9 8"), ("set(x in xs: x / 2)", "0 1"),
    ("sorted(xs)", "1 2 3 3"), ("sorted(x in xs: -x)", "3 3 2 1"), ("reversed(xs)", "2 3 1 3"), ("reversed(w)", "cbA"),
    ("rotated(xs, 1)", "2 3 1 3"), ("rotated(xs, 1 - n)", "1 3 2 3"), ("rotated(w, 1)", "cAb"),
    ("rotated(p).cells", "0,0 0,1 1,1"), ("rotated(p, n).cells", "0,1 1,0 1,1"), ("mirrored(p).cells", "0,0 0,1 1,1"),
    ("flatten([xs, [n]])", "3 1 3 2 6"), ("chunks(xs, 3)", "[3 1 3] [2]"),
    ("subsets(xs[..2])", "{} {1} {3} {1 3}"), ("subsets(xs, 2)", "{1 2} {1 3} {2 3}"), ("count(subsets(xs, [0, 1]))", "4"),
    ("permutations(xs[..2])", "[3 1] [1 3]"), ("[is_distinct(xs), is_distinct(xs[1..])]", "false true"),
    ("repeated(xs)", "2"), ("first(repeated(g))", "0,1"), ("closure(x in [n]: [x * 2 % 10])", "2 4 6 8"),
    ("matching([[1, 2], [2, n]])", "4"), ("matching([[n, none], [1, none]])", "none"),

    ("cell(n, 1)", "6,1"), ("cell(1, 2, n)", "1,2,6"), ("dir(-1, n)", "UR6"), ("dir(n, 0, 0)", "A6"),
    ("[clockwise(d), anticlockwise(d)]", "D U"), ("manhattan(c, cell(3, 0))", "3"),
    ("neighbors(c + up)", "1,1 0,0 0,2"), ("neighbors(c, knight)", "0,3 2,3"), ("square(c + up, 1)[..4]", "-1,0 -1,1 -1,2 0,0"),
    ("ray(c - d, d, g.floor)", "1,1 1,2"), ("lines(-d)[1]", "1,3 1,2 1,1 1,0"),

    ("region([c, c + d * 9])", "1,1"), ("shifted(area, -d)", "0,0"), ("shifted(area, clockwise(d))", "1,0 1,1"),
    ("touching(area)", "0,0 0,1 0,2 1,0 1,1"), ("touching(p, 2)", "0,0 1,1"),
    ("flood(c, g.floor)", "0,2 1,1 1,2 2,2 2,3"), ("flood(c, g.floor, diagonal)", "0,2 1,1 2,0 2,2"),
    ("distances(c, g.floor)[[c, cell(2, 3), cell(2, 0)]]", "0 3 none"), ("distances(c, g.floor, around)[cell(2, 3)]", "2"),
    ("grid(e in area: e.column + n)[[cell(0, 1), c]]", "7 none"), ("[image[cell(0, 1)] for image in symmetries(p)]", "1,0"),
    ("rigid(area).width", "2"), ("pieces(g, p)", "a b"), ("[is_line(area, 2), is_line(area, 3), is_line(p, 3)]", "true false false"),
];

/// The rules compare the value on the state with the value on constants, and the output shows it.
fn spec(expression: &str) -> String {
    format!(
        "input {{ map: grid of {{ floor '.', wall '#', long 'a', short 'b' }} }}
        def value(n, xs, w, c, d, area, p, g) = {expression}
        let wanted = value(6, [3, 1, 3, 2], 'Abc', cell(1, 1), right, map.long, rigid(map.long + map.short), map)
        state n: -9..=9 = 6
        state xs: [0..=3; 4] = [3, 1, 3, 2]
        state w: ['Abc', 'x'] = 'Abc'
        piece c = cell(1, 1)
        state d = right
        state area = map.long
        piece p = rigid(map.long + map.short)
        state g = map
        state done = false
        move judge {{
          require value(n, xs, w, c, d, area, p, g) == wanted
          done = true
        }}
        // Never made, but it keeps the variables from being taken for constants.
        move stir {{
          require n == 0
          n, xs[0], w, c, d, area, p, g[c] = 1, 0, 'x', c + d, up, area + c, p + d, '#'
        }}
        goal done
        output \"{{wanted}}\" else \"the rules disagree\""
    )
}

#[test]
fn each_gives_its_value() {
    let found = VALUES.iter().map(|&(expression, value)| (expression, value, output(&spec(expression), MAP)));
    let wrong: Vec<_> = found.filter(|(_, value, found)| value != found).collect();
    assert!(wrong.is_empty(), "expression, expected and found: {wrong:#?}");
}

#[test]
fn none_is_left_untested() {
    let tests = [
        include_str!("states.rs"),
        include_str!("formats.rs"),
        include_str!("boards.rs"),
        include_str!("collections.rs"),
    ];
    let texts = VALUES.iter().map(|(expression, _)| *expression).chain(tests);
    let words: Vec<&str> = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let page = std::fs::read_to_string(root().join("docs/builtins.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("## "));
    let names: Vec<&str> = rows.filter_map(|row| row.strip_prefix("| `")?.split(['(', ':']).next()).collect();
    assert!(names.len() > 70, "{names:?}");
    assert_eq!(names.into_iter().filter(|name| !words.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
