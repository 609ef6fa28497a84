import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
print(*(R(1, 12) if small else R(2400, 2500) for _ in range(2)))
