"""Draw Markdown documents."""

import random

TITLES = "Install Usage Options Changes Licence Notes Examples Support Roadmap Credits".split()
WORDS = "the server reads each file and writes a short report when it starts or stops".split()
SPANS = ["*{}*", "**{}**", "`{}`", "[{}](guide.html)", "--{}", "{}=1", "{} &", "re-{}"]


def sentence(rng: random.Random) -> str:
    words = rng.sample(WORDS, rng.randint(3, 8))
    words = [rng.choice(SPANS).format(word) if rng.random() < 0.12 else word for word in words]
    return " ".join(words).capitalize() + "."


def rule(rng: random.Random) -> str:
    width = rng.randint(3, 14)
    if rng.random() < 0.7:
        return rng.choice("=-") * width + rng.choice(["", "", "", " "])
    fancy = ["=-" * width, "-=" * width + "-", "=" * width + "-", "--" + "=" * width + "--"]
    return rng.choice([*fancy, *fancy, "~" * width, "* * *", "- - -", "= = =", "-*" * width])


def block(rng: random.Random) -> str:
    title = rng.choice(TITLES)
    lines = [sentence(rng) for _ in range(rng.randint(1, 3))]
    kind = rng.choices(
        ["underlined", "hashes", "text", "signed", "list", "quote", "code", "rule"],
        [5, 2, 4, 1, 3, 1, 1, 1],
    )[0]
    if kind == "underlined":
        lines = [title, rule(rng), *lines[: rng.randint(0, 1)]]
    elif kind == "hashes":
        lines = ["#" * rng.randint(1, 3) + " " + title, *([rule(rng)] * (rng.random() < 0.2))]
    elif kind == "signed":
        lines += [rule(rng), "The maintainers"]
    elif kind == "list":
        marker = rng.choice(["- ", "* ", "1. "])
        lines = [marker + line for line in lines]
    elif kind in ("quote", "code"):
        heading = [title, rule(rng)] if rng.random() < 0.4 else []
        lines = [("> " if kind == "quote" else "    ") + line for line in heading + lines]
    elif kind == "rule":
        lines = [rule(rng)]
    return "\n".join(lines)


def make(rng: random.Random) -> str:
    return "\n\n".join(block(rng) for _ in range(rng.randint(2, 5)))
