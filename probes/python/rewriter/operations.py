"""For `--rows`: shows `_runsayer/row_probes.py` the operands and result of each operation.

Any call, subscript or operator may turn out to be one on a data frame. Its probes only hand values
on, and have no sites here, since only the running job knows a frame's columns. Any function, loop
or comprehension may turn out to be about one row at a time, so `row_scopes.py` sees its variables.
"""

from __future__ import annotations

import ast
import marshal
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from rewriter.mutation import Mutator
from rewriter.placeholders import load, statement
from rewriter.selection import Selection
from rewriter.sites import Edge, SiteTable, digest, shortened
from rewriter.statements import Rewritten, StatementRewriter
from rewriter.syntax import (
    dotted_name,
    is_docstring,
    is_literal,
    leaf_targets,
    located,
    nowhere,
    parameters,
    shape,
)

PREFIX = b"\0runsayer-rows\0"
RESULT = -1
# What stands between a frame or column and its method or subscript.
ACCESSORS = frozenset({"loc", "iloc", "at", "iat", "str", "dt", "cat"})
ORDERINGS = (ast.Lt, ast.LtE, ast.Eq, ast.NotEq, ast.Gt, ast.GtE)


class Operand(NamedTuple):
    node: ast.expr
    keyword: str = ""


class OperationRewriter(StatementRewriter):
    def __init__(self, table: SiteTable, selection: Selection, mutator: Mutator) -> None:
        super().__init__(table, selection, mutator)
        self.occurrences: Counter[tuple[int, str]] = Counter()
        # What the statement at hand assigns.
        self.target = ""

    def statement(self, node: ast.stmt, site: int, flow: list[Edge]) -> Rewritten:
        target = sole_target(node)
        self.target = shape(target) if target else ""
        change = None if self.scope.is_class_body else change_in_place(node, target)
        if change is None:
            return super().statement(node, site, flow)
        whole, name, operands = change
        vars(whole)["is_described"] = True
        if isinstance(node, ast.Assign):
            vars(node.value)["is_observed"] = True
        description = self.describe("change", name, whole, operands)
        statements, after = super().statement(node, site, flow)
        end = nowhere(node)
        done = probed(description, RESULT, located(ast.Constant(None), end))
        return [*statements, statement(done)], after

    def value(self, node: ast.expr, is_observed: bool = False) -> ast.expr:
        notes = vars(node)
        operand_of = notes.pop("operand_of", None)
        is_new = not notes.get("is_described") and not self.scope.is_class_body
        notes["is_described"] = True
        operation = as_operation(node) if is_new and not self.scope.in_f_string else None
        description = operation and self.describe(operation[0], operation[1], node, operation[2])
        rewritten = super().value(node, is_observed)
        if is_new and isinstance(node, ast.Lambda):
            node.body = self.scoped_value("function", parameters(node.args), node.body)
        elif is_new and isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)):
            node.elt = self.scoped_value("loop", names_in(node.generators[-1].target), node.elt)
        if description:
            rewritten = probed(description, RESULT, rewritten)
        if operand_of:
            rewritten = probed(operand_of[0], operand_of[1], rewritten)
        return rewritten

    def for_(self, node: ast.For | ast.AsyncFor) -> Rewritten:
        rewritten = super().for_(node)
        if not self.scope.is_class_body:
            node.body = self.scoped_block("loop", names_in(node.target), node.body, node)
        return rewritten

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        is_generator = any(
            isinstance(inner, (ast.Yield, ast.YieldFrom)) for inner in ast.walk(node)
        )
        super().function(node)
        start = int(is_docstring(node.body[0]))
        if not is_generator and node.body[start:]:
            names = parameters(node.args)
            node.body[start:] = self.scoped_block("function", names, node.body[start:], node)

    def scope_probes(self, kind: str, names: list[str], at: ast.AST) -> tuple[Any, ast.expr]:
        """Its description, and the probe that begins it."""
        self.occurrences[0, "scope"] += 1
        variables = tuple(("", 0, name, (name,)) for name in names)
        description = (str(self.occurrences[0, "scope"]), 0, "scope", kind, 0, "", False, variables)
        values = located(ast.Tuple([load(name, at) for name in names], ast.Load()), at)
        return description, probed(description, 0, values)

    def scoped_block(
        self, kind: str, names: list[str], body: list[ast.stmt], owner: ast.stmt
    ) -> list[ast.stmt]:
        if not names:
            return body
        description, begin = self.scope_probes(kind, names, body[0])
        end = probed(description, RESULT, located(ast.Constant(None), nowhere(owner)))
        return [statement(begin), located(ast.Try(body, [], [], [statement(end)]), body[0])]

    def scoped_value(self, kind: str, names: list[str], value: ast.expr) -> ast.expr:
        if not names:
            return value
        description, begin = self.scope_probes(kind, names, value)
        both = probed(description, RESULT, located(ast.Tuple([begin, value], ast.Load()), value))
        return located(ast.Subscript(both, located(ast.Constant(1), value), ast.Load()), value)

    def describe(self, form: str, name: str, node: ast.expr, operands: list[Operand]) -> Any:
        """In the order of `Operation`'s parameters. Call it before any probe goes into the node."""
        is_link = form in ("call", "change") and bool(name)
        own = [operand.node for operand in (operands[1:] if is_link else operands)]
        # A link of a chain keeps its identity when the links before it are edited.
        identity = f"{form} {name} {shape(own)} {self.target}"
        self.occurrences[self.scope.function, identity] += 1
        code = digest(f"{identity} {self.occurrences[self.scope.function, identity]}")
        line, text = node.lineno, self.text(node)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            line = node.func.end_lineno or line
            if len(text) > 60 or line != node.lineno or isinstance(node.func.value, ast.Call):
                arguments = map(ast.unparse, [*node.args, *node.keywords])
                text = f"{node.func.attr}({', '.join(arguments)})"
        described = tuple(self.describe_operand(operand) for operand in operands)
        is_observed = bool(vars(node).get("is_observed"))
        function = self.scope.function
        description = (code, function, form, name, line, shortened(text), is_observed, described)
        for index, operand in enumerate(operands):
            if not described[index][3]:
                vars(operand.node)["operand_of"] = (description, index)
            if form in ("comparison", "division"):
                vars(operand.node)["is_observed"] = True
        return description

    def describe_operand(self, operand: Operand) -> tuple[str, int, str, tuple[object, ...]]:
        """Its keyword, line and text, and the value of a literal."""
        node = operand.node
        text = self.text(node) if node.lineno == node.end_lineno else self.start(node)
        try:
            literal = (ast.literal_eval(node),) if is_literal(node) else ()
        except ValueError:
            literal = ()
        return operand.keyword, node.lineno, shortened(text), literal


