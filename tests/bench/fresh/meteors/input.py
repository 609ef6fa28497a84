import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
n: int = R(2, 8) if small else 600
# These cover the whole square, late; the rest fall at random, and a few of them early.
rows: list[tuple[int, int, int]] = [
    (x, y, x + y + R(2, 9 if small else 800))
    for x in range(n + 1)
    for y in range(n + 1)
    if (x + 2 * y) % 5 == 0 or x in (0, n) or y in (0, n)
]
for _ in range(3 if small else 200000):
    x, y = R(0, n), R(0, n)
    rows.append((x, y, R(0, x + y) if random.random() < (0.5 if small else 0.05) else x + y + R(5, 800)))
random.shuffle(rows)
print(len(rows))
print("\n".join(f"{x} {y} {t}" for x, y, t in rows))
