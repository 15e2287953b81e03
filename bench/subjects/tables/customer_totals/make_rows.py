"""A customer's payments. Some are exported twice, and some have the same amount on another day."""

import datetime
import random


def make(rng: random.Random, number: int) -> list[dict[str, object]]:
    currency = rng.choices(["EUR", "USD", "GBP"], [7, 2, 1])[0]

    def day() -> datetime.date:
        return datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(366))

    def payment() -> dict[str, object]:
        return {
            "customer": f"C{number:06d}",
            "paid": day(),
            "amount": "" if rng.random() < 0.01 else round(rng.lognormvariate(3.5, 1), 2),
            "currency": currency,
            "method": rng.choice(["card", "card", "transfer"]),
        }

    payments = [payment() for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.003:
        payments.append(payments[0])
    if rng.random() < 0.02:
        payments.append({**payments[0], "paid": day()})
    return payments
