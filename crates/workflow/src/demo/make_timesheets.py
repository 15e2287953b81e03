"""Fills a folder with random timesheets, the same ones every time."""

import random
import sys
from pathlib import Path

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def clock(quarters: int) -> str:
    return f"{quarters // 4 % 24:02}:{quarters % 4 * 15:02}"


def shift(rng: random.Random) -> str:
    if rng.random() < 0.3:
        return "off"
    start = rng.randint(17 * 4, 22 * 4) if rng.random() < 0.06 else rng.randint(6 * 4, 13 * 4)
    return f"{clock(start)}-{clock(start + rng.randint(3 * 4, 10 * 4))}"


def main(folder: Path, count: int) -> None:
    rng = random.Random(0)
    folder.mkdir()
    for number in range(1, count + 1):
        timesheet = "".join(f"{day} {shift(rng)}\n" for day in DAYS)
        (folder / f"week-{number:03}").write_text(timesheet)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
