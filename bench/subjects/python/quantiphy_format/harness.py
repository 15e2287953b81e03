"""Format physical quantities under the preferences on the first line."""

import json
import sys
from pathlib import Path

from quantiphy import Quantity

preferences, *lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
Quantity.set_prefs(**json.loads(preferences))
for line in lines:
    spec, text = line.split(" ", 1)
    print(format(Quantity(text), spec))
