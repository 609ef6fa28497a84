import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
n = 1500
g = [random.choices(".#123456", [80, 8, 2, 2, 2, 2, 2, 2], k=n) for _ in range(n)]
for i in range(4):
    for j in range(4):
        g[i][j] = g[-1 - i][-1 - j] = "."
g[0][0] = "S"
g[-1][-1] = "G"
print(n, n)
for r in g:
    print("".join(r))
