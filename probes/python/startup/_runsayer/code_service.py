"""Asks the recorder for a file's rewritten code. The recorder decides what is traced."""

from __future__ import annotations

import _imp
import marshal
import os
import sys

from _runsayer import linking, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

SOCKET = os.fsencode(os.environ["RUNSAYER_CODE"])
INTERPRETER = (os.fsencode(sys.executable or ""), sys.version.encode(), b"%d" % sys.flags.optimize)


def ask(role: bytes, path: str) -> bytes:
    question = b"\0".join((role, *INTERPRETER, os.fsencode(os.path.abspath(path))))
    return native.ask(SOCKET, question)


def is_traced(path: str) -> bool:
    return bool(ask(b"query", path))


def fetch(path: str, wants_imports: bool = False) -> tuple[CodeType | None, CodeType | None]:
    """The file's code with probes, if it is traced; and its leading imports, if they are wanted."""
    answer = ask(b"main" if wants_imports else b"module", path)
    if not answer:
        return None, None
    code, imports = marshal.loads(answer[8:])
    for part in filter(None, (code, imports)):
        _imp._fix_co_filename(part, path)  # type: ignore[attr-defined]
    return code and linking.linked(code, int.from_bytes(answer[:8], "little")), imports
