import random
import sys

random.seed(int(sys.argv[1]))
R = random.randint
small: bool = len(sys.argv) > 2
for _ in range(3 if small else 1):
    size: int = R(6, 8) if small else 16
    n: int = R(1, 3) if small else 3
    g: list[list[str]] = [["#"] * size for _ in range(size)]
    g[1][1] = " "
    free: list[tuple[int, int]] = [(1, 1)]
    for _ in range(20000):  # Dig connected corridors, leaving a wall in every 2 by 2 square.
        r, c = random.choice(free)
        dr, dc = random.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
        r, c = r + dr, c + dc
        if 0 < r < size - 1 and 0 < c < size - 1 and g[r][c] == "#":
            makes_square = any(g[r + a][c] == g[r][c + b] == g[r + a][c + b] == " " for a in (1, -1) for b in (1, -1))
            if not makes_square:
                g[r][c] = " "
                free.append((r, c))
    free.sort(key=sum)
    for (r, c), symbol in zip(random.sample(free[:4], n) + random.sample(free[-4:], n), "abc"[:n] + "ABC"[:n]):
        g[r][c] = symbol
    print(size, size, n)
    print("\n".join(map("".join, g)))
print("0 0 0")
