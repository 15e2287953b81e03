"""A result's types as text, such as `dict[number, Decimal]`, since JSON has only a few.

Types whose values can be equal share a name. So do a program's own classes, which may be renamed.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import cache
from itertools import groupby

from _runsayer_call import arrays
from _runsayer_call.objects import package_of, textual_base

NAMES: list[tuple[type, str]] = [
    (type(None), "None"),
    (bool, "bool"),
    (Enum, "Enum"),
    (int, "number"),
    (float, "number"),
    (str, "str"),
    (dict, "dict"),
    (list, "list"),
    (tuple, "tuple"),
    (set, "set"),
    (frozenset, "set"),
    (Iterator, "iterator"),
]
SCALAR = "scalar"


@cache
def name_of(kind: type) -> str:
    if any((package_of(base), base.__name__) == ("numpy", "generic") for base in kind.__mro__):
        return SCALAR
    if base := textual_base(kind):
        return str(base.__name__)
    names = (name for base, name in NAMES if issubclass(kind, base))
    return next(names, "array" if arrays.reader_of(kind) else "object")


def with_parts(kind: type, parts: list[str]) -> str:
    name = name_of(kind)
    if not parts or name == "number":
        return name
    if name == SCALAR:  # NumPy's, which is equal to the Python value that it holds.
        return parts[0]
    runs = [(part, len(list(run))) for part, run in groupby(parts)]
    counted = (f"{count} {part}" if count > 1 < len(runs) else part for part, count in runs)
    return f"{name}[{', '.join(counted)}]"
