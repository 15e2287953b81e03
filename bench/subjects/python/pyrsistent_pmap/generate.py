"""Draw sequences of changes to a table of stock levels."""

import json
import random


def make(rng: random.Random) -> str:
    """Keys are integers, whose hashes are the same in every process."""
    first = rng.choice([1, 100, 1000, 40000])
    unused = rng.sample(range(first, first + rng.choice([60, 200, 900])), 50)
    known = [unused.pop() for _ in range(rng.choice([0, 0, 0, 1, 2, 3, 4, 6, 8, 10, 12]))]
    start = [[article, rng.randrange(100)] for article in known]
    steps: list[list[object]] = []
    fresh = rng.uniform(0.65, 1)
    for _ in range(rng.randint(16, 28)):
        if not known or rng.random() < fresh:
            known.append(unused.pop())
            steps.append([rng.choice(["set", "set", "add"]), known[-1], rng.randrange(100)])
        elif rng.random() < 0.3:
            steps.append(["discard", rng.choice(known)])
        else:
            steps.append([rng.choice(["set", "add"]), rng.choice(known), rng.randrange(100)])
    return json.dumps({"start": start, "steps": steps})
