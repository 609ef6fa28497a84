import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
n: int = random.randint(1, 10) if small else 1000
m: int = random.choice([1, 2, 3, 5, 10, 13, 25]) if small else random.choice([1105, 1885, 2405, 2465])
print(n, m)
