import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
w: int = random.randint(5, 9) if small else 300
h: int = random.randint(5, 9) if small else 300
things: int = random.randint(0, 5) if small else 7
rows: list[list[str]] = [
    ["." if 0 < r < h - 1 and 0 < c < w - 1 and random.random() > 0.25 else "#" for c in range(w)] for r in range(h)
]
spots: list[tuple[int, int]] = random.sample([(r, c) for r in range(1, h - 1) for c in range(1, w - 1)], things + 2)
if not small:
    for r, c in spots:
        for y in range(max(1, r - 2), min(h - 1, r + 3)):
            for x in range(max(1, c - 2), min(w - 1, c + 3)):
                rows[y][x] = "."
for (r, c), symbol in zip(spots, "SE" + "X" * things):
    rows[r][c] = symbol
print(w, h)
for row in rows:
    print("".join(row))
