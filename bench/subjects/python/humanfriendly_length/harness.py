"""Read lengths, one a line, and print each in metres."""

import sys
from pathlib import Path

import humanfriendly

for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    print(f"{humanfriendly.parse_length(line):.9g}")
