"""Name the period of the day that a time falls in, for a locale."""

import json
import sys
from datetime import time
from pathlib import Path

from babel.dates import get_period_id

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
print(
    get_period_id(
        time.fromisoformat(request["time"]), type=request["type"], locale=request["locale"]
    )
)
