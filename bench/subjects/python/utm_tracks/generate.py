"""Draw tracks of latitudes and longitudes."""

import math
import random


def make(rng: random.Random) -> str:
    """Tracks keep clear of longitude 180, where the two releases differ for another reason."""
    latitude = rng.uniform(-0.6, 0.6) if rng.random() < 0.65 else rng.uniform(-70, 75)
    longitude = rng.uniform(-172, 172)
    heading, stride = rng.uniform(0, math.tau), rng.uniform(0.1, 0.6)
    lines = [rng.choice(["one-zone", "one-zone", "own-zones"])]
    for _ in range(rng.randint(3, 8)):
        lines.append(f"{latitude:.5f} {longitude:.5f}")
        heading += rng.gauss(0, 0.5)
        latitude += stride * math.cos(heading)
        longitude += stride * math.sin(heading)
    return "\n".join(lines)
