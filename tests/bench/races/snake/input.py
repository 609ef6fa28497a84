import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
n = 200
g = [["#" if random.random() < 0.15 else "." for _ in range(n)] for _ in range(n)]
g[2][:8] = "hgfedcba"
g[3][:8] = "#" * 8
g[2][8] = "."
g[-2][-1] = "E"
g[-1] = ["#"] * n
print(n, n)
for r in g:
    print("".join(r))
