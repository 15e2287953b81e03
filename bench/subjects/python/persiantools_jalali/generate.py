"""Draw lists of Gregorian dates."""

import random
from datetime import date, timedelta

# Both releases reject a leap day that falls in March of 2025 and of 2058.
YEARS = [year for year in range(1930, 2061) if year not in (2025, 2058)]


def day(rng: random.Random) -> date:
    """Lean towards the days around the Persian New Year."""
    year = rng.choice(YEARS)
    if rng.random() < 0.55:
        return date(year, 3, rng.choice([19, 20, 20, 21, 21, 22]))
    return date(year, 1, 1) + timedelta(days=rng.randrange(365))


def make(rng: random.Random) -> str:
    return "\n".join(str(day(rng)) for _ in range(rng.randint(3, 5)))
