"""Makes 300 calls whose values are all different, so that a network can share none of its work."""

import random
import sys


def mix(numbers: list[int], others: list[float]) -> list[int]:
    return [number ^ len(others) for number in numbers[:3]]


draws = random.Random(sys.stdin.read())
for _ in range(300):
    mix([draws.getrandbits(60) for _ in range(3)], [draws.random() for _ in range(3)])
