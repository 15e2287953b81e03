"""Probes as syntax: operators on a constant, which loading replaces with a site object.

The constant is bytes inside a frozenset. No operator works on that, so the compiler folds none.
"""

from __future__ import annotations

import ast
from enum import IntEnum
from typing import Any, NamedTuple

from rewriter.syntax import located

PREFIX = b"\0runsayer\0"
# Added to the operator of a RAISE.
SKIPS_ASSERTION_ERRORS = 2
# Bits of the operator of a FUNCTION whose outermost calls become runs. Its path has the parameters.
SPLITS, IS_GENERATOR, IS_ASYNC = 1, 2, 4


class Action(IntEnum):
    """What a site object does; `native/src/site.rs` has the same numbers."""

    MARK = 0  # `+site`, or `site[x]`, which gives x
    VALUE = 1  # `site[x]` gives x
    VALUE_AS_FILTER = 2  # `site[x]` gives True
    FIELD = 3  # `site[owner]` reads the field at the site's path
    TEST = 4  # `site[x]` gives bool(x); `+site` and `-site` count and give True and False
    OPERAND = 5  # `site[x]` gives x, and counts its truth where that runs no code
    FUNCTION = 6  # `site[arguments]` enters and `-site` leaves
    RESULT = 7  # `site[x]` gives x; with operator 1, it also leaves the function
    RAISE = 8  # `+site` notes the exception being handled, and leaves like RESULT
    LOOP = 9  # `site[x]` starts and gives x, `+site` is a turn, `-site` is running out
    COMPARE = 10  # `site[a:b]` gives the comparison's result
    COMPARE_AS_TEST = 11  # `site[a:b]` gives its truth
    DIVIDE = 12  # `site[a:b]` gives the quotient or remainder, or in a mutant the product
    # These are around the yields of a function whose outermost calls become runs.
    PAUSE = 13  # `site[x]` gives x, which is about to be yielded
    RESUME = 14  # `site[x]` gives x
    DELEGATE = 15  # `site[x]` gives what a `yield from x` is to go through


COMPARISONS = (ast.Lt, ast.LtE, ast.Eq, ast.NotEq, ast.Gt, ast.GtE, ast.In, ast.NotIn)
DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod)


class Probe(NamedTuple):
    """Stands for `sites` consecutive sites that fire together."""

    function: int
    action: int
    operator: int
    nested: int
    site: int
    sites: int
    path: bytes

    def placeholder(self) -> Any:
        return frozenset([PREFIX + b"%d %d %d %d %d %d %b" % self])

    def constant(self, at: ast.AST) -> ast.expr:
        return located(ast.Constant(self.placeholder()), at)

    def on(self, value: ast.expr, at: ast.AST | None = None) -> ast.expr:
        # No binary operator would do: it could not hand back NotImplemented.
        at = at or value
        return located(ast.Subscript(self.constant(at), value, ast.Load()), at)

    def between(self, left: ast.expr, right: ast.expr, at: ast.AST) -> ast.expr:
        return self.on(located(ast.Slice(left, right, None), at))

    def plus(self, at: ast.AST) -> ast.expr:
        return located(ast.UnaryOp(ast.UAdd(), self.constant(at)), at)

    def minus(self, at: ast.AST) -> ast.expr:
        return located(ast.UnaryOp(ast.USub(), self.constant(at)), at)


def statement(value: ast.expr) -> ast.stmt:
    return located(ast.Expr(value), value)


def load(name: str, at: ast.AST) -> ast.expr:
    return located(ast.Name(name, ast.Load()), at)


def none(at: ast.AST) -> ast.expr:
    return located(ast.Constant(None), at)
