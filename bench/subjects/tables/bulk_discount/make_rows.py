"""Orders, mostly small, and often of a round number."""

import random


def make(rng: random.Random, number: int) -> list[dict[str, object]]:
    round_number = rng.choice([10, 12, 20, 24, 25, 50, 100, 200, 250, 500])
    qty = rng.choices([rng.randint(1, 30), rng.randint(1, 400), round_number, 0], [60, 19, 20, 1])
    order = {
        "order_id": 100_000 + number,
        "country": rng.choices(["DE", "FR", "NL", "PL"], [5, 3, 1, 1])[0],
        "channel": rng.choices(["web", "phone", "staff"], [80, 17, 3])[0],
        "qty": qty[0],
        "unit_price": round(rng.lognormvariate(2, 1), 2),
    }
    return [order]
