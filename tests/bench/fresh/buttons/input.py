import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
cases: int = 5 if small else 1000
print(cases)
for _ in range(cases):
    n: int = R(1, 4) if small else R(8, 16)
    unit: int = random.choice([1, 1, 1, 2, 5])
    reach: int = random.choice([30, 300, 3600]) // unit
    print(n, R(0, 3600))
    print(R(1, reach) * unit, *(R(-reach, reach) * unit for _ in range(n - 1)))
