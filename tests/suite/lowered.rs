//! Plain specs of many kinds run as native code from end to end, whatever the size of their constants.

use crate::harness::{engine, files, root, with_spec};
use crate::native::agreed;
use fastrand::Rng;

pub fn spec(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("tests/lowered/{name}.puz"))).unwrap()
}

pub fn numbers(count: usize, mut number: impl FnMut() -> u32) -> String {
    (0..count).map(|_| number().to_string()).collect::<Vec<_>>().join(" ") + "\n"
}

#[test]
fn a_spec_of_each_kind_is_lowered_whole() {
    for path in files(&root().join("tests/lowered"), "puz") {
        let [spec, input] =
            [path.clone(), path.with_extension("in")].map(|path| std::fs::read_to_string(path).unwrap());
        println!("{}", path.display());
        assert!(agreed(&spec, &input).iter().any(|result| result["status"] == "solved"));
    }
}

#[test]
fn a_large_graph_is_read_from_arrays() {
    let random = &mut Rng::with_seed(1);
    let roads: String = (0..9000).map(|_| numbers(3, || random.u32(1..=3000))).collect();
    for (name, heading) in [("roads", "3000 9000"), ("coupons", "3000 9000 1")] {
        assert_eq!(agreed(&spec(name), &format!("{heading}\n{roads}"))[1]["status"], "solved");
    }
}

#[test]
fn wide_numbers_and_records_are_found_among_many_keys() {
    let spec = "
        puzzle hops
        input { n: int, marks: [int; n] }
        let bonus = {(m, m % 3): m % 7 for m in set(marks)}
        state x: 0..1000000000 = marks[0]
        move next(by in 1..=3) {
          require x in marks
          cost 1 + (bonus[(x, by - 1)] else 9)
          x = marks[(find(marks, x) + by) % n]
        }
        goal x == last(marks)
    ";
    let random = &mut Rng::with_seed(2);
    let results = agreed(spec, &format!("5000\n{}", numbers(5000, || random.u32(..1_000_000_000))));
    assert_eq!(results[0]["states"], 5000);
}

#[test]
fn a_grid_of_numbers_gives_the_same_costs_in_every_range() {
    let random = &mut Rng::with_seed(3);
    let grid: String = (0..260).map(|_| numbers(260, || random.u32(..2))).collect();
    let cost = |range: &str| {
        let spec = format!(
            "puzzle tolls\ninput {{ toll: grid[260, 260] of {range} }}\npiece at = cell(0, 0)
            move go(d in [right, down]) {{\n at += d\n require at in toll.cells\n cost toll[at] }}
            goal at == last(toll.cells)"
        );
        with_spec("run", &spec, &["--backend", "native"], &grid).ok()
    };
    let mut least = vec![0; 260];
    for (row, line) in grid.lines().enumerate() {
        for (column, toll) in line.split(' ').map(|word| word.parse::<u32>().unwrap()).enumerate() {
            let ways = [(row > 0).then(|| least[column]), column.checked_sub(1).map(|left| least[left])];
            least[column] = ways.into_iter().flatten().min().map_or(0, |so_far| so_far + toll);
        }
    }
    for range in ["0..=1", "-3..=1", "-100..=100", "0..=100000", "int"] {
        assert_eq!(cost(range), format!("{}\n", least[259]), "{range}");
    }
}

#[test]
fn a_declared_board_takes_no_memory_for_its_cells() {
    let spec = "puzzle p\nboard[8192, 8192]\npiece c = cell(0, 0)\nmove m {\n c += right\n require c in board.cells }\ngoal c.column == 5";
    assert_eq!(with_spec("run", spec, &["--max-memory", "200M"], "").ok(), "5\n");
}

#[test]
fn rules_too_large_to_unroll_become_loops() {
    let tubes = "14 4 EIKE LBCL DCGH FFGH BIAL AIJD FHGF GIDJ KBDC AKJE EJKC LBHA - -";
    let result = &engine(&["run", "watersort", "--backend", "native", "--json"], tubes).json()[0];
    assert_eq!(result["cost"], 40);
    assert!(!result["stats"].to_string().contains("interpreter"), "{result}");
}

#[test]
fn a_case_that_shares_code_keeps_the_end_of_its_own_range() {
    let spec = "puzzle p\ninput each case { n: int, to: int }\nstate x: 0..=n = 0\nmove add { x += 1 }\ngoal x == to";
    let ran = with_spec("run", spec, &["--backend", "native", "--threads", "1"], "7 6\n6 5\n7 7\n5 6\n");
    assert_eq!(ran.stdout, "6\n5\n7\n");
    assert!(ran.refused().contains("`x` cannot be 6"));
}

