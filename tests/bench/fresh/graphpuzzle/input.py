import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
pairs: list[tuple[int, int]] = [(u, v) for u in range(1, 10) for v in range(u + 1, 10)]
edges: list[tuple[int, int]] = random.sample(pairs, random.randint(12, 24) if small else 24)
# The large case is four swapped pairs, which is far from the goal.
given: list[int] = random.sample(range(1, 10), 8)
if not small:
    order: list[int] = random.sample(range(8), 8)
    for i, j in zip(order[::2], order[1::2]):
        given[i], given[j] = j + 1, i + 1
print(len(edges))
for edge in edges:
    print(*edge)
print(*given)
