"""Say whether each Ukrainian company number (EDRPOU) is valid."""

import sys
from pathlib import Path

from stdnum.ua import edrpou

for number in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    print(edrpou.compact(number), "valid" if edrpou.is_valid(number) else "invalid")
