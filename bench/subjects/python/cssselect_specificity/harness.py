"""Print the specificity of each selector in a group."""

import sys
from pathlib import Path

import cssselect

for selector in cssselect.parse(Path(sys.argv[1]).read_text(encoding="utf-8").strip()):
    print(selector.specificity())
