"""Make a slug of each line's title, by the spelling rules of the language before it."""

import sys
from pathlib import Path

from slugify import CYRILLIC, GERMAN, GREEK, slugify

RULES = {"de": GERMAN, "el": GREEK, "ru": CYRILLIC}

for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    language, title = line.split(" ", 1)
    print(slugify(title, replacements=RULES.get(language, [])))
