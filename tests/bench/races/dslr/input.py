import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
T = 10000
print(T)
for _ in range(T):
    print(*random.sample(range(10000), 2))
