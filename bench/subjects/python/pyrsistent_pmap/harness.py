"""Keep stock levels by article number in a persistent map, then look up every article named."""

import json
import sys
from pathlib import Path

from pyrsistent import pmap

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
stock = pmap(dict(request["start"]))
for step in request["steps"]:
    match step:
        case ["set", article, amount]:
            stock = stock.set(article, amount)
        case ["add", article, amount]:
            stock = stock.set(article, stock.get(article, 0) + amount)
        case ["discard", article]:
            stock = stock.discard(article)
print(len(stock), "articles")
for article in sorted({step[1] for step in request["steps"]}):
    print(article, stock.get(article))
