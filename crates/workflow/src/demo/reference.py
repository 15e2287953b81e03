"""The right pay for every timesheet in a folder, as JSON. It stands in for a person who checks."""

import json
import sys
from datetime import datetime, timedelta
from pathlib import Path

HOUR = timedelta(hours=1)


def paid_time(shift: str) -> timedelta:
    start, end = (datetime.strptime(clock, "%H:%M") for clock in shift.split("-"))
    worked = (end - start) % (24 * HOUR)
    return worked - HOUR / 2 if worked > 6 * HOUR else worked


def payslip(timesheet: str) -> str:
    shifts = dict(line.split() for line in timesheet.splitlines())
    paid = {day: paid_time(shift) for day, shift in shifts.items() if shift != "off"}
    total = sum(paid.values(), timedelta())
    at_higher_rate = max(total - 38 * HOUR, timedelta()) + paid.get("Sun", timedelta())
    cents = (total + at_higher_rate / 2) * 1850 // HOUR
    return f"pay: {cents / 100:.2f}\n"


if __name__ == "__main__":
    sheets = sorted(Path(sys.argv[1]).iterdir())
    print(json.dumps({sheet.name: payslip(sheet.read_text()) for sheet in sheets}))
