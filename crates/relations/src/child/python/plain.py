"""Turns plain values (numbers, texts and lists of them) into arguments, and results back.

Emitted tests hold a copy of this file.
"""

import dataclasses
import functools
import math
import numbers
import os
import sys
from collections.abc import Iterable, Mapping, Set
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any


class Unreadable(Exception):
    """A result that is not made of numbers and texts."""


@functools.cache
def module_in(file_name: str) -> Any:
    """Imports a file whose name is no identifier, or is also that of another module."""
    path = next(filter(os.path.isfile, (os.path.join(entry, file_name) for entry in sys.path)))
    module = ModuleType(os.path.splitext(file_name)[0].replace(".", "_").strip("_"))
    module.__file__ = path
    sys.modules.setdefault(module.__name__, module)
    SourceFileLoader(module.__name__, path).exec_module(module)
    return module


def as_argument(value: Any, element: type, *containers: type) -> Any:
    """A fresh copy of `value`, with one container for each level, the outermost first."""
    if isinstance(value, list) != bool(containers):
        raise TypeError("the argument has another rank")
    if containers:
        return containers[0]([as_argument(item, element, *containers[1:]) for item in value])
    return element(math.nan if value is None else value)


def as_plain(result: Any, changed: Any = None) -> Any:
    """`changed` stands for the result of a function that returns nothing."""
    room = 100_000

    def convert(value: Any, depth: int) -> Any:
        nonlocal room
        room -= 1 + (len(value) if isinstance(value, str) else 0)
        if room < 0 or depth > 32:
            raise OverflowError("the result is too large")
        if type(value) is float:
            return value
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, numbers.Number):
            return _plain_number(value)
        parts = _parts(value)
        if not isinstance(parts, Iterable) or isinstance(parts, str):
            return convert(parts, depth + 1)
        items = [convert(part, depth + 1) for part in parts]
        return sorted(items) if isinstance(value, Set) else items

    return convert(changed if result is None else result, 0)


def _plain_number(number: Any) -> Any:
    if isinstance(number, numbers.Integral) and -(2**63) <= int(number) < 2**63:
        return int(number)
    if isinstance(number, numbers.Complex) and not isinstance(number, numbers.Real):
        return [float(number.real), float(number.imag)]
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _parts(value: Any) -> Any:
    """The items of a container or an object, or the one number that it stands for."""
    kind = type(value)
    if isinstance(value, (list, tuple)):
        return value
    if isinstance(value, Mapping):
        return value.values()
    for name in ("tolist", "toarray", "to_numpy", "to_list"):
        if hasattr(kind, name):
            return getattr(value, name)()
    if isinstance(value, Iterable):
        return value
    if hasattr(kind, "__float__"):
        return float(value)
    slots = getattr(kind, "__slots__", ())
    fields = [getattr(value, name, None) for name in slots if not name.startswith("__")]
    fields += getattr(value, "__dict__", {}).values()
    rest = [field for field in fields if not isinstance(field, (int, str, type, type(None)))]
    if len(rest) == 1 and isinstance(rest[0], Iterable) and not callable(value):
        return _parts(rest[0])  # A vector or matrix: its data, beside sizes and names.
    numeric = fields and all(isinstance(field, numbers.Number) for field in fields)
    if numeric or dataclasses.is_dataclass(kind):
        return fields
    article = "an" if kind.__name__[0] in "AEIOUaeiou" else "a"
    raise Unreadable("it returns " + ("None" if value is None else f"{article} {kind.__name__}"))
