"""The source of a function or class that a test defines, so that a call can do without the test."""

from __future__ import annotations

import ast
import dis
import functools
import linecache
import sys
from types import CodeType, FunctionType
from typing import Any

LONGEST = 2000


@functools.cache
def definitions(file: str) -> list[Any]:
    tree = ast.parse("".join(linecache.getlines(file)))
    kinds = (ast.Lambda, ast.FunctionDef, ast.ClassDef)
    return [node for node in ast.walk(tree) if isinstance(node, kinds)]


@functools.cache
def fields_set_by(code: CodeType) -> set[str]:
    """The public ones, of other objects than its own."""
    steps = list(dis.get_instructions(code))

    def is_on_self(step: dis.Instruction) -> bool:
        # A newer interpreter loads two variables in one step.
        loaded = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        return "self" in loaded[-1:]

    return {
        step.argval
        for before, step in zip(steps, steps[1:])
        if step.opname == "STORE_ATTR" and step.argval[0] != "_" and not is_on_self(before)
    }


def source_of(value: Any) -> tuple[str, dict[str, object]] | None:
    """Its text, and the values of the outer names in it."""
    if type(value) is FunctionType:
        node, scope, functions = node_of_function(value), value.__globals__, [value]
    else:
        scope = vars(sys.modules[value.__module__])
        functions = [held for held in vars(value).values() if type(held) is FunctionType]
        node = node_of_class(value, scope.get("__file__", ""), functions)
    if node is None or len(text := ast.unparse(node)) > LONGEST:
        return None
    scope = {**scope, **{base.__name__: base for base in getattr(value, "__bases__", ())}}
    for function in functions:
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            scope[name] = cell.cell_contents
    parts = list(ast.walk(node))
    names = [part for part in parts if isinstance(part, ast.Name)]
    bound = {part.arg for part in parts if isinstance(part, ast.arg)}
    bound |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bound.add(getattr(node, "name", ""))
    outer = [name.id for name in names if name.id in scope and name.id not in bound]
    return text, {name: scope[name] for name in outer}


def node_of_function(function: FunctionType) -> Any:
    code = function.__code__

    def is_it(node: Any) -> bool:
        first = min([node, *getattr(node, "decorator_list", ())], key=lambda part: part.lineno)
        if first.lineno != code.co_firstlineno or getattr(node, "name", "<lambda>") != code.co_name:
            return False
        parameters = [parameter.arg for parameter in node.args.posonlyargs + node.args.args]
        return parameters == list(code.co_varnames[: code.co_argcount])

    return next(filter(is_it, definitions(code.co_filename)), None)


def node_of_class(kind: type, file: str, methods: list[FunctionType]) -> Any:
    """Tests reuse a class's name, so a method says which it is."""
    named = [node for node in definitions(file) if getattr(node, "name", "") == kind.__name__]
    lines = [own.__code__.co_firstlineno for own in methods if own.__code__.co_filename == file]
    outer = kind.__qualname__.split(".<locals>.")[0].rpartition(".")[2]
    tests = [node for node in definitions(file) if getattr(node, "name", "") == outer]

    def fits(node: Any) -> bool:
        if lines:
            return bool(node.lineno <= lines[0] <= node.end_lineno)
        return any(test.lineno <= node.lineno <= test.end_lineno for test in tests)

    return next(filter(fits, named), None)
