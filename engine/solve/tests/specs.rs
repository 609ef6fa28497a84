//! Small random specs that have structure, and the same with one rule spoiled.

use fastrand::Rng;

pub fn structured(random: &mut Rng) -> String {
    let kinds = [rearranging, sliding, toggling, walking, pushing, carrying, stacking, earning, jumping];
    let rules = kinds[random.usize(..kinds.len())](random);
    format!("puzzle random\n{}\n", if random.u8(..4) == 0 { with_clock(&rules, random) } else { rules })
}

/// Adds a counter whose domain may be too tight, which is an error some moves from the start.
fn with_clock(rules: &str, random: &mut Rng) -> String {
    let tick = pick(
        random,
        &["ticks += 1", "ticks += 1\n require ticks != 99", "ticks = (ticks + 1) % 7 + 0 / (ticks - LAST)"],
    );
    format!("state ticks: 0..=LAST = 0\nafter {{\n {tick}\n}}\n{rules}").replace("LAST", &random.u8(2..=12).to_string())
}

/// One time in two, a hint that may be true or false.
fn hint(random: &mut Rng, claims: &[&str]) -> String {
    if random.bool() { format!("\nhint {}", pick(random, claims)) } else { String::new() }
}

fn pick<'t>(random: &mut Rng, choices: &[&'t str]) -> &'t str {
    choices[random.usize(..choices.len())]
}

/// One time in three, a line that spoils the structure.
fn spoiler<'t>(random: &mut Rng, lines: &[&'t str]) -> &'t str {
    if random.u8(..3) == 0 { pick(random, lines) } else { "" }
}

fn shuffled(random: &mut Rng, length: usize) -> Vec<usize> {
    let mut items: Vec<usize> = (0..length).collect();
    random.shuffle(&mut items);
    items
}

fn numbers(random: &mut Rng, length: usize, below: usize) -> Vec<usize> {
    (0..length).map(|_| random.usize(..below)).collect()
}

/// A board whose open cells are mirrored left to right, and some of those cells.
fn board<const N: usize>(random: &mut Rng) -> (String, [String; N]) {
    let (rows, columns, wall) = (random.usize(2..=4), random.usize(3..=4), random.usize(..6));
    let is_open = |&at: &usize| at / columns != wall || (at % columns).min(columns - 1 - at % columns) != 0;
    let open: Vec<String> = shuffled(random, rows * columns)
        .into_iter()
        .filter(is_open)
        .map(|at| format!("cell({}, {})", at / columns, at % columns))
        .collect();
    (
        format!("board[{rows}, {columns}]\nlet floor = {{{}}}\n", open.join(", ")),
        std::array::from_fn(|at| open[at % open.len()].clone()),
    )
}

fn rearranging(random: &mut Rng) -> String {
    let n = random.usize(4..=6);
    let (start, cycle) = (shuffled(random, n), &shuffled(random, n)[..random.usize(2..=3)]);
    let moves = match random.u8(..5) {
        4 => "move flip(k in 2..=N) as \"{k}\" {\n row = [if p < k then k - 1 - p else p for p in row]\n SPOIL\n}"
            .to_owned(),
        0 => format!("move flip(k in 2..={n}) as \"{{k}}\" {{\n row[..k] = reversed(row[..k])\n SPOIL\n}}"),
        1 => format!(
            "move flip(i in 0..{n}) as \"{{i}}\" {{\n let at = [(i + j) % {n} for j in 0..3]\n row[at] = reversed(row[at])\n SPOIL\n}}"
        ),
        2 => format!(
            "move turn {{ row = rotated(row, 1) }}\nmove cycle {{\n row[{cycle:?}] = rotated(row[{cycle:?}], 1)\n SPOIL\n}}"
        ),
        _ => format!(
            "move cycle(i in 0..{}, by in 1..=2) as \"{{i}}/{{by}}\" {{\n row[i..i + 3] = rotated(row[i..i + 3], by)\n turns[..2] = [(turns[1] + by) % 3, (turns[0] + 3 - by) % 3]\n SPOIL\n}}",
            n - 2
        ),
    };
    let spoil = spoiler(
        random,
        &[
            "require row[0] != 2",
            "cost 1 + row[0]",
            "if row[1] == 1 { swap(row[0], row[2]) }",
            "if row[0] == 3 { row[0] = 1 }",
        ],
    );
    let goal = pick(
        random,
        &[
            "row == list(0..N) and turns == [0, 0]",
            "row == list(0..N)",
            "row[0] == 0 and row[1] == 1",
            "all(i in 1..N: row[i - 1] <= row[i])",
            "row == sorted(row)",
            "not any(i in 2..N: row[i - 1] > row[i])",
        ],
    );
    let turns = numbers(random, 2, if moves.contains("turns") { 3 } else { 1 });
    format!(
        "state row: [0..N; N] = {start:?}\nstate turns: [0..3; 2] = {turns:?}\n{}\ngoal {goal}",
        moves.replace("SPOIL", spoil)
    )
    .replace('N', &n.to_string())
}

