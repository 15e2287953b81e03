"""Draw a place followed by civil dates."""

import random
from datetime import date, timedelta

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
