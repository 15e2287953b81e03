"""Write lengths as people type them into the folder named by argv[1]."""

import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
UNITS = ["nm", "mm", "cm", "m", "km", "KM", "metres", "meter"]


def length(rng: random.Random) -> str:
    size = 10 ** rng.uniform(-0.5, 3.5)
    if rng.random() < 0.2:
        size = round(size)
    number = f"{size:.{rng.choice([0, 0, 1, 1, 2, 3])}f}"
    return number if rng.random() < 0.3 else number + rng.choice(["", " "]) + rng.choice(UNITS)


def make(rng: random.Random) -> str:
    return "\n".join(length(rng) for _ in range(rng.choice([1, 1, 2, 2, 3])))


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
