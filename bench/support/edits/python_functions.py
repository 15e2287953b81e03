"""Rename Python functions. The old name stays as an alias, for callers that look it up."""

import ast
import builtins
import datetime
import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from support.edits.plan import Target
from support.edits.project import Project, Splice, new_name
from support.edits.python_syntax import Function, Source

STANDARD = (builtins, math, re, str, list, dict, set, re.Pattern, re.Match, datetime.datetime)
TAKEN = {name for owner in STANDARD for name in dir(owner)}


def rename_functions(project: Project, targets: list[Target]) -> list[Target]:
    done = set()
    for name in sorted({target.function for target in targets}):
        if name.isidentifier() and not name.startswith("__"):
            # A namesake in another package is another function.
            tops = {package(Path(target.path)) for target in targets if target.function == name}
            files = [
                path
                for path in project.mentioning(name)
                if path != project.harness and package(path.relative_to(project.library)) in tops
            ]
            if project.rewrite(partial(renames, name), files):
                done.add(name)
    return [target for target in targets if target.function in done]


def package(path: Path) -> tuple[str, ...]:
    return path.parent.parts[:1]


def renames(name: str, text: bytes) -> Iterator[Splice]:
    """A use is left to the alias wherever the name may mean something else."""
    source, new = Source(text), new_name(name)
    nodes = list(ast.walk(source.tree))
    is_variable = any(binds(node, name) for node in nodes)
    is_field = any(isinstance(n, ast.Attribute) and n.attr == name and stored(n) for n in nodes)
    imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    is_defined = False
    for parent in nodes:
        for child in ast.iter_child_nodes(parent):
            if isinstance(child, Function) and child.name == name:
                is_defined |= not isinstance(parent, ast.ClassDef)
                yield source.word(name, new, source.span(child)[0])
                if isinstance(parent, Function) and not is_variable:
                    continue  # Nobody can look it up there.
                end = source.whole_lines(child)[1]
                yield Splice(end, end, b"\n" + source.indent(child) + f"{name} = {new}".encode())
    for node in nodes:
        match node:
            case ast.Name() if node.id == name and is_defined and not is_variable:
                yield source.word(name, new, source.span(node)[0])
            case ast.Attribute() if node.attr == name and not is_field:
                owner = ast.unparse(node.value)
                if owner in ("self", "cls") or (name not in TAKEN and owner not in imported):
                    yield source.word(name, new, source.span(node.value)[1])


def stored(node: ast.Name | ast.Attribute) -> bool:
    return not isinstance(node.ctx, ast.Load)


def binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name and stored(node)
    return isinstance(node, ast.arg) and node.arg == name
