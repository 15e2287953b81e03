"""Tries the probe on an interpreter that is newer than it. Its last line on stderr is what failed.

The native half reads objects by their layout, so a sample of each kind is recorded and looked for
in the segment, in the form that `crates/wire` gives.
"""

from __future__ import annotations

import ast
import datetime
import decimal
import marshal
import os
import struct
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

from rewriter.mutation import Mutator
from rewriter.selection import Selection
from rewriter.sites import SiteTable
from rewriter.statements import StatementRewriter

SOURCE = """
def observe(first, value):
    for turn in [first]:
        if turn < 2:
            return turn / 4
"""


class Slotted:
    __slots__ = ("slot",)

    def __init__(self) -> None:
        self.slot = "in a slot"


class Plain:
    def __init__(self) -> None:
        self.field = "in a dict"


SAMPLES: list[tuple[object, bytes]] = [
    ("ascii", b"\x08\x05\x05ascii"),
    ("naïve", b"\x08\x05\x06" + "naïve".encode()),
    (b"bytes", b"\x09\x05\x05bytes"),
    (2**70, b"\x05\x16%d" % 2**70),
    (-2.75, b"\x06" + struct.pack("<d", -2.75)),
    (decimal.Decimal("-12.50"), b"\x07\x06-12.50"),
    (decimal.Decimal("0"), b"\x07\x010"),
    (datetime.datetime(1970, 1, 2, 0, 0, 1, 2), b"\x0c\x82\xc6\x0a\xd0\x0f"),
    (datetime.timedelta(days=1, seconds=2, microseconds=3), b"\x0d\x84\xc6\x0a\xb8\x17"),
]
# A free-threaded build reads no items and no fields.
CONTAINERS: list[tuple[object, bytes]] = [
    (bytearray(b"array"), b"\x09\x05\x05array"),
    ((1, None), b"\x05tuple\x02\x04\x02\x01"),
    ([True], b"\x04list\x01\x03"),
    ({3: 4}, b"\x04dict\x01\x04\x06\x04\x08"),
    ({5}, b"\x03set\x01\x04\x0a"),
    (KeyError("argument"), b"\x08\x08\x08argument"),
    (Slotted(), b"\x04slot\x08\x09\x09in a slot"),
    (Plain(), b"\x05field\x08\x09\x09in a dict"),
]


def require(holds: object, assumption: str) -> None:
    if not holds:
        sys.exit(f"the probe cannot {assumption}")


def check(folder: str) -> None:
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), "startup"))
    from _runsayer import linking, native, plain_view

    everything = Selection(lambda _: True, False)
    statements = StatementRewriter(SiteTable(SOURCE), everything, Mutator(-1, ""))
    rewritten = compile(ast.Module(statements.module(ast.parse(SOURCE)), []), "sample", "exec")
    plain = compile(SOURCE, "sample", "exec")
    traced = linking.linked(rewritten, plain, 1)
    native.record_into(os.fsencode(folder), 0, True)
    native.set_handlers(
        lambda code, _: (traced, False) if code is plain else None,
        lambda *_: None,
        lambda *_: None,
        plain_view.without_probes,
        plain_view.attribute,
    )
    names: dict[str, Any] = {}
    exec(plain, names)
    require(native.plain_code(names["observe"].__code__), "replace the code that exec runs")
    require(traced.co_code == plain.co_code, "show plain bytecode")
    require(marshal.loads(marshal.dumps(traced)) == plain, "marshal plain code")
    samples = SAMPLES + ([] if "t" in sys.abiflags else CONTAINERS)
    for value, _ in samples:
        require(names["observe"](1, value) == 0.25, "compare and divide")
    recorded = b"".join(segment.read_bytes() for segment in Path(folder).iterdir())
    for value, encoded in samples:
        require(encoded in recorded, f"read a {type(value).__name__}")


# The compiler warns of a subscript on a placeholder.
warnings.simplefilter("ignore")
with tempfile.TemporaryDirectory() as scratch:
    check(scratch)