fn sliding(random: &mut Rng) -> String {
    let (start, spoil) = (
        shuffled(random, 6),
        spoiler(random, &["require to != 1 or gap != 0", "cost 1 + to % 2", "if to == 5 { swap(tiles[0], tiles[1]) }"]),
    );
    let beside = "def beside(a, b) = abs(a / 3 - b / 3) + abs(a % 3 - b % 3) == 1";
    let rule = match random.u8(..3) {
        0 => "move slide(to in 0..6) as \"{to}\" {\n let gap = find(tiles, 0)\n require beside(gap, to)\n swap(tiles[gap], tiles[to])".to_owned(),
        1 => "move slide(t in 1..6) as \"{t}\" {\n let gap = tiles[0]\n let to = tiles[t]\n require beside(gap, to)\n swap(tiles[0], tiles[t])".to_owned(),
        _ => format!("state hole: 0..6 = find({start:?}, 0)\nmove slide(to in 0..6) as \"{{to}}\" {{\n let gap = hole\n require beside(gap, to)\n tiles[gap] = tiles[to]\n tiles[to] = 0\n hole = to"),
    };
    format!("state tiles: [0..6; 6] = {start:?}\n{beside}\n{rule}\n {spoil}\n}}\ngoal tiles == list(0..6)")
}

fn toggling(random: &mut Rng) -> String {
    let (n, modulus) = (random.usize(3..=6), random.usize(2..=4));
    let spoil = spoiler(random, &["require dials[0] != 1 or i > 0", "if dials[1] == 0 { dials[2] = 1 }", "cost 1 + i"]);
    let change = pick(
        random,
        &["dials[j] = (dials[j] + 1) % M", "if dials[j] == M - 1 { dials[j] = 0 } else { dials[j] += 1 }"],
    );
    let goal = pick(random, &["dials == [0; N]", "dials[0] == 1 and dials[2] == 0", "sum(dials) == 1"]);
    let (start, reach) = (numbers(random, n, modulus), pick(random, &["abs(i - j) <= 1", "(j - i + N) % N < 2"]));
    let rule =
        format!("move press(i in 0..N) as \"{{i}}\" {{\n for j in 0..N where {reach} {{ {change} }}\n {spoil}\n}}");
    format!("state dials: [0..M; N] = {start:?}\n{rule}\ngoal {goal}")
        .replace('N', &n.to_string())
        .replace('M', &modulus.to_string())
}

fn walking(random: &mut Rng) -> String {
    let (board, [start, a, b, c, d]) = board(random);
    let spoil = spoiler(
        random,
        &[
            "require d != up or at.column != 0",
            "cost 1 + at.row",
            "require count(marks) != 2 or d != left",
            "marks -= at + d",
            "require fuel != 3 or d != down",
        ],
    );
    let (fuel, end) =
        (pick(random, &["", "require fuel > 0\n fuel -= 1"]), pick(random, &["", " and at == home", " and fuel == 1"]));
    let rule = format!(
        "move step(d in orthogonal) as \"{{d}}\" {{\n at += d\n require at in floor\n marks -= at\n {fuel}\n {spoil}\n}}"
    );
    format!(
        "{board}let home = {start}\npiece at = home\nstate marks: set of floor = {{{a}, {b}, {c}, {d}}} - home\nstate fuel: 0..=9 = {}\n{rule}\ngoal is_empty(marks){end}{}",
        random.u8(4..=9),
        hint(
            random,
            &[
                "bound count(marks)",
                "bound 2 * count(marks)",
                "dead fuel < count(marks)",
                "bound manhattan(at, home)",
                "unsolvable fuel < count(marks) + 2"
            ]
        )
    )
}

