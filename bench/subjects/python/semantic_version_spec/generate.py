"""Write a version requirement followed by available versions into the folder named by argv[1]."""

import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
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


def main() -> None:
    rng = random.Random(SEED)
    distinct: dict[str, None] = {}
    while len(distinct) < COUNT:
        distinct[make(rng)] = None
    texts = list(distinct)
    rng.shuffle(texts)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number:04d}.txt").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
