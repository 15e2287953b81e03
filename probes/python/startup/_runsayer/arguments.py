"""A test's arguments as JSON, read without running any of the user's code. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import json
import math
from enum import Enum
from itertools import islice
from typing import Any

DEEPEST = 8
MOST_VALUES = 2000
LONGEST_TEXT = 4096
# The classes of these modules are written as they print themselves.
PRINTABLE = {"datetime", "decimal", "fractions", "ipaddress", "pathlib", "pathlib._local", "uuid"}


def as_json(arguments: dict[str, object]) -> str:
    return json.dumps(Reader().plain(arguments, 0), ensure_ascii=False)


class Reader:
    def __init__(self) -> None:
        self.room = MOST_VALUES

    def plain(self, value: Any, depth: int) -> object:
        kind = type(value)
        self.room -= 1
        if value is None or kind is bool or (kind is int and value.bit_length() < 4096):
            return value
        if kind is float:
            return value if math.isfinite(value) else str(value)
        if kind is str:
            return value[:LONGEST_TEXT]
        if kind in (bytes, bytearray):
            return value[:LONGEST_TEXT].decode("latin-1")
        if kind is complex or kind.__module__ in PRINTABLE:
            return str(value)
        if issubclass(kind, Enum):
            return fields_of(value).get("_name_")
        if depth < DEEPEST and self.room > 0:
            parts = self.parts(value, depth + 1)
            if parts is not None:
                return parts
        return f"<{kind.__name__}>"

    def parts(self, value: Any, depth: int) -> object:
        kind = type(value)
        for sequence in (list, tuple, set, frozenset):
            if issubclass(kind, sequence):
                firsts = islice(sequence.__iter__(value), self.room)
                items = [self.plain(item, depth) for item in firsts]
                return items if sequence in (list, tuple) else sorted(items, key=json.dumps)
        if kind.__module__ == "numpy" and hasattr(kind, "tolist"):
            return self.plain(value.tolist(), depth)
        if kind.__module__.startswith("hypothesis."):
            return None
        fields = value if issubclass(kind, dict) else fields_of(value) or None
        if fields is None:
            return None
        pairs = islice(dict.items(fields), self.room)
        return {self.key(key, depth): self.plain(item, depth) for key, item in pairs}

    def key(self, key: object, depth: int) -> str:
        plain = self.plain(key, depth)
        return plain if isinstance(plain, str) else json.dumps(plain)


def fields_of(value: object) -> dict[str, object]:
    try:
        fields = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return fields if type(fields) is dict else {}
