//! `analyze`, `run --all` and `graph`, held against brute force on small random graphs.

mod brute;

use crate::harness::{engine, root, with_spec};
use brute::{Digraph, SPEC};
use serde_json::{Value as Json, json};

const GRID: &str = "puzzle grid
input { board: grid[3, 3] of { open '.' } }
piece walker = cell(0, 0)
move step(d in orthogonal) as \"{d}\" { walker += d
  require walker in board.open }
goal walker == cell(2, 2)";
const OPEN: &str = "...\n...\n...\n";
const SOKOBAN: &str = "#######\n#     #\n#@$ . #\n#     #\n#######\n";

fn random_graphs(seed: u64) -> (Vec<Digraph>, String) {
    let mut random = fastrand::Rng::with_seed(seed);
    let graphs: Vec<Digraph> = (0..400).map(|_| Digraph::random(&mut random)).collect();
    let input = graphs.iter().map(Digraph::input).collect();
    (graphs, input)
}

/// The labels of `SPEC` are the nodes that they lead to.
fn nodes(labels: &Json) -> Vec<usize> {
    let node = |label: &Json| label.as_str().unwrap().split(':').next().unwrap().parse().unwrap();
    labels.as_array().unwrap().iter().map(node).collect()
}

#[test]
fn figures_equal_brute_force() {
    let (graphs, input) = random_graphs(1);
    let reports = with_spec("analyze", SPEC, &["--json"], input).json();
    assert_eq!(reports.len(), graphs.len());
    for (graph, report) in graphs.iter().zip(&reports) {
        for (key, expected) in graph.figures().as_object().unwrap() {
            assert_eq!(&report[key], expected, "{key} of\n{}", graph.input());
        }
        if graph.cost().is_some() {
            let solution = nodes(&report["moves"]);
            assert!(graph.best_solutions().contains(&solution), "{}", graph.input());
            let steps = report["bottlenecks"].as_array().unwrap().iter();
            let mut bottlenecks: Vec<usize> = steps.map(|step| solution[step.as_u64().unwrap() as usize]).collect();
            bottlenecks.sort_unstable();
            assert_eq!(bottlenecks, graph.bottlenecks(), "{}", graph.input());
        }
        let (ruins, ruin) = (graph.shortest_ruins(), &report["ruin"]);
        assert!(if ruin.is_null() { ruins.is_empty() } else { ruins.contains(&nodes(ruin)) }, "{}", graph.input());
    }
    let seen = |key: &str, test: &dyn Fn(&Json) -> bool| reports.iter().filter(|report| test(&report[key])).count();
    assert!(seen("solutions", &|count| count == "infinite") >= 5);
    assert!(seen("solutions", &|count| !["0", "1", "infinite"].contains(&count.as_str().unwrap())) >= 20);
    assert!(seen("bottlenecks", &|steps| steps.as_array().is_some_and(|steps| !steps.is_empty())) >= 20);
    assert!(seen("ruin", &Json::is_array) >= 20);
}

#[test]
fn every_best_solution_is_listed_once() {
    let (graphs, input) = random_graphs(2);
    let answers = with_spec("run", SPEC, &["--all", "--json"], input).json();
    assert_eq!(answers.len(), graphs.len());
    for (graph, answer) in graphs.iter().zip(&answers) {
        let mut listed: Vec<Vec<usize>> = answer["all"].as_array().unwrap().iter().map(nodes).collect();
        listed.sort();
        assert_eq!(listed, graph.best_solutions(), "{}", graph.input());
        assert_eq!(answer["solutions"], graph.figures()["solutions"], "{}", graph.input());
    }
}

#[test]
fn an_open_grid_has_six_best_solutions() {
    assert_eq!(with_spec("analyze", GRID, &["--json"], OPEN).json()[0]["solutions"], "6");
    let listed = "4\nD D R R\nD R D R\nD R R D\nR D D R\nR D R D\nR R D D\n";
    assert_eq!(with_spec("run", GRID, &["--all"], OPEN).ok(), listed);
    let some = with_spec("run", GRID, &["--all", "--most", "2"], OPEN);
    assert_eq!(some.stderr, "case 1: listed 2 of 6 best solutions\n");
    assert_eq!(some.ok(), "4\nD D R R\nD R D R\n");
}

