"""Draw headlines, some of them garbled,."""

import random

PLAIN = (
    "menu|opening hours|new season|tickets|chapter 2|live in Berlin|summer sale|interview|"
    "photo gallery|2019 report|contact us"
).split("|")
ACCENTED = (
    "café du port|crème brûlée|São Paulo|München Süd|el niño|Zürich|résumé tips|Málaga|"
    "smørrebrød|façade|Pokémon|años 80|Québec|Köln|20 °C|£15 off"
).split("|")
SEPARATORS = [" \N{EN DASH} "] * 4 + ["\N{EN DASH}", " \N{EM DASH} ", " - ", ": ", ", ", " | "]


def garble(text: str, encoding: str) -> str:
    return text.encode().decode(encoding, errors="replace")


def make(rng: random.Random) -> str:
    """Garble a whole headline, or only the fields that were pasted into it."""
    encoding = rng.choice(["mac_roman", "mac_roman", "mac_roman", "cp1252", "latin-1", "utf-8"])
    whole = rng.random() < 0.3
    fields = [
        rng.choice(ACCENTED if rng.random() < 0.6 else PLAIN) for _ in range(rng.randint(2, 3))
    ]
    if whole:
        return garble(rng.choice(SEPARATORS).join(fields), encoding)
    return rng.choice(SEPARATORS).join(garble(field, encoding) for field in fields)
