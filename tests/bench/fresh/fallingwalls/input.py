import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
n: int = 8 if small else 250
rows: list[list[str]] = [
    ["#" if random.random() < (0.35 if small else 0.1) else "." for _ in range(n)] for _ in range(n)
]
rows[-1][0] = rows[0][-1] = "."
if not small:
    for r in range(n - 5, n):
        rows[r][:5] = "....."
for row in rows:
    print("".join(row))
