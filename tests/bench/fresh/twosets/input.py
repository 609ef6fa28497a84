import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
print(R(1, 24) if small else random.choice([499, 500]))
