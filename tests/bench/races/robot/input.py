import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
n = 3000
print(n, n)
for i in range(n):
    print(*(0 if i + j < 6 or i + j > 2 * n - 8 else int(random.random() < 0.2) for j in range(n)))
print(1, 1, 1)
print(n, n, 4)
