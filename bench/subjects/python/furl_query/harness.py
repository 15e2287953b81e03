"""Take a URL apart."""

import sys
from pathlib import Path

from furl import furl

url = furl(Path(sys.argv[1]).read_text(encoding="utf-8").strip())
print(url.scheme, url.host, url.port, url.path.segments)
print(url.args.allitems())
print(url.fragment.path.segments, url.fragment.args.allitems())
