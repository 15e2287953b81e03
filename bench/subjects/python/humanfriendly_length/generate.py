"""Draw lengths as people type them."""

import random

UNITS = ["nm", "mm", "cm", "m", "km", "KM", "metres", "meter"]


def length(rng: random.Random) -> str:
    size = 10 ** rng.uniform(-0.5, 3.5)
    if rng.random() < 0.2:
        size = round(size)
    number = f"{size:.{rng.choice([0, 0, 1, 1, 2, 3])}f}"
    return number if rng.random() < 0.3 else number + rng.choice(["", " "]) + rng.choice(UNITS)


def make(rng: random.Random) -> str:
    return "\n".join(length(rng) for _ in range(rng.choice([1, 1, 2, 2, 3])))
