"""Stops the clock and seeds chance, and tells whether a call asked either."""

from __future__ import annotations

import ctypes
import datetime
import gc
import random
import time
from typing import Any

SEED = 0
FIRST_DRAW = random.Random(SEED).random()


class Determinism:
    """Install it before the project takes `time` or `now` for itself."""

    def __init__(self, moment: float) -> None:
        self.moment, self.has_read_clock, self.is_seeded = moment, False, False
        time.time, time.time_ns = self.seconds, lambda: int(self.seconds()) * 10**9

        def now(kind: Any, tz: object = None) -> object:
            return kind.fromtimestamp(self.seconds(), tz)

        def utcnow(kind: Any) -> object:
            return kind.fromtimestamp(self.seconds(), datetime.timezone.utc).replace(tzinfo=None)

        replace_methods(datetime.datetime, now=now, utcnow=utcnow)
        replace_methods(datetime.date, today=lambda kind: kind.fromtimestamp(self.seconds()))

    def seconds(self) -> float:
        self.has_read_clock = True
        return self.moment

    def begin(self) -> None:
        self.has_read_clock = False
        random.seed(SEED)

    def has_drawn(self) -> bool:
        return random.random() != FIRST_DRAW


def replace_methods(kind: type, **methods: Any) -> None:
    """A built-in type refuses `setattr`, and a subclass would show in results."""
    (fields,) = gc.get_referents(vars(kind))
    fields.update({name: classmethod(method) for name, method in methods.items()})
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
