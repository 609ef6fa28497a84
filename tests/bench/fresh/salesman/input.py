import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
n: int = random.randint(2, 7) if small else 19
print(n)
for i in range(n):
    print(*(0 if i == j or random.random() < 0.1 else random.randint(1, 10**6) for j in range(n)))
