"""Parse Python, and find the bytes that a node stands for."""

import ast
import re
import warnings
from itertools import accumulate

from support.edits.project import Splice

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Source:
    """A file that this interpreter cannot parse, such as one for Python 2, reads as empty."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.lines = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text)
        except SyntaxError:
            self.tree = ast.Module([], [])

    def span(self, node: ast.expr | ast.stmt | ast.arg | ast.alias) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        start = self.lines[node.lineno - 1] + node.col_offset
        return start, self.lines[node.end_lineno - 1] + node.end_col_offset

    def whole_lines(self, function: Function) -> tuple[int, int]:
        """Return the span from the first decorator's line up to the last line break."""
        start = self.lines[min(node.lineno for node in (function, *function.decorator_list)) - 1]
        end = self.lines[function.end_lineno or function.lineno]
        return start, start + len(self.text[start:end].rstrip(b"\r\n"))

    def indent(self, statement: ast.stmt) -> bytes:
        """Return what stands before the statement on its line."""
        return self.text[self.lines[statement.lineno - 1] : self.span(statement)[0]]

    def word(self, word: str, new: str, start: int) -> Splice:
        """Replace the first `word` from `start` on."""
        found = re.compile(rb"\b%s\b" % word.encode()).search(self.text, start)
        assert found, f"{word} is missing after byte {start}"
        return Splice(*found.span(), new.encode())


def names_in(*nodes: ast.AST) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def header(function: Function) -> list[ast.AST]:
    """Return what is evaluated when the function is defined."""
    returns = [function.returns] if function.returns else []
    return [*function.decorator_list, function.args, *returns]
