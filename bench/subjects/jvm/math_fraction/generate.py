"""Draw fractions, arithmetic on them and a way to show each."""

import random

OPERATORS = "+ - * /".split()
FORMS = "percent percent percent decimal whole exact".split()


def whole(rng: random.Random, least_digits: float, most_digits: float) -> int:
    return int(10 ** rng.uniform(least_digits, most_digits))


def fraction(rng: random.Random, least_digits: float, most_digits: float) -> str:
    numerator = whole(rng, least_digits, most_digits) * rng.choice([1, 1, 1, -1])
    denominator = rng.choice([whole(rng, 0, 2), whole(rng, 0, most_digits), 100])
    return f"{numerator * (rng.random() > 0.02)}/{denominator * (rng.random() > 0.01)}"


def calculation(rng: random.Random) -> str:
    words = [rng.choice(FORMS), fraction(rng, *rng.choice([(0, 3), (2, 7), (6.5, 7.6), (5, 9.3)]))]
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        words += [rng.choice(OPERATORS), fraction(rng, 0, 1.5)]
    return " ".join(words)


def make(rng: random.Random) -> str:
    return "\n".join(calculation(rng) for _ in range(rng.randint(1, 3)))
