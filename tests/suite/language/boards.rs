//! Cells, directions, regions and pieces.

use super::{ending, output, path, size};

const MAP: &str = "input { map: grid of { floor '.', wall '#', entry 'S', exit 'E', thing 'a'..='z' } }
    let open = map.cells - map.wall";

fn walking(board: &str, steps: &str) -> String {
    format!(
        "{MAP}\n{board}
        piece walker = one(map.entry)
        move step(d in {steps}) as \"{{d}}\" {{ walker += d }}
        always walker in open
        goal walker in map.exit"
    )
}

#[test]
fn each_family_of_directions() {
    let (falling, rising) = ("S..\n...\n..E", "..E\n...\nS..");
    for (steps, costs) in [
        ("orthogonal", ["4", "4"]),
        ("around", ["2", "2"]),
        ("diagonal", ["2", "2"]),
        ("hexagonal", ["4", "2"]),
        ("knight", ["4", "4"]),
        ("[dir(0, 2), down]", ["3", "-1"]),
    ] {
        assert_eq!([falling, rising].map(|map| output(&walking("", steps), map)), costs, "{steps}");
    }
}

#[test]
fn boards_wrap_either_way_or_both() {
    let map = "S...\n....\n....\n...E";
    let costs = ["", "board wraps horizontally", "board wraps vertically", "board wraps"];
    assert_eq!(costs.map(|board| output(&walking(board, "orthogonal"), map)), ["6", "4", "4", "2"]);
    assert_eq!(path(&walking("board wraps horizontally", "orthogonal"), "S#.E"), "L");
}

#[test]
fn a_board_needs_no_grid_and_cells_have_coordinates() {
    let spec = "input { row: 0..4, column: 0..4 }
        board[2, 4, 4]
        piece at = cell(0, 0)
        move step(c in neighbors(at)) { at = c }
        goal at.layer == 1 and at.row == row and at.column == column";
    assert_eq!(output(spec, "2 3"), "6");
    assert_eq!(size(spec, "2 3").0, 32);
}

#[test]
fn a_piece_has_a_facing() {
    let spec = format!(
        "{MAP}
        piece robot = (at: one(map.entry), facing: up)
        move forward as \"F\" {{ robot.at += robot.facing }}
        move turn_right as \"R\" {{ robot.facing = clockwise(robot.facing) }}
        move turn_left as \"L\" {{ robot.facing = anticlockwise(robot.facing) }}
        always robot.at in open
        goal robot.at in map.exit"
    );
    assert_eq!(path(&spec, "..S\nE##"), "L F F L F");
    assert_eq!(size(&spec, "..S\nE##").0, 16);
}

#[test]
fn a_rigid_shape_turns_and_flips() {
    let spec = |change: &str| {
        format!(
            "{MAP}
            piece shape = rigid(map.thing)
            move change {{ shape = {change} }}
            move shift(d in orthogonal) {{ shape += d }}
            always shape within open
            goal false"
        )
    };
    // An L of four cells has two places on three by three for each way that it lies.
    let map = "a..\na..\naa.";
    assert_eq!(["shape", "rotated(shape)", "mirrored(shape)"].map(|change| size(&spec(change), map).0), [2, 8, 4]);
}

#[test]
fn interchangeable_pieces_count_once_and_keep_their_names() {
    let spec = |alike: &str| {
        format!(
            "{MAP}
            piece blocks = pieces(map, map.thing)
            {alike}
            move shift(block in blocks, d in orthogonal) as \"{{block}}{{d}}\" {{
              require block + d within open - region(blocks)
              block += d
            }}
            goal region(blocks) covers map.exit"
        )
    };
    let map = "abc\n..E";
    let alike = ["", "interchangeable b in blocks where b.name != 'a'", "interchangeable blocks"];
    assert_eq!(alike.map(|alike| size(&spec(alike), map).0), [120, 60, 20]);
    // Here `a` passes `b` in the order in which states are stored.
    assert_eq!(path(&spec(alike[2]), "a#b\n.##\nE##"), "aD aD");
    assert_eq!(ending(&spec(alike[2]), "a#b\n.##\nE##"), ".#b\n.##\na##");
}

#[test]
fn a_piece_can_be_removed() {
    let spec = format!(
        "{MAP}
        piece marbles: [optional cell; count(map.thing)] = list(map.thing)
        interchangeable marbles
        move roll(marble in marbles where marble != none) as \"{{number(marble)}}\" {{
          require marble + right in open and marble + right not in marbles
          marble += right
          if marble in map.exit {{ marble = none }}
        }}
        goal all(marble in marbles: marble == none)"
    );
    assert_eq!(path(&spec, "abE"), "2 1 1");
}

#[test]
fn a_flood_spreads_after_every_move() {
    let spec = format!(
        "{}\nstate water = map.thing\nafter {{ water += touching(water) & map.floor }}\nalways walker not in water",
        walking("", "orthogonal")
    );
    assert_eq!(output(&spec, "S..E\n##.#\n##.#\n##w#"), "3");
    assert_eq!(output(&spec, "S..E\n##.#\n##w#"), "-1");
}

#[test]
fn rays_slide_and_floods_teleport() {
    let spec = |rule: &str| format!("{MAP}\npiece at = one(map.entry)\n{rule}\ngoal at in map.exit");
    let skating = spec("move slide(d in orthogonal) as \"{d}\" { at = last(ray(at, d, open)) else at }");
    assert_eq!(path(&skating, "S..#\n#...\n..E."), "R D");
    assert_eq!(output(&skating, "S.E."), "-1");
    let leaping = spec("move leap(c in flood(at, open)) {\ncost distances(at, open)[c] * 10\nat = c\n}");
    assert_eq!(output(&leaping, "S#E\n..."), "40");
}

#[test]
fn drawings_by_default_and_by_the_author() {
    let spec = walking("", "orthogonal");
    assert_eq!(ending(&format!("{spec}\nstate fuel: 0..=5 = 5\nafter {{ fuel -= 1 }}"), "S#\n.E"), ".#\n.S\nfuel: 3");
    let drawn = format!("{spec}\ndraw {{\npaint open as '_'\npaint walker as '@' in red\nprint \"at {{walker}}\"\n}}");
    assert_eq!(ending(&drawn, "S#\n.E"), "_.\n_@\nat 1,1");
}
