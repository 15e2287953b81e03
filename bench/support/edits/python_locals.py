"""Rename the local variables of Python functions, and the parameters that no caller names."""

import ast
import symtable
from collections.abc import Iterator

from support.edits.project import Project, Splice, new_name, words
from support.edits.python_syntax import Function, Source, header, names_in

REFLECTION = {"locals", "vars", "eval", "exec"}


def rename_locals(project: Project) -> int:
    keywords = words(project.harness.read_bytes()) - {"self"}
    for path in project.inputs.iterdir():
        keywords |= words(path.read_bytes())
    for path in project.files():
        for node in ast.walk(Source(path.read_bytes()).tree):
            if isinstance(node, ast.keyword) and node.arg:
                keywords.add(node.arg)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                keywords.add(node.value)

    def rewrite(text: bytes) -> Iterator[Splice]:
        source = Source(text)
        for function in outermost(source.tree):
            yield from renames(source, function, variables(function, keywords))

    return project.rewrite(rewrite)


def outermost(node: ast.AST) -> Iterator[Function]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield child
        elif not isinstance(child, ast.expr):
            yield from outermost(child)


def variables(function: Function, keywords: set[str]) -> set[str]:
    """Return the names that always mean a variable of this function, or of one inside it."""
    if names_in(function) & REFLECTION:
        return set()
    bound, kept = set(), names_in(*header(function))
    for node in ast.walk(function):
        match node:
            case ast.ClassDef():
                return set()
            case ast.Name(id=name, ctx=ast.Store()):
                bound.add(name)
            case ast.arg(arg=name):
                (kept if name in keywords else bound).add(name)
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                kept.update(names)
            case ast.alias():
                kept.add(node.asname or node.name.partition(".")[0])
            case _ if isinstance(other := getattr(node, "name", None), str):
                kept.add(other)
    return bound - kept - globals_in(symtable.symtable(ast.unparse(function), "", "exec"))


def globals_in(table: symtable.SymbolTable) -> set[str]:
    found = set()
    for child in table.get_children():
        found |= {each.get_name() for each in child.get_symbols() if each.is_global()}
        found |= globals_in(child)
    return found


def renames(source: Source, function: Function, names: set[str]) -> list[Splice]:
    """Leave out a name that is not where the parser says, as can be in an f-string."""
    starts: dict[str, list[int]] = {name: [] for name in names}
    for node in ast.walk(function):
        if isinstance(node, ast.Name | ast.arg):
            name = node.id if isinstance(node, ast.Name) else node.arg
            starts.get(name, []).append(source.span(node)[0])
    return [
        source.word(name, new_name(name), start)
        for name, places in starts.items()
        if all(source.text.startswith(name.encode(), start) for start in places)
        for start in places
    ]
