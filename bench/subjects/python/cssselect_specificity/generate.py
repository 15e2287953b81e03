"""Draw groups of CSS selectors."""

import random

TAGS = "a div p li ul h1 input button section".split()
QUALIFIERS = (
    ".nav .open .card .active .btn #main #footer [href] [type=text] :hover :first-child "
    ":nth-child(2n+1)"
).split()


def simple(rng: random.Random) -> str:
    return rng.choice(TAGS if rng.random() < 0.35 else QUALIFIERS[:9])


def compound(rng: random.Random, functional: bool) -> str:
    parts = rng.sample(QUALIFIERS, rng.choice([0, 0, 1, 1, 2]))
    if functional:
        name = rng.choice(["is", "where", "not"])
        arguments = [simple(rng) for _ in range(1 if name == "not" else rng.randint(1, 3))]
        parts.insert(rng.randint(0, len(parts)), f":{name}({', '.join(arguments)})")
    tag = rng.choice([*TAGS, "*", "*"]) if not parts or rng.random() < 0.25 else ""
    return tag + "".join(parts)


def make(rng: random.Random) -> str:
    count = rng.randint(1, 4)
    functional = rng.randrange(count) if rng.random() < 0.7 else None
    text = ""
    for position in range(count):
        if position:
            text += rng.choice([" ", " ", " > ", " + ", " ~ ", ", "])
        text += compound(rng, position == functional)
    return text + ("::before" if rng.random() < 0.08 else "")
