"""Draw two versions of a service's settings."""

import random

KEYS = "name owner tags roles ports limits cache regions retries debug hosts log.level".split()
WORDS = "web db admin staff eu us beta stable read write".split()


def scalar(rng: random.Random) -> object:
    numbers = [rng.randint(0, 9000), round(rng.random(), 2)]
    return rng.choice([*rng.sample(WORDS, 2), *numbers, rng.choice([True, False, None])])


def settings(rng: random.Random, depth: int) -> dict[str, object]:
    return {key: fresh(rng, depth) for key in rng.sample(KEYS, rng.randint(2, 5 - depth))}


def fresh(rng: random.Random, depth: int) -> object:
    kind = rng.choices(["scalar", "list", "set", "table"], [5, 2, 2, 2 if depth < 2 else 0])[0]
    if kind == "table":
        return settings(rng, depth + 1)
    if kind == "scalar":
        return scalar(rng)
    words = rng.sample(WORDS, rng.randint(0, 4))
    return words if kind == "list" else set(words)


def edit(rng: random.Random, value: object) -> object:
    if isinstance(value, dict):
        kept = {key: edit(rng, item) for key, item in value.items() if rng.random() < 0.92}
        return kept | ({rng.choice(KEYS): fresh(rng, 1)} if rng.random() < 0.25 else {})
    if rng.random() < 0.65:
        return value
    if not isinstance(value, list | set):
        return scalar(rng)
    words = [word for word in sorted(value) if rng.random() < 0.8]
    words += rng.sample(WORDS, rng.randint(0, 2))
    return set(words) if isinstance(value, set) != (rng.random() < 0.15) else words


def literal(value: object) -> str:
    """Like repr, but with the members of a set in an order that does not depend on hashing."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, set) and value:
        return "{" + ", ".join(map(repr, sorted(value))) + "}"
    return repr(value)


def make(rng: random.Random) -> str:
    before = settings(rng, 0)
    return f"{literal(before)}\n{literal(edit(rng, before))}"
