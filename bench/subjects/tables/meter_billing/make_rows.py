"""A meter's readings. The first usually names a tariff, and a later one may change it."""

import datetime
import random


def make(rng: random.Random, number: int) -> list[dict[str, object]]:
    region = rng.choice(["north", "east", "south", "west"])
    read_on = datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(180))
    register, daily = rng.randrange(100_000), rng.lognormvariate(2.1, 0.5)
    rows: list[dict[str, object]] = []
    for month in range(rng.randint(2, 5)):
        is_named = rng.random() < (0.05 if month else 0.965)
        tariff = rng.choices(["standard", "saver", "green", "heat_pump"], [4, 3, 2, 1])[0]
        rows.append(
            {
                "meter": f"M{number:07d}",
                "region": region,
                "read_on": read_on,
                "register": register,
                "quality": rng.choices(["actual", "estimated", "rejected"], [85, 13, 2])[0],
                "new_tariff": tariff if is_named else "",
            }
        )
        days = rng.randint(27, 34)
        read_on += datetime.timedelta(days)
        register = (register + round(days * daily * rng.uniform(0.8, 1.2))) % 100_000
    return rows
