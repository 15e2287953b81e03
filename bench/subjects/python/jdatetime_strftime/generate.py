"""Draw Jalali moments with formats."""

import json
import random

DATES = ["%Y-%m-%d", "%Y/%-m/%-d", "%d %B %Y", "%a, %d %b %y", "%A %-d %B", "day %j of %Y"]
TIMES = ["%H:%M", "%H:%M:%S", "%-H:%M", "%I:%M %p", "%I:%M %p", "%I:%M:%S %p", "%I %p", "%X"]


def make(rng: random.Random) -> str:
    month = rng.randint(1, 12)
    day = rng.randint(1, 31 if month <= 6 else 30 if month < 12 else 29)
    hour = rng.choice([0, 0, 1, 11, 12, 13, 23]) if rng.random() < 0.55 else rng.randrange(24)
    minute = rng.choice([0, 30, rng.randrange(60), rng.randrange(60), rng.randint(1, 12)])
    moment = [rng.randint(1350, 1420), month, day, hour, minute, rng.randrange(60)]
    parts = rng.sample([rng.choice(DATES), rng.choice(TIMES)], rng.choice([1, 2, 2, 2, 2]))
    return json.dumps({"moment": moment, "format": rng.choice([" ", ", ", " - "]).join(parts)})
