"""Replay reads and writes on a cache whose entries each have their own lifetime."""

import json
import sys
from pathlib import Path

from cachetools import TLRUCache

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
now = 0
cache = TLRUCache(request["size"], lambda _, entry, time: time + entry[1], timer=lambda: now)
for wait, action, key, *entry in request["steps"]:
    now += wait
    if action == "set":
        cache[key] = entry
    elif action == "get":
        print(key, cache.get(key))
    else:
        print(key, cache.pop(key, None))
print(sorted(cache.items()))
