"""Square roots, logarithms and compound interest with the pure-Python decimal module."""

import sys
from _pydecimal import ROUND_HALF_EVEN, Decimal

CENT = Decimal("0.01")

total = Decimal(0)
for number in range(int(sys.argv[1])):
    balance = Decimal(1000 + number)
    rate = Decimal(number % 97 + 1) / 1200
    for _ in range(8):
        balance = (balance * (1 + rate) - Decimal("12.5")).quantize(CENT, ROUND_HALF_EVEN)
    total += abs(balance).sqrt() + rate.exp() + (1 + rate).ln()
print(total)
