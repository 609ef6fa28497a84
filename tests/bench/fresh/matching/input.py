import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
n: int = R(1, 7) if small else 21
print(n)
for _ in range(n):
    print(*(int(random.random() < 0.7) for _ in range(n)))
