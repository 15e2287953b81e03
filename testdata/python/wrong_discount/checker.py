"""Exits 0 when a total is right. It insists on getting the output in both ways."""

import sys
from pathlib import Path

import trusted

quantity, output = (Path(name).read_text() for name in sys.argv[1:])
if sys.stdin.read() != output:
    sys.exit(127)
sys.exit(int(output) != trusted.total(int(quantity)))
