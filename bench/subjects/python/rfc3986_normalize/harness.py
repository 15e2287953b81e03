"""Print the normal form of each line's URI."""

import sys
from pathlib import Path

from rfc3986 import normalize_uri

for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    print(normalize_uri(line))
