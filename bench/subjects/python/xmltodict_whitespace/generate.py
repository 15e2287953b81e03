"""Draw small XML documents."""

import random

KINDS = {
    "catalog": ("book", ["title", "author", "price", "note"]),
    "orders": ("order", ["customer", "item", "quantity", "comment"]),
    "feed": ("entry", ["title", "summary", "category", "updated"]),
}
TEXTS = [
    "Ada Park",
    "12.50",
    "3",
    "Tea &amp; cake",
    "2024-05-01",
    "out of stock",
    "<![CDATA[a < b]]>",
]
ATTRIBUTES = [' lang="en"', ' type="text"', ' unit="EUR"', ' ref="a7"']


def field(rng: random.Random, tag: str, padding: float) -> str:
    attribute = rng.choice(ATTRIBUTES) if rng.random() < 0.45 else ""
    if rng.random() < 0.08:
        return f"<{tag}{attribute}/>"
    text = rng.choice(TEXTS)
    if rng.random() < 0.12:
        text += f" <em>{rng.choice(TEXTS)}</em>"
    if rng.random() < padding:
        text = rng.choice([f" {text} ", f"{text} ", f" {text}", f"\n      {text}\n    ", " "])
    return f"<{tag}{attribute}>{text}</{tag}>"


def make(rng: random.Random) -> str:
    root = rng.choice(list(KINDS))
    record, tags = KINDS[root]
    padding = rng.choice([0, 0.05, 0.1, 0.2])
    lines = [f"<{root}>"]
    for _ in range(rng.randint(2, 3)):
        identity = f' id="{rng.randrange(1000)}"' if rng.random() < 0.5 else ""
        fields = ["    " + field(rng, tag, padding) for tag in rng.sample(tags, rng.randint(2, 3))]
        lines += [f"  <{record}{identity}>", *fields, f"  </{record}>"]
    lines.append(f"</{root}>")
    return "\n".join(lines) if rng.random() < 0.75 else "".join(map(str.strip, lines))
