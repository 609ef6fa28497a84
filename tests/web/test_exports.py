"""Graphviz and networkx read what `engine graph` writes, and get back the text that went in."""

import json
import os
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

import networkx

HERE = Path(__file__).parent
HOSTILE = str(HERE / "hostile.puz")
HOSTILE_LEVEL = (HERE / "hostile.in").read_text()
MARKS = HOSTILE_LEVEL.replace("\x1b", "\\u{1b}").split()


def output(command: list[str], given: str) -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def export(spec: str, level: str, file_format: str) -> str:
    return output([os.environ["ENGINE"], "graph", spec, "--format", file_format], level)


def rendered_texts(dot: str) -> list[str]:
    picture = ElementTree.fromstring(output(["dot", "-Tsvg"], dot))
    return [text.text or "" for text in picture.iter("{http://www.w3.org/2000/svg}text")]


class Exports(unittest.TestCase):
    def test_graphviz_draws_every_state_and_move(self) -> None:
        picture = output(["dot", "-Tsvg"], export("hanoi", "3 3", "dot"))
        self.assertEqual((picture.count('class="node"'), picture.count('class="edge"')), (27, 78))

    def test_graphviz_shows_text_as_text(self) -> None:
        self.assertEqual(set(rendered_texts(export(HOSTILE, HOSTILE_LEVEL, "dot"))), set(MARKS))

    def test_graphviz_takes_a_large_board(self) -> None:
        level = "150 150\n01" + "#" * 148 + "\n" + ("#" * 150 + "\n") * 149
        self.assertEqual(rendered_texts(export("keys", level, "dot")).count("#" * 150), 2 * 149)

    def test_networkx_finds_the_same_distances(self) -> None:
        level = "4 2\n1 2 5 10"
        for graph in (
            networkx.parse_graphml(export("bridge", level, "graphml")),
            networkx.node_link_graph(json.loads(export("bridge", level, "json")), edges="edges"),
        ):
            assert isinstance(graph, networkx.DiGraph)
            (goal,) = [node for node, data in graph.nodes(data=True) if data["goal"]]
            costs = networkx.single_source_dijkstra_path_length(graph.reverse(), goal, weight="cost")
            self.assertEqual(len(graph), 30)
            self.assertEqual(dict(graph.nodes(data="to_goal")), costs)

    def test_networkx_reads_text_as_text(self) -> None:
        graph = networkx.parse_graphml(export(HOSTILE, HOSTILE_LEVEL, "graphml"))
        self.assertEqual([data["label"] for _, _, data in graph.edges(data=True)], MARKS[:2])
        self.assertEqual([data["label"] for _, data in graph.nodes(data=True)], [f"{mark}\n{mark}" for mark in MARKS])
