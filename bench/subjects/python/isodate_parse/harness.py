"""Parse each line's ISO 8601 value as the kind that the line names."""

import sys
from pathlib import Path

from isodate import parse_date, parse_datetime, parse_time

PARSERS = {"date": parse_date, "time": parse_time, "datetime": parse_datetime}

for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    kind, text = line.split(" ", 1)
    try:
        print(kind, PARSERS[kind](text).isoformat())
    except ValueError:
        print(kind, "invalid")
