"""Draw whole amounts of money."""

import random


def group(rng: random.Random) -> int:
    """Three digits, often round, as in prices and budgets."""
    return rng.choices(
        [
            rng.randrange(1000),
            10 * rng.randrange(100),
            rng.randrange(100),
            100 * rng.randint(1, 9),
            100,
            0,
        ],
        [8, 4, 4, 3, 1, 3],
    )[0]


def amount(rng: random.Random) -> int:
    value = group(rng) or 1
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3])):
        value = 1000 * value + group(rng)
    return value


def make(rng: random.Random) -> str:
    return "\n".join(str(amount(rng)) for _ in range(rng.randint(1, 3)))
