"""Write calendar ranges into the folder named by argv[1]."""

import calendar
import json
import random
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

SEED = 1
COUNT = 400
FRAME_DAYS = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}


def make(rng: random.Random) -> str:
    frame = rng.choice([*FRAME_DAYS, "month", "month", "quarter"])
    year, month = rng.randint(1995, 2035), rng.randint(1, 12)
    last = calendar.monthrange(year, month)[1]
    day = last - rng.choice([0, 0, 0, 1, 2, 3]) if rng.random() < 0.65 else rng.randint(1, last)
    zone = timezone(timedelta(hours=rng.choice([0, 0, 0, 1, -5, 5.5, 9])))
    start = datetime(year, month, day, rng.randrange(24), rng.choice([0, 0, 15, 30]), tzinfo=zone)
    request: dict[str, object] = {"frame": frame, "start": start.isoformat()}
    steps = rng.randint(2, 9)
    if rng.random() < 0.5:
        request["limit"] = steps
    else:
        days = round(FRAME_DAYS[frame] * (steps - rng.random()))
        request["end"] = (start + timedelta(days=days)).isoformat()
    return json.dumps(request)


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
