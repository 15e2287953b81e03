"""Print a Markdown file as HTML."""

import sys
from pathlib import Path

import mistune

print(mistune.html(Path(sys.argv[1]).read_bytes().decode()), end="")
