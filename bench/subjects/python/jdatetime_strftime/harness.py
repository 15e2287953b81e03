"""Format a moment in the Jalali calendar."""

import json
import sys
from pathlib import Path

import jdatetime

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
print(jdatetime.datetime(*request["moment"]).strftime(request["format"]))
