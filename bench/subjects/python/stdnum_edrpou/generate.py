"""Draw lists of Ukrainian company numbers, some mistyped,."""

import random


def remainders(body: str) -> list[int]:
    """Return the remainder under the usual weights and under the reserve ones."""
    weights = [7, 1, 2, 3, 4, 5, 6] if body[0] in "345" else [1, 2, 3, 4, 5, 6, 7]
    return [
        sum((weight + shift) * int(digit) for weight, digit in zip(weights, body, strict=True)) % 11
        for shift in (0, 2)
    ]


def valid_number(rng: random.Random) -> str:
    """Lean towards numbers that need the reserve weights."""
    reserve = rng.random() < 0.4
    while True:
        body = f"{rng.randrange(10_000, 4_600_000):07d}"
        first, second = remainders(body)
        if first == 10:
            return f"{body}{second % 10}"
        if not reserve:
            return f"{body}{first}"


def entry(rng: random.Random) -> str:
    number, at = valid_number(rng), rng.randrange(8)
    match rng.choices(["clean", "spaced", "typo", "short", "letter"], [14, 2, 3, 1, 0.5])[0]:
        case "spaced":
            return f"{number[:4]} {number[4:]}"
        case "typo":
            return f"{number[:at]}{rng.randrange(10)}{number[at + 1 :]}"
        case "short":
            return number[:at] + number[at + 1 :]
        case "letter":
            return f"{number[:at]}O{number[at + 1 :]}"
    return number


def make(rng: random.Random) -> str:
    return "\n".join(entry(rng) for _ in range(rng.randint(4, 7)))
