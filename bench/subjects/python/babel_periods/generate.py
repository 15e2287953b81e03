"""Draw times of day with locales."""

import json
import random

LOCALES = "en_US en_GB de fr es it pt_BR nl sv fi pl cs ru tr el hi th ja ko zh id sw".split()


def make(rng: random.Random) -> str:
    hour = rng.choice([0, 4, 5, 6, 12, 20, 21, 22, 23]) if rng.random() < 0.4 else rng.randrange(24)
    minute = rng.choice([0, 0, 30, 59, rng.randrange(60), rng.randrange(60)])
    return json.dumps(
        {
            "time": f"{hour:02}:{minute:02}",
            "locale": rng.choice(LOCALES),
            "type": rng.choice([None, None, "selection"]),
        }
    )
