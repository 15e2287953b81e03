"""Draw pairs of names, and a way to compare each,."""

import random

FIRST = "jane martha dwayne li omar sofía björn anna peter yusuf chloé ivan mei kofi".split()
LAST = "dixon ng smith müller garcía okafor tanaka novak lee johansson rossi khan".split()
LETTERS = "abcdefghijklmnopqrstuvwxyzé "
OTHER_MEASURES = (
    "sorensen_dice normalized_levenshtein levenshtein damerau_levenshtein osa hamming".split()
)
LONGEST_PREFIX = 4


def name(rng: random.Random) -> str:
    first, last = rng.choice(FIRST), rng.choice(LAST)
    return rng.choice([first, last, f"{first} {last}", f"{first} {last}", f"{first[0]} {last}"])


def mistyped(rng: random.Random, text: str) -> str:
    at = rng.randrange(len(text) or 1)
    before, rest, letter = text[:at], text[at:], rng.choice(LETTERS)
    swapped, moved = rest[1:2] + rest[:1] + rest[2:], rest[1:4] + rest[:1] + rest[4:]
    return before + rng.choice([rest[1:], letter + rest, letter + rest[1:], swapped, moved])


def variant(rng: random.Random, text: str) -> str:
    kind = rng.choices(["typos", "reordered", "other", "cut"], [6, 1, 2, 1])[0]
    if kind == "reordered":
        return " ".join(reversed(text.split()))
    if kind == "other":
        return name(rng)
    if kind == "cut":
        return text[: rng.randint(0, len(text))]
    for _ in range(rng.randint(1, 3)):
        text = mistyped(rng, text)
    return text


def shared_start(a: str, b: str) -> int:
    return max(n for n in range(min(len(a), len(b)) + 1) if a[:n] == b[:n])


def winkler_agrees(a: str, b: str) -> bool:
    """The fixed release also caps the prefix, and gives no bonus to strings that are far apart."""
    prefix, longer = shared_start(a, b), max(len(a), len(b))
    suffix = shared_start(a[prefix:][::-1], b[prefix:][::-1])
    return prefix == 0 or (prefix <= LONGEST_PREFIX and prefix + suffix >= 0.6 * longer)


def comparison(rng: random.Random, measure: str) -> str:
    pair = [original := name(rng), variant(rng, original)]
    rng.shuffle(pair)
    if measure == "jaro_winkler" and not winkler_agrees(*pair):
        measure = "jaro"
    return "\t".join([measure, *pair])


def make(rng: random.Random) -> str:
    measures = [rng.choice(["jaro", "jaro_winkler"]) for _ in range(rng.choice([1, 1, 2]))]
    measures += rng.choices(OTHER_MEASURES, k=rng.randint(0, 3))
    rng.shuffle(measures)
    return "\n".join(comparison(rng, measure) for measure in measures)
