import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
n = 2500
g = [["1" if random.random() < 0.3 else "0" for _ in range(n)] for _ in range(n)]
g[0][0] = g[-1][-1] = "0"
print(n, n, 10)
for r in g:
    print("".join(r))