fn pushing(random: &mut Rng) -> String {
    let (board, [start, a, b, c]) = board(random);
    let spoil = spoiler(
        random,
        &[
            "require d != up",
            "require at - d * 2 not in boxes",
            "cost 2",
            "require at + d * 2 not in floor or at + d * 2 in boxes",
        ],
    );
    let goal = pick(
        random,
        &["boxes within ends", "boxes == ends", "all(b in boxes: b in ends)", "any(b in boxes: b.row == 0)"],
    );
    let push = format!(
        "if at in boxes {{\n require at + d in floor and at + d not in boxes\n {spoil}\n boxes = boxes - at + (at + d)\n }}"
    );
    let rule = format!("move step(d in orthogonal) as \"{{d}}\" {{\n at += d\n require at in floor\n {push}\n}}");
    format!(
        "{board}let ends = {{{a}, {c}}}\npiece at: floor = {start}\nstate boxes: set of floor = {{{a}, {b}}}\n{rule}\ngoal {goal}"
    )
}

fn carrying(random: &mut Rng) -> String {
    let (n, spoil) = (
        random.usize(2..=4),
        spoiler(random, &["require i != 0 or robot != 1", "cost 1 + i % 2", "require i == 0 or balls[i - 1] != robot"]),
    );
    let moves = match random.u8(..3) {
        0 => format!("move pick(i in 0..{n}) as \"p{{i}}\" {{\n require balls[i] == robot and count(b in balls where b == 3) < 2\n {spoil}\n balls[i] = 3\n}}\nmove drop(i in 0..{n} where balls[i] == 3) as \"d{{i}}\" {{ balls[i] = robot }}"),
        1 => format!("move pick(i in 0..{n}, hand in 3..5) as \"p{{i}}/{{hand}}\" {{\n require balls[i] == robot and hand not in balls\n {spoil}\n balls[i] = hand\n}}\nmove drop(i in 0..{n}) as \"d{{i}}\" {{\n require balls[i] >= 3\n balls[i] = robot\n}}"),
        _ => "interchangeable balls\nmove push(b in balls) as \"p{number(b)}\" {\n require b == robot\n b = (b + 1) % 3\n}".to_owned(),
    };
    let walk = "move walk(to in [robot - 1, robot + 1]) as \"w{to}\" {\n require to in 0..3\n robot = to\n}";
    format!(
        "state balls: [0..5; {n}] = {:?}\nstate robot: 0..3 = 0\n{walk}\n{moves}\ngoal balls == [2; {n}]",
        numbers(random, n, 3)
    )
}

fn stacking(random: &mut Rng) -> String {
    let (n, spoil) =
        (random.usize(3..=4), spoiler(random, &["require a != 0 or b != 2", "cost 1 + a", "require b != 1"]));
    match random.u8(..4) {
        3 => format!(
            "state piles: [set of 0..3; 3] = [{{0, 2}}, {{1}}, {{}}]\nmove carry(a in 0..3, b in 0..3 where a != b) as \"{{a}}{{b}}\" {{\n require not is_empty(piles[a])\n let d = min(piles[a])\n require d < (first(piles[b]) else 3)\n {spoil}\n piles[a] -= d\n piles[b] += d\n}}\ngoal count(piles[2]) == 3"
        ),
        0 => format!(
            "state on: [0..4; {n}] = {:?}\ndef top(p) = find(on, p) else {n}\nmove carry(a in 0..4, b in 0..4) as \"{{a}}{{b}}\" {{\n require top(a) < top(b)\n {spoil}\n on[top(a)] = b\n}}\ngoal on == [3; {n}]",
            numbers(random, n, 4)
        ),
        1 => format!(
            "state pegs: [list of 1..=3 max 3; 3] = [[3, 1], [2], []]\nmove carry(a in 0..3, b in 0..3 where a != b) as \"{{a}}{{b}}\" {{\n require not is_empty(pegs[a]) and last(pegs[a]) < (last(pegs[b]) else 4)\n {spoil}\n push(pegs[b], pop(pegs[a]))\n}}\ngoal count(pegs[2]) == 3"
        ),
        _ => format!(
            "state on: [0..=4; 4] = [0, 1, 0, 3]\ndef clear(x) = x == 0 or x not in on\nmove put(a in 0..4, b in 0..=4 where a + 1 != b) as \"{{a}}{{b}}\" {{\n require clear(a + 1) and clear(b)\n {spoil}\n on[a] = b\n}}\ngoal on == {:?}",
            numbers(random, 4, 5)
        ),
    }
}

