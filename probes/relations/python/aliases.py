"""Follows a function's parameters through assignments and loops."""

from __future__ import annotations

import ast
import inspect
from collections import defaultdict
from typing import NamedTuple

import vocabulary as known
from sources import Source, indices_of, last_name
from vocabulary import Fact, Use

Facts = dict[str, set[Fact]]


class Origin(NamedTuple):
    """A value that comes from a parameter, or from a field such as `self.rows`."""

    name: str
    depth: int = 0
    computed: bool = False


class Aliases(ast.NodeVisitor):
    """Reads the body once, from top to bottom, whatever its branches."""

    def __init__(self, source: Source) -> None:
        self.source = source
        code = source.function.__code__
        count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & inspect.CO_VARARGS)
        self.parameters = code.co_varnames[:count]
        self.aliases = {name: {Origin(name)} for name in self.parameters}
        self.facts: Facts = defaultdict(set)

    def origins(self, node: ast.expr | None) -> set[Origin]:
        if isinstance(node, ast.Name):
            return self.aliases.get(node.id, set())
        if node and is_field(node):
            field = f"self.{last_name(node)}"
            return {Origin(field), *self.aliases.get(field, ())}
        if isinstance(node, ast.Subscript):
            indices = indices_of(node)
            return deeper(self.origins(node.value), sum(map(picks_one, indices)))
        if isinstance(node, ast.BinOp):
            operands = self.origins(node.left) | self.origins(node.right)
            return {origin._replace(computed=True) for origin in operands}
        if isinstance(node, ast.UnaryOp):
            return self.origins(node.operand)
        if isinstance(node, ast.IfExp):
            return self.origins(node.body) | self.origins(node.orelse)
        if isinstance(node, ast.BoolOp):
            return {origin for value in node.values for origin in self.origins(value)}
        if isinstance(node, ast.ListComp) and len(node.generators) == 1:
            return {
                origin._replace(depth=origin.depth - 1)
                for origin in self.origins(node.elt)
                if origin.depth and not origin.computed
            }
        if isinstance(node, ast.Call) and last_name(node.func) in known.KEEPS_SHAPE:
            receiver = node.func.value if isinstance(node.func, ast.Attribute) else None
            return self.origins(receiver) or self.origins(node.args[0] if node.args else None)
        return set()

    def note(self, origins: set[Origin], use: Use | str, below: int = 0) -> None:
        for name, depth, computed in origins:
            if not computed or use in (Use.NUMPY, Use.ARITHMETIC, Use.INTEGER, Use.SCALAR):
                self.facts[name].add((use, depth + below))
            elif use in (Use.CONTAINER, Use.ELEMENTWISE) and not below:
                self.facts[name].add((Use.ELEMENTWISE, depth))

    def bind(self, target: ast.expr, origins: set[Origin]) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            self.note(origins, Use.CONTAINER)
            for part in target.elts:
                if isinstance(part, ast.Starred):
                    self.bind(part.value, origins)
                else:
                    self.bind(part, deeper(origins))
        elif isinstance(target, ast.Name):
            kept = {Origin(target.id)} if target.id in self.parameters else set()
            self.aliases[target.id] = origins | kept
        elif is_field(target):
            self.aliases.setdefault(f"self.{last_name(target)}", set()).update(origins)
        else:
            self.visit(target)

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for part, origins in zip(target.elts, [self.origins(each) for each in value.elts]):
                self.bind(part, origins)
        else:
            self.bind(target, self.origins(value))

    def iterate(self, target: ast.expr, iterable: ast.expr) -> None:
        if isinstance(iterable, ast.Call) and isinstance(target, ast.Tuple):
            name = last_name(iterable.func)
            if name in ("enumerate", "zip"):
                for part, argument in zip(target.elts[name == "enumerate" :], iterable.args):
                    self.iterate(part, argument)
                return
        self.note(self.origins(iterable), Use.CONTAINER)
        self.bind(target, deeper(self.origins(iterable)))

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            self.assign(target, node.value)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value:
            self.visit(node.value)
            self.assign(node.target, node.value)

    visit_NamedExpr = visit_AnnAssign

    def visit_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        self.iterate(node.target, node.iter)
        for statement in node.body + node.orelse:
            self.visit(statement)

    def visit_ListComp(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> None:
        for loop in node.generators:
            self.visit(loop.iter)
            self.iterate(loop.target, loop.iter)
            for condition in loop.ifs:
                self.visit(condition)
        for part in (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,):
            self.visit(part)

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp


def deeper(origins: set[Origin], levels: int = 1) -> set[Origin]:
    """An item of a formula's result says nothing about the formula's operands."""
    return {Origin(name, depth + levels) for name, depth, computed in origins if not computed}


def is_field(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self"


def picks_one(index: ast.expr) -> bool:
    """Not a slice, a mask or a new axis."""
    return not isinstance(index, (ast.Slice, ast.Compare)) and not is_filler(index)


def is_filler(index: ast.expr) -> bool:
    if isinstance(index, ast.Constant):
        return index.value in (None, ...)
    return last_name(index) == "newaxis"
