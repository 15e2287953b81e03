"""The edits of Python."""

import ast
import io
import re
import tokenize
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from support.edits import formatters
from support.edits.project import COMMENT_EVERY, Project, Splice, reversed_order
from support.edits.python_functions import rename_functions
from support.edits.python_locals import rename_locals
from support.edits.python_modules import extract, rename_files
from support.edits.python_syntax import Function, Source, header, names_in

SUFFIXES = (".py",)


def comments(text: bytes) -> Iterator[Splice]:
    source = Source(text)
    if not source.tree.body:
        return
    for token in tokenize.tokenize(io.BytesIO(text).readline):
        if token.type == tokenize.COMMENT and not re.search("coding[:=]", token.string):
            start = source.lines[token.start[0] - 1] + len(token.line[: token.start[1]].encode())
            yield Splice(start, start + len(token.string.encode()), b"")
    simple = (ast.Assign, ast.Return, ast.If, ast.For, ast.Expr)
    statements = [node for node in ast.walk(source.tree) if isinstance(node, simple)]
    for statement in statements[::COMMENT_EVERY]:
        indent, start = source.indent(statement), source.lines[statement.lineno - 1]
        if indent.isspace() and not text[start - 3 : start].rstrip().endswith(b"\\"):
            yield Splice(start, start, indent + b"# A remark that was not here before.\n")


def reordering(text: bytes) -> Iterator[Splice]:
    """Reverse each row of functions whose definitions do not depend on their order."""
    source = Source(text)
    classes = [node for node in source.tree.body if isinstance(node, ast.ClassDef)]
    for body in (source.tree.body, *(node.body for node in classes)):
        functions = [node for node in body if isinstance(node, Function)]
        pinned = {name for name, n in Counter(each.name for each in functions).items() if n > 1}
        pinned |= names_in(*(part for each in functions for part in header(each)))
        free = {each for each in functions if each.name not in pinned}
        for _, row in groupby(body, free.__contains__):
            yield from reversed_order(text, [source.whole_lines(f) for f in row if f in free])


def formatting(project: Project) -> int:
    files = [path for path in project.files() if Source(path.read_bytes()).tree.body]
    style = "format = { quote-style = 'single', skip-magic-trailing-comma = true }"
    options = ["--isolated", "--no-cache", "--quiet", f"--line-length={formatters.WIDTH}"]
    ruff = formatters.installed("ruff")
    return formatters.reformat(project, ruff, "format", *options, "--config", style, files=files)


WHOLE = {
    "comments": lambda project: project.rewrite(comments),
    "reordering": lambda project: project.rewrite(reordering),
    "locals": rename_locals,
    "formatting": formatting,
}
AIMED = {"extraction": extract, "functions": rename_functions, "files": rename_files}
