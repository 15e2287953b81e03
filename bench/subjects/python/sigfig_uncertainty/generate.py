"""Draw measurements with their uncertainties."""

import random

CUTOFFS = [9, 19, 19, 29, 29, 35, 99]


def measurement(rng: random.Random) -> str:
    power = rng.randint(-4, 1)
    uncertainty = rng.uniform(1, 9.99) * 10**power
    value = rng.choice([1, 1, 1, -1]) * uncertainty * 10 ** rng.uniform(0.5, 3)
    decimals = rng.randint(2, 4) - power
    return f"{value:.{decimals}f} {uncertainty:.{decimals}f}"


def make(rng: random.Random) -> str:
    options = f"{rng.choice(CUTOFFS)} {rng.choice(['brackets', 'plusminus'])}"
    return "\n".join([options, *(measurement(rng) for _ in range(rng.randint(3, 7)))])
