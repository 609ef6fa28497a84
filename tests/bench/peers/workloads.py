"""workloads.py NAME [SEED] prints a benchmark input; with no argument it lists NAME, puzzle and mode.

Only Random.random() is used, so a seed gives the same input under every Python 3.
"""

import random
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Rng:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed).random

    def below(self, n: int) -> int:
        return int(self.random() * n)

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.random())

    def noise(self, n: int) -> bytes:
        return b"".join(int(self.random() * 2**48).to_bytes(6, "little") for _ in range(n // 6 + 1))[:n]


def log_text(n: int, cells: bytearray) -> list[str]:
    return [str(n)] + [cells[r * n : (r + 1) * n].decode() for r in range(n)]


def log_random(rng: Rng, n: int = 4000) -> list[str]:
    """One cell in 16 is a tree. A cleared staircase from corner to corner keeps it solvable."""
    cells = bytearray(rng.noise(n * n).translate(b"1" * 16 + b"0" * 240))
    r = c = 0
    while True:
        for k in range(3):
            cells[(r + k) * n + c : (r + k) * n + c + 3] = b"000"
        if r == c == n - 3:
            break
        if c == n - 3 or (r < n - 3 and rng.below(2)):
            r += 1
        else:
            c += 1
    cells[0:3], cells[-3:] = b"BBB", b"EEE"
    return log_text(n, cells)


def log_maze(rng: Rng, side: int = 1023) -> list[str]:
    """A depth-first maze with corridors 3 wide; the goal is the room farthest from the start."""
    n = 4 * side - 1
    cells = bytearray((b"0001" * side)[:n] * 3 + b"1" * n) * side
    w = side + 1
    fresh = bytearray((b"\1" * side + b"\0") * side + b"\0" * w)
    fresh[0] = 0
    stack, deepest, goal = [0], 0, 0
    while stack:
        p = stack[-1]
        ways = [q for q in (p - w, p - 1, p + 1, p + w) if fresh[q]]
        if not ways:
            if len(stack) > deepest:
                deepest, goal = len(stack), p
            stack.pop()
            continue
        q = rng.choice(ways)
        r, c = divmod(min(p, q), w)
        if abs(p - q) == 1:
            at = 4 * r * n + 4 * c + 3
            cells[at : at + 3 * n : n] = b"000"
        else:
            at = (4 * r + 3) * n + 4 * c
            cells[at : at + 3] = b"000"
        fresh[q] = 0
        stack.append(q)
    at = (goal // w * 4 + 1) * n + goal % w * 4
    cells[0:3], cells[at : at + 3] = b"BBB", b"EEE"
    return log_text(n, cells)


def carve(rng: Rng, rows: int, cols: int) -> list[int]:
    """A solvable board: the ball digs its own path, mostly where that leaves most room, and drops an
    obstacle wherever it has to stop. Returns a flag a cell, with a spare column and two spare rows."""
    w = cols + 1
    dirs = (-w, -1, 1, w)
    p = (1 + rng.below(rows)) * w + rng.below(cols)
    board = sum((1 << cols) - 1 << r * w for r in range(1, rows + 1))

    def room(p: int, free: int) -> int:
        seen, before = 1 << p, 0
        while seen != before:
            seen, before = (seen | seen << 1 | seen >> 1 | seen << w | seen >> w) & free, seen
        return seen.bit_count()

    trail, retries = [(p, 1 << p, board ^ 1 << p)], 15
    best: list[tuple[int, int, int]] = []
    while True:
        p, path, free = trail[-1]
        tries = []
        for d in dirs:
            q, longer = p, path
            for length in range(1, rng.between(3, 12)):
                if not free >> q + d & 1:
                    break
                q += d
                longer |= 1 << q
                left = free & ~longer & ~(1 << q + d)
                waste = free >> q + d & 1
                tries.append((room(q, left) + 1.2 * length - waste + 3 * rng.random(), q, longer, left))
        if tries:
            trail.append(max(tries)[1:])
            continue
        best = max(best, trail, key=len)
        if not retries:
            return [best[-1][1] >> c & 1 for c in range((rows + 2) * w)]
        trail, retries = best[: -rng.between(2, 30)] or best[:1], retries - 1  # stuck: back up


def tree_size(rng: Rng, g: list[int], w: int, probes: int) -> float:
    """Estimates the nodes of the plain DFS: a level at a time, keeping a random sample of each."""
    start = sum(1 << p for p, x in enumerate(g) if x)
    level = [(p, start ^ 1 << p) for p, x in enumerate(g) if x]
    weight, total = 1.0, 0.0
    while level:
        total += weight * len(level)
        if len(level) > probes:
            weight *= len(level) / probes
            level = rng.shuffled(level)[:probes]
        below = []
        for p, free in level:
            for d in (-w, -1, 1, w):
                q, left = p, free
                while left >> q + d & 1:
                    q += d
                    left ^= 1 << q
                if q != p:
                    below.append((q, left))
        level = below
    return total


def fullboard_batch(rng: Rng, nodes: float = 80e6) -> list[str]:
    """Boards of 20x20 to 30x30, three kinds in turn: carved and so solvable; carved with one cell
    changed, which usually spoils it; open with a few obstacles. They are added until the plain DFS
    has about `nodes` nodes to visit."""
    out, k = [], 0
    while nodes > 0:
        rows, cols = rng.between(20, 30), rng.between(20, 30)
        w = cols + 1
        g = carve(rng, rows, cols) if k % 3 < 2 else [0] * w + ([1] * cols + [0]) * rows + [0] * w
        for _ in range((0, 1, rng.between(4, 16))[k % 3]):
            g[(1 + rng.below(rows)) * w + rng.below(cols)] ^= 1
        if sum(g) < 0.35 * rows * cols:
            continue
        size = tree_size(rng, g, w, 100)
        if not 3e5 < size < 6e6:
            continue
        nodes, k = nodes - size, k + 1
        out.append(f"{rows} {cols}")
        out += ["".join("*."[x] for x in g[r * w : r * w + cols]) for r in range(1, rows + 1)]
    return out


def hanoi_12x4(rng: Rng) -> list[str]:
    return ["12 4"]


def tiles_2x5(rng: Rng) -> list[str]:
    def rows(t: list[int]) -> list[str]:
        return [" ".join(map(str, t[:5])), " ".join(map(str, t[5:]))]

    # The gap starts in a corner, so every seed has the same count at every depth.
    return ["2 5"] + rows(rng.shuffled(range(1, 10)) + [0]) + rows([*range(1, 10), 0])


def pancake_10(rng: Rng) -> list[str]:
    return ["10", " ".join(map(str, rng.shuffled(range(1, 11))))]


def cube2_all(rng: Rng) -> list[str]:
    return [" ".join("URF"[i % 3] + rng.choice(["", "'", "2"]) for i in range(20))]


def rushhour_batch(rng: Rng, boards: int = 2000) -> list[str]:
    """Boards of 11 to 13 vehicles. A starts at the left edge with at least two vehicles in its way."""
    out: list[str] = []
    while len(out) < boards:
        b = ["o"] * 36
        b[12] = b[13] = "A"
        letters = list("BCDEFGHIJKLM"[: rng.between(10, 12)])
        for _ in range(200):
            length, across = 2 + (rng.below(4) == 0), rng.below(2)
            line, offset = rng.below(6), rng.below(7 - length)
            cells = [line * 6 + k if across else k * 6 + line for k in range(offset, offset + length)]
            if letters and not (across and line == 2) and all(b[c] == "o" for c in cells):
                letter = letters.pop(0)
                for c in cells:
                    b[c] = letter
        if not letters and b[14:18].count("o") <= 2:
            out.append("".join(b))
    return out


def pegs_mid(rng: Rng) -> list[str]:
    """A 4x7 board; the seed picks one of four mirror images."""
    rows = ["ooooooo", "oo.oooo", "ooooooo", "ooooooo"][:: rng.choice([1, -1])]
    way = rng.choice([1, -1])
    return ["4 7"] + [r[::way] for r in rows]


def klotski_big(rng: Rng) -> list[str]:
    """Huarong Dao's shapes on a 5x5 board; the same for every seed."""
    rows = ["BAACJ", "BAACJ", "DEEFK", "DGGFL", "I...."]
    goal = [".....", ".....", ".....", "...AA", "...AA"]
    return ["5 5"] + rows + goal


def crucible_big(rng: Rng, n: int = 2000) -> list[str]:
    digits = bytes(b"123456789"[i % 9] for i in range(256))
    return [rng.noise(n).translate(digits).decode() for _ in range(n)]


def sokoban_batch(rng: Rng, levels: int = 100) -> list[str]:
    """Rooms of 7x7 with 9 inner walls and 4 boxes, made solvable by pulling the boxes off their targets."""
    out, w, k = [], 9, 0
    dirs = (-w, -1, 1, w)
    while k < levels:
        cells = rng.shuffled(r * w + c for r in range(1, 8) for c in range(1, 8))[9:]
        targets, player, floor = set(cells[:4]), cells[4], set(cells)
        boxes = set(targets)
        for _ in range(600):
            d = rng.choice(dirs)
            if player + d in floor and player + d not in boxes:
                if player - d in boxes:
                    boxes ^= {player - d, player}
                player += d
        if boxes & targets:
            continue
        k += 1
        text = "".join(
            "#" if c not in floor else "$" if c in boxes else " .@+"[(c in targets) + 2 * (c == player)]
            for c in range(w * w)
        )
        out += [f"; {k}"] + [text[r * w : (r + 1) * w] for r in range(w)] + [""]
    return out


WORKLOADS: dict[str, tuple[Callable[[Rng], list[str]], str]] = {
    "log-random": (log_random, "run"),
    "log-maze": (log_maze, "run"),
    "fullboard-batch": (fullboard_batch, "run"),
    "hanoi-12x4": (hanoi_12x4, "explore"),
    "tiles-2x5": (tiles_2x5, "explore"),
    "pancake-10": (pancake_10, "explore"),
    "cube2-all": (cube2_all, "explore"),
    "rushhour-batch": (rushhour_batch, "run"),
    "pegs-mid": (pegs_mid, "explore"),
    "klotski-big": (klotski_big, "explore"),
    "crucible-big": (crucible_big, "run"),
    "sokoban-batch": (sokoban_batch, "run"),
}

if __name__ == "__main__":
    if len(sys.argv) == 1:
        for name, (_, mode) in WORKLOADS.items():
            print(name, name.split("-")[0], mode)
    elif sys.argv[1] in WORKLOADS:
        seed = int(sys.argv[2]) if len(sys.argv) > 2 else 1
        print("\n".join(WORKLOADS[sys.argv[1]][0](Rng(seed))))
    else:
        sys.exit(f"unknown workload {sys.argv[1]}; choose from {', '.join(WORKLOADS)}")
