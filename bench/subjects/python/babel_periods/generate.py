"""Write times of day with locales into the folder named by argv[1]."""

import json
import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
LOCALES = "en_US en_GB de fr es it pt_BR nl sv fi pl cs ru tr el hi th ja ko zh id sw".split()


def make(rng: random.Random) -> str:
    hour = rng.choice([0, 4, 5, 6, 12, 20, 21, 22, 23]) if rng.random() < 0.4 else rng.randrange(24)
    minute = rng.choice([0, 0, 30, 59, rng.randrange(60), rng.randrange(60)])
    return json.dumps(
        {
            "time": f"{hour:02}:{minute:02}",
            "locale": rng.choice(LOCALES),
            "type": rng.choice([None, None, "selection"]),
        }
    )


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
