"""Imports the file or folder that the user named, and finds its public functions and methods."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import keyword
import pkgutil
import re
import sys
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from functions import Function, Parameter
from parameters import instances, parameters_of
from plain import module_in
from sources import module_of, signature_of, source_of, top_package, undecorated

LONGEST_MESSAGE = 200
NOT_FOR_IMPORT = re.compile(r"_.*|tests?|test_.*|.*_tests?|conftest|setup|noxfile")


class Subject:
    def __init__(self, path: Path) -> None:
        path.stat()
        self.path = path.parent if path.name == "__init__.py" else path
        self.root = root_of(self.path)
        self.modules: dict[str, ModuleType] = {}
        self.failures: dict[str, str] = {}
        # The modules that `import` cannot be trusted to find, with their files' names.
        self.files = {
            file.stem.replace(".", "_"): file.name
            for file in (path.glob("*.py") if path == self.root else [path])
            if file.parent == self.root and file.is_file() and needs_its_file(file)
        }
        put_first(self.root)
        if self.path == self.root:
            self.add_all([str(self.root)], prefix="")
        elif self.path.is_dir():
            self.add(".".join(self.path.relative_to(self.root).parts))
        else:
            packages = self.path.parent.relative_to(self.root).parts
            self.add(".".join([*packages, self.path.stem.replace(".", "_")]))

    def add(self, name: str) -> None:
        module = (
            module_in(self.files[name]) if name in self.files else importlib.import_module(name)
        )
        self.modules[name] = module
        self.add_all(vars(module).get("__path__", []), prefix=f"{name}.")

    def add_all(self, folders: Iterable[str], prefix: str) -> None:
        for name in sorted(found.name for found in pkgutil.iter_modules(folders)):
            if not NOT_FOR_IMPORT.fullmatch(name):
                try:
                    self.add(prefix + name)
                except BaseException as error:
                    self.failures[prefix + name] = one_line(error)


def root_of(path: Path) -> Path:
    """The folder from which `path` is imported. One of loose modules is its own root."""
    root = path.parent if path.is_file() else path
    while is_package(root) and root != root.parent:
        root = root.parent
    if root == path and any(map(imports_relatively, path.glob("*.py"))):
        return root.parent
    return root.parent if path.parent == root and imports_relatively(path) else root


def is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def imports_relatively(path: Path) -> bool:
    """Such a file is in a package, even if that has no `__init__.py`."""
    return path.is_file() and bool(re.search(rb"^from \.", path.read_bytes(), re.MULTILINE))


def needs_its_file(file: Path) -> bool:
    """Whether its name is no identifier, or also that of a module which may be loaded first."""
    if not is_name(file.stem) or file.suffix != ".py" or file.stem == "__main__":
        return True
    namesake = importlib.util.find_spec(file.stem)
    return namesake is not None and namesake.origin != str(file)


def is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def put_first(root: Path) -> None:
    """Lets the modules in `root` win over those that we happen to have imported."""
    if str(root) in sys.path:
        return
    sys.path.insert(0, str(root))
    names = {found.name for found in pkgutil.iter_modules([str(root)])}
    for name, module in list(sys.modules.items()):
        origin = getattr(getattr(module, "__spec__", None), "origin", None)
        if name.partition(".")[0] in names and origin not in (None, "built-in", "frozen"):
            del sys.modules[name]


def one_line(error: BaseException) -> str:
    try:
        message = " ".join(str(error).split())
    except Exception:  # The user's own `__str__` ran.
        message = ""
    return f"{type(error).__name__}: {message}".removesuffix(": ")[:LONGEST_MESSAGE]


OPERATORS = {
    f"__{name}__" for name in ("add", "sub", "mul", "matmul", "truediv", "pow", "neg", "abs")
}
Export = tuple[str, str, Any]  # A module, a name in it, and its value.


def functions_of(subject: Subject) -> list[Function]:
    found: list[Function] = []
    for module, name, value in exports(subject):
        if inspect.isclass(value):
            found += methods(subject, module, name, value)
        else:
            function = Function(module, (name,), subject.modules[module])
            found.append(completed(function, value, subject))
    for module, error in subject.failures.items():
        found.append(Function(module, (), obstacle=f"it cannot be imported ({error})"))
    return found


def exports(subject: Subject) -> list[Export]:
    """Each function and class once: where it is defined, or else under its first public name."""
    own: list[Export] = []
    others: list[Export] = []
    for module_name, module in subject.modules.items():
        declared = vars(module).get("__all__")
        for name, value in list(vars(module).items()):
            if name.startswith("_") or not name.isidentifier() or not callable(value):
                continue
            original = undecorated(value, name)
            if not inspect.isroutine(original) and not inspect.isclass(original):
                continue
            origin = module_of(original)
            if origin == module.__name__:
                is_alias = getattr(original, "__name__", name) not in (name, "<lambda>")
                (others if is_alias else own).append((module_name, name, value))
            elif top_package(origin) == top_package(module_name) and "._" in origin:
                inside = any(origin.startswith(f"{package}.") for package in subject.modules)
                if inside if declared is None else name in declared:
                    others.append((module_name, name, value))
    first: dict[int, Export] = {}
    for export in own + others:
        first.setdefault(id(export[2]), export)
    return list(first.values())


def methods(subject: Subject, module: str, name: str, kind: type) -> Iterator[Function]:
    if issubclass(kind, (BaseException, Enum)):
        return
    for method_name, method in members(kind).items():
        if method_name.startswith("_") and method_name not in OPERATORS:
            continue
        original = undecorated(method, method_name)
        if not isinstance(original, FunctionType) or top_package(
            module_of(original)
        ) != top_package(module_of(kind)):
            continue
        if getattr(method, "__isabstractmethod__", False):
            continue
        function = Function(module, (name, method_name), kind)
        function.needs_instance = not isinstance(method, (staticmethod, classmethod))
        if function.needs_instance:
            forms = instances(kind)
            if forms is None:
                function.obstacle = "its class cannot be built from a sequence or a matrix"
            elif forms:
                function.receiver = Parameter("self", inspect.Parameter.POSITIONAL_ONLY, forms)
        yield completed(function, method, subject)


def members(kind: type) -> dict[str, Any]:
    """A class's own, and those that it inherits from classes where they cannot be called."""
    found: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        if base is kind or base.__name__.startswith("_") or inspect.isabstract(base):
            found.update(vars(base))
        else:
            found = {name: each for name, each in found.items() if name not in vars(base)}
    return found


def completed(function: Function, value: Any, subject: Subject) -> Function:
    original = undecorated(value, function.path[-1])
    function.source = source_of(original)
    if function.source:
        file = Path(original.__code__.co_filename)
        shown = file.relative_to(subject.root) if file.is_relative_to(subject.root) else file
        function.place = f"{shown}:{function.source.tree.lineno}"
    signature = signature_of(original)
    if signature is None:
        function.obstacle = "its parameters are unknown"
        return function
    if inspect.iscoroutinefunction(original) or inspect.isasyncgenfunction(original):
        function.obstacle = "it is asynchronous"
    declared = list(signature.parameters.values())
    is_bound = function.needs_instance or isinstance(value, classmethod)
    if is_bound and declared and declared[0].kind is not inspect.Parameter.VAR_POSITIONAL:
        del declared[0]
    function.signature = f"({', '.join(each.name for each in declared)})"
    owner = function.holder if inspect.isclass(function.holder) else None
    function.parameters = parameters_of(original, declared, owner)
    return function
