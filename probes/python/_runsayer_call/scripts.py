"""Loads the definitions of a script without doing its work."""

from __future__ import annotations

import ast
import importlib
import sys
from collections.abc import Iterable
from types import ModuleType

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
BLOCKS = (ast.If, ast.Try, ast.For, ast.With)


def is_main_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "'__main__'" in ast.dump(statement.test)


def has_main_block(tree: ast.Module) -> bool:
    return any(map(is_main_block, tree.body))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Less the parameters and local variables of functions."""
    names: set[str] = set()
    for node in nodes:
        inner = {node.id} if isinstance(node, ast.Name) else names_in(ast.iter_child_nodes(node))
        names |= inner - locals_of(node)
    return names


def locals_of(node: ast.AST) -> set[str]:
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return set()
    parts = list(ast.walk(node))
    names = [own for own in parts if isinstance(own, ast.Name)]
    stored = {own.id for own in names if isinstance(own.ctx, ast.Store)}
    shared = {name for own in parts if isinstance(own, ast.Global) for name in own.names}
    return (stored | {own.arg for own in parts if isinstance(own, ast.arg)}) - shared


def parts_of(block: ast.AST) -> list[ast.stmt]:
    """The statements that are directly in it."""
    bodies = [getattr(block, field, []) for field in ("body", "orelse", "finalbody")]
    bodies += [handler.body for handler in getattr(block, "handlers", [])]
    return [statement for body in bodies for statement in body]


def flattened(statements: list[ast.stmt]) -> list[ast.stmt]:
    """With each block's statements in its place."""
    parts = (flattened(parts_of(own)) if isinstance(own, BLOCKS) else [own] for own in statements)
    return [statement for part in parts for statement in part]


def leading_to(tree: ast.Module, name: str) -> set[str]:
    """The names by which `name` may be called. A decorator may keep what it is given."""
    found, count = {name}, 0
    definitions = [own for own in flattened(tree.body) if isinstance(own, DEFINITIONS)]
    while count < len(found):
        count = len(found)
        for definition in definitions:
            if definition.name in found or found & names_in([definition]):
                keepers = [own for own in definition.decorator_list if "Attribute" in ast.dump(own)]
                found |= {definition.name} | names_in(keepers) & assigned_in(tree.body)
    return found


def calls_any(statement: ast.stmt, names: set[str]) -> bool:
    """A statement that only names a function, as an alias or a table does, calls nothing."""
    if isinstance(statement, DEFINITIONS):
        return False
    if isinstance(statement, BLOCKS):
        heads = [own for own in ast.iter_child_nodes(statement) if isinstance(own, ast.expr)]
        is_inside = any(calls_any(part, names) for part in parts_of(statement))
        return is_inside or bool(names & names_in(heads))
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return bool(names & names_in(calls))


def does_work_with(tree: ast.Module, name: str, is_in_package: bool) -> bool:
    """Whether importing it may call `name`. A package's module may fill a table in that way."""
    names = leading_to(tree, name)
    statements = [own for own in tree.body if not is_main_block(own)]
    if is_in_package:
        statements = [own for own in statements if not isinstance(own, ASSIGNMENTS)]
    return any(calls_any(statement, names) for statement in statements)


def assigned_in(statements: list[ast.stmt]) -> set[str]:
    """The names that are set, or whose items or attributes are."""
    targets: list[ast.AST] = []
    for statement in flattened(statements):
        if isinstance(statement, ast.Assign):
            targets += statement.targets
        elif isinstance(statement, (ast.AnnAssign, ast.AugAssign)):
            targets.append(statement.target)
    while any(isinstance(own, (ast.Subscript, ast.Attribute)) for own in targets):
        targets = [getattr(own, "value", own) for own in targets]
    return names_in(targets)


def is_setup(statement: ast.stmt) -> bool:
    """Whether it only defines, imports or assigns."""
    if isinstance(statement, ast.Expr):
        return ast.unparse(statement).startswith("sys.path.")
    if isinstance(statement, BLOCKS):
        return not is_main_block(statement) and all(map(is_setup, parts_of(statement)))
    return isinstance(statement, (*DEFINITIONS, *IMPORTS, *ASSIGNMENTS, ast.Pass))


def needed(tree: ast.Module, name: str) -> list[ast.stmt]:
    """Its imports and definitions, its constants, and the other assignments that `name` uses."""
    work = leading_to(tree, name)
    setup = [own for own in tree.body if is_setup(own) and not calls_any(own, work)]
    definitions = [own for own in flattened(setup) if isinstance(own, DEFINITIONS)]
    used = {name} | names_in(part for own in definitions for part in own.decorator_list)
    count = 0

    def is_used(statement: ast.stmt) -> bool:
        defined = {own.name for own in flattened([statement]) if isinstance(own, DEFINITIONS)}
        return bool(used & (defined | assigned_in([statement])))

    def is_harmless(statement: ast.stmt) -> bool:
        calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
        assigns = assigned_in([statement])
        return not isinstance(statement, (ast.For, ast.With)) and not (assigns and any(calls))

    while count < len(used):
        count = len(used)
        used |= names_in(own for own in setup if is_used(own))
    return [own for own in setup if is_used(own) or is_harmless(own)]


def tolerant(statement: ast.stmt) -> ast.stmt:
    """It may fail for lack of what was left out. Whether that mattered shows in the calls."""
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    handler = ast.ExceptHandler(None, None, [ast.Pass()])
    return ast.copy_location(ast.Try([statement], [handler], [], []), statement)


def load_definitions(tree: ast.Module, name: str, path: str, dotted: str) -> ModuleType:
    """The probe traces a changed tree as it does the file."""
    module = ModuleType(dotted)
    module.__file__, module.__package__ = path, dotted.rpartition(".")[0]
    if module.__package__:
        importlib.import_module(module.__package__)
    sys.modules.setdefault(dotted, module)
    tree.body = [tolerant(statement) for statement in needed(tree, name)]
    exec(compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True), vars(module))
    return module
