"""Draw lists of personal names."""

import random

# Given names, surname prefixes and surnames, by language.
LANGUAGES = [
    ("Maria João Ana Pedro Luísa", "de,de,da,dos", "Souza Lima Silva Costa Santos Almeida"),
    ("Jan Sanne Pieter Femke Willem", "van,van,van der,de", "Berg Dijk Vries Meer Leeuwen Groot"),
    ("Juan Lucía Carlos Elena Diego", "de,de,de la,del", "Cruz León Vega Castillo Torres Río"),
    ("Karl Ursula Otto Greta Heinrich", "von", "Arnim Bülow Stein Falken Weber Hagen"),
    ("Marco Giulia Luca Chiara Paolo", "di,de,della", "Rossi Luca Rovere Stefano Conti Marino"),
    ("John Mary Alice Robert Susan", "", "Smith Jones O'Neil Baker-Hall McAdam Taylor"),
]
TITLES = ["Dr.", "Mr.", "Mrs.", "Prof.", "Rev.", "Lt. Col."]
SUFFIXES = [" Jr.", " III", ", PhD", ", MD", ", Jr."]
NICKNAMES = ['"Bo"', "(Kiki)", '"Doc"']


def name(rng: random.Random) -> str:
    firsts, prefixes, lasts = rng.choice(LANGUAGES)
    given = rng.sample(firsts.split(), rng.choice([1, 1, 2]))
    if rng.random() < 0.1:
        given.append(rng.choice("ABCJMT") + ".")
    if rng.random() < 0.08:
        given.append(rng.choice(NICKNAMES))
    if rng.random() < 0.2:
        given.insert(0, rng.choice(TITLES))
    family = [
        f"{rng.choice(prefixes.split(','))} {last}".strip() if rng.random() < 0.65 else last
        for last in rng.sample(lasts.split(), rng.choice([1, 2, 2]))
    ]
    if rng.random() < 0.15:
        return " ".join(family) + ", " + " ".join(given)
    return " ".join(given + family) + (rng.choice(SUFFIXES) if rng.random() < 0.15 else "")


def make(rng: random.Random) -> str:
    return "\n".join(name(rng) for _ in range(rng.randint(1, 5)))