#[test]
fn counts_go_beyond_64_bits() {
    let row = |left: &str, right: &str| format!("{left}{}{right}\n", "0".repeat(50 - left.len() - right.len()));
    let level = format!("50\n{}{}{}", row("BBB", ""), row("", "").repeat(46), row("", "E").repeat(3));
    let report = &engine(&["analyze", "log", "--json"], level).json()[0];
    assert_eq!(report["solutions"], "598723888086050137214165072101");
}

#[test]
fn the_cap_holds_for_a_list_and_not_for_an_analysis() {
    // The three ways to node 3 cost 3, in one, two and three moves. A cheaper one takes four.
    let level = "8 1 1 10\n0\n3\n0 3 3\n0 1 1\n1 3 2\n1 2 1\n2 3 1\n0 4 0\n4 5 0\n5 6 0\n6 3 1\n7 7 1\n";
    let capped = format!("{SPEC}\nlimit 2 moves");
    assert_eq!(with_spec("run", &capped, &["--all"], level).ok(), "3\n0 3:3\n0 1:1 3:2\n");
    assert_eq!(with_spec("analyze", &capped, &["--json"], level).json()[0]["cost"], 1);
}

#[test]
fn the_goals_of_an_objective_are_its_best_states() {
    let level = "2\n2 2\n4 0\n";
    assert_eq!(engine(&["run", "merge", "--all"], level).ok(), "8\nL U\nL D\nR U\nR D\n");
    let report = &engine(&["analyze", "merge", "--json"], level).json()[0];
    assert_eq!([&report["best"], &report["cost"], &report["solutions"]], [&json!(8), &json!(2), &json!("4")]);
}

#[test]
fn a_list_needs_no_whole_graph() {
    let level = "4 4\n1 2 3 4\n5 6 7 8\n9 10 0 12\n13 14 11 15\n1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0\n";
    assert_eq!(engine(&["run", "tiles", "--all", "--max-states", "100"], level).ok(), "2\nU L\n");
    let near = &engine(&["graph", "tiles", "--depth", "1", "--format", "json"], level).json()[0];
    assert_eq!((near["nodes"].as_array().unwrap().len(), &near["nodes"][0]["to_goal"]), (5, &Json::Null));
}

#[test]
fn idle_moves_and_pieces_are_named() {
    let straight = &engine(&["analyze", "log", "--json"], "3\nB0E\nB0E\nB0E\n").json()[0];
    assert_eq!([&straight["unused_moves"], &straight["unused_pieces"]], [&json!(["turn"]), &json!([])]);
    // B and C are interchangeable, and only B is in the way.
    let twins = &engine(&["analyze", "klotski", "--json"], "2 4\nAB.C\n#.##\n..A.\n....\n").json()[0];
    assert_eq!(twins["unused_pieces"], json!(["C"]));
}

#[test]
fn one_level_gets_a_report_and_several_a_table() {
    let collection = format!("{SOKOBAN}\n#####\n#@.$#\n#####\n");
    let report = engine(&["analyze", "sokoban"], SOKOBAN).ok();
    assert_eq!(engine(&["analyze", "sokoban", "--case", "1"], &collection).ok(), report);
    insta::assert_snapshot!(format!("{report}\n{}", engine(&["analyze", "sokoban"], &collection).ok()));
    let refusal = engine(&["analyze", "sokoban", "--case", "3"], &collection).refused();
    assert!(refusal.contains("there is no case 3: the input has 2 cases"), "{refusal}");
}

#[test]
fn a_stopped_case_says_so_and_later_ones_still_run() {
    let collection = format!("{SOKOBAN}\n#####\n#@$.#\n#####\n");
    let ran = engine(&["analyze", "sokoban", "--json", "--max-states", "10"], &collection);
    let reports: Vec<Json> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((ran.status, &reports[0]["status"], &reports[0]["states"]), (3, &json!("stopped"), &Json::Null));
    assert_eq!(reports[1]["cost"], 1);
    let ran = engine(&["graph", "sokoban", "--max-states", "10"], SOKOBAN);
    assert_eq!((ran.status, ran.stdout.as_str()), (3, "stopped\n"));
}

#[test]
fn bad_input_ends_a_table_after_the_earlier_rows() {
    let ran = engine(&["analyze", "sokoban"], format!("{SOKOBAN}\n#####\n# $.#\n#####\n"));
    assert_eq!((ran.status, ran.stdout.lines().count()), (2, 2), "{ran:?}");
}

