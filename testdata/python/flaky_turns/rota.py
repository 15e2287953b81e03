"""Its state is in a file, so it takes turns from one process to the next."""

from pathlib import Path


def next_shift(team):
    counter = Path("turns")
    turn = len(counter.read_text()) % 3 if counter.exists() else 0
    with counter.open("a") as file:
        file.write("x")
    member = team[turn]
    return member.upper()


def clamp(value, limit):
    if value > limit:
        return limit + 1
    return value