#[test]
fn stats_name_the_line_that_sends_states_to_the_interpreter() {
    let spec =
        "puzzle p\nstate x: 0..=50 = 0\nmove add {\n x += count(closure(i in [x + 100000]: [i])) }\ngoal x == 40";
    let stats = &with_spec("run", spec, &["--backend", "native", "--json"], "").json()[0]["stats"];
    assert!(stats["backend"] == "interpreter" && stats["remarks"].to_string().contains("on line 4"), "{stats}");
}

#[test]
fn json_can_leave_out_the_path() {
    let run = |flags: &[&str]| with_spec("run", &spec("dslr"), flags, "1\n1 8\n").json().remove(0);
    let (with, without) = (run(&["--json"]), run(&["--json", "--no-path"]));
    assert_eq!(with["moves"].as_array().map(Vec::len), Some(3));
    assert!(without["moves"].is_null() && without["cost"] == 3);
}

#[test]
fn text_tables_rays_and_closures_are_lowered() {
    let spec = r#"
        puzzle mixed
        board[70, 90] wraps
        enum Room { hall, attic, cellar, yard }
        let doors = {hall: [attic], attic: [cellar], cellar: [], yard: [hall]}
        let links = [[(7 * i + 3) % 300] for i in 0..300]
        let open = {c for c in board.cells where (c.row * 5 + c.column) % 23 != 7}
        state n: 0..1000000 = 12
        piece at = cell(0, 0)
        move append(digit in [1, 7]) {
          require n < 10000 and '77' not in "{n}"
          n = int(reversed("{n}{digit}"))
        }
        move slide(d in [right, down]) {
          require n < 100 and at.row + at.column < 60
          at = last(ray(at, d, open)) else at
        }
        move tally {
          let seen = {0: 0}
          for digit in digits(n) { seen[digit] = (seen[digit] else 0) + 1 }
          n = count(seen) * 10 + (seen[1] else 0) + count(join(digits(n), '-'))
        }
        move roam {
          let rooms = closure(room in [if n % 2 == 0 then hall else yard]: doors[room])
          n = count(rooms) + count(closure(i in [n % 300]: links[i]))
        }
        goal n == 7121
    "#;
    assert!(agreed(spec, "")[0]["states"].as_u64() > Some(1000));
}

#[cfg(unix)]
#[test]
fn a_terminal_is_told_why_a_run_is_slow() {
    use std::io::Read;
    let spec =
        "puzzle p\nstate x: 0..=1000000000 = 0\nmove add {\n x += count(subsets(digits(x), x % 2)) }\ngoal x < 0";
    let file = tempfile::Builder::new().suffix(".puz").tempfile().unwrap();
    std::fs::write(&file, spec).unwrap();
    let pair = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
    let mut command = portable_pty::CommandBuilder::new(crate::harness::ENGINE);
    command.args(["run", file.path().to_str().unwrap(), "--timeout", "4s"]);
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let mut shown = Vec::new();
    // A terminal whose program has ended may give an error in place of the end of the text.
    let _ = pair.master.try_clone_reader().unwrap().read_to_end(&mut shown);
    child.wait().unwrap();
    let shown = String::from_utf8_lossy(&shown);
    assert_eq!(
        shown.matches("note: this is slow because no code is specialised for the moves: on line 4").count(),
        1,
        "{shown}"
    );
}

#[test]
fn long_lists_of_words_are_worked_on_by_their_letters() {
    let random = &mut Rng::with_seed(4);
    let mut word = |letters: usize, last: char| (0..letters).map(|_| random.char('a'..=last)).collect::<String>();
    let words: String = (0..900).map(|at| word(5 + at / 800, 'd') + "\n").collect();
    let ladder = agreed(&spec("wordladder"), &format!("aaaaa ddddd\n902\naaaaa\nddddd\n{words}"));
    assert!(ladder[0]["states"].as_u64() > Some(300));
    let flights: String =
        (0..6000).map(|at| format!("{} {} {} {}\n", word(3, 'h'), word(3, 'h'), 1 + at % 8, 1 + at % 97)).collect();
    assert_eq!(agreed(&spec("airports"), &format!("6000 5\naaa hhh\n{flights}"))[1]["status"], "solved");
}
