from decimal import Decimal


def take(whole, real, exact):
    pass


usual, odd = (1, 1.0, Decimal(1)), (-3, -3.0, Decimal(-3))
for call in range(1, 1_000_100):
    take(*(odd if call == 1_000_000 else usual))