fn earning(random: &mut Rng) -> String {
    let spoil = spoiler(
        random,
        &[
            "require time != 4",
            "total += 1",
            "require total % 2 == 0 or to != 1",
            "cost 1 + to",
            "if time == 2 { total += 9 }",
        ],
    );
    let (aim, gain) = (
        pick(random, &["maximize total", "maximize total\ngoal at == 0", "minimize total\ngoal count(shut) <= 1"]),
        pick(random, &["time * rates[at]", "rates[at]", "(8 - time) * rates[at]"]),
    );
    let walk = format!(
        "move walk(to in [(at + 1) % 4, (at + 3) % 4]) as \"{{to}}\" {{\n require time > 0\n time -= 1\n at = to\n {spoil}\n}}"
    );
    let open = format!("move open {{\n require time > 0 and at in shut\n time -= 1\n shut -= at\n total += {gain}\n}}");
    format!(
        "let rates = {:?}\nstate at: 0..4 = 0\nstate shut: set of 0..4 = set(0..4)\nstate time: 0..=8 = {}\nstate total: 0..=400 = 0\n{walk}\n{open}\n{aim}",
        numbers(random, 4, 9),
        random.u8(4..=8)
    )
}

fn jumping(random: &mut Rng) -> String {
    let (board, [a, b]) = board(random);
    let spoil = spoiler(random, &["require d != up or from.column != 1", "if d == left { pegs += from }"]);
    let rule = format!(
        "move jump(d in orthogonal, from in pegs & shifted(pegs, -d) & shifted(floor - pegs, -d * 2)) as \"{{from}}{{d}}\" {{\n pegs = pegs - from - (from + d) + (from + d * 2)\n {spoil}\n}}"
    );
    let (left, hint) =
        (random.u8(1..=2), hint(random, &["bound count(pegs) - 1", "bound count(pegs) - 2", "dead count(pegs) < 2"]));
    format!("{board}state pegs: set of floor = floor - {a} - {b}\n{rule}\ngoal count(pegs) == {left}{hint}")
}

/// A spec whose things lie in stacks, have two sides, or are carried.
pub fn with_parts(random: &mut Rng) -> String {
    format!("puzzle random\n{}\n", [piling, turning, loading][random.usize(..3)](random))
}

fn piling(random: &mut Rng) -> String {
    let items = if random.bool() { vec![0, 1, 2, 3] } else { numbers(random, 4, 3) };
    let [start, end] = [(); 2].map(|()| {
        let mut piles = [const { Vec::new() }; 3];
        shuffled(random, 4).into_iter().for_each(|at| piles[random.usize(..3)].push(items[at]));
        format!("{piles:?}")
    });
    let spoils = [
        "cost 2 + a",
        "piles[b] = reversed(piles[b])",
        "if a == 1 { piles[b][0] = 2 }",
        "if count(piles[a]) > 1 { push(piles[b], pop(piles[a])) }",
    ];
    let spoil = spoiler(random, &spoils);
    let moves = match random.u8(..3) {
        0 => "move take(a in 0..3) {\n require hand == none and not is_empty(piles[a])\n hand = pop(piles[a])\n}\nmove put(b in 0..3) {\n require hand != none\n push(piles[b], hand)\n hand = none\n}".to_owned(),
        _ => format!("move carry(a in 0..3, b in 0..3 where a != b) {{\n require not is_empty(piles[a])\n push(piles[b], pop(piles[a]))\n {spoil}\n}}"),
    };
    let goal =
        pick(random, &["piles == END", "piles == END", "piles[0] == END[0]", "piles == END or piles == reversed(END)"]);
    format!(
        "state piles: [list of 0..4 max 4; 3] = {start}\nstate hand: optional 0..4 = none\n{moves}\ngoal {}",
        goal.replace("END", &end)
    )
}

fn turning(random: &mut Rng) -> String {
    let (sizes, sides) = (shuffled(random, 4), numbers(random, 4, 2));
    let (first, turned) =
        (pick(random, &["0", "0", "0", "k / 3"]), pick(random, &["i < k", "i < k", "i < k", "i == 0", "i + 1 < k"]));
    let (wanted, spoil) = (
        pick(random, &["0", "0", "1", "i % 2"]),
        spoiler(random, &["cost 1 + k % 2", "require SIDE(0) == 0 or k > 1"]),
    );
    let (state, flip, [size, side]) = match random.bool() {
        true => (
            format!(
                "state row: [(size: 0..4, side: 0..2); 4] = [(size: {sizes:?}[i], side: {sides:?}[i]) for i in 0..4]"
            ),
            "row[FIRST..k] = reversed(row[FIRST..k])",
            ["row[i].size", "row[i].side"],
        ),
        false => (
            format!("state size: [0..4; 4] = {sizes:?}\nstate side: [0..2; 4] = {sides:?}"),
            "size[FIRST..k] = reversed(size[FIRST..k])\n side[FIRST..k] = reversed(side[FIRST..k])",
            ["size[i]", "side[i]"],
        ),
    };
    let rule = format!(
        "move flip(k in 1..=4) {{\n {spoil}\n {}\n for i in 0..4 where {turned} {{ {side} = 1 - {side} }}\n}}",
        flip.replace("FIRST", first)
    );
    format!("{state}\ndef SIDE(i) = {side}\n{rule}\ngoal all(i in 0..4: {size} == i and {side} == {wanted})")
        .replace("SIDE", "side_at")
}

