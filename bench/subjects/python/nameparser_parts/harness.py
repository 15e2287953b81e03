"""Split each line's personal name into its parts."""

import sys
from pathlib import Path

from nameparser import HumanName

for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    print(HumanName(line).as_dict(include_empty=False))
