"""Say whether each address or network lies within the range on the first line."""

import sys
from pathlib import Path

from netaddr import IPAddress, IPNetwork, IPRange

bounds, *lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
pool = IPRange(*bounds.split())
print(pool.size, "addresses")
for line in lines:
    candidate = IPNetwork(line) if "/" in line else IPAddress(line)
    print(line, "inside" if candidate in pool else "outside")
