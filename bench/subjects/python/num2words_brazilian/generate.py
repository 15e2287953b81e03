"""Write whole amounts of money into the folder named by argv[1]."""

import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400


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
