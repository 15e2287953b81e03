"""The probes of `rewriter/operations.py`. They gather an operation's operands, and pass those of a
data frame's on to `row_steps`."""

from __future__ import annotations

import marshal
import sys
from _functools import partial  # type: ignore[import-not-found]

from _runsayer import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LIBRARIES = ("pandas", "polars")
# After so many results that had nothing to do with frames, an operation is no longer watched.
MOST_MISSES = 50
# An operation that raises leaves its operands behind.
MOST_UNFINISHED = 64
PLAIN = frozenset({bool, int, float, str, list, tuple, dict})


class Operand:
    def __init__(self, keyword: str, line: int, text: str, literal: tuple[object, ...]) -> None:
        self.keyword, self.line, self.text, self.literal = keyword, line, text, literal


class Operation:
    """A call, subscript or operator in the source, or a statement that changes something."""

    def __init__(self, unit: int, description: tuple[Any, ...]) -> None:
        self.unit = unit
        self.code: str = description[0]
        self.function: int = description[1]
        self.form: str = description[2]
        self.name: str = description[3]
        self.line: int = description[4]
        self.text: str = description[5]
        # The comparison or assignment around it takes its value.
        self.is_observed: bool = description[6]
        self.operands = [Operand(*operand) for operand in description[7]]
        self.literals = [operand.literal[0] if operand.literal else None for operand in self.operands]
        # By the Python frame in which it is under way: its operands so far.
        self.unfinished: dict[int, list[Any]] = {}
        self.probes: list[Probe] = []
        self.misses = 0
        # How often it was given the same rows, by their keys.
        self.repeats: dict[object, int] = {}

    def miss(self) -> None:
        self.misses += 1
        if self.misses >= MOST_MISSES:
            self.retire()

    def retire(self) -> None:
        self.unfinished.clear()
        for probe in self.probes:
            probe.__class__ = IdleProbe


class Probe:
    def __init__(self, operation: Operation, index: int) -> None:
        self.operation, self.index = operation, index
        operation.probes.append(self)


class IdleProbe(Probe):
    # It gives its argument back without a Python frame.
    __getitem__ = staticmethod(partial(next, iter(())))


class OperandProbe(Probe):
    def __getitem__(self, value: object) -> object:
        operation, caller = self.operation, id(sys._getframe(1))
        if len(operation.unfinished) > MOST_UNFINISHED:
            operation.unfinished.clear()
        operands = operation.unfinished.setdefault(caller, operation.literals.copy())
        # Any other object must not live longer, or have more references, than without us.
        is_kept = is_of_library(value) or type(value) in PLAIN or is_of(value, ("numpy",), "float")
        operands[self.index] = value if is_kept else None
        if operation.form == "change" and self.index == 0 and is_of_library(value):
            operands[0] = safely("before_change", operation, value)
        return value


class ResultProbe(Probe):
    def __getitem__(self, value: object) -> object:
        operation = self.operation
        operands = operation.unfinished.pop(id(sys._getframe(1)), operation.literals)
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


class Changing:
    """A frame that a statement is about to change, and what it was like."""

    def __init__(self, frame: object, before: Any) -> None:
        self.frame, self.before = frame, before


def is_of(value: object, packages: tuple[str, ...], name: str = "") -> bool:
    kind = type(value)
    module = type.__dict__["__module__"].__get__(kind)
    return type(module) is str and module.startswith(packages) and kind.__name__.startswith(name)


def is_of_library(value: object) -> bool:
    return is_of(value, LIBRARIES) or is_of(value, ("geopandas",))


def safely(step: str, operation: Operation, *arguments: object) -> Any:
    """The job goes on whatever becomes of its values."""
    native.count_pause(1)
    try:
        from _runsayer import row_steps

        return getattr(row_steps, step)(operation, *arguments)
    except Exception:
        return None
    finally:
        native.count_pause(-1)


operations: dict[tuple[int, int, str], Operation] = {}


def new_probe(unit: int, placeholder: bytes) -> Probe:
    index, description = marshal.loads(placeholder)
    place = (unit, description[1], description[0])
    if place not in operations:
        operations[place] = Operation(unit, description)
    return (ResultProbe if index < 0 else OperandProbe)(operations[place], index)
