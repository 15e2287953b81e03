"""Draw dates from all of history, and a type for each,."""

import random

# YearMonth is left out, because the fixed release still loses its era.
TYPES = "date date date datetime datetime time monthday instant".split()
YEARS = {
    ("BC", 1, 60): 2,
    ("BC", 60, 3000): 2,
    ("AD", 1, 60): 6,
    ("AD", 60, 1582): 7,
    ("AD", 1583, 1969): 6,
    ("AD", 1970, 2100): 12,
}


def request(rng: random.Random) -> str:
    era, first, last = rng.choices(list(YEARS), list(YEARS.values()))[0]
    date = [rng.randint(first, last), rng.randint(1, 12), rng.randint(1, 31)]
    time = [rng.randrange(24), rng.randrange(60), rng.randrange(60)]
    fields = date + (time if rng.random() < 0.7 else [0, 0, 0])
    days_later = rng.choice([0, 0, rng.randint(-40, 40), rng.randint(-1000, 1000)])
    return " ".join(map(str, [rng.choice(TYPES), era, *fields, days_later]))


def make(rng: random.Random) -> str:
    return "\n".join(request(rng) for _ in range(rng.randint(1, 3)))
