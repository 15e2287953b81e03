"""Write calls of exponential and hyperbolic functions into the folder named by argv[1]."""

import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
FUNCTIONS = "cosh cosh cosh sinh sinh tanh exp expm1 asinh log1p".split()
MAGNITUDES = {(0, 1): 2, (1, 25): 3, (25, 700): 2, (700, 720): 2, (709, 711): 4, (720, 5000): 1}


def call(rng: random.Random) -> str:
    name = rng.choice(FUNCTIONS)
    low, high = rng.choices(list(MAGNITUDES), list(MAGNITUDES.values()))[0]
    sign = "-" if name != "log1p" and rng.random() < 0.35 else ""
    return f"{name} {sign}{rng.uniform(low, high):.{rng.choice([0, 1, 2, 3, 6])}f}"


def make(rng: random.Random) -> str:
    return "\n".join(call(rng) for _ in range(rng.randint(1, 4)))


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
