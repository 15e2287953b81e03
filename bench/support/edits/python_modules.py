"""Rename Python modules, and move functions into modules of their own."""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from support.edits.plan import Target
from support.edits.project import Project, Splice, edit, new_name
from support.edits.python_syntax import Function, Source, header, names_in


def dotted(project: Project, path: Path) -> str:
    parts = path.relative_to(project.library).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def rename_files(project: Project, targets: list[Target]) -> list[Target]:
    for target in targets:
        path = project.library / target.path
        new = new_name(path.stem.strip("_"))
        text = path.rename(path.with_stem(new)).read_bytes()
        if path.stem == "__init__":
            names = module_names(Source(text).tree)
            wanted = sorted(names - {"*"}) if "__all__" in names else ["*"]
            path.write_text(f"from .{new} import {', '.join(wanted)}\n", encoding="utf-8")
            continue
        for file in project.mentioning(path.stem):
            package = () if file == project.harness else file.relative_to(project.library).parts
            edit(file, partial(reimport, dotted(project, path), new, package[:-1]))
    return targets


def reimport(module: str, new: str, package: tuple[str, ...], text: bytes) -> Iterator[Splice]:
    source = Source(text)
    parent, _, old = module.rpartition(".")
    for node in ast.walk(source.tree):
        if isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            origin = ".".join(filter(None, [*above, node.module]))
            if origin == module:
                node.module = (node.module or "").removesuffix(old) + new
                yield Splice(*source.span(node), ast.unparse(node).encode())
            for alias in node.names:
                # From outside, `from shop import shop` gets the class, not its module.
                if origin == parent and alias.name == old and (package or parent != old):
                    yield Splice(*source.span(alias), f"{new} as {alias.asname or old}".encode())
        elif isinstance(node, ast.Import):
            for alias in node.names:
                if alias.name == module:
                    name = alias.asname or (None if parent else old)
                    renamed = ast.alias(module.removesuffix(old) + new, name)
                    yield Splice(*source.span(alias), ast.unparse(renamed).encode())
        elif isinstance(node, ast.Attribute) and node.attr == old and ast.unparse(node) == module:
            yield source.word(old, new, source.span(node.value)[1])


def extract(project: Project, targets: list[Target]) -> list[Target]:
    """Move the first function that can be moved to a new file."""
    return next(([target] for target in targets if move_out(project, target)), [])


def move_out(project: Project, target: Target) -> bool:
    """The old module imports the function last, so that the new one can import what it needs."""
    path = project.library / target.path
    source = Source(path.read_bytes())
    functions = [node for node in source.tree.body if isinstance(node, Function)]
    found = [function for function in functions if function.name == target.function]
    if len(found) != 1 or found[0].decorator_list or target.function in used_on_import(source.tree):
        return False
    start, end = source.whole_lines(found[0])
    needed = sorted(names_in(found[0]) & module_names(source.tree) - {target.function})
    imports = [ast.unparse(node) for node in source.tree.body if is_from_future(node)]
    imports += [f"from {dotted(project, path)} import {name}" for name in needed]
    new = path.with_stem(new_name(f"{target.function}.py"))
    new.write_bytes("\n".join([*imports, "", ""]).encode() + source.text[start:end] + b"\n")
    last = f"\nfrom {dotted(project, new)} import {target.function}\n"
    path.write_bytes(source.text[:start] + source.text[end:] + last.encode())
    return True


def is_from_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def on_import(node: ast.AST) -> Iterator[ast.AST]:
    """Walk all but the bodies of functions."""
    yield node
    for child in header(node) if isinstance(node, Function) else ast.iter_child_nodes(node):
        yield from on_import(child)


def used_on_import(module: ast.Module) -> set[str]:
    return {node.id for node in on_import(module) if isinstance(node, ast.Name)}


def module_names(scope: ast.AST) -> set[str]:
    names = set()
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, Function | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            names |= module_names(node)
    return names
