"""Draw .env files."""

import random

PREFIXES = ["SHOP", "BLOG", "MAILER", "BILLING"]
NAMES = "HOST PORT NAME ROOT FLAGS TITLE REGION LEVEL BUCKET QUEUE OWNER THEME".split()
WORDS = "db cache 8080 5432 /srv/app eu-west debug true main -v --fast Acme Store v2 a#1".split()
COMMENTS = ["# local only", "# see the wiki", "# default", "#todo"]


def value(rng: random.Random, defined: list[str]) -> str:
    words = rng.sample(WORDS, rng.choice([1, 1, 1, 2, 3]))
    if defined and rng.random() < 0.3:
        words[0] = "${" + rng.choice(defined) + "}" + rng.choice(["", "/data", ":9000"])
    quote = rng.choice(["", "", '"', "'"])
    gap = rng.choices([" ", "  ", "\t"], [16, 2, 1])[0]
    text = quote + gap.join(words) + quote
    if rng.random() < 0.2:
        text += rng.choices([" ", "  ", "\t"], [8, 3, 1])[0] + rng.choice(COMMENTS)
    return text


def make(rng: random.Random) -> str:
    """Only names defined earlier in the file are referred to, so the environment plays no part."""
    prefix = rng.choice(PREFIXES)
    defined: list[str] = []
    lines = []
    for name in rng.sample(NAMES, rng.randint(4, 8)):
        key = rng.choice(defined) if defined and rng.random() < 0.06 else f"{prefix}_{name}"
        if rng.random() < 0.12:
            lines.append(rng.choice(["", *COMMENTS]))
        export = "export " if rng.random() < 0.15 else ""
        lines.append(export + key + rng.choice(["=", "=", "=", " = "]) + value(rng, defined))
        defined.append(key)
    return "\n".join(lines)
