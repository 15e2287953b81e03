"""Rewrites what the program has compiled in a file's place, such as an import hook's tree.

A variant is a marshalled triple: a text, a flattened tree or None for the file itself; the flags of
`compile`; and its level of optimization. Its probes get the numbers of the file's own sites, so
runs with and without the hook have the same facts. What the hook added counts nothing.
"""

from __future__ import annotations

import ast
import marshal
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from importlib.util import decode_source
from types import CodeType
from typing import Any

from rewriter.mutation import Mutator
from rewriter.placeholders import PREFIX, Action, Probe
from rewriter.selection import Selection
from rewriter.sites import Edge, Site, SiteTable
from rewriter.statements import Flow, Rewritten, StatementRewriter
from rewriter.syntax import FILE_NAME, located, shape

# `native/src/state.rs` has the same number.
NO_SITE = 2**32 - 1


class TextlessSiteTable(SiteTable):
    """For code whose positions need not lie in any text."""

    def text(self, node: ast.expr | ast.stmt, has_true_position: bool = True) -> str:
        return ""

    def rest_of_line(self, line: int, column: int) -> str:
        return ""


class MarkingRewriter(StatementRewriter):
    """Marks every statement, so each mark of the file has a counterpart whatever came before it."""

    def block(self, body: list[ast.stmt], flow: Flow) -> Rewritten:
        return super().block(body, None)

    def statement(self, node: ast.stmt, site: int, flow: list[Edge]) -> Rewritten:
        return super().statement(node, site, flow)[0], None


class SameMutator(Mutator):
    """Replaces the operator that another has replaced in the file, known by its line and symbol."""

    def __init__(self, original: Mutator) -> None:
        super().__init__(-1, original.replacement)
        places = [(line, symbol) for _, _, line, symbol, _ in original.operators]
        chosen = places[original.chosen] if original.chosen >= 0 else None
        self.wanted = (chosen, sum(place == chosen for place in places[: original.chosen + 1]))
        self.seen: Counter[tuple[int, str]] = Counter()

    def is_chosen(self, symbol: str, function: int, line: int, text: str) -> bool:
        self.seen[line, symbol] += 1
        return self.wanted == ((line, symbol), self.seen[line, symbol])


def rewrite(
    source: bytes, variant: bytes, selection: Selection, mutator: Mutator
) -> tuple[CodeType | None, CodeType]:
    """The variant's code with probes, unless it has nothing of the file; and without them."""
    form, flags, optimize = marshal.loads(variant)

    def compiled(code: Any) -> CodeType:
        return compile(code, FILE_NAME, "exec", flags, dont_inherit=True, optimize=optimize)  # type: ignore[no-any-return]

    text, written = decode_source(source), ast.parse(source)
    asserts = {place(node): node for node in ast.walk(written) if isinstance(node, ast.Assert)}
    tests = {at: shape(node.test) for at, node in asserts.items()}
    table = SiteTable(text)
    body = StatementRewriter(table, selection, mutator).module(written)
    if form in (None, source, text):
        return compiled(ast.Module(body, [])), compiled(source)

    tree = unflattened(form) if isinstance(form, list) else ast.parse(form)
    plain = compiled(tree if isinstance(form, list) else form)
    restore_asserts(tree, tests)
    own_table = TextlessSiteTable("")
    body = MarkingRewriter(own_table, selection, SameMutator(mutator)).module(tree)
    functions = matching_functions(own_table, table)
    sites = matching_sites(own_table, table, functions)
    if table.sites and not sites:
        return None, plain
    tree = ast.Module(body, [])
    renumber(tree, functions, sites)
    return compiled(tree), plain


def unflattened(flat: list[tuple[str, dict[str, object]]]) -> Any:
    nodes = [getattr(ast, kind).__new__(getattr(ast, kind)) for kind, _ in flat]

    def decoded(value: object) -> object:
        if isinstance(value, dict):
            return nodes[value["node"]]
        return list(map(decoded, value)) if isinstance(value, list) else value

    for node, (_, fields) in zip(nodes, flat):
        vars(node).update((name, decoded(value)) for name, value in fields.items())
    return nodes[0]


def place(node: ast.stmt) -> tuple[int, int]:
    return node.lineno, node.col_offset


def restore_asserts(node: ast.AST, tests: dict[tuple[int, int], str]) -> None:
    """pytest turns an assert into other statements. One that holds is put after those."""
    for name, children in ast.iter_fields(node):
        if not isinstance(children, list):
            continue
        restored = []
        for child, following in zip(children, [*children[1:], None]):
            restored.append(child)
            if not isinstance(child, ast.stmt) or place(child) not in tests:
                if isinstance(child, ast.AST) and not isinstance(child, ast.expr):
                    restore_asserts(child, tests)
            elif not isinstance(child, ast.Assert) and (
                following is None or place(following) != place(child)
            ):
                holds = located(ast.Constant(True), child)
                vars(holds)["shape"] = tests[place(child)]
                restored.append(located(ast.Assert(holds, None), child))
        setattr(node, name, restored)


def match(pairs: dict[int, int], own: Iterable[Hashable], written: Iterable[Hashable]) -> None:
    """Pairs the positions that have equal keys and no partner yet, in order."""
    taken = set(pairs.values())
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for number, key in enumerate(written):
        if number not in taken:
            waiting[key].append(number)
    for number, key in enumerate(own):
        if number not in pairs and waiting[key]:
            pairs[number] = waiting[key].popleft()


def matching_functions(own: SiteTable, written: SiteTable) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for length in (2, 1):  # By name and line, and then by name.
        own_keys = (function[:2][:length] for function in own.functions)
        match(pairs, own_keys, (function[:2][:length] for function in written.functions))
    return pairs


def matching_sites(own: SiteTable, written: SiteTable, functions: dict[int, int]) -> dict[int, int]:
    pairs: dict[int, int] = {}

    def match_by(key: Callable[[Site], Hashable]) -> None:
        own_keys = ((functions.get(site.function), site.kind, key(site)) for site in own.sites)
        match(pairs, own_keys, ((site.function, site.kind, key(site)) for site in written.sites))

    match_by(lambda site: (site.line, site.tokens))
    match_by(lambda site: site.tokens)  # The hook has moved it.
    if pairs:
        match_by(lambda site: site.line)  # The hook has changed it.
        # A hook that checks results adds a `return` where the function ends.
        ends = {site.function: at for at, site in enumerate(written.sites) if site.kind == "return"}
        for number, site in enumerate(own.sites):
            if site.kind == "return" and functions.get(site.function) in ends:
                pairs.setdefault(number, ends[functions[site.function]])
    return pairs


def renumber(tree: ast.AST, functions: dict[int, int], sites: dict[int, int]) -> None:
    for node in ast.walk(tree):
        value = vars(node).get("value")
        if not isinstance(value, frozenset) or len(value) != 1:
            continue
        (placeholder,) = value
        if not isinstance(placeholder, bytes) or not placeholder.startswith(PREFIX):
            continue
        *numbers, path = placeholder[len(PREFIX) :].split(b" ")
        function, action, operator, nested, site, count = map(int, numbers)
        first = sites.get(site, NO_SITE)
        in_order = next((at for at in range(count) if sites.get(site + at) != first + at), count)
        if action == Action.FUNCTION and in_order:  # The hook has changed its parameters.
            count = in_order
        elif in_order < count:
            first = NO_SITE
        probe = Probe(functions.get(function, 0), action, operator, nested, first, count, path)
        vars(node)["value"] = probe.placeholder()
