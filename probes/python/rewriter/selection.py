"""What the user chose to leave without probes."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Callable

from rewriter.syntax import dotted_name

UNTRACED, TRACED, SPLIT = range(3)


@dataclass
class Selection:
    # Takes a function's name, qualified within its file. With SPLIT, its calls become runs.
    choice: Callable[[str], int]
    ignores_assertions: bool
    follows_rows: bool = False

    def ignores(self, node: ast.stmt) -> bool:
        """Whether the statement, less any `else`, is an assertion that gets no probes."""
        return self.ignores_assertions and is_assertion(node)


def is_assertion(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        # The message is often put together first.
        *before, last = node.body
        is_straight = all(isinstance(inner, (ast.Assign, ast.Expr)) for inner in before)
        return is_straight and raises_assertion_error(last)
    return isinstance(node, ast.Assert) or raises_assertion_error(node)


def raises_assertion_error(node: ast.stmt) -> bool:
    if not isinstance(node, ast.Raise) or node.exc is None:
        return False
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    return dotted_name(raised) in (["AssertionError"], ["builtins", "AssertionError"])
