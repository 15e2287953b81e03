"""The discount starts at ten. As a script, it prints the result of one call."""

import json
import sys


def price_of(count, each):
    if count < 0:
        raise ValueError("a negative quantity")
    return count * each - (count * each // 10 if count >= 10 else 0)


if __name__ == "__main__":
    print(price_of(*json.load(open(sys.argv[1]) if sys.argv[1:] else sys.stdin).values()))
