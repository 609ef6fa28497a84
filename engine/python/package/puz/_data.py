"""The plain data that the engine takes and gives."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Literal, NamedTuple, TypedDict

Kind = Literal["spec", "input", "rule", "move", "file", "usage", "limit"]


class Error(Exception):
    """A mistake in a spec, an input, a move or the options; or a limit that stopped work other than `solve`.

    It prints as the command line would print it. Lines and columns count from 1, and are None if there is no place.
    """

    __module__ = "puz"
    file: str | None
    line: int | None
    column: int | None
    end_column: int | None

    def __init__(
        self, rendered: str, message: str, kind: Kind, place: tuple[str, int, int, int] | None, limit: str | None
    ) -> None:
        # With all of its arguments it can be pickled, and so cross from one process to another.
        super().__init__(rendered, message, kind, place, limit)
        self.message = message
        self.kind = kind
        self.limit = limit
        self.file, self.line, self.column, self.end_column = place or (None, None, None, None)

    def __str__(self) -> str:
        return str(self.args[0])


class Piece(NamedTuple):
    """A rigid shape. Its name is the symbol that the input drew it with, or empty."""

    name: str
    cells: frozenset[tuple[int, ...]]


class Progress(NamedTuple):
    """How far a search has got. No solution costs less than `bound`."""

    states: int
    bound: int
    seconds: float


class Stats(NamedTuple):
    """What ran, and how much work it took. A count is None where the search does not keep it."""

    backend: str
    algorithm: str
    states: int
    expanded: int | None
    generated: int | None
    seconds: float
    remarks: list[str]
    assumes: list[int]


class Analysis(NamedTuple):
    """What `engine analyze` reports. A game has only the counts, its `result` and its line of best play."""

    states: int
    edges: int
    goals: int
    by_depth: list[int]
    cost: int | None
    best: int | None
    result: str | None
    moves: list[str] | None
    solutions: int | float | None
    dead_ends: int | None
    ruin: list[str] | None
    hardest: int | None
    unused_moves: list[str] | None
    unused_pieces: list[str] | None


class SearchOptions(TypedDict, total=False):
    """The keyword arguments of a search. `timeout` is in seconds, and `max_memory` in bytes."""

    algorithm: str | None
    backend: str | None
    threads: int | None
    hints: bool | None
    trust_hints: bool | None
    derive: bool | None
    disable: str | Sequence[str] | None
    within: float | None
    anytime: bool | None
    timeout: float | None
    max_states: int | None
    max_memory: int | None
    checkpoint: str | PathLike[str] | None
    spill_dir: str | PathLike[str] | None
    progress: Callable[[Progress], object] | None


class Options(SearchOptions, total=False):
    """The keyword arguments of `Spec.solve` and `Spec.cases`.

    For reading: set, strict, without, always. For searching: algorithm, backend, threads, hints, trust_hints,
    derive, disable, within, anytime, timeout, max_states, max_memory, checkpoint, spill_dir, progress.
    """

    set: dict[str, object] | None
    strict: bool | None
    without: str | Sequence[str] | None
    always: str | Sequence[str] | None
