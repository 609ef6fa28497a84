"""The installed package, as its users meet it."""

import doctest
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import networkx
import puz
import pytest

ROOT = Path(__file__).parents[2]
ENDLESS = "40 3"


@pytest.mark.parametrize("page", ["python.md", "comparing.md"])
def test_the_manual(page: str) -> None:
    failed, attempted = doctest.testfile(str(ROOT / "docs" / page), module_relative=False)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("name", puz.shipped())
def test_each_shipped_level_gets_the_answer_of_the_command_line(name: str) -> None:
    for text in puz.shipped()[name].values():
        command = [os.environ["ENGINE"], "run", name, "--json"]
        lines = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout.splitlines()
        wanted = [(own["status"], own["output"], own["moves"], own["best"]) for own in map(json.loads, lines)]
        assert [(own.status, own.output, own.moves, own.best) for own in puz.load(name).solve(text)] == wanted


def test_both_judge_problems() -> None:
    assert puz.load("log").solve("4\nBBB0\n0000\n0000\n0EEE\n")[0].output == "4"
    answers = puz.load("fullboard").solve(b"1 3\r\n...\r\n1 3\r\n.*.\r\n")
    assert [answer.output for answer in answers] == ["Case 1: 1", "Case 2: -1"]


def test_a_file_may_extend_another_and_options_reach_the_engine(tmp_path: Path) -> None:
    base = "puzzle base\nparam step = 1\nstate n: 0..9 = 0\nmove on { require n + step < 9\nn += step }\ngoal n == 8"
    (tmp_path / "base.puz").write_text(base, encoding="utf-16")
    (tmp_path / "leap.puz").write_text('puzzle leap extends "base.puz"\nmove leap { n = 6 }')
    spec = puz.load(tmp_path / "leap.puz")
    assert spec.solve()[0].moves == ["leap", "on", "on"]
    assert spec.solve(without="leap", set={"step": 4}, timeout=None)[0].cost == 2
    assert spec.solve(always=["n != 7"])[0].status == "unsolvable"
    assert spec.cases()[0].solve(algorithm="iddfs").stats.algorithm == "iddfs"


def test_mistakes_say_what_and_where() -> None:
    with pytest.raises(puz.Error, match="mine.puz:4:6") as caught:
        puz.Spec("puzzle p\nstate on = true\nmove off { on = false }\ngoal nothing", name="mine.puz")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.file, error.line, error.column, error.end_column) == ("spec", "mine.puz", 4, 6, 13)
    case = puz.load("hanoi").cases("9 3")[0]
    with pytest.raises(puz.Error, match="the legal moves are 1>2 and 1>3"):
        case.start.apply("2>3")
    with pytest.raises(puz.Error) as caught:
        case.explore(max_states=10)
    assert (caught.value.kind, caught.value.limit, caught.value.line) == ("limit", "max-states", None)
    with pytest.raises(puz.Error, match="there is no algorithm `dfs`"):
        case.solve(algorithm="dfs")
    with pytest.raises(TypeError, match="no option `time_out`"):
        case.solve(time_out=1)  # type: ignore[call-arg]
    with pytest.raises(ValueError, match="timeout must be"):
        case.solve(timeout=-1)


def test_variables_are_python_values() -> None:
    spec = puz.Spec("""
        puzzle kinds
        enum Mood { calm, cross }
        input { map: grid of { open '.', car 'A' } }
        piece cars = pieces(map, map.car)
        state at: cell = cell(0, 2)
        state heading: dir = left
        state seen: set of cell = {cell(0, 1)}
        state mood: Mood = calm
        state marks: grid of 0..2 = grid(c in map.cells: 0)
        state purse: (coins: 0..3, open: bool) = (coins: 2, open: true)
        state prize: optional 0..3 = none
        move sulk { mood = cross }
        goal mood == cross
    """)
    assert spec.cases("AA.")[0].start.variables == {
        "cars": [puz.Piece("A", frozenset({(0, 0), (0, 1)}))],
        "at": (0, 2),
        "heading": (0, -1),
        "seen": {(0, 1)},
        "mood": "calm",
        "marks": [[0, 0, 0]],
        "purse": {"coins": 2, "open": True},
        "prize": None,
    }


