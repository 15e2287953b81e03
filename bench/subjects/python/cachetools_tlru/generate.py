"""Draw timed cache operations."""

import json
import random

KEYS = "home login cart search user feed".split()


def step(rng: random.Random, keys: list[str]) -> list[object]:
    action = rng.choice(["set", "set", "set", "set", "get", "get", "pop"])
    entry = [rng.randrange(100), rng.choice([0, 0, -5, 1, 5, 10, 30, 60, 60, 300])]
    wait = rng.choice([0, 0, 1, 1, 2, 5, 20])
    return [wait, action, rng.choice(keys), *(entry if action == "set" else [])]


def make(rng: random.Random) -> str:
    keys = rng.sample(KEYS, rng.randint(2, 4))
    steps = [step(rng, keys) for _ in range(rng.randint(6, 11))]
    return json.dumps({"size": rng.randint(2, 5), "steps": steps})
