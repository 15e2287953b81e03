"""The names by which a program can reach the project's functions, classes and constants."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

Place = tuple[str, int, str]
CONSTRUCTORS = ("__init__", "__new__")
MOST_WRAPPERS = 6


class Name(NamedTuple):
    module: str
    path: str

    def is_private(self) -> bool:
        return any(map(is_private, f"{self.module}.{self.path}".split(".")))

    def cost(self) -> tuple[bool, int, int]:
        return self.is_private(), self.module.count("."), len(self.path)


class Member(NamedTuple):
    """A function, as its module or class holds it."""

    function: Any
    # As the recorder names it.
    qualified: str
    attribute: str
    # One of "function", "static", "class", "constructor", "method", "get" and "set".
    form: str
    # What the module holds, which may be a decorator's wrapper; or else the class.
    holder: object


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def place_of(code: CodeType) -> Place:
    """Traced code is not the object that a function shows."""
    return code.co_filename, code.co_firstlineno, code.co_name


class PublicNames:
    def __init__(self, qualifiers: dict[str, str]) -> None:
        # By the real path of each file of the project.
        self.qualifiers = qualifiers
        self.by_file: dict[str, str | None] = {}
        self.members: dict[Place, Member] = {}
        # By id. The object is kept, so that its id stays its own.
        self.names: dict[int, tuple[object, Name]] = {}
        self.exported: set[int] = set()
        self.modules_seen = 0
        self.indexed: set[str] = set()

    def qualifier(self, file: str) -> str | None:
        """None unless the file is the project's."""
        if file not in self.by_file:
            self.by_file[file] = self.qualifiers.get(os.path.realpath(file))
        return self.by_file[file]

    def owns(self, kind: type) -> bool:
        return self.qualifier_of(sys.modules.get(kind.__module__)) is not None

    def qualifier_of(self, module: object) -> str | None:
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        return self.qualifier(file) if isinstance(file, str) else None

    def classes_of(self, kind: type) -> list[str]:
        """Itself and its ancestors, as far as they are the project's."""
        modules = ((sys.modules.get(own.__module__), own) for own in kind.__mro__)
        found = ((self.qualifier_of(module), own) for module, own in modules)
        return [qualifier + own.__qualname__ for qualifier, own in found if qualifier is not None]

    def name_of(self, value: object) -> Name | None:
        return self.names.get(id(value), (None, None))[1]

    def refresh(self) -> None:
        if self.modules_seen == len(sys.modules):
            return
        self.modules_seen = len(sys.modules)
        for title, module in list(sys.modules.items()):
            if title in self.indexed or title == "__main__" or self.qualifier_of(module) is None:
                continue
            if getattr(module.__spec__, "_initializing", False):
                self.modules_seen = 0
                continue
            self.indexed.add(title)
            for attribute, value in list(vars(module).items()):
                if attribute.startswith("__") or not self.is_own(value):
                    continue
                listed = vars(module).get("__all__")
                if attribute in listed if isinstance(listed, (list, tuple)) else "." not in title:
                    self.exported.add(id(value))
                self.add(value, Name(title, attribute))

    def is_own(self, value: object) -> bool:
        """Not what a module has only imported from a library."""
        kind = type(value)
        if issubclass(kind, type):
            return self.owns(value)  # type: ignore[arg-type]
        return kind is object or self.owns(kind) or any(self.functions_in(value))

    def add(self, value: Any, name: Name) -> None:
        known = self.name_of(value)
        if known and known.cost() <= name.cost():
            return
        self.names[id(value)] = (value, name)
        if not issubclass(type(value), type):
            for function in self.functions_in(value):
                self.add_member(function, name.path, "function", value)
            return
        # A metaclass is called by a `class` statement, and by nobody who uses the project.
        for attribute, held in [] if issubclass(value, type) else list(vars(value).items()):
            is_constant = self.owns(type(held)) and not hasattr(type(held), "__get__")
            is_inner = type(held) is type and held.__qualname__.startswith(value.__qualname__ + ".")
            if is_constant or is_inner:
                self.add(held, Name(name.module, f"{name.path}.{attribute}"))
            for form, inner in forms_of(attribute, held):
                for function in self.functions_in(inner):
                    self.add_member(function, attribute, form, value)

    def add_member(self, function: FunctionType, attribute: str, form: str, holder: object) -> None:
        code = function.__code__
        # A decorator's wrapper serves many functions, and stands for none.
        if "<locals>" in function.__qualname__ or code.co_name != function.__name__:
            return
        qualified = f"{self.qualifier(code.co_filename)}{function.__qualname__}"
        member = Member(function, qualified, attribute, form, holder)
        if place_of(code) not in self.members or attribute == code.co_name:
            self.members[place_of(code)] = member

    def functions_in(self, value: Any, depth: int = 0) -> Iterator[FunctionType]:
        """The project's functions that it is, or wraps."""
        if depth > MOST_WRAPPERS or issubclass(type(value), (type, ModuleType)):
            return
        try:
            fields = object.__getattribute__(value, "__dict__")
        except AttributeError:
            return
        inner = [fields[name] for name in ("__wrapped__", "func", "fget") if name in fields]
        if type(value) is FunctionType:
            if self.qualifier(value.__code__.co_filename) is not None:
                yield value
            inner = inner or [held for held in closed_over(value) if type(held) is FunctionType]
        for wrapped in inner:
            yield from self.functions_in(wrapped, depth + 1)


def closed_over(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            continue


def forms_of(attribute: str, held: Any) -> list[tuple[str, object]]:
    kind = type(held)
    if attribute in CONSTRUCTORS:
        return [("constructor", getattr(held, "__func__", held))]
    if kind in (staticmethod, classmethod):
        return [("static" if kind is staticmethod else "class", held.__func__)]
    if issubclass(kind, property):
        return [("get", held.fget), ("set", held.fset)]
    return [("method" if callable(held) else "get", held)]
