"""The probes of `rewriter/operations.py`. They gather an operation's operands, and pass those of a
data frame's on to `row_steps`."""

from __future__ import annotations

import marshal
import sys

from _runsayer import native
from _runsayer.row_operations import Changing, Operation, Probe, is_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LIBRARIES = ("pandas.", "polars.", "geopandas.")
APPLYING = ("apply", "map")
# An operation that raises leaves its operands behind.
MOST_UNFINISHED = 64
PLAIN = frozenset({bool, int, float, str, list, tuple, dict})


class OperandProbe(Probe):
    def __getitem__(self, value: object) -> object:
        operation, caller = self.operation, id(sys._getframe(1))
        if len(operation.unfinished) > MOST_UNFINISHED:
            operation.unfinished.clear()
        operands = operation.unfinished.setdefault(caller, operation.literals.copy())
        # Any other object must not live longer, or have more references, than without us.
        is_kept = is_of_library(value) or type(value) in PLAIN or is_of(value, ("numpy.",), "float")
        operands[self.index] = value if is_kept else None
        if operation.form == "change" and self.index == 0 and is_of_library(value):
            operands[0] = safely("before_change", operation, value)
        elif operation.name in APPLYING and self.index == 1 and type(value) is type(safely):
            safely("before_apply", operation, operands[0])
        return value


class ResultProbe(Probe):
    def __getitem__(self, value: object) -> object:
        operation = self.operation
        operands = operation.unfinished.pop(id(sys._getframe(1)), operation.literals)
        if operation.name in APPLYING and operands and is_of_library(operands[0]):
            safely("after_apply", operation)
        if operation.form == "change":
            is_seen = type(operands[0]) is Changing
            is_seen = is_seen and safely("observe_change", operation, operands)
        else:
            is_seen = is_of_library(value) and safely("observe", operation, operands, value)
        if is_seen:
            operation.misses = 0
        else:
            operation.miss()
        return value


def is_of_library(value: object) -> bool:
    return is_of(value, LIBRARIES)


def safely(step: str, *arguments: object) -> Any:
    """The job goes on whatever becomes of its values."""
    native.count_pause(1)
    try:
        from _runsayer import row_steps

        return getattr(row_steps, step)(*arguments)
    except Exception:
        return None
    finally:
        native.count_pause(-1)


operations: dict[tuple[int, int, str], Operation] = {}


def parsed(unit: int, placeholder: bytes) -> tuple[Operation, int]:
    """The operation, and the number of the probe's operand. For its result, that is negative."""
    index, description = marshal.loads(placeholder)
    place = (unit, description[1], description[0])
    if place not in operations:
        operations[place] = Operation(unit, description)
    return operations[place], index


def new_probe(operation: Operation, index: int) -> Probe:
    return (ResultProbe if index < 0 else OperandProbe)(operation, index)
