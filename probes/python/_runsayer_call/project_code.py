"""Finds the project's modules, classes and functions by the names that a recording has for them."""

from __future__ import annotations

import ast
import builtins
import importlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from types import ModuleType
from typing import Any

from _runsayer_call import scripts

NO_SOURCES = {"__pycache__", "node_modules", "site-packages", "dist-packages", "build"}


class ProjectCode:
    def __init__(self, sources: list[str]) -> None:
        self.sources = sources
        self.home = ModuleType("")
        # By name, and the names of the fields that were wanted.
        self.classes: dict[tuple[str, ...], type] = {}

    def load_function(self, module: str, name: str) -> ModuleType:
        """`module` is the file's path below a source, which may not be how it is imported."""
        below = module.replace(".", "/")
        roots = [*map(import_root, self.sources), os.getcwd()]
        files = (f"{root}/{below}{ending}" for root in roots for ending in ("/__init__.py", ".py"))
        path = next(filter(os.path.isfile, files), None)
        self.home = load(path, name, False) if path else importlib.import_module(module)
        return self.home

    def class_named(self, name: str, standard: str | None, fields: Iterable[str]) -> Any:
        """`standard` says where a library has a type of that name."""
        key = (name, *fields)
        if key not in self.classes:
            self.classes[key] = next(self.candidates(name, standard, set(key[1:])))
        return self.classes[key]

    def candidates(self, name: str, standard: str | None, fields: set[str]) -> Iterator[type]:
        """The likeliest first."""
        known = attribute(self.home, name)
        if isinstance(known, type) and known.__qualname__ == name:
            yield known
        loaded = sorted(loaded_classes(name), key=lambda kind: -len(fields & field_names(kind)))
        yield from (kind for kind in loaded if self.has(sys.modules.get(kind.__module__)))
        if standard:
            library, _, own_name = standard.partition(".")
            yield getattr(importlib.import_module(library), own_name or name)
        # A function need not import the classes of its arguments.
        for module in self.modules_that_define("class", name):
            yield from filter(None, [attribute(module, name)])
        packages = {getattr(own, "__name__", None) for own in vars(self.home).values()}
        yield from sorted(loaded, key=lambda kind: kind.__module__.split(".")[0] not in packages)

    def function_named(self, name: str) -> Any:
        own = [module for module in list(sys.modules.values()) if self.has(module)]
        places = [[self.home], own, [builtins], self.modules_that_define("def", name)]
        found = (attribute(module, name) for modules in places for module in modules)
        return next(function for function in found if getattr(function, "__qualname__", 0) == name)

    def has(self, module: ModuleType | None) -> bool:
        path = getattr(module, "__dict__", {}).get("__file__") or ""
        is_below = any(path.startswith(source) for source in self.sources)
        return is_below and NO_SOURCES.isdisjoint(path.split("/")[:-1])

    def modules_that_define(self, keyword: str, name: str) -> Iterator[ModuleType]:
        top = name.partition(".")[0]
        definition = re.compile(rf"^(?:{keyword} {top}\b|{top} = )".encode(), re.MULTILINE)
        for path in self.files():
            with suppress(Exception), open(path, "rb") as file:
                if definition.search(file.read()):
                    yield load(path, name, True)

    def files(self) -> Iterator[str]:
        for source in dict.fromkeys([*self.sources, os.getcwd()]):
            yield from [source] if os.path.isfile(source) else []
            for folder, below, names in os.walk(source):
                is_environment = "pyvenv.cfg" in names
                kept = (own for own in below if own[0] != "." and own not in NO_SOURCES)
                below[:] = [] if is_environment else sorted(kept)
                yield from (f"{folder}/{own}" for own in sorted(names) if own.endswith(".py"))


def import_root(path: str) -> str:
    """The nearest folder at or above the path that is no package."""
    while os.path.isfile(path) or os.path.isfile(f"{path}/__init__.py"):
        path = os.path.dirname(path)
    return path


def load(path: str, name: str, is_doubtful: bool) -> ModuleType:
    """Imports a module. Of a script, only what `name` needs is run.

    Where `is_doubtful`, every file outside a package counts as a script.
    """
    root = import_root(path)
    dotted = path[len(root) + 1 : -len(".py")].removesuffix("/__init__").replace("/", ".")
    if dotted in sys.modules and vars(sys.modules[dotted]).get("__file__") == path:
        return sys.modules[dotted]
    if root not in sys.path or not is_doubtful:
        sys.path.insert(len(sys.path) if is_doubtful else 0, root)
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    top, is_in_package = name.partition(".")[0], os.path.dirname(path) != root
    is_script = not is_in_package and (is_doubtful or scripts.has_main_block(tree))
    if (
        is_script
        or path.endswith("/__main__.py")
        or scripts.does_work_with(tree, top, is_in_package)
    ):
        return scripts.load_definitions(tree, top, path, dotted)
    return importlib.import_module(dotted)


def attribute(module: Any, name: str) -> Any:
    return reduce(lambda outer, part: getattr(outer, part, None), name.split("."), module)


def loaded_classes(name: str) -> list[type]:
    found: dict[int, type] = {}
    waiting: list[type] = [object]
    while waiting:
        kind = waiting.pop()
        if id(kind) not in found:
            found[id(kind)] = kind
            waiting += type.__subclasses__(kind)
    return [kind for kind in found.values() if kind.__qualname__ == name]


def field_names(kind: Any) -> set[str]:
    """As far as the class shows them."""
    assigned = getattr(getattr(kind.__init__, "__code__", None), "co_names", ())
    return {*assigned, *getattr(kind, "__annotations__", ()), *vars(kind)}