fn loading(random: &mut Rng) -> String {
    let (from, to) = (numbers(random, 2, 3), numbers(random, 2, 3));
    let spoil = spoiler(random, &["require is_empty(cargo[k])", "cost 1 + i", "if k == 1 { cargo[0] += i }"]);
    let load = format!(
        "move load(k in 0..2, i in 0..2) {{\n require place[i] == truck[k]\n {spoil}\n place[i] = none\n cargo[k] += i\n}}"
    );
    let unload = "move unload(k in 0..2, i in cargo[k]) {\n cargo[k] -= i\n place[i] = truck[k]\n}";
    let drive = "move drive(k in 0..2, by in 1..=2) {\n truck[k] = (truck[k] + by) % 3\n cost 2 * by\n}";
    let state = "state truck: [0..3; 2] = [0, 1]\nstate cargo: [set of 0..2; 2] = [{}; 2]";
    format!("{state}\nstate place: [optional 0..3; 2] = {from:?}\n{load}\n{unload}\n{drive}\ngoal place == {to:?}")
}

/// A spec that a counting argument may settle.
pub fn counting(random: &mut Rng) -> String {
    format!("puzzle random\n{}\n", [pouring, stepping, stepping, touring][random.usize(..4)](random))
}

fn pouring(random: &mut Rng) -> String {
    let (unit, target) = (random.usize(1..=3), random.u8(1..=13));
    let sizes: Vec<usize> = numbers(random, 3, 4).iter().map(|size| (size + 1) * unit).collect();
    let spoil =
        spoiler(random, &["amount = min(amount, 1)", "amount = water[from]", "if amount == 2 { water[2] = 1 }"]);
    let goal = pick(random, &["TARGET in water", "sum(water) == TARGET", "water == [1, 1, 0]", "max(water) == TARGET"]);
    let pour = format!(
        "move pour(from in 0..3, to in 0..3 where to != from) {{\n let amount = min(water[from], size[to] - water[to])\n {spoil}\n water[from] -= amount\n water[to] += amount\n}}"
    );
    format!(
        "let size = {sizes:?}\nstate water: [0..=max(size); 3] = [0; 3]\nmove fill(jug in 0..3) {{ water[jug] = size[jug] }}\n{pour}\ngoal {goal}"
    )
    .replace("TARGET", &target.to_string())
}

fn stepping(random: &mut Rng) -> String {
    let moves = [
        "x += A\n y -= B",
        "x += A\n y += A",
        "x, y = y, x",
        "x = 2 * x - B",
        "y = abs(x - y)",
        "require x != y\n x -= 2 * A",
        "is_on = not is_on\n if is_on { x += A } else { y += A }",
        "for i in 0..3 {\n if x < i { break }\n y += B\n}",
        "require x + y <= B\n cost y + 8\n y = -y",
    ];
    let tests =
        ["x == A and y == B", "x - y == A", "x + 2 * y == B and is_on", "x >= A and x <= A", "x > 9", "x == -y"];
    let bounds = ["x in -8..=8 and -8 <= y <= 8", "abs(x) <= 8 and abs(y) <= 8", "x in -8..=9 and y in -8..=8"];
    let mut filled = |lines: &[&str]| {
        pick(random, lines).replace('A', &random.u8(1..=4).to_string()).replace('B', &random.u8(..=6).to_string())
    };
    let (first, second, goal, bounds) = (filled(&moves), filled(&moves), filled(&tests), filled(&bounds));
    format!(
        "state x: -8..=8 = 0\nstate y: -8..=8 = 2\nstate is_on = false\nmove one {{\n {first}\n}}\nmove two {{\n {second}\n}}\nalways {bounds}\ngoal {goal}"
    )
}

fn touring(random: &mut Rng) -> String {
    let (board, [start, end]) = board(random);
    let steps = pick(random, &["orthogonal", "orthogonal", "orthogonal + [up + left]", "knight + [up, down]"]);
    let goal =
        pick(random, &["seen == floor", "seen == floor", "seen covers floor - END", "seen == floor and at != END"]);
    format!(
        "{board}piece at = {start}\nstate seen: region = {{{start}}}\nmove go(d in {steps}) {{\n at += d\n require at in floor - seen\n seen += at\n}}\ngoal {goal}"
    )
    .replace("END", &end)
}
