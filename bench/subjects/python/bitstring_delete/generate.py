"""Write bit arrays with edits by slice into the folder named by argv[1]."""

import json
import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400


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
