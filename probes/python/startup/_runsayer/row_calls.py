"""Keeps count of the calls that are made for single rows, and tells whose row `apply` is at."""

from __future__ import annotations

import os

from _runsayer.row_operations import Operation, is_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_CALLS = int(os.environ.get("RUNSAYER_MOST_PARTS", 0))
NO_KEY = object()


class Applying:
    """`apply` or `map` is giving a function these values, or rows with these labels, in order."""

    def __init__(self, expected: list[Any], keys: list[Any], gives_rows: bool) -> None:
        self.expected, self.keys, self.gives_rows, self.done = expected, keys, gives_rows, 0

    def key_of(self, value: Any) -> object:
        if self.gives_rows:
            value = value.name if is_of(value, ("pandas.",), "Series") else NO_KEY
        # Missing values may have been passed over.
        for at in range(self.done, len(self.expected)):
            expected = self.expected[at]
            if value is expected or (type(value) is type(expected) and is_alike(value, expected)):
                self.done = at + 1
                return self.keys[at]
            if expected is not None and not (type(expected) is float and expected != expected):
                break
        return NO_KEY


def is_alike(value: Any, other: Any) -> bool:
    is_plain = type(value) in (bool, int, float, str) or is_of(value, ("pandas._libs.tslibs.",))
    return is_plain and bool(value == other or (value != value and other != other))


class RowCalls:
    def __init__(self) -> None:
        self.begun = 0
        self.keys: dict[int, object] = {}
        self.applying: Applying | None = None
        self.scopes: list[Operation] = []
        self.has_given_up = False

    def expect(self, count: int) -> bool:
        """Rows must not differ in whether they were followed, so it is all or none."""
        if self.begun + count > MOST_CALLS and not self.has_given_up:
            self.has_given_up = True
            from _runsayer.row_log import log

            reason = f"a loop or a function went through more than {MOST_CALLS:,} rows"
            log().append({"unfollowed": reason})
        return not self.has_given_up


CALLS = RowCalls()
