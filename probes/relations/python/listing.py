"""Finds the public functions and methods of a target."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from types import FunctionType
from typing import Any

from forms import instances, parameters_of
from functions import Function, Parameter
from sources import home, signature_of, source_of, top, undecorated

from target import Target

OPERATORS = {
    f"__{name}__" for name in ("add", "sub", "mul", "matmul", "truediv", "pow", "neg", "abs")
}
Export = tuple[str, str, Any]  # A module, a name in it, and its value.


def functions_of(target: Target) -> list[Function]:
    found: list[Function] = []
    for module, name, value in exports(target):
        if inspect.isclass(value):
            found += methods(target, module, name, value)
        else:
            function = Function(module, (name,), target.modules[module])
            found.append(completed(function, value, target))
    for module, error in target.failures.items():
        found.append(Function(module, (), obstacle=f"it cannot be imported ({error})"))
    return found


def exports(target: Target) -> list[Export]:
    """Each function and class once: where it is defined, or else under its first public name."""
    own: list[Export] = []
    others: list[Export] = []
    for module_name, module in target.modules.items():
        declared = vars(module).get("__all__")
        for name, value in list(vars(module).items()):
            if name.startswith("_") or not name.isidentifier() or not callable(value):
                continue
            original = undecorated(value, name)
            if not inspect.isroutine(original) and not inspect.isclass(original):
                continue
            origin = home(original)
            if origin == module.__name__:
                is_alias = getattr(original, "__name__", name) not in (name, "<lambda>")
                (others if is_alias else own).append((module_name, name, value))
            elif top(origin) == top(module_name) and "._" in origin:
                inside = any(origin.startswith(f"{package}.") for package in target.modules)
                if inside if declared is None else name in declared:
                    others.append((module_name, name, value))
    first: dict[int, Export] = {}
    for export in own + others:
        first.setdefault(id(export[2]), export)
    return list(first.values())


def methods(target: Target, module: str, name: str, kind: type) -> Iterator[Function]:
    if issubclass(kind, (BaseException, Enum)):
        return
    for method_name, method in members(kind).items():
        if method_name.startswith("_") and method_name not in OPERATORS:
            continue
        original = undecorated(method, method_name)
        if not isinstance(original, FunctionType) or top(home(original)) != top(home(kind)):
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
        yield completed(function, method, target)


def members(kind: type) -> dict[str, Any]:
    """A class's own, and those that it inherits from classes where they cannot be called."""
    found: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        if base is kind or base.__name__.startswith("_") or inspect.isabstract(base):
            found.update(vars(base))
        else:
            found = {name: each for name, each in found.items() if name not in vars(base)}
    return found


def completed(function: Function, value: Any, target: Target) -> Function:
    original = undecorated(value, function.path[-1])
    function.source = source_of(original)
    if function.source:
        file = Path(original.__code__.co_filename)
        shown = file.relative_to(target.root) if file.is_relative_to(target.root) else file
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
