"""List what the CSS selectors before the blank line match in the HTML after it."""

import sys
from pathlib import Path

from bs4 import BeautifulSoup
from soupsieve import select

selectors, html = Path(sys.argv[1]).read_text(encoding="utf-8").split("\n\n", 1)
page = BeautifulSoup(html, "html.parser")
for selector in selectors.splitlines():
    print(selector, "matches", [element["id"] for element in select(selector, page)])
