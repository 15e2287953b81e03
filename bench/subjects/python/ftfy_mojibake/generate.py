"""Write headlines, some of them garbled, into the folder named by argv[1]."""

import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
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


def main() -> None:
    rng = random.Random(SEED)
    distinct: dict[str, None] = {}
    while len(distinct) < COUNT:
        distinct[make(rng)] = None
    texts = list(distinct)
    rng.shuffle(texts)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number:04d}.txt").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
