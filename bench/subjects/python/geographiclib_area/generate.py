"""Draw polygons on the Earth."""

import math
import random

METRES_PER_DEGREE = 111_000


def make(rng: random.Random) -> str:
    """Walk around a roughly regular polygon, giving each side as a corner or as a bearing."""
    latitude = rng.uniform(-65, 65)
    longitude = rng.choice(
        [0, 0, rng.uniform(-2, 2), rng.uniform(-170, 170), rng.randint(-9, 9) * 15]
    )
    digits = rng.choice([0, 1, 2, 4])
    corners = rng.randint(3, 6)
    side = rng.uniform(120_000, 400_000)
    bearing = rng.choice([0, 90, 180, 270, rng.uniform(0, 360), rng.uniform(0, 360)])
    turn = rng.choice([-360, 360]) / corners
    bearings = rng.choice([0, 0.5, 0.5, 1])
    lines = []
    for corner in range(corners):
        if corner:
            metres = side * rng.uniform(0.85, 1.15)
            degrees = metres / METRES_PER_DEGREE
            longitude += (
                degrees * math.sin(math.radians(bearing)) / math.cos(math.radians(latitude))
            )
            latitude += degrees * math.cos(math.radians(bearing))
        if corner and rng.random() < bearings:
            lines.append(f"edge {bearing % 360:.1f} {metres:.0f}")
        else:
            lines.append(f"point {latitude:z.{digits}f} {longitude:z.{digits}f}")
        if corner:
            bearing += turn
    return "\n".join(lines)
