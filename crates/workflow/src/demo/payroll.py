"""Prints the pay for one week's timesheet, whose lines read like `Mon 09:00-17:30`."""

import sys
from pathlib import Path

CENTS_PER_HOUR = 1850
FULL_WEEK = 38 * 60
LONG_SHIFT = 6 * 60
BREAK = 30


def minute_of_day(clock: str) -> int:
    hours, minutes = clock.split(":")
    return int(hours) * 60 + int(minutes)


def paid_minutes(shift: str) -> int:
    start, end = shift.split("-")
    worked = minute_of_day(end) - minute_of_day(start)
    if worked > LONG_SHIFT:
        worked -= BREAK
    return max(worked, 0)


def weekly_pay(timesheet: str) -> int:
    total = 0
    sunday = 0
    for line in timesheet.splitlines():
        day, shift = line.split()
        if shift == "off":
            continue
        paid = paid_minutes(shift)
        total += paid
        if day == "Sun":
            sunday += paid
    overtime = max(total - FULL_WEEK, 0)
    # Overtime and Sundays each earn half as much again.
    return (2 * total + overtime + sunday) * CENTS_PER_HOUR // 120


if __name__ == "__main__":
    cents = weekly_pay(Path(sys.argv[1]).read_text())
    print(f"pay: {cents // 100}.{cents % 100:02}")
