"""Writes what frames held to the files that `crates/record/src/rows/frame_log.rs` describes."""

from __future__ import annotations

import _thread
import datetime
import decimal
import json
import os
from typing import Any

KEY = os.environ.get("RUNSAYER_ROW_KEY", "")
FOLDER = os.environ.get("RUNSAYER_FRAMES", "")
MOST_BYTES = 4 << 30
EPOCH = datetime.datetime(1970, 1, 1)
SCALARS = frozenset({str, int, float, bool, type(None)})

Column = dict[str, Any]


class FrameLog:
    """One process's files. It keeps none open, since the job may fork or count them."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self.stem = os.path.join(FOLDER, str(self.process))
        self.lock = _thread.allocate_lock()
        # By their length and hash: where bytes were written.
        self.places: dict[tuple[int, int], int] = {}
        self.size = 0
        # Columns that are costly to encode, each with what keeps its fingerprint valid.
        self.recent: dict[object, tuple[object, Column]] = {}

    def column(self, form: str, data: bytes, **more: object) -> Column:
        fingerprint = (len(data), hash(data))
        with self.lock:
            if fingerprint not in self.places:
                if self.size + len(data) > MOST_BYTES:
                    self.append({"skipped": f"the columns came to more than {MOST_BYTES >> 30} GB"})
                    raise OverflowError
                with open(self.stem + ".columns", "ab") as file:
                    self.places[fingerprint] = file.tell()
                    file.write(data)
                self.size += len(data)
        return {"form": form, "start": self.places[fingerprint], "length": len(data), **more}

    def remember(self, fingerprint: object, pinned: object, column: Column) -> Column:
        self.recent.pop(fingerprint, None)
        self.recent[fingerprint] = pinned, column
        if len(self.recent) > 12:
            del self.recent[next(iter(self.recent))]
        return column

    def append(self, entry: dict[str, object]) -> None:
        with open(self.stem + ".jsonl", "ab") as file:
            file.write(json.dumps(entry).encode() + b"\n")


logs: dict[int, FrameLog] = {}


def log() -> FrameLog:
    return logs.get(os.getpid()) or logs.setdefault(os.getpid(), FrameLog())


def constant(value: object) -> Column:
    return {"form": "constant", "labels": [json.dumps(plain(value))]}


def lines(values: list[Any]) -> bytes:
    """One for each value. They are what `plain` gives."""
    if SCALARS.issuperset(map(type, values)):
        return json.dumps(values, separators=("\n", ":"))[1:-1].encode()
    return "\n".join(map(json.dumps, values)).encode()


def plain(value: Any) -> object:
    """A JSON scalar, or a kind and its content. It runs none of the job's own code."""
    kind = type(value)
    if kind in SCALARS:
        return value
    package = kind.__module__.partition(".")[0]
    if package not in ("datetime", "decimal", "numpy", "pandas"):
        return ["object", kind.__name__]
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, decimal.Decimal):
        return ["decimal", str(value)]
    if isinstance(value, datetime.datetime):
        return ["datetime", (value.replace(tzinfo=None) - EPOCH).total_seconds()]
    if isinstance(value, datetime.date):
        return ["date", (value - EPOCH.date()).total_seconds()]
    if isinstance(value, datetime.timedelta):
        return ["duration", value.total_seconds()]
    if package == "numpy" and getattr(value, "shape", None) == ():
        return plain(value.item())
    return str(value) if kind.__name__ in ("Interval", "Period") else ["object", kind.__name__]


def in_utc(key: Any) -> object:
    """A key is a moment, whatever its zone. A zone of the job's own is not asked."""
    if type(key).__module__.partition(".")[0] not in ("datetime", "pandas"):
        return key
    maker = type(getattr(key, "tzinfo", None)).__module__.partition(".")[0]
    if isinstance(key, datetime.datetime) and maker in ("datetime", "zoneinfo", "pytz", "dateutil"):
        return key.astimezone(datetime.timezone.utc)
    return key


def key_among(names: list[Any]) -> Any:
    """The name that is the key's, if need be in another letter case; or None."""
    texts = [name for name in names if type(name) is str]
    alike = (name for name in texts if name.strip().lower() == KEY.lower())
    return KEY if KEY in texts else next(alike, None)
