"""Draw a version requirement followed by available versions."""

import random

OPERATORS = ["==", "==", "==", "==", "", "!=", ">=", ">", "<", "<=", "^", "~", "~="]


def near(rng: random.Random, major: int, minor: int) -> tuple[int, int, int]:
    return (
        major + (rng.random() < 0.15),
        max(0, minor + rng.choice([-1, 0, 0, 0, 1, 2])),
        rng.choice([0, 0, 0, 1, 2, 3, 7, 12]),
    )


def clause(rng: random.Random, major: int, minor: int) -> str:
    operator = rng.choice(OPERATORS)
    x, y, z = near(rng, major, minor)
    forms = [f"{x}.{y}.{z}", f"{x}.{y}"]
    if operator in ("==", "", "!="):
        forms += [f"{x}.{y}.*", f"{x}.{y}.*", f"{x}.*"]
    return operator + rng.choice(forms)


def version(rng: random.Random, major: int, minor: int) -> str:
    suffix = rng.choice(["-alpha", "-beta.2", "-rc.1", "+build.5"]) if rng.random() < 0.12 else ""
    return "{}.{}.{}".format(*near(rng, major, minor)) + suffix


def make(rng: random.Random) -> str:
    major, minor = rng.randrange(6), rng.randrange(12)
    clauses = [clause(rng, major, minor) for _ in range(rng.choice([1, 1, 1, 2]))]
    versions = dict.fromkeys(version(rng, major, minor) for _ in range(rng.randint(4, 9)))
    return "\n".join([",".join(clauses), *versions])
