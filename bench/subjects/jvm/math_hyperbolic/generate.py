"""Draw calls of exponential and hyperbolic functions."""

import random

FUNCTIONS = "cosh cosh cosh sinh sinh tanh exp expm1 asinh log1p".split()
MAGNITUDES = {(0, 1): 2, (1, 25): 3, (25, 700): 2, (700, 720): 2, (709, 711): 4, (720, 5000): 1}


def call(rng: random.Random) -> str:
    name = rng.choice(FUNCTIONS)
    low, high = rng.choices(list(MAGNITUDES), list(MAGNITUDES.values()))[0]
    sign = "-" if name != "log1p" and rng.random() < 0.35 else ""
    return f"{name} {sign}{rng.uniform(low, high):.{rng.choice([0, 1, 2, 3, 6])}f}"


def make(rng: random.Random) -> str:
    return "\n".join(call(rng) for _ in range(rng.randint(1, 4)))
