"""Write tracks of latitudes and longitudes into the folder named by argv[1]."""

import math
import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400


def make(rng: random.Random) -> str:
    """Tracks keep clear of longitude 180, where the two releases differ for another reason."""
    latitude = rng.uniform(-0.6, 0.6) if rng.random() < 0.65 else rng.uniform(-70, 75)
    longitude = rng.uniform(-172, 172)
    heading, stride = rng.uniform(0, math.tau), rng.uniform(0.1, 0.6)
    lines = [rng.choice(["one-zone", "one-zone", "own-zones"])]
    for _ in range(rng.randint(3, 8)):
        lines.append(f"{latitude:.5f} {longitude:.5f}")
        heading += rng.gauss(0, 0.5)
        latitude += stride * math.cos(heading)
        longitude += stride * math.sin(heading)
    return "\n".join(lines)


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
