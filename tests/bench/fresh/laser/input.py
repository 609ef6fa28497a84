import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
w: int = R(4, 9) if small else 1200
h: int = R(4, 9) if small else 1200
g: list[list[str]] = [["*" if random.random() < 0.2 else "." for _ in range(w)] for _ in range(h)]
for k in range(1 if small else 12):
    g[0][k] = g[-1][-1 - k] = "."
g[0][0] = g[-1][-1] = "C"
print(w, h)
print("\n".join(map("".join, g)))
