"""Summarise an IP network."""

import sys
from pathlib import Path

from IPy import IP

network = IP(Path(sys.argv[1]).read_text(encoding="utf-8").strip(), make_net=True)
print("network", network.strCompressed())
print("first", network.net())
print("last", network.broadcast())
print("addresses", network.len())
