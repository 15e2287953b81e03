"""Price so many orders, of which so many are distinct."""

import sys


def total(cents: int, quantity: int) -> int:
    gross = cents * quantity
    if quantity >= 10:
        gross -= gross // 20
    return gross + (0 if gross > 5000 else 490)


def main(calls: int, distinct: int) -> None:
    revenue = 0
    for call in range(calls):
        order = call % distinct
        revenue += total(100 + order // 16, 1 + order % 16)
    print(revenue)


main(int(sys.argv[1]), int(sys.argv[2]))
