"""Print the Hebrew date and the holiday, if any, of each civil date."""

import sys
from pathlib import Path

from pyluach import dates

place, *days = Path(sys.argv[1]).read_text(encoding="utf-8").split()
for day in days:
    date = dates.GregorianDate(*map(int, day.split("-"))).to_heb()
    print(day, date.day, date.month_name(), date.year, date.holiday(israel=place == "israel"))
