"""The table of a file's functions and sites, in the form of the recorder's `Unit`."""

from __future__ import annotations

import ast
from collections import Counter
from dataclasses import dataclass, field
from hashlib import blake2b

TEXT_LIMIT = 400
RAN, FALSE, TRUE = 0, 0, 1

Edge = tuple[int, int]  # A site and one of its outcomes.
Function = tuple[str, int, str, list[str]]  # Its name, line, fingerprint and the names it uses.


@dataclass
class Site:
    """The fields are in the recorder's order."""

    kind: str
    function: int
    line: int
    text: str
    tokens: str
    ordinal: int
    parent: int | None = None
    literal: bool = False
    leads_to: list[tuple[int, int]] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)
    anchor: int = 0


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def shortened(text: str) -> str:
    return text[: TEXT_LIMIT - 1] + "…" if len(text) > TEXT_LIMIT else text


class SiteTable:
    def __init__(self, source: str) -> None:
        self.lines = source.encode(errors="replace").split(b"\n")
        self.functions: list[Function] = []
        self.constants: list[Function] = []
        self.sites: list[Site] = []
        self.equals: Counter[tuple[str, str, str]] = Counter()

    def add_function(self, function: Function) -> int:
        self.functions.append(function)
        return len(self.functions) - 1

    def add(self, kind: str, function: int, line: int, text: str, code: str) -> int:
        """`code` is what identifies the site within its function."""
        tokens = digest(code)
        key = (self.functions[function][0], kind, tokens)
        self.sites.append(Site(kind, function, line, shortened(text), tokens, self.equals[key]))
        self.equals[key] += 1
        return len(self.sites) - 1

    def lead(self, edges: list[Edge], statement: int) -> None:
        for site, outcome in edges:
            self.sites[site].leads_to.append((outcome, statement))

    def text(self, node: ast.expr | ast.stmt, has_true_position: bool = True) -> str:
        """Ask before any probe has gone into the node."""
        if has_true_position and node.lineno == node.end_lineno:
            written = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset]
            return written.decode(errors="replace")
        return ast.unparse(node)

    def rest_of_line(self, line: int, column: int) -> str:
        rest = self.lines[line - 1][column : column + 4 * TEXT_LIMIT]
        return rest.decode(errors="ignore").strip()

    def rows(self) -> list[list[object]]:
        return [list(site.__dict__.values()) for site in self.sites]
