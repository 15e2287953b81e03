"""Questions about syntax trees."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from typing import TypeVar

FILE_NAME = "<runsayer>"  # Replaced when the code is loaded, so that the cache ignores paths.
Node = TypeVar("Node", bound=ast.AST)
FunctionNode = (ast.FunctionDef, ast.AsyncFunctionDef)
LAYOUT_FIELDS = frozenset({"ctx", "kind", "type_comment", "type_ignores", "str"})


def located(node: Node, like: ast.AST) -> Node:
    """Gives a new node the position of an old one, so tracebacks and line events stay the same."""
    fields, position = node.__dict__, like.__dict__
    fields["lineno"] = position["lineno"]
    fields["col_offset"] = position["col_offset"]
    fields["end_lineno"] = position["end_lineno"]
    fields["end_col_offset"] = position["end_col_offset"]
    return node


def nowhere(near: ast.stmt) -> ast.AST:
    """A position that is no line at all; 3.9 has none, so there it is `near`."""
    if sys.version_info < (3, 10):
        return near
    return ast.Pass(lineno=-1, col_offset=-1, end_lineno=-1, end_col_offset=-1)


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return True
    if isinstance(node, ast.Name):
        return node.id == "__debug__"
    if isinstance(node, ast.UnaryOp):
        return is_literal(node.operand)
    if isinstance(node, ast.BinOp):
        return is_literal(node.right) and is_literal(node.left)
    return isinstance(node, (ast.Tuple, ast.List, ast.Set)) and all(map(is_literal, node.elts))


def shape(node: object) -> str:
    """The code without its layout, comments and docstrings, the same in every version of Python.

    It is kept on the node, so it describes the original even after probes have gone in.
    """
    if not isinstance(node, ast.AST):
        if isinstance(node, list):
            return ",".join([shape(item) for item in node if not is_docstring(item)])
        return hex(node) if isinstance(node, int) else ascii(node)
    fields = node.__dict__
    known: str | None = fields.get("shape")
    if known is None:
        if isinstance(node, ast.Constant):
            known = type(node.value).__name__ + shape(node.value)
        else:
            parts = [
                f"{name}={shape(value)}"
                for name in node._fields
                if (value := fields.get(name)) and name not in LAYOUT_FIELDS
            ]
            known = f"{type(node).__name__}({' '.join(parts)})"
        fields["shape"] = known
    return known


def header_shape(node: ast.stmt) -> str:
    """The shape of a statement without the statements inside it."""
    fields = node.__dict__
    if "body" not in fields and "cases" not in fields:
        return shape(node)
    header = [fields.get(name) for name in ("name", "test", "target", "iter", "items", "subject")]
    return type(node).__name__ + shape([part for part in header if part])


def dotted_name(node: ast.expr) -> list[str] | None:
    """The parts of `a.b.c`."""
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.Attribute) and (owner := dotted_name(node.value)):
        return [*owner, node.attr]
    return None


def leaf_targets(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, (ast.Tuple, ast.List)):
        for item in target.elts:
            yield from leaf_targets(item)
    elif isinstance(target, ast.Starred):
        yield from leaf_targets(target.value)
    else:
        yield target


def inner_statements(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements of a compound statement's own blocks."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif not isinstance(child, ast.expr):
            yield from inner_statements(child)


def parameters(node: ast.arguments) -> list[str]:
    every = [*node.posonlyargs, *node.args, node.vararg, *node.kwonlyargs, node.kwarg]
    return [parameter.arg for parameter in every if parameter]


def captures(pattern: ast.AST) -> list[str]:
    """The names that a `case` binds."""
    names = (node.__dict__.get(key) for node in ast.walk(pattern) for key in ("name", "rest"))
    return list(dict.fromkeys(name for name in names if name))
