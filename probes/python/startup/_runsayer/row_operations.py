"""The operations that `rewriter/operations.py` describes, and how their probes fall idle."""

from __future__ import annotations

from _functools import partial  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# After so many results that had nothing to do with frames, an operation is no longer watched.
MOST_MISSES = 50
# It passes by any metaclass of the job's.
MODULE_OF = vars(type)["__module__"].__get__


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
        self.literals = [
            operand.literal[0] if operand.literal else None for operand in self.operands
        ]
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

    def wake(self) -> None:
        self.misses = 0
        for probe in self.probes:
            probe.__class__ = probe.own_class


class Probe:
    def __init__(self, operation: Operation, index: int) -> None:
        self.operation, self.index, self.own_class = operation, index, type(self)
        operation.probes.append(self)


class IdleProbe(Probe):
    # It gives its argument back without a Python frame.
    __getitem__ = staticmethod(partial(next, iter(())))


class Changing:
    """A frame that a statement is about to change, and what it was like."""

    def __init__(self, frame: object, before: Any) -> None:
        self.frame, self.before = frame, before


def is_of(value: object, packages: tuple[str, ...], name: str = "") -> bool:
    """Whether its class is from one of these, which end in a dot, and has a name that starts so."""
    kind = type(value)
    try:
        module = MODULE_OF(kind) + "."
    except (AttributeError, TypeError):
        return False
    return bool(module.startswith(packages)) and kind.__name__.startswith(name)
