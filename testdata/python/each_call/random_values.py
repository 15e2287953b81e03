"""Calls `keep` on seeded random data that JSON can hold."""

import json
import random
import struct

rng = random.Random(1)


def keep(name, value):
    pass


def text():
    ranges = [(0, 35), (37, 127), (128, 0xD7FF), (0x10000, 0x10FFFF)]
    return "".join(chr(rng.randint(*rng.choice(ranges))) for _ in range(rng.randrange(6)))


def data(depth):
    kind = rng.randrange(7 if depth else 5)
    if kind == 0:
        return rng.choice([None, True, False, 0, -(2**63), 2**63])
    if kind == 1:
        return rng.getrandbits(rng.randint(1, 90)) * rng.choice([1, -1])
    if kind == 2:
        number = struct.unpack("d", rng.randbytes(8))[0]
        return number if number - number == 0 else 0.5
    if kind < 5:
        return text()
    items = [data(depth - 1) for _ in range(rng.randrange(4))]
    return items if kind == 5 else {text(): item for item in items}


cases = {str(number): data(4) for number in range(300)}
for name, value in cases.items():
    keep(name, value)
with open("expected.json", "w") as file:
    json.dump(cases, file)
