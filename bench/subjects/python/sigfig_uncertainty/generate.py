"""Write measurements with their uncertainties into the folder named by argv[1]."""

import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
CUTOFFS = [9, 19, 19, 29, 29, 35, 99]


def measurement(rng: random.Random) -> str:
    power = rng.randint(-4, 1)
    uncertainty = rng.uniform(1, 9.99) * 10**power
    value = rng.choice([1, 1, 1, -1]) * uncertainty * 10 ** rng.uniform(0.5, 3)
    decimals = rng.randint(2, 4) - power
    return f"{value:.{decimals}f} {uncertainty:.{decimals}f}"


def make(rng: random.Random) -> str:
    options = f"{rng.choice(CUTOFFS)} {rng.choice(['brackets', 'plusminus'])}"
    return "\n".join([options, *(measurement(rng) for _ in range(rng.randint(3, 7)))])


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
