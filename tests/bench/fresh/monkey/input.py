import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
k: int = random.randint(0, 3) if small else 30
w: int = random.randint(1, 8) if small else 400
h: int = random.randint(1, 8) if small else 400
rows: list[list[int]] = [[int(random.random() < (0.4 if small else 0.2)) for _ in range(w)] for _ in range(h)]
rows[0][0] = rows[-1][-1] = 0
print(k)
print(w, h)
for row in rows:
    print(*row)
