"""What an order costs."""

import math as math

RATE = 3
math.floor(1)


def amount(pieces: int) -> int:
    due = Item().worth(pieces)
    if (
        pieces > 10  # A bulk order.
    ):
        due -= discount(count=pieces, cost=due)
    return due


def discount(count, cost):
    """Never more than 50."""
    return min(count, 50) - cost // 100


class Item:
    def worth(self, pieces): return math.floor(pieces * RATE)
