"""Draw CSS selectors followed by a page."""

import random

VALUES = {
    "href": ["/docs/intro.html", "https://example.org/", "#top", "report.pdf", ""],
    "class": ["nav", "nav active", "btn btn-primary", "note", ""],
    "title": ["Home", "Read more", "Logo", ""],
    "lang": ["en", "en-GB", "de"],
    "src": ["logo.png", "/img/team.jpg"],
    "alt": ["Logo", "Our team", ""],
    "name": ["user", "user-email", "query"],
    "value": ["42", "Search", ""],
}
ATTRIBUTES = {
    "a": ["href", "class", "title"],
    "p": ["class", "lang"],
    "span": ["class", "title", "lang"],
    "img": ["src", "alt"],
    "input": ["name", "value", "class"],
}
CONTAINERS = ["div", "nav", "section", "form"]
PSEUDO_CLASSES = [":first-child", ":last-child", ":nth-child(2)", ":nth-of-type(odd)", ":empty"]


def attribute_test(rng: random.Random, tag: str) -> str:
    name = rng.choice(ATTRIBUTES[tag])
    operator = rng.choice(["", "=", "=", "^=", "^=", "$=", "*=", "*=", "~=", "|="])
    if not operator:
        return f"[{name}]"
    value, size = rng.choice(VALUES[name]), rng.randint(0, 5)
    parts = {"^=": value[:size], "$=": value[::-1][:size][::-1], "*=": value[1 : 1 + size]}
    quote, flag = rng.choice('""\''), " i" if rng.random() < 0.1 else ""
    return f"[{name}{operator}{quote}{parts.get(operator, value)}{quote}{flag}]"


def selector(rng: random.Random, tags: list[str]) -> str:
    tag = rng.choice(tags)
    test = rng.choices(
        [attribute_test(rng, tag), rng.choice(PSEUDO_CLASSES), rng.choice([".nav", ".note"])],
        [7, 2, 1],
    )[0]
    if rng.random() < 0.12:
        test = f":not({test})"
    scope = rng.choice(CONTAINERS) + rng.choice([" ", " > "]) if rng.random() < 0.25 else ""
    return scope + (tag if rng.random() < 0.75 else "") + test


def make(rng: random.Random) -> str:
    tags, lines = [], []
    for group in range(rng.randint(1, 3)):
        container = rng.choice(CONTAINERS)
        lines.append(f'<{container} id="g{group}">')
        for child in range(rng.randint(2, 4)):
            tag = rng.choice(list(ATTRIBUTES))
            names = [name for name in ATTRIBUTES[tag] if rng.random() < 0.6]
            pairs = "".join(f' {name}="{rng.choice(VALUES[name])}"' for name in names)
            end = "" if tag in ("img", "input") else f"{rng.choice(['Home', 'More', ''])}</{tag}>"
            lines.append(f'  <{tag} id="g{group}-{child}"{pairs}>{end}')
            tags.append(tag)
        lines.append(f"</{container}>")
    return "\n".join([*(selector(rng, tags) for _ in range(rng.randint(1, 4))), "", *lines])
