"""Serves the recorder: reads sources from stdin, and writes their sites and code to stdout.

A request is a line "TRACED ALL IGNORES_ASSERTIONS ROWS LENGTH LENGTH OPERATOR REPLACEMENT",
the source, and perhaps a variant of it (see `variants`). The line's last two words seed a fault.
Unless all functions are traced, a line "?NAME" then asks about each, and a byte comes back (see
`selection`). An answer is a line of two lengths, a JSON description, and a marshalled pair: the
rewritten code, and the leading imports or else the variant's plain code.
"""

from __future__ import annotations

import ast
import gc
import json
import marshal
import sys
import threading
import warnings
from importlib.util import decode_source
from itertools import takewhile
from types import CodeType

from rewriter import variants
from rewriter.mutation import Mutator
from rewriter.operations import OperationRewriter
from rewriter.selection import TRACED, Selection
from rewriter.sites import SiteTable
from rewriter.statements import StatementRewriter
from rewriter.syntax import FILE_NAME, is_docstring

DEEPEST_RECURSION = 50_000
STACK_BYTES = 512 << 20


def compiled(body: list[ast.stmt]) -> CodeType:
    return compile(ast.Module(body, []), FILE_NAME, "exec", dont_inherit=True)


def leading_imports(tree: ast.Module) -> list[ast.stmt]:
    def belongs(node: ast.stmt) -> bool:
        return isinstance(node, (ast.Import, ast.ImportFrom)) or is_docstring(node)

    return list(takewhile(belongs, tree.body))


def rewrite(
    source: bytes, traced: bool, selection: Selection, mutator: Mutator
) -> tuple[dict[str, object], bytes]:
    tree = ast.parse(source)
    imports = compiled(leading_imports(tree))
    if not traced:
        return {}, marshal.dumps((None, imports))
    text = decode_source(source)
    table = SiteTable(text)
    rewriter = OperationRewriter if selection.follows_rows else StatementRewriter
    code = compiled(rewriter(table, selection, mutator).module(tree))
    unit = {"source": text, "functions": table.functions, "sites": table.rows()}
    description = {"unit": {**unit, "constants": table.constants}, "operators": mutator.operators}
    return {**description}, marshal.dumps((code, imports))


def ask_if_traced(function: str) -> int:
    sys.stdout.buffer.write(b"?%b\n" % function.encode())
    sys.stdout.buffer.flush()
    return sys.stdin.buffer.read(1)[0]


def serve() -> None:
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    while header := requests.readline():
        *numbers, replacement = header.decode().rstrip("\n").split(" ", 7)
        traced, traces_all, ignores, rows, length, variant_length, operator = map(int, numbers)
        mutator = Mutator(operator, replacement)
        selection = Selection((lambda _: TRACED) if traces_all else ask_if_traced, bool(ignores))
        selection.follows_rows = bool(rows)
        source, variant = requests.read(length), requests.read(variant_length)
        description: dict[str, object] = {}
        try:
            if variant:
                code = marshal.dumps(variants.rewrite(source, variant, selection, mutator))
            else:
                description, code = rewrite(source, bool(traced), selection, mutator)
        except Exception as error:  # Whatever went wrong, the program can still run untraced.
            description, code = {"error": f"{type(error).__name__}: {error}"}, b""
        text = json.dumps(description, ensure_ascii=False).encode(errors="replace")
        answers.write(b"%d %d\n%b%b" % (len(text), len(code), text, code))
        answers.flush()


# The program's own compilation has already given every warning that is due.
warnings.simplefilter("ignore")
# Trees have no cycles, and collecting would take a third of the time.
gc.disable()
sys.setrecursionlimit(DEEPEST_RECURSION)
threading.stack_size(STACK_BYTES)
threading.Thread(target=serve).start()
