import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
cases: int = 3 if small else 1
print(cases)
for _ in range(cases):
    n: int = random.randint(3, 9) if small else 2000
    # Bikes get faster along the way, and the last road is long, so most pairs of city and bike are met.
    roads: list[tuple[int, int, int]] = [(v, v + 1, random.randint(1, 100)) for v in range(1, n - 1)]
    roads.append((n - 1, n, random.randint(1, 100) if small else 100000))
    while len(roads) < 2 * n:
        u: int = random.randint(1, n - 2)
        roads.append((u, min(n - 1, u + random.randint(1, 30)), random.randint(1, 100)))
    random.shuffle(roads)
    print(n, len(roads))
    for road in roads:
        print(*road)
    slowness: list[int] = [random.randint(1 if small else 100, 1000) for _ in range(n)]
    print(*(slowness if small else sorted(slowness, reverse=True)))
