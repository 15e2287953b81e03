"""Draw shell words with brace groups."""

import random

WORDS = "src lib test docs bin main util log tmp dev prod v1 c++ a.out".split()
VARIABLES = ["${HOME}", "${USER}", "${ARCH}", "${ENV:-dev}", "$PWD", "$1", "$OUT"]
ENDINGS = ["", "", ".txt", ".py", ".tar.gz", "/", ".{c,h}", "{,.bak}"]


def signed(rng: random.Random, number: int) -> str:
    return f"{number:+}" if rng.random() < 0.12 else str(number)


def sequence(rng: random.Random) -> str:
    first = rng.randint(-3, 12)
    last = first + rng.randint(-4, 5)
    kind = rng.random()
    if kind < 0.25:
        bounds = rng.sample("abcdef", 2)
    elif kind < 0.4:
        bounds = [f"{abs(first):02d}", f"{abs(last):02d}"]
    else:
        bounds = [signed(rng, first), signed(rng, last)]
    step = [signed(rng, rng.randint(1, 3))] if rng.random() < 0.3 else []
    return "{" + "..".join(bounds + step) + "}"


def piece(rng: random.Random) -> str:
    return rng.choice(VARIABLES if rng.random() < 0.18 else WORDS)


def group(rng: random.Random, nested: bool = False) -> str:
    if rng.random() < 0.35:
        return sequence(rng)
    items = [piece(rng) for _ in range(rng.randint(2, 3))]
    if not nested and rng.random() < 0.25:
        items[rng.randrange(len(items))] += "/" + group(rng, nested=True)
    return "{" + ",".join(items) + "}"


def make(rng: random.Random) -> str:
    parts = [group(rng)] + [piece(rng) for _ in range(rng.randint(0, 3))]
    if rng.random() < 0.2:
        parts.append(group(rng, nested=True))
    rng.shuffle(parts)
    return rng.choice("//-_").join(parts) + rng.choice(ENDINGS)
