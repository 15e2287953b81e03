"""Draw documents with typed values and layout options."""

import json
import random

KEYS = "id name tags created price gain owner items limits max-age notes".split()
WORDS = "red green admin draft eu beta north".split()


def typed(rng: random.Random) -> dict[str, object]:
    choices: list[dict[str, object]] = [
        {"$date": f"{rng.randint(2000, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"},
        {"$decimal": f"{rng.uniform(0, 500):.2f}"},
        {"$set": rng.sample(WORDS, rng.randint(0, 3))},
        {"$complex": f"{rng.randint(-9, 9)}{rng.uniform(-5, 5):+.1f}j"},
    ]
    return rng.choices(choices, weights=[3, 3, 3, 1])[0]


def record(rng: random.Random, size: int, depth: int) -> dict[str, object]:
    return {key: value(rng, depth + 1) for key in rng.sample(KEYS, size)}


def value(rng: random.Random, depth: int) -> object:
    kind = rng.random()
    if kind < 0.3:
        return typed(rng)
    if kind < 0.42 and depth < 3:
        return [value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    if kind < 0.54 and depth < 3:
        return record(rng, rng.randint(0, 2), depth)
    return rng.choice([rng.choice(WORDS), rng.randrange(1000), rng.randrange(99) / 4, True, None])


def make(rng: random.Random) -> str:
    options: dict[str, object] = {"indent": rng.choice([None, None, 0, 2, 2, 4, "\t"])}
    for flag in ("quote_keys", "trailing_commas", "sort_keys"):
        if rng.random() < 0.3:
            options[flag] = rng.random() < 0.5
    return json.dumps({"document": record(rng, rng.randint(3, 4), 0), "options": options})
