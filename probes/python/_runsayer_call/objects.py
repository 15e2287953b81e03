"""What state an object has, and whether its own text shows all of that."""

from __future__ import annotations

import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import cache
from typing import Any

POINTER_SIZE = tuple.__itemsize__
BOOKKEEPING = {
    *("__dict__", "__weakref__", "__orig_class__", "__pydantic_fields_set__", "__fields_set__"),
    *("_hash", "_cached_hash", "_attrs_cached_hash", "_sa_instance_state"),
}
# Their text is their whole value, and their fields may be caches.
TEXTUAL = {
    "builtins": {"bytes", "bytearray", "complex", "range", "ellipsis", "NotImplementedType"},
    "datetime": {"date", "datetime", "time", "timedelta", "timezone"},
    "decimal": {"Decimal"},
    "fractions": {"Fraction"},
    "ipaddress": {
        f"IPv{version}{kind}" for version in "46" for kind in ("Address", "Network", "Interface")
    },
    "pandas": {"Timestamp", "Timedelta", "NaTType", "NAType", "Period", "Interval"},
    "pathlib": {"PurePath"},
    "uuid": {"UUID"},
    "zoneinfo": {"ZoneInfo"},
}
TOKEN = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\w+(?:\.\w+)*"""
LITERAL = r"""['"]|-?(?:\d|(?:None|True|False|nan|inf)$)"""
DEEPEST_TEXT = 8


def package_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


@cache
def textual_base(kind: type) -> Any:
    bases = (base for base in kind.__mro__ if base.__name__ in TEXTUAL.get(package_of(base), ()))
    return next(bases, None)


@cache
def slots_of(kind: type) -> list[str]:
    def declared(base: type) -> Iterator[str]:
        names = vars(base).get("__slots__", ())
        for name in [names] if isinstance(names, str) else names:
            is_private = name.startswith("__") and not name.endswith("__")
            yield f"_{base.__name__.lstrip('_')}{name}" if is_private else name

    names = [name for base in kind.__mro__ for name in declared(base)]
    return [name for name in names if name not in ("__dict__", "__weakref__")]


def has_native_state(kind: type) -> bool:
    """Whether an instance is larger than its attributes need."""
    pointers = len(slots_of(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return kind.__itemsize__ > 0 or (
        kind.__basicsize__ > object.__basicsize__ + pointers * POINTER_SIZE
    )


def fields_of(value: object) -> dict[str, object]:
    """Its attributes, less those that only cache something."""
    kind: Any = type(value)
    attributes = vars(value) if kind.__dictoffset__ else {}
    fields = {} if attributes is value else {str(name): attributes[name] for name in attributes}
    base = textual_base(kind)
    if base is None:
        fields.update((name, getattr(value, name, None)) for name in slots_of(kind))

    def is_state(name: str, field: object) -> bool:
        is_cache = "cached_property" in type(getattr(kind, name, None)).__name__
        return not (is_cache or name in BOOKKEEPING or (name[:2] == "__" and field is None))

    return {name: field for name, field in fields.items() if is_state(name, field)}


@cache
def shares_fields_with_another(kind: type) -> bool:
    """Whether its fields alone could be those of another class, as with `Ok` and `Err`."""

    def parameters(other: Any) -> object:
        code = getattr(other.__init__, "__code__", None)
        return code and code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]

    neighbours = getattr(sys.modules.get(kind.__module__), "__dict__", {}).values()
    others = [other for other in neighbours if isinstance(other, type)]
    others = [other for other in others if other.__module__ == kind.__module__]
    if not parameters(kind):
        return False
    for base in kind.__mro__[:-1]:
        if package_of(base) not in ("abc", "typing"):
            others += [base, *type.__subclasses__(base)]
    # A decorator that adds slots leaves the first class of that name behind.
    others = [other for other in others if other.__name__ != kind.__name__]
    return any(parameters(other) == parameters(kind) for other in others)


def has_whole_repr(value: Any, depth: int = 0) -> bool:
    kind: Any = type(value)
    if value is None or kind in (bool, int, float, str) or isinstance(value, Enum):
        return True
    if depth > DEEPEST_TEXT:
        return False
    if textual_base(kind):
        return package_of(kind) in TEXTUAL
    if isinstance(value, type):
        return True
    if kind in (list, tuple, deque, dict):
        items = value.items() if kind is dict else value
        return all(has_whole_repr(item, depth + 1) for item in items)
    if has_native_state(kind) or kind.__repr__ is object.__repr__:
        return False
    return shows_all(repr(value), kind, fields_of(value), depth + 1)


def shows_all(text: str, kind: type, fields: Mapping[str, object], depth: int = 0) -> bool:
    """Whether the values in `text` are just those of the fields, in order.

    Then no two states have the same text, so it can stand for the object.
    """
    names = {kind.__name__, kind.__qualname__, *fields, *(name.lstrip("_") for name in fields)}
    shown, has_bare_word = [], False
    for field in fields.values():
        if not has_whole_repr(field, depth):
            return False
        spelling = repr(field)
        if spelling not in text:
            spelling = str(field)
            if isinstance(field, (str, Enum)) or not re.match(LITERAL, spelling):
                has_bare_word = True
                if spelling in names or not re.fullmatch(TOKEN, spelling):
                    return False
        has_bare_word |= not any(re.match(LITERAL, token) for token in re.findall(TOKEN, spelling))
        if spelling not in text:
            return False
        shown.append(spelling)

    def values(texts: Iterable[str]) -> list[str]:
        tokens = (token for part in texts for token in re.findall(TOKEN, part))
        if has_bare_word:
            return [token for token in tokens if token not in names]
        return [token for token in tokens if re.match(LITERAL, token)]

    return values([text]) == values(shown)
