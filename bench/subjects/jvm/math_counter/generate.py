"""Write the shape of an array and indexes to convert into the folder named by argv[1]."""

import math
import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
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