def probed(description: tuple[Any, ...], index: int, value: ast.expr) -> ast.expr:
    placeholder: Any = frozenset([PREFIX + marshal.dumps((index, description))])
    constant = located(ast.Constant(placeholder), value)
    return located(ast.Subscript(constant, value, ast.Load()), value)


def as_operation(node: ast.expr) -> tuple[str, str, list[Operand]] | None:
    """Its form, its name and its operands, of which a receiver is the first."""
    if isinstance(node, ast.Call):
        vars(node.func)["is_described"] = True
        if not isinstance(node.func, ast.Attribute):
            name = node.func.id if isinstance(node.func, ast.Name) else ""
            return "function", name, list(arguments(node))
        receiver, accessor = behind_accessor(node.func.value)
        if changes_receiver(node):
            return None
        return "call", accessor + node.func.attr, [Operand(receiver), *arguments(node)]
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        receiver, accessor = behind_accessor(node.value)
        return "subscript", accessor, [Operand(receiver), *flattened(node.slice)]
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        receiver, accessor = behind_accessor(node.value)
        return "attribute", accessor + node.attr, [Operand(receiver)]
    if is_literal(node):
        return None
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and isinstance(node.ops[0], ORDERINGS):
        return "comparison", "", [Operand(node.left), Operand(node.comparators[0])]
    if isinstance(node, ast.BinOp):
        is_division = isinstance(node.op, (ast.Div, ast.FloorDiv, ast.Mod))
        operands = [Operand(node.left), Operand(node.right)]
        return "division" if is_division else "operator", type(node.op).__name__, operands
    if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
        return "operator", type(node.op).__name__, [Operand(node.operand)]
    return None


def behind_accessor(node: ast.expr) -> tuple[ast.expr, str]:
    if isinstance(node, ast.Attribute) and node.attr in ACCESSORS:
        vars(node)["is_described"] = True
        return node.value, node.attr + "."
    return node, ""


def arguments(call: ast.Call) -> Iterator[Operand]:
    for argument in call.args:
        yield from flattened(argument)
    for keyword in call.keywords:
        yield from flattened(keyword.value, keyword.arg or "")


def flattened(node: ast.expr, keyword: str = "") -> Iterator[Operand]:
    """The items of a display each have a line of their own."""
    if isinstance(node, (ast.List, ast.Tuple)):
        for item in node.elts:
            yield from flattened(item, keyword)
    elif isinstance(node, ast.Starred):
        yield Operand(node.value, keyword)
    elif not isinstance(node, ast.Slice):
        yield Operand(node, keyword)


def names_in(target: ast.expr) -> list[str]:
    return [leaf.id for leaf in leaf_targets(target) if isinstance(leaf, ast.Name)]


def sole_target(node: ast.stmt) -> ast.expr | None:
    if isinstance(node, ast.Assign):
        return node.targets[0] if len(node.targets) == 1 else None
    return node.target if isinstance(node, (ast.AugAssign, ast.AnnAssign)) else None


def changes_receiver(call: ast.Call) -> bool:
    is_in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
    return is_in_place or getattr(call.func, "attr", "") in ("insert", "update", "insert_column")


def change_in_place(
    node: ast.stmt, target: ast.expr | None
) -> tuple[ast.expr, str, list[Operand]] | None:
    """The target or call by which a statement may change a frame, its name, and its operands."""
    if isinstance(target, ast.Subscript):
        whole, rest = target, list(flattened(target.slice))
        frame, name = behind_accessor(target.value)
    elif isinstance(target, ast.Attribute) and isinstance(node, ast.Assign):
        column = Operand(located(ast.Constant(target.attr), target))
        return (target, "", [Operand(target.value), column]) if dotted_name(target) else None
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        if not isinstance(call.func, ast.Attribute) or not changes_receiver(call):
            return None
        vars(call.func)["is_described"] = True
        frame, rest = call.func.value, list(arguments(call))
        # pandas counts the references to a column that is changed in passing.
        if isinstance(frame, ast.Subscript):
            vars(frame)["is_described"] = True
            frame = frame.value
        return (call, call.func.attr, [Operand(frame), *rest]) if dotted_name(frame) else None
    else:
        return None
    return (whole, name, [Operand(frame), *rest]) if dotted_name(frame) else None
