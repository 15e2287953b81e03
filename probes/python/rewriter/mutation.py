"""Lists a file's operators, and replaces the one that is to be faulty."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import TypeVar, cast

from rewriter.sites import shortened

Op = TypeVar("Op", ast.operator, ast.cmpop, ast.boolop)
CONDITION = "?"
SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.And: "and",
    ast.Or: "or",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}
TYPES = {symbol: kind for kind, symbol in SYMBOLS.items()}


@dataclass
class Mutator:
    # The number of the faulty operator, or -1.
    chosen: int
    replacement: str
    # In the form of the recorder's `Operator`.
    operators: list[tuple[int, int, int, str, str]] = field(default_factory=list)

    def is_chosen(self, symbol: str, function: int, line: int, text: str) -> bool:
        self.operators.append((len(self.operators), function, line, symbol, shortened(text)))
        return len(self.operators) - 1 == self.chosen

    def replaced(self, op: Op, suffix: str, function: int, line: int, text: str) -> Op:
        """The operator to compile. `suffix` is the `=` of a compound assignment."""
        symbol = SYMBOLS.get(type(op))
        if symbol and self.is_chosen(symbol + suffix, function, line, text):
            return cast("Op", TYPES[self.replacement.removesuffix(suffix)]())
        return op
