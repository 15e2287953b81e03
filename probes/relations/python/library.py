"""What a call of a well-known function says about its arguments."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Iterator

import vocabulary as known
from sources import Source, home, last_name, top
from vocabulary import Use

# An argument, its use, and how far below the argument that is: 1 for its items.
Uses = Iterator[tuple[ast.expr, Use, int]]


def library_of(source: Source, function: ast.expr) -> str:
    """The top-level package that `np.linalg.det` or `sqrt` comes from."""
    while isinstance(function, ast.Attribute):
        function = function.value
    if last_name(function) == "np":  # It may be imported inside the function.
        return "numpy"
    value = source.resolve(function)
    if type(value).__name__ == "ufunc":
        return "numpy"
    return top(value.__name__ if inspect.ismodule(value) else home(value))


def is_numpy(source: Source, function: ast.expr) -> bool:
    library = library_of(source, function)
    return library == "numpy" or (library == "scipy" and top(source.module) != "scipy")


@functools.cache
def uses_numpy(source: Source) -> bool:
    calls = (node for node in ast.walk(source.tree) if isinstance(node, ast.Call))
    return any(is_numpy(source, call.func) for call in calls)


def uses_in_call(source: Source, call: ast.Call) -> Uses:
    name, arguments = last_name(call.func), call.args
    if not arguments:
        return
    if is_numpy(source, call.func):
        yield from numpy_uses(name, call)
    elif name == "isinstance":
        if source.owner and source.resolve(arguments[-1]) is source.owner:
            yield arguments[0], Use.PEER, 0
    elif name == "zip" and isinstance(arguments[0], ast.Starred):
        yield arguments[0].value, Use.CONTAINER, 1
    elif name in known.TAKES_NUMBERS or (name in ("min", "max") and len(arguments) == 1):
        yield arguments[0], Use.CONTAINER, 0
        yield arguments[0], Use.ARITHMETIC, 1
    elif name in known.TAKES_FUNCTION_FIRST and len(arguments) > 1:
        yield arguments[0], Use.CALLED, 0
        yield arguments[1], Use.CONTAINER, 0
        if last_name(arguments[0]) in known.TAKES_NUMBERS | known.TAKES_CONTAINER:
            yield arguments[1], Use.CONTAINER, 1
    elif name in ("zip", "zip_longest", "chain", "dot", "dist", "sumprod"):
        yield from ((each, Use.CONTAINER, 0) for each in arguments)
    elif name in known.TAKES_CONTAINER:
        yield arguments[0], Use.CONTAINER, 0
        if name in ("islice", "combinations", "permutations", "sample", "tee"):
            yield from ((each, Use.INTEGER, 0) for each in arguments[1:])
    elif name in known.TAKES_INTEGERS:
        yield from ((each, Use.INTEGER, 0) for each in arguments)
    elif name in ("float", "int", "round") or library_of(source, call.func) in ("math", "cmath"):
        yield from ((each, Use.SCALAR, 0) for each in arguments)
    elif name in ("min", "max", "abs", "pow", "divmod", "append"):
        yield from ((each, Use.ARITHMETIC, 0) for each in arguments)
    elif name in ("ord", "open"):
        yield arguments[0], Use.TEXT, 0


def numpy_uses(name: str, call: ast.Call) -> Uses:
    first, *rest = call.args
    if name in known.NUMPY_TAKES_SIZE:
        yield from ((size, Use.INTEGER, 0) for size in getattr(first, "elts", [first]))
    elif name in known.NUMPY_TAKES_SCALARS:
        yield from ((each, Use.SCALAR, 0) for each in call.args)
    elif name in known.NUMPY_ELEMENTWISE:
        yield first, Use.ELEMENTWISE, 0
    elif name == "matmul":
        yield from ((each, Use.MATRIX, 0) for each in call.args)
    elif name.endswith(("stack", "concatenate")):
        yield from ((each, Use.CONTAINER, 0) for each in getattr(first, "elts", [first]))
    else:
        yield first, Use.CONTAINER, 0
        if name in known.NUMPY_TAKES_MATRIX or has_axis(call):
            yield first, Use.MATRIX, 0
        if name in known.NUMPY_TAKES_TWO and rest:
            yield rest[0], Use.CONTAINER, 0


def has_axis(call: ast.Call) -> bool:
    axes = [each.value for each in call.keywords if each.arg == "axis"]
    return any(isinstance(axis, ast.Constant) and axis.value in (0, 1) for axis in axes)
