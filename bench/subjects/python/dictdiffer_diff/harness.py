"""List the differences between the two Python literals on the input's two lines."""

import json
import sys
from ast import literal_eval
from pathlib import Path

from dictdiffer import diff

before, after = map(literal_eval, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
for difference in diff(before, after):
    print(json.dumps(difference, default=sorted))
