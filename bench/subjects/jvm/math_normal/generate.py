"""Draw a multivariate normal distribution and queries."""

import random
from collections.abc import Iterable

DIMENSIONS = {1: 2, 2: 8, 3: 3, 4: 7, 5: 2, 6: 5, 7: 1, 8: 2}


def line(word: str, numbers: Iterable[float]) -> str:
    return " ".join([word, *(f"{number:.5g}" for number in numbers)])


def covariance(rng: random.Random, size: int, scale: float) -> list[list[float]]:
    """A large diagonal keeps it well conditioned, so that rounding does not show in the output."""
    matrix = [[0.0] * size for _ in range(size)]
    share = rng.choice([0, 0.4, 1, 1])
    for row in range(size):
        matrix[row][row] = rng.uniform(1, 4) * scale**2
        for column in range(row):
            if rng.random() < share:
                matrix[row][column] = matrix[column][row] = rng.uniform(-1, 1) * scale**2 / size
    if rng.random() < 0.04:
        matrix[-1][-1] *= -1
    return matrix


def query(rng: random.Random, means: list[float], scale: float) -> str:
    if rng.random() < 0.3:
        return rng.choice(["deviations", "deviations", "means", "covariances"])
    spread = scale * rng.choices([0, 0.5, 1.5, 4, 300], [1, 4, 6, 3, 2])[0]
    point = [rng.gauss(mean, spread) for mean in means]
    return line("density", point + [0.0] * (rng.random() < 0.04))


def make(rng: random.Random) -> str:
    size = rng.choices(list(DIMENSIONS), list(DIMENSIONS.values()))[0]
    scale = rng.choice([0.1, 1, 1, 3, 20])
    means = [0.0 if rng.random() < 0.2 else rng.uniform(-10, 10) * scale for _ in range(size)]
    rows = [line("covariance", row) for row in covariance(rng, size, scale)]
    queries = [query(rng, means, scale) for _ in range(rng.randint(1, 3))]
    return "\n".join([line("mean", means), *rows, *queries])
