"""Draw an extended glob pattern followed by paths."""

import random

FOLDERS = ["src", "docs", "tests", "logs"]
STEMS = ["main", "util", "README", "LICENSE", "index", "2024", "17"]
SUFFIXES = [".py", ".md", ".txt", ".log", ""]


def group(rng: random.Random, words: list[str]) -> str:
    return f"{rng.choice('??**@+')}({'|'.join(rng.sample(words, rng.randint(1, 2)))})"


def file_pattern(rng: random.Random, stems: list[str], suffixes: list[str]) -> str:
    digits = rng.choice("*+") + "([0-9])"
    stem = rng.choices(["*", rng.choice(stems), group(rng, stems), digits], [2, 1, 5, 1])[0]
    endings = [suffix for suffix in suffixes if suffix]
    return stem + rng.choices(["", rng.choice(endings), group(rng, endings)], [2, 2, 3])[0]


def make(rng: random.Random) -> str:
    folders, stems, suffixes = rng.sample(FOLDERS, 2), rng.sample(STEMS, 3), rng.sample(SUFFIXES, 3)
    top, inner = rng.choice(folders), rng.choice(folders)
    where = rng.choice(
        ["**/", "**/", f"{top}/**/", f"{top}/**/", f"**/{inner}/", f"{top}/", "*/", ""]
    )
    paths = dict.fromkeys(
        "/".join(
            [*rng.choices(folders, k=rng.randint(0, 3)), rng.choice(stems) + rng.choice(suffixes)]
        )
        for _ in range(rng.randint(6, 12))
    )
    return "\n".join([where + file_pattern(rng, stems, suffixes), *paths])
