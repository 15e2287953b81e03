"""Makes a call of each turn of a loop, and of each function call, that is about one row.

Such a call's input is a serial number and the row's key. The recorder adds its trace to the row's.
"""

from __future__ import annotations

import os
import sys

from _runsayer import native, row_probes
from _runsayer.row_calls import CALLS, NO_KEY
from _runsayer.row_operations import Operation, Probe, is_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEY = os.environ.get("RUNSAYER_ROW_KEY", "")
# A longer series is a column.
MOST_COLUMNS = 1000


def key_in(value: Any) -> object:
    """Of a dict, a named tuple, a plain object or a pandas row. It runs none of the job's code."""
    kind = type(value)
    if issubclass(kind, dict):
        return dict.get(value, KEY, NO_KEY)
    if issubclass(kind, tuple):
        fields = next(
            (vars(base)["_fields"] for base in kind.__mro__ if "_fields" in vars(base)), ()
        )
        return tuple.__getitem__(value, fields.index(KEY)) if KEY in fields else NO_KEY
    if is_of(value, ("pandas.",), "Series"):
        labels = value.index.tolist() if len(value) <= MOST_COLUMNS else ()
        return value._values[labels.index(KEY)] if KEY in labels else NO_KEY
    fields = vars(kind).get("__dict__")
    if type(fields).__name__ == "getset_descriptor":
        return dict.get(fields.__get__(value), KEY, NO_KEY)
    return NO_KEY


def key_among(scope: Operation, values: tuple[object, ...], is_outermost: bool) -> object:
    if CALLS.applying and is_outermost and scope.name == "function":
        for value in values:
            if (key := CALLS.applying.key_of(value)) is not NO_KEY:
                return key
    for name, value in zip(scope.literals, values):
        key = value if name == KEY else key_in(value)
        if type(key) in (int, str, float) or is_of(key, ("numpy.", "datetime.", "pandas._libs.")):
            return key
    return NO_KEY


class BeginProbe(Probe):
    def __getitem__(self, values: tuple[object, ...]) -> object:
        scope, caller = self.operation, id(sys._getframe(1))
        # An exception has left an expression without its end.
        if caller in scope.unfinished:
            end(*scope.unfinished.pop(caller))
        outer = native.current_call()
        try:
            key = NO_KEY if CALLS.has_given_up else key_among(scope, values, not outer)
        except Exception:
            key = NO_KEY
        if key is NO_KEY:
            if not scope.unfinished and not (outer and CALLS.applying):
                scope.miss()
            return values
        scope.misses = 0
        line = row_probes.safely("line_of", key)
        if line and (not outer or CALLS.keys.get(outer) != line) and CALLS.expect(1):
            CALLS.begun += 1
            native.enter_call(0)
            call = native.begin_call(b"%d %b" % (CALLS.begun, line))
            CALLS.keys[call] = line
            scope.unfinished[caller] = [call, outer]
        return values


class EndProbe(Probe):
    def __getitem__(self, values: tuple[object, ...]) -> object:
        if opened := self.operation.unfinished.pop(id(sys._getframe(1)), None):
            end(*opened)
        return values


def end(call: int, outer: int) -> None:
    CALLS.keys.pop(call, None)
    if call:
        native.end_call(call, native.RETURNED, b"null", b"")
    native.enter_call(outer)


def new_probe(unit: int, placeholder: bytes) -> Probe:
    """For any placeholder of `rewriter/operations.py`."""
    scope, index = row_probes.parsed(unit, placeholder)
    if scope.form != "scope":
        return row_probes.new_probe(scope, index)
    if not scope.probes:
        CALLS.scopes.append(scope)
    return (EndProbe if index < 0 else BeginProbe)(scope, index)
