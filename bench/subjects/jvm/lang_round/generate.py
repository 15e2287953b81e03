"""Write times to round or truncate to some unit into the folder named by argv[1]."""

import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

SEED = 1
COUNT = 400
UNITS = "second second minute minute minute hour hour day month year".split()
ZONES = "UTC UTC UTC GMT+01:00 GMT-08:00 GMT+05:30 America/Denver Europe/Amsterdam".split()


def request(rng: random.Random) -> str:
    moment = datetime(1985, 1, 1) + timedelta(milliseconds=rng.randrange(12 * 10**11))
    if rng.random() < 0.3:
        moment = moment.replace(microsecond=rng.choice([0, 0, 0, 499_000, 500_000]))
    if rng.random() < 0.15:
        moment = moment.replace(second=rng.choice([0, 29, 30, 59]))
    if rng.random() < 0.15:
        moment = moment.replace(minute=rng.choice([0, 29, 30, 59]))
    action = rng.choice(["round", "round", "truncate"])
    text = moment.isoformat(timespec="milliseconds")
    return f"{action} {rng.choice(UNITS)} {text} {rng.choice(ZONES)}"


def make(rng: random.Random) -> str:
    return "\n".join(request(rng) for _ in range(rng.randint(1, 3)))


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
