"""A temporary worker's shifts in a placement of one or two weeks, between autumn and spring."""

import datetime
import random


def make(rng: random.Random, number: int) -> list[dict[str, object]]:
    monday = datetime.date(2024, 9, 2) + datetime.timedelta(weeks=rng.randrange(30))
    grade = rng.choices(["picker", "packer", "driver", "lead"], [4, 3, 2, 1])[0]
    site = rng.choice(["north", "harbour", "airport"])
    days = [
        7 * week + day
        for week in range(rng.choice([1, 1, 2]))
        for day in sorted(rng.sample(range(7), rng.randint(3, 6)))
    ]
    return [
        {
            "worker": f"W{number:06d}",
            "site": site,
            "grade": grade,
            "worked": monday + datetime.timedelta(day),
            "shift": rng.choices(["early", "late", "night"], [4, 4, 2])[0],
            "hours": rng.choice([6.0, 7.5, 8.0, 8.0, 8.5, 9.0, 10.0]),
            "break_minutes": rng.choice(["", 15, 30, 30, 45]),
            "status": rng.choices(["approved", "rejected"], [97, 3])[0],
        }
        for day in days
    ]
