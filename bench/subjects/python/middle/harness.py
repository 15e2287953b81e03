"""Print the median of three integers."""

import sys
from pathlib import Path

from middle import middle

print(middle(*map(int, Path(sys.argv[1]).read_text(encoding="utf-8").split())))
