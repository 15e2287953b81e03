"""Convert each Gregorian date to the Jalali calendar."""

import sys
from datetime import date
from pathlib import Path

from persiantools.jdatetime import JalaliDate

for day in Path(sys.argv[1]).read_text(encoding="utf-8").split():
    print(day, JalaliDate.to_jalali(date.fromisoformat(day)).isoformat())
