"""What an order costs."""

RATE = 3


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
    def worth(self, pieces): return pieces * RATE
