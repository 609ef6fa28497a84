import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
n: int = R(3, 8) if small else 100000
m: int = R(2, n) if small else 200000
edges: set[tuple[int, int]] = set() if small else {(1, R(2, n)) for _ in range(5)}
while len(edges) < m:
    u, v = R(1, n), R(1, n)
    if u != v:
        edges.add((u, v))
print(n, m)
print("\n".join(f"{u} {v} {R(1, 10**9)}" for u, v in edges))
