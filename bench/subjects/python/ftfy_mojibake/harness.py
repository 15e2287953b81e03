"""Repair text that was decoded with the wrong encoding."""

import sys
from pathlib import Path

import ftfy

print(ftfy.fix_text(Path(sys.argv[1]).read_text(encoding="utf-8")), end="")
