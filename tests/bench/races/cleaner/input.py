import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
T = 1500
for _ in range(T):
    g = ["x" if random.random() < 0.15 else "." for _ in range(400)]
    for i, p in enumerate(random.sample(range(400), 11)):
        g[p] = "*" if i else "o"
    print(20, 20)
    for r in range(20):
        print("".join(g[r * 20 : r * 20 + 20]))
print(0, 0)
