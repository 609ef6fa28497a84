import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
n: int = R(3, 7) if small else 700
g: list[list[str]] = [["#" if random.random() < 0.08 else "." for _ in range(n)] for _ in range(n)]
spots: list[tuple[int, int]] = (
    [divmod(k, n) for k in random.sample(range(n * n), 3)] if small else [(5, 5), (n - 6, 9), (9, n - 6)]
)
for (r, c), symbol in zip(spots, "SCC"):
    g[r][c] = symbol
print(n, n)
print("\n".join(map("".join, g)))
