"""Render a Markdown document as HTML."""

import sys
from pathlib import Path

from markdown import markdown

print(markdown(Path(sys.argv[1]).read_text(encoding="utf-8")))
