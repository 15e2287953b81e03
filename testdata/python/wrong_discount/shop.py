"""Prices with a discount that should start at ten items, and starts at eleven."""


def discount(quantity):
    if quantity > 10:
        return 5
    return 0


def total(quantity, price=2):
    if quantity < 0:
        raise ValueError("negative quantity")
    return quantity * price - discount(quantity)