#[test]
fn a_graph_can_be_cut_to_a_depth_or_to_the_best_solutions() {
    let size = |arguments: &[&str]| {
        let graph = &with_spec("graph", GRID, &[&["--format", "json"], arguments].concat(), OPEN).json()[0];
        ["nodes", "edges"].map(|key| graph[key].as_array().unwrap().len())
    };
    assert_eq!([size(&[]), size(&["--depth", "1"]), size(&["--best"])], [[9, 24], [3, 4], [9, 12]]);
}

#[test]
fn text_stays_text_in_every_format() {
    let (spec, level) = ("tests/web/hostile.puz", std::fs::read(root().join("tests/web/hostile.in")).unwrap());
    let formats = ["dot", "graphml", "json"].map(|format| engine(&["graph", spec, "--format", format], &level).ok());
    let all = formats.join("\n") + "\n" + &engine(&["analyze", spec], &level).ok();
    assert!(!all.contains('\x1b'));
    insta::assert_snapshot!(all);
}

#[test]
fn a_graph_that_is_too_large_leaves_what_the_solver_knows() {
    let level = "########\n#      #\n#@$.$. #\n#   $. #\n#      #\n########\n";
    let whole = &engine(&["analyze", "sokoban", "--json"], level).json()[0];
    let ran = engine(&["analyze", "sokoban", "--json", "--max-states", "20000"], level);
    let part: Json = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, &part["states"], &part["dead_ends"]), (3, &Json::Null, &Json::Null));
    for key in ["cost", "solutions", "openings", "unused_moves", "unused_pieces"] {
        assert_eq!(part[key], whole[key], "{key}");
    }
    for key in ["states", "edges"] {
        assert!((1..whole[key].as_u64().unwrap()).contains(&part["at_least"][key].as_u64().unwrap()), "{key}");
    }
    assert!(whole["by_depth"].as_array().unwrap().starts_with(part["at_least"]["by_depth"].as_array().unwrap()));
    insta::assert_snapshot!(engine(&["analyze", "sokoban", "--max-states", "20000"], level).stdout);
}

/// Whatever a limit leaves is the whole graph's figure, or is marked as a bound and is one.
#[test]
fn no_limit_makes_a_figure_wrong() {
    let (_, input) = random_graphs(3);
    let reports = |spec: &str, limit: &str| -> Vec<Json> {
        let ran = with_spec("analyze", spec, &["--json", "--max-states", limit], &input);
        ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let mut settled_by_search = 0;
    for (spec, limit) in [(SPEC, "3"), (SPEC, "5"), (&format!("{SPEC}\nlimit 2 moves"), "5")] {
        let (wholes, parts) = (reports(spec, "1000"), reports(spec, limit));
        assert_eq!((wholes.len(), parts.len()), (400, 400));
        for (whole, part) in wholes.iter().zip(&parts).filter(|(_, part)| part["status"] == "stopped") {
            let is_below = |bound: &Json, exact: &Json| exact.is_null() || bound.as_u64() <= exact.as_u64();
            for key in ["states", "cost", "solutions", "dead_ends", "unused_moves", "hardest"] {
                assert!(part[key].is_null() || part[key] == whole[key], "{key} of {part}");
                assert!(is_below(&part["at_least"][key], &whole[key]), "{key} of {part}");
            }
            for (at, opening) in part["openings"].as_array().into_iter().flatten().enumerate() {
                let exact = &whole["openings"][at];
                let is_bound = !opening["at_least"].is_null();
                assert!(
                    if is_bound { is_below(&opening["at_least"], &exact["cost"]) } else { opening == exact },
                    "{part}"
                );
                settled_by_search += usize::from(!is_bound);
            }
        }
    }
    assert!(settled_by_search >= 20, "{settled_by_search}");
}

#[test]
fn a_game_that_is_too_large_still_has_its_openings() {
    let whole = &engine(&["analyze", "connect", "--json", "--timeout", "1h"], "5 4\n1133555").json()[0];
    let ran = engine(&["analyze", "connect", "--json", "--max-states", "20000"], "5 4\n1133555");
    let part: Json = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, &part["states"]), (3, &Json::Null));
    assert_eq!([&part["best"], &part["openings"]], [&whole["best"], &whole["openings"]]);
}

#[test]
fn each_first_move_has_its_cost() {
    let report = &engine(&["analyze", "sokoban", "--json"], "######\n# @$.#\n######\n").json()[0];
    let opening = |label, cost| json!({ "move": label, "cost": cost, "at_least": null });
    assert_eq!(report["openings"], json!([opening("l", 3), opening("R", 1)]));
}
