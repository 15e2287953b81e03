"""Draw SVG paths with edits and queries."""

import json
import math
import random
from bisect import bisect
from itertools import accumulate, pairwise

Corner = tuple[int, int]


def corner(rng: random.Random, taken: list[Corner]) -> Corner:
    while (point := (5 * rng.randrange(60), 5 * rng.randrange(40))) in taken:
        pass
    return point


def drawing(rng: random.Random, corners: list[Corner]) -> str:
    commands = ["M {},{}".format(*corners[0])]
    for (x0, y0), (x, y) in pairwise(corners):
        commands.append(f"L {x},{y}" if rng.random() < 0.7 else f"l {x - x0},{y - y0}")
    return " ".join(commands)


def fractions(corners: list[Corner]) -> list[float]:
    lengths = [0.0, *(math.dist(a, b) for a, b in pairwise(corners))]
    return list(accumulate(length / sum(lengths) for length in lengths))


def edit(rng: random.Random, corners: list[Corner]) -> list[object]:
    kind = rng.choice(["extend", "drag", "drag", "shorten"])
    if kind == "shorten" and len(corners) > 3:
        corners.pop()
        return ["shorten"]
    if kind == "drag":
        index = rng.randint(1, len(corners) - 2)
        corners[index] = corner(rng, corners)
        return ["drag", index, *corners[index]]
    corners.append(corner(rng, corners))
    return ["extend", *corners[-1]]


def make(rng: random.Random) -> str:
    corners: list[Corner] = []
    for _ in range(rng.randint(3, 8)):
        corners.append(corner(rng, corners))
    path = drawing(rng, corners)
    steps: list[list[object]] = []
    table: list[float] = []
    measured = False
    for kind in [
        *rng.choices(["edit", "length", "point"], [4, 1, 2], k=rng.randint(2, 5)),
        "point",
    ]:
        if kind == "edit":
            steps.append(edit(rng, corners))
            measured = False
            continue
        position = 1.0 if rng.random() < 0.1 else rng.randint(1, 99) / 100
        steps.append(["length"] if kind == "length" else ["point", position])
        if kind == "point" and position == 1:
            continue
        if not measured:
            table += fractions(corners)
            measured = True
        # The same bug can raise IndexError; those inputs are left out to keep the subject silent.
        if kind == "point" and bisect(table, position) >= len(corners):
            return make(rng)
    return json.dumps({"path": path, "steps": steps})
