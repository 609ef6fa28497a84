import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
h, w = 300, 1500
print("#." + "#" * w)
for _ in range(h):
    print(
        "#"
        + "".join(
            random.choice("<>" if c in (0, w - 1) else "<>^v") if random.random() < 0.75 else "." for c in range(w)
        )
        + "#"
    )
print("#" * w + ".#")
