//! The Rust API: states, moves, and errors as data.

use crate::harness::{engine, with_spec};
use puz::{Case, Draft, ErrorKind, Limit, Options, Shipped, Spec, Value};
use serde_json::{Value as Json, json};
use std::sync::{Arc, Mutex};

fn case_of(spec: &Spec, input: &str) -> Case {
    spec.cases(input.as_bytes(), &Options::new()).next().unwrap().unwrap()
}

#[test]
fn every_shipped_solution_can_be_stepped_through_by_its_labels() {
    for puzzle in Shipped::all() {
        let (spec, (_, input)) = (Spec::load(puzzle.name()).unwrap(), puzzle.levels().next().unwrap());
        let answer = case_of(&spec, input).solve().unwrap();
        let Some(solution) = answer.solution() else { continue };
        let mut state = solution.start();
        for (made, step) in solution.moves().iter().zip(&solution.steps().unwrap()[1..]) {
            assert!(state.moves().unwrap().contains(made), "{}", puzzle.name());
            state = state.apply(&made.label).unwrap();
            assert_eq!(state.drawing().unwrap().to_string(), step.drawing());
        }
        let has_no_line = puzzle.text().contains("  roll ");
        assert!(has_no_line || state.is_goal().unwrap() || state.player().unwrap().is_some(), "{}", puzzle.name());
    }
}

#[test]
fn a_search_from_each_state_finds_the_distance_that_the_graph_has() {
    for (name, input) in
        [("bridge", "4 2\n1 2 5 10"), ("sokoban", "######\n#    #\n#@$. #\n######"), ("watersort", "3 2\nAB\nBA\n-")]
    {
        let graph = case_of(&Spec::load(name).unwrap(), input).graph().unwrap();
        assert!(graph.node_count() > 3);
        graph
            .node_weights()
            .for_each(|node| assert_eq!(node.state.distance().unwrap(), node.distance, "{}", node.drawing));
    }
}

#[test]
fn interchangeable_members_keep_their_places() {
    let start = case_of(&Spec::load("watersort").unwrap(), "4 2\nAB\nBA\n-\n-").start().unwrap();
    let (third, fourth) = (start.apply("1>3").unwrap(), start.apply("1>4").unwrap());
    let tube = |units: &str| Value::List(units.chars().map(|unit| Value::Text(unit.to_string())).collect());
    assert_eq!(fourth.variables().unwrap(), [("tubes".to_owned(), Value::List(["A", "BA", "", "B"].map(tube).into()))]);
    assert_eq!(third, fourth);
    assert_ne!(third.drawing().unwrap().to_string(), fourth.drawing().unwrap().to_string());
}

#[test]
fn paint_is_scenery_unless_the_state_has_a_say() {
    let text = "puzzle lamp
        state n: 0..3 = 0
        move up { n = (n + 1) % 3 }
        goal n == 2
        draw {
          for c in 0..2 { paint cell(0, c) as 'a'
            paint cell(n + 1, c) as 'b' }
          if n == 0 { paint cell(0, 2) as 'c' }
          let fixed = 5
          let moving = 0
          for c in 0..2 { paint cell(moving, 3) as 'd'
            moving += n }
          paint cell(0, fixed) as 'e'
        }";
    let drawing = case_of(&Spec::parse("lamp.puz", text).unwrap(), "").start().unwrap().drawing().unwrap();
    let scenery: String =
        drawing.shapes().into_iter().filter(|shape| shape.is_scenery).map(|shape| shape.symbol).collect();
    assert_eq!(scenery, "aae");
}

