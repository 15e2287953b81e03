"""The edits of C. A function that the parser cannot read, for its macros, keeps its locals."""

import re
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise

import tree_sitter_c as grammar  # type: ignore[import-not-found, unused-ignore]

from support.edits import braces, formatters
from support.edits.braces import Node, Use, Variable
from support.edits.plan import Target
from support.edits.project import Project, Splice, new_name, reversed_order, words

SUFFIXES = (".c", ".h")
MACRO = re.compile(rb"^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)]*\))?((?:\\\n|.)*)", re.MULTILINE)
PIECE_BYTES = 30_000
SCOPES = ("function_definition", "compound_statement", "for_statement")
NOT_VARIABLES = (b".", b"->", b"struct", b"union", b"enum", b"goto")


def body(function: Node) -> Node:
    return function.child_by_field_name("body")


def is_sound(node: Node) -> bool:
    """A macro before the type, as in `LUA_API int f(void)`, troubles only the parse of the head."""
    if node.type != "function_definition" or body(node).has_error:
        return False
    head = node.text[: body(node).start_byte - node.start_byte]
    return b"(" in head and not re.search(rb"[#;{}]", head) and b"#define" not in node.text


def reordering(text: bytes) -> Iterator[Splice]:
    """Reverse each row of functions, and declare them all before it."""
    functions = braces.find(braces.parse(grammar, text), "function_definition", inside=False)
    parents = {each.parent.id: each.parent for each in functions if not is_nested(each)}
    for parent in parents.values():
        children = (child for child in parent.named_children if child.type != "comment")
        for is_function, group in groupby(children, is_movable):
            if is_function and len(row := list(group)) > 1:
                heads = (text[each.start_byte : body(each).start_byte] + b";\n" for each in row)
                yield Splice(row[0].start_byte, row[0].start_byte, b"".join(heads))
                yield from reversed_order(text, [each.byte_range for each in row])


def is_nested(function: Node) -> bool:
    return bool(function.start_point.column)


def is_movable(node: Node) -> bool:
    return is_sound(node) and not is_nested(node)


def declared(function: Node) -> Iterator[Variable]:
    for declaration in braces.find(function, "declaration", "parameter_declaration"):
        if declaration.text.startswith(b"extern"):
            continue
        for node in declaration.children_by_field_name("declarator"):
            while node.type in ("init_declarator", "pointer_declarator", "array_declarator"):
                node = node.child_by_field_name("declarator")
            if node.type == "identifier":
                end = braces.enclosing(node, SCOPES).end_byte
                yield Variable(node.text.decode(), node.start_byte, end)


def rename_locals(project: Project) -> int:
    """A name that a macro has, or that one uses without being given it, stays."""
    kept: set[str] = set()
    for path in project.files():
        for name, parameters, replacement in MACRO.findall(path.read_bytes()):
            used = {use.word for use in braces.uses(replacement) if is_variable(use)}
            kept |= used - words(parameters) | words(name)

    def rewrite(text: bytes) -> Iterator[Splice]:
        root = braces.parse(grammar, text)
        for function in filter(is_sound, braces.find(root, "function_definition", inside=False)):
            # After a directive, the parser takes `else if (…) {` for a function with parameters.
            if is_nested(function) or list(braces.find(body(function), "function_definition")):
                continue
            # A struct may be declared in a function, with a field that is named like a variable.
            fields = words(
                b" ".join(node.text for node in braces.find(function, "field_declaration"))
            )
            free = (each for each in declared(function) if each.name not in kept)
            variables = [each for each in free if each.name not in fields]
            yield from braces.rename_variables(text, function, variables, is_variable)

    return project.rewrite(rewrite)


def is_variable(use: Use) -> bool:
    return use.before not in NOT_VARIABLES


def rename_files(project: Project, targets: list[Target]) -> list[Target]:
    for target in targets:
        path = project.library / target.path
        new = path.rename(path.with_stem(new_name(path.stem)))
        for file in project.mentioning(path.name):
            old_include, new_include = (f'include "{each.name}"'.encode() for each in (path, new))
            file.write_bytes(file.read_bytes().replace(old_include, new_include))
    return targets


def formatting(text: bytes) -> Iterator[Splice]:
    """Format piece by piece: all of SQLite at once takes clang-format over 19 GB."""
    cuts = [0]
    for token in braces.TOKEN.finditer(text):
        if token.start() > cuts[-1] + PIECE_BYTES and text.startswith(b"\n}\n", token.start() - 1):
            cuts.append(token.end() + 1)
    style = f"{{BasedOnStyle: Mozilla, ColumnLimit: {formatters.WIDTH}, SortIncludes: Never}}"
    command = [
        str(formatters.installed("clang-format")),
        f"--style={style}",
        "--assume-filename=a.c",
    ]
    for start, end in pairwise([*cuts, len(text)]):
        yield Splice(start, end, subprocess.check_output(command, input=text[start:end]))


WHOLE = {
    "comments": lambda project: project.rewrite(
        partial(braces.comments, grammar, "compound_statement")
    ),
    "reordering": lambda project: project.rewrite(reordering),
    "locals": rename_locals,
    "formatting": lambda project: project.rewrite(formatting),
}
AIMED = {"functions": braces.rename_functions, "files": rename_files}
