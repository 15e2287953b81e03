"""The edits of Rust."""

import re
from collections.abc import Iterator
from functools import partial

import tree_sitter_rust as grammar  # type: ignore[import-not-found, unused-ignore]

from support.edits import braces, formatters
from support.edits.braces import Node, Use, Variable
from support.edits.plan import Target
from support.edits.project import Project, Splice, new_name, reversed_order

SUFFIXES = (".rs",)
BINDERS = ("let_declaration", "let_condition", "parameter", "for_expression")


def with_attributes(item: Node) -> tuple[int, int]:
    start, node = item.start_byte, item.prev_named_sibling
    while node and node.type in ("attribute_item", "line_comment"):
        start = node.start_byte if node.type == "attribute_item" else start
        node = node.prev_named_sibling
    return start, item.end_byte


def reordering(text: bytes) -> list[Splice]:
    items = braces.parse(grammar, text).named_children
    return reversed_order(text, [with_attributes(i) for i in items if i.type == "function_item"])


def bound(function: Node) -> set[str]:
    binders = braces.find(function, *BINDERS)
    patterns = [binder.child_by_field_name("pattern") for binder in binders]
    patterns += braces.find(function, "closure_parameters")
    names = (node.text.decode() for each in patterns for node in braces.find(each, "identifier"))
    return {name for name in names if name.islower()}


def is_variable(use: Use) -> bool:
    return use.before not in (b".", b"::") and use.after != b"::"


def local_renames(text: bytes) -> Iterator[Splice]:
    """A name stays if it is also that of a field or function, or is used in a format string."""
    root = braces.parse(grammar, text)
    items = braces.find(root, "field_declaration", "function_item")
    kept = {item.child_by_field_name("name").text.decode() for item in items}
    kept |= {name.decode() for name in re.findall(rb"\{(\w+)[:}]", text)}
    for function in braces.find(root, "function_item", inside=False):
        variables = [Variable(name, *function.byte_range) for name in bound(function) - kept]
        yield from braces.rename_variables(text, function, variables, is_variable)


def rename_files(project: Project, targets: list[Target]) -> list[Target]:
    """Only the crate's root can be renamed."""
    roots = [target for target in targets if target.path == "lib.rs"]
    if roots:
        new = (project.library / "lib.rs").rename(project.library / f"{new_name('lib')}.rs")
        with (project.library.parent / "Cargo.toml").open("a", encoding="utf-8") as manifest:
            manifest.write(f'\n[lib]\npath = "{project.library.name}/{new.name}"\n')
    return roots


def formatting(project: Project) -> int:
    style = f"max_width={formatters.WIDTH},hard_tabs=true"
    return formatters.reformat(project, "rustfmt", "--config", style)


WHOLE = {
    "comments": lambda project: project.rewrite(partial(braces.comments, grammar, "block")),
    "reordering": lambda project: project.rewrite(reordering),
    "locals": lambda project: project.rewrite(local_renames),
    "formatting": formatting,
}
AIMED = {"functions": braces.rename_functions, "files": rename_files}
