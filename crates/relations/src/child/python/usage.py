"""Gathers how a function's body uses its parameters, their items and their aliases."""

from __future__ import annotations

import ast
import functools
import inspect
from collections import defaultdict
from typing import NamedTuple

import vocabulary as known
from sources import Source, indices_of, last_name, source_of, undecorated
from vocabulary import Fact, Use, has_axis, is_numpy, uses_in_call

Facts = dict[str, set[Fact]]


class Origin(NamedTuple):
    """A value that comes from a parameter, or from a field such as `self.rows`."""

    name: str
    depth: int = 0
    computed: bool = False


class AliasTracker(ast.NodeVisitor):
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
def usage_of(source: Source, calls_left: int) -> UsageVisitor:
    usage = UsageVisitor(source, calls_left)
    for statement in source.body:
        usage.visit(statement)
    return usage


class UsageVisitor(AliasTracker):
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
