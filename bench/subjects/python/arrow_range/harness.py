"""List the moments of a calendar range."""

import json
import sys
from pathlib import Path

import arrow

request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
start = arrow.get(request["start"])
end = arrow.get(request["end"]) if "end" in request else None
for moment in arrow.Arrow.range(request["frame"], start, end, limit=request.get("limit")):
    print(moment.isoformat())
