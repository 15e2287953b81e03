"""Write a place followed by civil dates into the folder named by argv[1]."""

import random
import sys
from datetime import date, timedelta
from pathlib import Path

SEED = 1
COUNT = 400
LUNAR_MONTH_DAYS = 29.530588
NEW_MONTH = date(2000, 1, 8)  # the first day of a Hebrew month


def day(rng: random.Random, month: int) -> date:
    """Lean towards the first half of a lunar month, where most holidays fall."""
    offset = rng.choice(
        [rng.randrange(30), rng.randint(4, 8), rng.randint(4, 8), rng.randint(12, 16)]
    )
    return NEW_MONTH + timedelta(days=round(month * LUNAR_MONTH_DAYS) + offset)


def make(rng: random.Random) -> str:
    month = rng.randint(-600, 600)
    days = sorted({day(rng, month + rng.randrange(13)) for _ in range(rng.randint(2, 4))})
    return "\n".join([rng.choice(["israel", "diaspora", "diaspora"]), *map(str, days)])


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
