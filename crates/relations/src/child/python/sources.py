"""Finds a function's syntax tree, and what the names in it stand for."""

from __future__ import annotations

import ast
import builtins
import functools
import inspect
import sys
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Union

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]
MOST_DECORATORS = 10

if sys.version_info >= (3, 14):
    from annotationlib import Format


@dataclass(frozen=True)
class Source:
    function: FunctionType
    tree: Definition

    @property
    def module(self) -> str:
        return str(self.function.__globals__.get("__name__"))

    @property
    def name(self) -> str:
        return f"{self.module}.{self.function.__qualname__}"

    @property
    def key(self) -> str:
        return f"{self.name}:{self.tree.lineno}"

    @property
    def body(self) -> list[ast.stmt]:
        return [ast.Return(self.tree.body)] if isinstance(self.tree, ast.Lambda) else self.tree.body

    @property
    def positional(self) -> list[str]:
        return [each.arg for each in self.tree.args.posonlyargs + self.tree.args.args]

    @functools.cached_property
    def owner(self) -> type | None:
        found = self.function.__globals__.get(self.function.__qualname__.rpartition(".")[0])
        return found if inspect.isclass(found) else None

    def resolve(self, node: ast.expr) -> Any:
        """What a name stands for, if that is known before the call. `self` stands for its class."""
        if isinstance(node, ast.Attribute):
            holder = self.resolve(node.value)
            if isinstance(holder, (ModuleType, type)):
                return inspect.getattr_static(holder, node.attr, None)
        elif isinstance(node, ast.Name):
            code = self.function.__code__
            if node.id in ("self", "cls"):
                return self.owner
            if node.id not in code.co_varnames + code.co_cellvars + code.co_freevars:
                return self.function.__globals__.get(node.id, vars(builtins).get(node.id))
        return None

    def callee(self, call: ast.Call) -> Source | None:
        """The function that is called, if it is in the same top-level package."""
        found = undecorated(self.resolve(call.func), last_name(call.func))
        if isinstance(found, FunctionType) and top_package(module_of(found)) == top_package(
            self.module
        ):
            return source_of(found)
        return None


def top_package(module: str) -> str:
    return module.partition(".")[0]


def module_of(value: Any) -> str:
    """The module that defines `value`. Libraries overwrite a function's `__module__`."""
    if isinstance(value, FunctionType):
        return str(value.__globals__.get("__name__"))
    return str(getattr(value, "__module__", ""))


def last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def indices_of(node: ast.Subscript) -> list[ast.expr]:
    index = node.slice
    return index.elts if isinstance(index, ast.Tuple) and index.elts else [index]


def undecorated(value: Any, name: str) -> Any:
    """The function that was defined as `name`, even under decorators that leave no trace."""
    found = value
    for _ in range(MOST_DECORATORS):
        inner = wrapped_by(value)
        if not inner:
            break
        named = [each for each in inner if getattr(each, "__name__", None) == name]
        value = (named or inner)[0]
        if named or value is attributes(found).get("__wrapped__"):
            found = value
    return found.__func__ if isinstance(found, (staticmethod, classmethod)) else found


def wrapped_by(value: Any) -> list[Any]:
    if isinstance(value, (staticmethod, classmethod)):
        return [value.__func__]
    if inspect.isclass(value) or not callable(value):
        return []
    if "__wrapped__" in attributes(value):
        return [value.__wrapped__]
    if isinstance(value, FunctionType):
        held = [each for cell in value.__closure__ or () for each in contents(cell)]
    else:
        held = list(attributes(value).values())
    return [each for each in held if isinstance(each, FunctionType) and each is not value]


def attributes(value: Any) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def contents(cell: Any) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:
        return []


def source_of(function: Any) -> Source | None:
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    tree = definitions_in(code.co_filename).get((code.co_firstlineno, code.co_name))
    return Source(function, tree) if tree else None


@functools.cache
def definitions_in(file: str) -> dict[tuple[int, str], Definition]:
    """By their first lines and names, as their code objects give them."""
    try:
        pending: list[ast.AST] = [ast.parse(Path(file).read_bytes())]
    except (OSError, SyntaxError, ValueError):
        return {}
    found: dict[tuple[int, str], Definition] = {}
    while pending:
        node = pending.pop()
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            found[min(each.lineno for each in (node, *node.decorator_list)), node.name] = node
        elif isinstance(node, ast.Lambda):
            found[node.lineno, "<lambda>"] = node
        if not isinstance(node, ast.expr):
            pending.extend(ast.iter_child_nodes(node))
    return found


def signature_of(function: Any) -> inspect.Signature | None:
    try:
        if sys.version_info >= (3, 14):
            # Annotations may name what is imported only for type checkers.
            return inspect.signature(function, annotation_format=Format.STRING)
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None
