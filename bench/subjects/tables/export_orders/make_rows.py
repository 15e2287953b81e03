"""Parcels, of which a few have no country."""

import datetime
import random


def make(rng: random.Random, number: int) -> list[dict[str, object]]:
    parcel = {
        "parcel": f"P{number:07d}",
        "country": rng.choices(
            ["DE", "AT", "CH", "GB", "US", "JP", ""], [30, 20, 15, 15, 15, 3, 2]
        )[0],
        "status": rng.choices(["sent", "returned", "cancelled"], [90, 5, 5])[0],
        "grams": round(rng.lognormvariate(7.5, 1.2)),
        "sent": datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(366)),
    }
    return [parcel]
