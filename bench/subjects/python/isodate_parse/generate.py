"""Draw dates and times, some of them mistyped,."""

import random
from datetime import datetime, timedelta

DATES = "%Y-%m-%d %Y-%m-%d %Y-%m-%d %Y%m%d %G-W%V-%u %GW%V%u %Y-%j".split()
PERIODS = ["%Y-%m", "%G-W%V", "%Y"]
TIMES = "%H:%M:%S %H:%M:%S %H:%M %H%M%S %H%M %H".split()
ZONES = ["", "", "", "Z", "Z", "+01:00", "-05:00", "+0530", "-08", "+00:00"]
ODD_ZONES = [" UTC", " +01:00", "z", " PM", "+1", "+01:00[Europe/Paris]", "EST"]


def date(rng: random.Random, moment: datetime, formats: list[str]) -> str:
    if rng.random() < 0.1:
        return rng.choice(
            [
                f"{moment.year}-{moment.month}-{moment.day}",
                f"{moment:%Y/%m/%d}",
                f"{moment:%Y-%d-%m}",
                f"{moment:%b %d, %Y}",
                f"{moment:%Y-%m}-31",
                f"{moment:%Y-%m-%d %H:%M}",
                "unknown",
            ]
        )
    return moment.strftime(rng.choice(formats))


def time(rng: random.Random, moment: datetime) -> str:
    """Fractions stay within microseconds, because the releases round finer ones differently."""
    layout = rng.choice(TIMES)
    text = moment.strftime(layout)
    if layout.endswith("%S") and rng.random() < 0.3:
        text += rng.choice("...,") + f"{rng.randrange(10**6):06d}"[: rng.choice([1, 3, 3, 6])]
    if rng.random() < 0.06:
        text = rng.choice([f"{moment.hour}:{moment:%M}", f"25:{moment:%M}", f"{moment:%Hh%M}"])
    return text + rng.choice(ODD_ZONES if rng.random() < 0.05 else ZONES)


def make(rng: random.Random) -> str:
    lines = []
    for _ in range(rng.randint(1, 5)):
        moment = datetime(1995, 1, 1) + timedelta(seconds=rng.randrange(10**9))
        kind = rng.choice(["date", "time", "datetime", "datetime"])
        if kind == "date":
            text = date(rng, moment, DATES + PERIODS)
        elif kind == "time":
            text = time(rng, moment)
        else:
            text = date(rng, moment, DATES) + rng.choices("T ", [15, 1])[0] + time(rng, moment)
        lines.append(f"{kind} {text}")
    return "\n".join(lines)
