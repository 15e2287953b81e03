"""Fingerprints of functions and constants, with their names set apart to recognise a rename."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from rewriter.sites import Function, digest
from rewriter.syntax import (
    LAYOUT_FIELDS,
    FunctionNode,
    inner_statements,
    is_docstring,
    leaf_targets,
    shape,
)

IGNORED_FIELDS = LAYOUT_FIELDS | {"annotation", "returns", "type_params", "simple"}
# Of the fields that hold a name, these never hold a variable's.
FOREIGN_NAMES = frozenset(
    {(ast.Attribute, "attr"), (ast.keyword, "arg"), (ast.ImportFrom, "module"), (ast.alias, "name")}
)


class Fingerprint:
    """Take it before any probe has gone into the nodes."""

    def __init__(self, nodes: Sequence[object], outer_locals: frozenset[str] = frozenset()) -> None:
        self.code: list[str] = []
        # The names in the code, each with whether it may be a variable.
        self.mentions: list[tuple[str, bool]] = []
        self.bound = set(outer_locals)
        self.globals: set[str] = set()
        self.visit(list(nodes))
        self.locals = frozenset(self.bound - self.globals)

    def visit(self, node: object) -> None:
        if isinstance(node, ast.Name):
            self.variable(node.id, not isinstance(node.ctx, ast.Load))
        elif isinstance(node, list):
            for item in node:
                if not is_docstring(item):
                    self.visit(item)
            self.code.append(")")
        elif isinstance(node, ast.Constant) or not isinstance(node, ast.AST):
            self.code.append(shape(node))
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            self.globals.update(node.names if isinstance(node, ast.Global) else ())
        else:
            self.fields(node)

    def fields(self, node: ast.AST) -> None:
        self.code.append(type(node).__name__)
        for name in node._fields:
            value = node.__dict__.get(name)
            if not value or name in IGNORED_FIELDS:
                continue
            self.code.append(name)
            if not isinstance(value, str):
                self.visit(value)
            elif (type(node), name) in FOREIGN_NAMES:
                self.mentions += [(word, False) for word in value.split(".")]
            else:
                self.variable(value, is_bound=True)
        self.code.append(")")

    def variable(self, name: str, is_bound: bool) -> None:
        self.code.append("$")
        self.mentions.append((name, True))
        if is_bound:
            self.bound.add(name)

    def function(self, name: str, line: int) -> Function:
        names: dict[str, int] = {}
        locals_: dict[str, int] = {}
        numbers = [
            -locals_.setdefault(word, len(locals_) + 1)
            if may_be_local and word in self.locals
            else names.setdefault(word, len(names))
            for word, may_be_local in self.mentions
        ]
        return name, line, digest(f"{' '.join(self.code)}{numbers}"), list(names)


def of_function(node: ast.FunctionDef | ast.AsyncFunctionDef, outer: frozenset[str]) -> Fingerprint:
    return Fingerprint([type(node).__name__, node.decorator_list, node.args, node.body], outer)


def of_module(tree: ast.Module) -> Fingerprint:
    return Fingerprint([node for node in tree.body if not is_definition(node)])


def is_definition(node: ast.stmt) -> bool:
    """Whether it only gives a name to other code, and so may move when that does."""
    return isinstance(node, (*FunctionNode, ast.ClassDef, ast.Import, ast.ImportFrom))


def constants(tree: ast.Module) -> list[Function]:
    """For each variable of the module or of a class in it, the statements that build its value."""
    builders: dict[str, list[tuple[int, object]]] = {}
    for name, line, code in assignments_in(tree.body, ""):
        builders.setdefault(name, []).append((line, code))
    functions = {node.name for node in tree.body if isinstance(node, FunctionNode)}
    found = []
    for name, parts in builders.items():
        # A renamed module or function often keeps its old name too, which is used as before.
        codes = [code for _, code in parts if not is_alias(code, functions)]
        found.append(Fingerprint(codes or [code for _, code in parts]).function(name, parts[0][0]))
    return found


def is_alias(code: object, functions: set[str]) -> bool:
    if isinstance(code, ast.Assign) and isinstance(code.value, ast.Name):
        return code.value.id in functions
    return isinstance(code, ast.alias)


def assignments_in(body: list[ast.stmt], qualifier: str) -> Iterator[tuple[str, int, object]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield qualifier + node.name, node.lineno, [node.decorator_list, node.bases]
            yield from assignments_in(node.body, f"{qualifier}{node.name}.")
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                if alias.asname:
                    yield qualifier + alias.asname, node.lineno, alias
        elif any(map(is_definition, inner := list(inner_statements(node)))):
            if not isinstance(node, FunctionNode):
                yield from assignments_in(inner, qualifier)
        elif not isinstance(node, FunctionNode):
            for name in dict.fromkeys(assigned_by(node)):
                yield qualifier + name, node.lineno, node


def assigned_by(node: ast.stmt) -> Iterator[str]:
    """The variables that a statement assigns, stores into, or calls a method of."""
    fields = node.__dict__
    targets: list[ast.expr] = fields.get("targets", [])
    if isinstance(node, (ast.AugAssign, ast.AnnAssign)) and node.value:
        targets = [node.target]
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        targets = [node.value.func] if isinstance(node.value.func, ast.Attribute) else []
    for target in targets:
        for leaf in leaf_targets(target):
            while isinstance(leaf, (ast.Attribute, ast.Subscript)):
                leaf = leaf.value
            if isinstance(leaf, ast.Name):
                yield leaf.id
    for inner in inner_statements(node):
        yield from assigned_by(inner)
