import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
n = 10
g = [["#" if i in (0, n - 1) or j in (0, n - 1) or random.random() < 0.2 else "." for j in range(n)] for i in range(n)]
for (i, j), a in zip(random.sample([(i, j) for i in range(n) for j in range(n) if g[i][j] == "."], 5), "HHCON"):
    g[i][j] = a
print(n, n)
for r in g:
    print("".join(r))
print("3 3\n.H.\nOCN\n.H.")
