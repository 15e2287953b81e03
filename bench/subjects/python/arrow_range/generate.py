"""Draw calendar ranges."""

import calendar
import json
import random
from datetime import datetime, timedelta, timezone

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
