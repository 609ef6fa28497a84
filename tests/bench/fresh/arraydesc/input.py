import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
n: int = random.randint(1, 10) if small else 100000
m: int = random.randint(1, 5) if small else 100
known: float = 0.3 if small else 0.0005
value: int = random.randint(1, m)
xs: list[int] = []
for _ in range(n):
    value = random.randint(1, m) if small else max(1, min(m, value + random.randint(-1, 1)))
    xs.append(value if random.random() < known else 0)
print(n, m)
print(*xs)
