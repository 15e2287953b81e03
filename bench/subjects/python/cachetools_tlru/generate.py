"""Write timed cache operations into the folder named by argv[1]."""

import json
import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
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


def main() -> None:
    rng = random.Random(SEED)
    distinct: dict[str, None] = {}
    while len(distinct) < COUNT:
        distinct[make(rng)] = None
    texts = list(distinct)
    rng.shuffle(texts)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number:04d}.txt").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
