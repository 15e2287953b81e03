"""Gathers how a function's body uses its parameters, their items and their aliases."""

from __future__ import annotations

import ast
import functools
from collections import defaultdict

import vocabulary as known
from aliases import Aliases, Facts, is_field, is_filler
from library import has_axis, is_numpy, uses_in_call
from sources import Source, indices_of, last_name, source_of, undecorated
from vocabulary import Use

MOST_CALLS_FOLLOWED = 3
WHOLE_NUMBERS = (ast.FloorDiv, ast.Mod, ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)


def parameter_facts(source: Source) -> Facts:
    """A constructor's parameter is also used wherever the field that keeps it is."""
    usage = usage_of(source, MOST_CALLS_FOLLOWED)
    facts = defaultdict(set, {name: set(found) for name, found in usage.facts.items()})
    if source.owner and source.function.__name__ == "__init__":
        for field, found in field_facts(source.owner).items():
            for origin in usage.aliases.get(f"self.{field}", ()):
                if not origin.computed:
                    facts[origin.name] |= {(use, depth + origin.depth) for use, depth in found}
    return facts


@functools.cache
def field_facts(kind: type) -> Facts:
    facts: Facts = defaultdict(set)
    for name, member in [each for base in kind.__mro__ for each in vars(base).items()]:
        source = source_of(
            member.fget if isinstance(member, property) else undecorated(member, name)
        )
        if source:
            usage = usage_of(source, MOST_CALLS_FOLLOWED)
            for field in filter(
                lambda key: key.startswith("self."), {*usage.aliases, *usage.facts}
            ):
                facts[field.removeprefix("self.")] |= usage.facts.get(field, set())
    return facts


@functools.cache
def usage_of(source: Source, calls_left: int) -> Usage:
    usage = Usage(source, calls_left)
    for statement in source.body:
        usage.visit(statement)
    return usage


class Usage(Aliases):
    def __init__(self, source: Source, calls_left: int) -> None:
        super().__init__(source)
        self.calls_left = calls_left

    def used(self, node: ast.expr | None, *uses: Use, below: int = 0) -> None:
        origins = self.origins(node)
        for use in uses:
            self.note(origins, use, below)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        indices = indices_of(node)
        first = getattr(indices[0], "value", None)
        self.used(node.value, Use.MAPPING if isinstance(first, str) else Use.CONTAINER)
        if len(indices) > 1 and not any(map(is_filler, indices)):
            self.used(node.value, Use.CONTAINER, below=1)
            self.used(node.value, Use.NUMPY)
        if isinstance(node.value, ast.Attribute) and node.value.attr == "shape" and first == 1:
            self.used(node.value.value, Use.CONTAINER, below=1)
        for index in indices:
            if isinstance(index, ast.Slice):
                for bound in (index.lower, index.upper, index.step):
                    self.used(bound, Use.INTEGER)
            else:
                # Items are as often the keys of a dictionary.
                self.note({each for each in self.origins(index) if not each.depth}, Use.INTEGER)
        self.generic_visit(node)

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        if (
            isinstance(value, ast.Attribute)
            and value.attr == "shape"
            and len(getattr(target, "elts", ())) == 2
        ):
            self.used(value.value, Use.CONTAINER, below=1)
        super().assign(target, value)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        origins = self.origins(node.value)
        if node.attr in known.MATRIX_ATTRIBUTES:
            self.used(node.value, Use.MATRIX, Use.NUMPY)
        elif node.attr in known.ARRAY_ATTRIBUTES:
            self.used(node.value, Use.CONTAINER, Use.NUMPY)
        elif node.attr in known.LIST_ATTRIBUTES:
            self.used(node.value, Use.CONTAINER, Use.LIST)
        elif node.attr in known.CONTAINER_ATTRIBUTES:
            self.note(origins, Use.CONTAINER)
        elif node.attr in known.MAPPING_ATTRIBUTES:
            self.note(origins, Use.MAPPING)
        elif node.attr.startswith("__"):
            pass
        elif hasattr(str, node.attr):
            self.note(origins, Use.TEXT)
        elif hasattr(int, node.attr) or hasattr(float, node.attr):
            self.note(origins, Use.SCALAR if hasattr(float, node.attr) else Use.INTEGER)
        else:
            self.note(origins, node.attr)
        self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> None:
        self.operation(node.left, node.op, node.right)
        self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.operation(node.target, node.op, node.value)
        self.generic_visit(node)

    def operation(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> None:
        if is_text(left) and isinstance(operator, ast.Mod):
            return
        for operand, other in ((left, right), (right, left)):
            if isinstance(operator, ast.MatMult):
                self.used(operand, Use.MATRIX, Use.NUMPY)
            elif isinstance(other, ast.List):
                self.used(operand, Use.INTEGER if isinstance(operator, ast.Mult) else Use.CONTAINER)
            else:
                self.used(
                    operand, Use.INTEGER if isinstance(operator, WHOLE_NUMBERS) else Use.ARITHMETIC
                )

    def visit_UnaryOp(self, node: ast.UnaryOp) -> None:
        if isinstance(node.op, ast.USub):
            self.used(node.operand, Use.ARITHMETIC)
        self.generic_visit(node)

    def visit_If(self, node: ast.If | ast.IfExp) -> None:
        if isinstance(node.test, ast.Name):
            self.used(node.test, Use.TRUTH)
        self.generic_visit(node)

    visit_IfExp = visit_If

    def visit_Compare(self, node: ast.Compare) -> None:
        for left, operator, right in zip(
            [node.left, *node.comparators], node.ops, node.comparators
        ):
            if isinstance(operator, (ast.In, ast.NotIn)):
                self.used(right, Use.CONTAINER)
                self.used(left, Use.TEXT if is_text(right) else Use.ARITHMETIC)
            elif not isinstance(operator, (ast.Is, ast.IsNot)):
                for operand, other in ((left, right), (right, left)):
                    self.used(operand, compared_with(other))
                if last_name(left) == "ndim" and is_two(right) and isinstance(operator, ast.NotEq):
                    self.used(getattr(left, "value", None), Use.MATRIX)
        self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred | ast.YieldFrom) -> None:
        self.used(node.value, Use.CONTAINER)
        self.generic_visit(node)

    visit_YieldFrom = visit_Starred

    def visit_Call(self, node: ast.Call) -> None:
        if not is_field(node.func):
            self.used(node.func, Use.CALLED)
        if isinstance(node.func, ast.Attribute) and has_axis(node):
            self.used(node.func.value, Use.MATRIX)
        callee = self.source.callee(node)
        if callee and not is_numpy(self.source, node.func):
            self.pass_on(node, callee)
        else:
            for argument, use, below in uses_in_call(self.source, node):
                self.used(argument, use, below=below)
        self.generic_visit(node)

    def pass_on(self, call: ast.Call, callee: Source) -> None:
        if not self.calls_left:
            return
        facts = usage_of(callee, self.calls_left - 1).facts
        names = [name for name in callee.positional if name not in ("self", "cls")]
        for name, argument in [*zip(names, call.args), *((k.arg, k.value) for k in call.keywords)]:
            for use, depth in facts.get(name or "", ()):
                self.note(self.origins(argument), use, depth)


def is_text(node: ast.expr) -> bool:
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
        return any(map(is_text, node.elts))
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def is_two(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value == 2


def compared_with(other: ast.expr) -> Use:
    if is_text(other):
        return Use.TEXT
    if isinstance(other, ast.List):
        return Use.CONTAINER
    is_length = isinstance(other, ast.Call) and last_name(other.func) == "len"
    return Use.INTEGER if is_length else Use.ARITHMETIC
