"""Print a Markdown file as HTML."""

import sys
from pathlib import Path

import marko

print(marko.convert(Path(sys.argv[1]).read_bytes().decode()), end="")
