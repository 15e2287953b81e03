"""What a caller can see of a value, as pairs of an expression and the literal that it equals.

Private fields are left out, since a refactoring may change them at will.
"""

from __future__ import annotations

import enum
import functools
import hashlib
import itertools
import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

MOST_ITEMS = 40
MOST_OBSERVATIONS = 150
DEEPEST_OBJECT = 2
DEEPEST_LITERAL = 20
LONGEST_LITERAL = 4000
ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{6,}|\b[0-9]{14,15}\b(?=[>)])")
FIELD = re.compile(r"\.\w+$")
BUILT_IN = (bool, int, float, str, bytes, list, tuple, dict, set, frozenset)
SCALARS = (type(None), bool, int, str, bytes)


class NoLiteral(Exception):
    pass


def literal(value: Any, depth: int = 0) -> str:
    """Sets and maps are sorted, as their order does not count for `==`."""
    kind = type(value)
    if kind in SCALARS or (kind is float and math.isfinite(value)):
        return repr(value)
    if depth > DEEPEST_LITERAL or kind not in BUILT_IN or kind is float:
        raise NoLiteral
    if kind is dict:
        pairs = (
            f"{literal(key, depth + 1)}: {literal(own, depth + 1)}" for key, own in value.items()
        )
        return "{" + ", ".join(sorted(pairs)) + "}"
    items = [literal(item, depth + 1) for item in value]
    if kind is list:
        return f"[{', '.join(items)}]"
    if kind is tuple:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    return "{" + ", ".join(sorted(items)) + "}" if items else "set()"


def without_addresses(text: str) -> str:
    return ADDRESS.sub("0x", text)


def type_name(kind: type) -> str:
    """One name for what differs only in how it is made."""
    if issubclass(kind, Iterator):
        return "Iterator"
    if kind.__module__ == "collections" and issubclass(kind, dict):
        return "dict"
    return next(own.__name__ for own in kind.__mro__ if not own.__name__.startswith("_"))


def fields_of(kind: type) -> list[str]:
    def is_field(held: object) -> bool:
        return (
            hasattr(type(held), "__get__") and not callable(held) and not hasattr(held, "__func__")
        )

    members = (pair for own in kind.__mro__ for pair in vars(own).items())
    return sorted({name for name, held in members if name[0] != "_" and is_field(held)})


computed_fields: Callable[[Any], list[str]] = functools.cache(fields_of)


def defines(kind: type, name: str) -> bool:
    """Whether it is written in Python, and not inherited from a built-in type."""
    return isinstance(getattr(kind, name, None), FunctionType)


class Observer:
    def __init__(self, is_own: Callable[[type], bool]) -> None:
        self.is_own = is_own
        self.seen: dict[str, str] = {}
        # Breadth first, so that a limit cuts off what is furthest away.
        self.waiting: deque[tuple[str, object, int]] = deque()
        self.visited: dict[int, object] = {}

    def observe(self, values: dict[str, object]) -> dict[str, str]:
        self.waiting.extend((path, value, 0) for path, value in values.items())
        while self.waiting and len(self.seen) < MOST_OBSERVATIONS:
            self.look_at(*self.waiting.popleft())
        return self.seen

    def note(self, path: str, text: str) -> None:
        if len(text) > LONGEST_LITERAL:
            digest = hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()
            text = f"{text[:LONGEST_LITERAL]}…{digest}"
        self.seen[path] = (
            text if "0x" not in text or " at 0x" not in text else without_addresses(text)
        )

    def attempt(self, path: str, compute: Callable[[], object], depth: int) -> None:
        try:
            self.waiting.append((path, compute(), depth))
        except (MemoryError, RecursionError):
            raise
        except Exception as error:
            self.note(path, f"raises {type_name(type(error))}")

    def look_at(self, path: str, value: Any, depth: int) -> None:
        kind = type(value)
        # Whether a field keeps its items in a list or a tuple is seldom meant to matter.
        if kind in (list, tuple) and FIELD.search(path):
            path, value, kind = f"list({path})", list(value), list
        try:
            self.note(path, literal(value))
            return
        except (NoLiteral, ValueError):
            self.note(path, f"<{'function' if is_code(value) else type_name(kind)}>")
        if id(value) in self.visited or is_code(value) or kind is object:
            return
        self.visited[id(value)] = value
        if isinstance(value, Iterator):
            items = f"list(itertools.islice({path}, {MOST_ITEMS}))"
            self.attempt(items, lambda: list(itertools.islice(value, MOST_ITEMS)), depth)
        elif isinstance(value, enum.Enum):
            self.note(f"{path}.name", repr(value.name))
        elif self.is_own(kind):
            self.look_at_object(path, value, depth)
        elif isinstance(value, (Mapping, Sequence, Set)) and kind not in (range, bytearray):
            self.look_at_items(path, value, depth)
        elif hasattr(kind, "getvalue"):
            self.attempt(f"{path}.getvalue()", value.getvalue, depth)
        elif any("__repr__" in vars(own) for own in kind.__mro__[:-1]) and not callable(value):
            self.attempt(f"repr({path})", lambda: repr(value), depth)

    def look_at_items(self, path: str, value: Any, depth: int) -> None:
        base = next((own for own in (str, bytes) if isinstance(value, own)), None)
        if base:
            return self.attempt(f"{base.__name__}({path})", lambda: base(value), depth)
        self.attempt(f"len({path})", lambda: len(value), depth)
        if isinstance(value, Set):
            self.attempt(f"sorted(map(repr, {path}))", lambda: sorted(map(repr, value)), depth)
        elif isinstance(value, Mapping):
            self.attempt(f"sorted(map(repr, {path}))", lambda: sorted(map(repr, value)), depth)
            for key in list(itertools.islice(value, MOST_ITEMS)):
                if type(key) in SCALARS:
                    self.attempt(
                        f"{path}[{key!r}]", functools.partial(value.__getitem__, key), depth
                    )
        else:
            for at, item in enumerate(itertools.islice(value, MOST_ITEMS)):
                self.waiting.append((f"{path}[{at}]", item, depth))
        return None

    def look_at_object(self, path: str, value: Any, depth: int) -> None:
        kind = type(value)
        for name, function in (("__str__", str), ("__repr__", repr)):
            # A generated `repr` lists private fields too.
            if defines(kind, name) and "<" not in getattr(kind, name).__code__.co_filename:
                text = functools.partial(as_text, function, value)
                self.attempt(f"{function.__name__}({path})", text, depth)
        for base in (int, float):
            if isinstance(value, base):
                self.attempt(f"{base.__name__}({path})", functools.partial(base, value), depth)
        if isinstance(value, (Mapping, Sequence, Set)):
            try:
                self.look_at_items(path, value, depth + 1)
            except Exception as error:
                self.note(f"list({path})", f"raises {type_name(type(error))}")
        if depth < DEEPEST_OBJECT:
            # How far a stored iterator has been read is the object's own affair.
            stored = [
                name
                for name, held in getattr(value, "__dict__", {}).items()
                if str(name)[:1].isalpha() and not isinstance(held, Iterator)
            ]
            for name in sorted({*stored, *computed_fields(kind)}):
                self.attempt(f"{path}.{name}", functools.partial(getattr, value, name), depth + 1)


def as_text(function: Callable[[object], str], value: object) -> str:
    return without_addresses(function(value))


def is_code(value: object) -> bool:
    kinds = (type, ModuleType, functools.partial, BuiltinFunctionType)
    return isinstance(value, kinds) or hasattr(value, "__code__")
