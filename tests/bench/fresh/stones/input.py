import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
k: int = random.randint(4, 40) if small else 1000000
n: int = random.randint(1, 3) if small else 100
print(n, k)
print(*sorted(random.sample(range(1, min(k, 1000) + 1), n)))
