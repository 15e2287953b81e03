"""Draw bit arrays with edits by slice."""

import json
import random


def edit(rng: random.Random, bits: list[str]) -> list[object]:
    """Choose an edit that fits the bits, and apply it to them."""
    action = rng.choice(["delete", "delete", "delete", "keep", "repeat"])
    low, high = sorted(rng.sample(range(len(bits)), 2))
    start = rng.choice([low, low, low, low, None, low - len(bits)])
    stop = rng.choice([high, high, high, None, None, high - len(bits)])
    step = rng.choice([None, None, None, None, 1, 2, 3])
    span = slice(start, stop, step)
    if action == "delete":
        del bits[span]
    elif action == "keep":
        bits[:] = bits[span]
    else:
        bits += bits[span]
    return [action, start, stop, step]


def make(rng: random.Random) -> str:
    text = "".join(rng.choices("01", k=rng.choice([8, 12, 16, 24, 32, rng.randint(6, 48)])))
    bits = list(text)
    edits = [edit(rng, bits) for _ in range(rng.choice([1, 1, 2, 3])) if len(bits) > 2]
    return json.dumps({"bits": text, "edits": edits})
