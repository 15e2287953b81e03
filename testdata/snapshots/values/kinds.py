"""Calls with every kind of value, and every way to end."""

import datetime
import decimal
import enum
import os
import signal


class Colour(enum.Enum):
    RED = 1


class Point:
    def __init__(self, x, y):
        self.x, self.y = x, y


def keep(value):
    return value


def refuse(value):
    raise ValueError(value)


def values():
    for value in (
        None, True, -7, 10**30, 2.0, 1e100, float("nan"), decimal.Decimal("1.10"),
        decimal.Decimal("Infinity"), "é\x1b\u202e\"", "long " * 80, b"\x00ab", Colour.RED,
        datetime.date(2020, 2, 29), datetime.time(1, 2, 3), datetime.datetime(2020, 2, 29, 12),
        datetime.timedelta(seconds=90), [1, [2]], list(range(50)), {3}, {"a": 1}, Point(1, 2),
    ):
        keep(value)
    try:
        refuse("no")
    except ValueError:
        print("refused")


def act(how, password=None):
    if how == "values":
        values()
    elif how == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    elif how == "exits":
        os.write(2, b"giving up\n")
        os._exit(4)
    return {"how": how, "sizes": [1, 2.5]}
