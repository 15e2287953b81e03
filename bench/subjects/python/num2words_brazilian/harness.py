"""Spell out each amount in Brazilian Portuguese."""

import sys
from pathlib import Path

from num2words import num2words

for amount in Path(sys.argv[1]).read_text(encoding="utf-8").split():
    print(num2words(int(amount), lang="pt_BR"))
