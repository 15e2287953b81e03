"""Draw the shape of an array and indexes to convert."""

import math
import random

SIZES = [1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12]


def query(rng: random.Random, shape: list[int]) -> list[object]:
    kind = rng.choices(["unflatten", "flatten", "walk"], [6, 3, 1])[0]
    beyond = rng.random() < 0.05
    if kind == "flatten":
        return [kind, *(rng.randrange(size + beyond) for size in shape)]
    total = math.prod(shape)
    if kind == "walk":
        return [kind, rng.randint(1, min(total, 12))]
    return [kind, total + rng.randrange(3) if beyond else rng.randrange(total)]


def make(rng: random.Random) -> str:
    shape = [rng.choice(SIZES) for _ in range(rng.choice([1, 2, 2, 2, 3, 3, 4, 5]))]
    lines = [["shape", *shape], *(query(rng, shape) for _ in range(rng.randint(1, 3)))]
    return "\n".join(" ".join(map(str, line)) for line in lines)