def test_a_search_of_our_own_agrees_with_the_graph_and_networkx() -> None:
    case = puz.load("bridge").cases("4 2\n1 2 5 10")[0]
    seen, waiting = {case.start}, [case.start]
    while waiting:
        fresh = {move.state for move in waiting.pop().moves} - seen
        seen |= fresh
        waiting += fresh
    graph = case.graph()
    assert seen == {node["state"] for node in graph.nodes.values()}
    goal = next(number for number, node in graph.nodes.items() if node["is_goal"])
    assert networkx.shortest_path_length(graph, 0, goal, weight="cost") == case.start.distance() == 17
    assert case.analyze().states == sum(case.explore()) == len(seen)


def test_ctrl_c_stops_a_search_while_other_threads_run() -> None:
    # A job in the background of a script begins with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    searching = threading.Event()

    def interrupt() -> None:
        # This can run only if the search has let go of the interpreter's lock.
        searching.wait()
        time.sleep(0.05)
        signal.raise_signal(signal.SIGINT)

    case = puz.load("hanoi").cases(ENDLESS, progress=lambda _: searching.set())[0]
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        case.solve()
    assert case.solve(max_states=100).limit == "max-states"


def test_an_exception_in_a_progress_callback_ends_the_search() -> None:
    def complain(progress: puz.Progress) -> None:
        raise LookupError(progress.states)

    with pytest.raises(LookupError):
        puz.load("hanoi").solve(ENDLESS, progress=complain)


def test_a_summary_and_a_note() -> None:
    spec = puz.Spec('puzzle sum\ninput each case { n: 0..9 }\noutput "{n}"\nsummary "{sum(c in cases: c.n)}"')
    assert spec.summary(spec.solve("2\n3\n")) == "5"
    with pytest.warns(UserWarning, match="a small letter is a wide turn"):
        puz.load("cube2").solve("r")


def test_a_checkpoint_is_free_between_calls_and_its_warnings_arrive(tmp_path: Path) -> None:
    hanoi = puz.load("hanoi")
    first = hanoi.solve("12 3", algorithm="bfs", checkpoint=tmp_path, max_states=100_000)
    with pytest.warns(UserWarning, match="was made for another spec"):
        second = hanoi.solve("3 3", algorithm="bfs", checkpoint=tmp_path)
    assert (first[0].status, second[0].cost) == ("stopped", 7)


def test_a_hint_that_is_not_proved_decides_only_if_it_is_trusted() -> None:
    spec = puz.load(ROOT / "tests/suite/faults/stale-hint-fullboard.puz")
    board = "5 5\n*.*..\n.....\n.....\n....*\n....."
    assert spec.solve(board)[0].cost == 10
    assert not spec.solve(board, trust_hints=True)[0].optimal


def test_the_wheel_has_the_command() -> None:
    command = [str(Path(sys.executable).with_name("engine")), "run", "hanoi"]
    ran = subprocess.run(command, input="3 3", capture_output=True, text=True, check=True)
    assert ran.stdout == "7\n"
    assert subprocess.run(command, input=b"three", capture_output=True, check=False).returncode == 2


def test_a_notebook_gets_boards_in_which_text_stays_text() -> None:
    marks = ["<b>", "a&b", "</svg><script>"]
    answer = puz.load(ROOT / "tests/web/hostile.puz").solve("\n".join(marks))[0]
    assert answer.states is not None
    for state, mark in zip(answer.states, marks, strict=True):
        assert list(ElementTree.fromstring(f"<p>{state._repr_html_()}</p>").itertext()) == [mark, mark]
    page = answer._repr_html_() or ""
    assert (page.count('type="radio"'), page.count("<table"), page.count("<script")) == (3, 3, 0)


def test_a_board_has_only_what_jupyter_keeps_in_a_notebook_that_is_not_trusted() -> None:
    answer = puz.load("sokoban").solve("#####\n#@$.#\n#####")[0]
    assert answer.states is not None
    board = ElementTree.fromstring(answer.states[0]._repr_html_())
    assert {element.tag for element in board.iter()} == {"table", "tr", "td"}
    assert [cell.text for cell in board[1]] == [None, "@", "$", ".", None]
