"""Write versions with ways to bump them into the folder named by argv[1]."""

import json
import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400


def make(rng: random.Random) -> str:
    version = rng.choice(["", "v"]) + ".".join(str(rng.randrange(top)) for top in (5, 15, 12))
    if rng.random() < 0.7:
        version += rng.choice(["", "-"]) + rng.choice(["a", "b", "rc", "alpha", "beta"])
        if rng.random() < 0.5:
            version += rng.choice(["", "."]) + str(rng.randint(0, 6))
    if rng.random() < 0.35:
        version += f"+d{rng.randint(1, 40)}.g{rng.getrandbits(28):07x}"
    bump: dict[str, object] = {}
    if rng.random() < 0.7:
        bump["increment"] = rng.choice([1, 1, 2, 2, 3, 5, 10])
    if rng.random() < 0.4:
        bump["index"] = rng.choice([0, 1, 2, -1, -2])
    if rng.random() < 0.2:
        bump["smart"] = True
    return json.dumps({"version": version, "bump": bump, "style": rng.choice(["pep440", "semver"])})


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
