"""Expand the braces of a shell word."""

import sys
from pathlib import Path

import bracex

for word in bracex.expand(Path(sys.argv[1]).read_text(encoding="utf-8").strip()):
    print(word)
