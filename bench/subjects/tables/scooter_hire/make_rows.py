"""One hire. Most take minutes, some take hours, and a few go on for days."""

import datetime
import random


def make(rng: random.Random, number: int) -> list[dict[str, object]]:
    started = datetime.datetime(2024, 5, 1) + datetime.timedelta(seconds=rng.randrange(61 * 86400))
    minutes = rng.lognormvariate(6.8, 0.9) if rng.random() < 0.07 else rng.lognormvariate(2.8, 0.7)
    return [
        {
            "hire_id": f"H{number:07d}",
            "rider": f"R{rng.randrange(2500):05d}",
            "city": rng.choices(["Berlin", "Vienna", "Lyon", "Ghent"], [5, 3, 2, 1])[0],
            "vehicle": rng.choices(["scooter", "bike", "ebike", "cargo"], [8, 5, 6, 1])[0],
            "plan": rng.choices(["casual", "monthly", "annual"], [5, 3, 2])[0],
            "started": started,
            "ended": started + datetime.timedelta(seconds=round(minutes * 60)),
            "end_dock": "" if rng.random() < 0.08 else f"D{rng.randrange(120):03d}",
            "status": rng.choices(["finished", "cancelled", "refunded"], [95, 3, 2])[0],
        }
    ]
