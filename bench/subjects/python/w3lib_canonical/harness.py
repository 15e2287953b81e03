"""Print the canonical form of each URL."""

import sys
from pathlib import Path

from w3lib.url import canonicalize_url

for url in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    print(canonicalize_url(url))