#[test]
fn an_error_has_its_kind_and_its_place() {
    let place = |error: puz::Error| {
        let span = error.messages()[0].span.clone().map(|span| (span.file, span.line, span.column, span.end_column));
        (error.kind(), span)
    };
    let text = "puzzle half\ninput { by: 0..9 }\nstate n: 0..9 = 8\nmove cut { n /= by }\ngoal n == 1";
    let misspelt = Spec::parse("a.puz", &text.replace("goal n", "goal nn")).unwrap_err();
    assert_eq!(place(misspelt), (ErrorKind::Spec, Some(("a.puz".to_owned(), 5, 6, 8))));
    let (spec, options) = (Spec::parse("a.puz", text).unwrap(), &Options::new());
    assert_eq!(
        place(spec.solve("\n 12".as_bytes(), options).unwrap_err()),
        (ErrorKind::Input, Some(("<input>".to_owned(), 2, 2, 4)))
    );
    let (kind, span) = place(spec.solve("0".as_bytes(), options).unwrap_err());
    assert_eq!((kind, span.unwrap().1), (ErrorKind::Rule, 4));
    assert_eq!(place(case_of(&spec, "2").start().unwrap().apply("jump").unwrap_err()), (ErrorKind::Move, None));
    assert_eq!(Spec::load("no/such.puz").unwrap_err().kind(), ErrorKind::File);
    assert_eq!("dfs".parse::<puz::Algorithm>().unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn with_json_the_command_line_reports_errors_as_json() {
    let reported = |stderr: String| {
        let error: Json = serde_json::from_str(&stderr).unwrap();
        assert!(error["rendered"].as_str().unwrap().contains(error["error"].as_str().unwrap()));
        json!([error["kind"], error["file"], error["line"], error["column"]])
    };
    assert_eq!(reported(engine(&["run", "hanoi", "--json"], "3 x").refused()), json!(["input", "<stdin>", 1, 3]));
    let spec = "puzzle p\nstate n: 0..2 = 0\nmove up { n = 1 }\ngoal m == 1";
    assert_eq!(reported(with_spec("analyze", spec, &["--json"], "").refused()), json!(["spec", "spec.puz", 4, 6]));
    assert_eq!(
        reported(engine(&["explore", "hanoi", "absent.in", "--json"], "").refused()),
        json!(["file", null, null, null])
    );
    assert_eq!(
        reported(engine(&["run", "hanoi", "--json", "--algo", "dfs"], "").refused()),
        json!(["usage", null, null, null])
    );
}

#[test]
fn progress_is_reported_until_a_limit_stops_the_search() {
    let (seen, spec) = (Arc::new(Mutex::new(Vec::new())), Spec::load("hanoi").unwrap());
    let (noted, stop) = (seen.clone(), Arc::new(std::sync::atomic::AtomicBool::new(false)));
    let options = Options::new().interrupt(stop.clone()).progress(move |progress| {
        noted.lock().unwrap().push(progress.states);
        stop.store(progress.states > 0, std::sync::atomic::Ordering::Relaxed);
    });
    let answer = &spec.solve("40 3".as_bytes(), &options).unwrap()[0];
    assert_eq!((answer.limit(), answer.is_optimal()), (Some(Limit::Interrupted), false));
    assert!(seen.lock().unwrap().iter().any(|&states| states > 0 && states <= answer.stats().states));
}

#[test]
fn a_ban_a_condition_and_a_base_are_those_of_the_command_line() {
    let cost = |spec: Spec| case_of(&spec, "2 3").solve().unwrap().output().to_owned();
    let hanoi = Spec::parse("variant.puz", "puzzle variant extends hanoi").unwrap();
    assert_eq!(cost(hanoi.without("carry where abs(from - to) == 2").unwrap()), "8");
    assert_eq!(cost(hanoi.always("2 not in on").unwrap()), "-1");
}

#[test]
fn an_editor_gets_names_while_the_text_is_broken_and_grids_while_a_check_fails() {
    let text = "puzzle p\nstate height: 0..2 = 0\nmove up { height = 1 }\ngoal height==1\n";
    let whole = Draft::new("p.puz", text, None);
    assert!(whole.messages().is_empty() && whole.formatted().unwrap().ends_with("goal height == 1\n"));
    let broken = Draft::new("p.puz", &format!("{text}always (he"), Some(whole));
    assert!(!broken.messages().is_empty() && broken.completions(usize::MAX).iter().any(|word| word.word == "height"));
    let grids = Spec::load("sokoban").unwrap().grids("; no player\n####\n#$.#\n####\n", &Options::new());
    assert_eq!(grids[0].rows, [2, 3, 4].map(|line| (line, vec![1, 2, 3, 4])));
}
