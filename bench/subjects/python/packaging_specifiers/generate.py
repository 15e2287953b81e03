"""Draw version specifiers followed by versions."""

import random

OPERATORS = [">", ">", ">", "<", "<", ">=", "<=", "==", "!=", "~="]
STAGES = [
    "a1",
    "b2",
    "rc1",
    "rc2",
    ".dev0",
    ".dev3",
    ".post1",
    ".post2",
    "rc1.post1",
    ".post1.dev2",
]
LOCALS = ["+cpu", "+cu118", "+g1a2b3c", "+ubuntu.1"]


def version(rng: random.Random, release: list[int]) -> str:
    numbers = [*release[:-1], max(0, release[-1] + rng.choice([-1, 0, 0, 0, 0, 1]))]
    return ".".join(map(str, numbers)) + (rng.choice(STAGES) if rng.random() < 0.65 else "")


def make(rng: random.Random) -> str:
    release = [rng.randrange(6), *(rng.randrange(12) for _ in range(rng.randint(1, 2)))]
    clauses = [rng.choice(OPERATORS) + version(rng, release) for _ in range(rng.choice([1, 1, 2]))]
    versions = dict.fromkeys(
        version(rng, release) + (rng.choice(LOCALS) if rng.random() < 0.2 else "")
        for _ in range(rng.randint(5, 8))
    )
    return "\n".join([",".join(clauses), *versions])
