"""Draw times to round or truncate to some unit."""

import random
from datetime import datetime, timedelta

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
