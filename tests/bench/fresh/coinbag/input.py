import random
import sys

random.seed(int(sys.argv[1]))
small: bool = len(sys.argv) > 2
target: int = random.randint(2, 20) if small else 200
coins: list[int] = [random.randint(low, target - 1) if small else random.randint(1, 3) for low in (0, 0, 1)]
print(target)
print(*coins)
