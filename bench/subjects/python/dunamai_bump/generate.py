"""Draw versions with ways to bump them."""

import json
import random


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
