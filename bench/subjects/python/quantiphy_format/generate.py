"""Draw preferences followed by format codes and quantities."""

import json
import random

UNITS = ["Hz", "V", "A", "F", "s", "W", "m", "g", "B"]
SCALES = ["", "", "k", "M", "G", "m", "u", "n"]
ROUND_VALUES = ["1", "2.2", "4.7", "10", "33", "100", "1.5", "250"]


def line(rng: random.Random) -> str:
    code = rng.choice("qqqrpsssefgb")
    scale = rng.choice(
        ["", "k", "m"] if code in "pf" else ["k", "M", "G"] if code == "b" else SCALES
    )
    number = f"{rng.uniform(1, 999):.{rng.randint(1, 4)}f}"
    if rng.random() < 0.35:
        number = rng.choice(ROUND_VALUES)
    sign = "-" if code != "b" and rng.random() < 0.1 else ""
    unit = "B" if code == "b" else rng.choice(UNITS)
    flags = rng.choice(["", "", "", "#"]) + rng.choice(["", "", "12"])
    precision = rng.choice(["", ".1", ".2", ".3", ".4"])
    return f"{flags}{precision}{code} {sign}{number} {scale}{unit}"


def make(rng: random.Random) -> str:
    preferences: dict[str, object] = {"prec": rng.randint(2, 5), "spacer": rng.choice(["", " "])}
    preferences["strip_zeros"] = rng.random() < 0.7
    return "\n".join([json.dumps(preferences), *(line(rng) for _ in range(rng.randint(2, 4)))])
