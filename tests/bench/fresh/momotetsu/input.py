import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
h: int = R(1, 6) if small else 2000
w: int = R(1, 6) if small else 2000
print(h, w)
for _ in range(h):
    print("".join(random.choices("+-", k=w)))
