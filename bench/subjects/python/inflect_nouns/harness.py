"""Give the plural or the singular of each noun."""

import json
import sys
from pathlib import Path

import inflect

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
engine = inflect.engine()
engine.classical(all=request["classical"])
convert = engine.plural_noun if request["form"] == "plural" else engine.singular_noun
for noun in request["nouns"]:
    print(noun, convert(noun))
