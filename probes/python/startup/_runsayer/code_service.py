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

# Both are by absolute path.
traced_modules: dict[str, list[CodeType]] = {}
untraced_files: set[str] = set()


class Rewritten:
    """A file's code, with placeholders for its probes."""

    def __init__(self, path: str, unit: int, code: CodeType) -> None:
        self.path, self.unit, self.code = path, unit, code

    def link(self, plain: CodeType) -> CodeType:
        """The code to run in the place of `plain`."""
        traced = linking.linked(self.code, plain, self.unit)
        traced_modules.setdefault(self.path, []).append(traced)
        return traced


def ask(role: bytes, path: str, rest: bytes = b"") -> bytes:
    question = b"\0".join((role, *INTERPRETER, os.fsencode(os.path.abspath(path)), rest))
    return native.ask(SOCKET, question)


def is_traced(path: str) -> bool:
    """`path` is absolute."""
    if path not in untraced_files and path not in traced_modules and not ask(b"query", path):
        untraced_files.add(path)
    return path not in untraced_files


def report_untraced(path: str, cause: str) -> None:
    """The recorder warns if the file is among the sources."""
    ask(b"untraced", path, cause.encode())
    untraced_files.add(os.path.abspath(path))


def unpacked(answer: bytes, path: str, name: str) -> tuple[Rewritten | None, CodeType | None]:
    """`name` is what the code is to call its file."""
    code, other = marshal.loads(answer[8:]) if answer else (None, None)
    for part in filter(None, (code, other)):
        _imp._fix_co_filename(part, name)  # type: ignore[attr-defined]
    return code and Rewritten(path, int.from_bytes(answer[:8], "little"), code), other


def fetch(name: str, wants_imports: bool = False) -> tuple[Rewritten | None, CodeType | None]:
    """The file's code with probes, if it is traced; and its leading imports, if they are wanted."""
    path = os.path.abspath(name)
    rewritten, imports = unpacked(ask(b"main" if wants_imports else b"module", path), path, name)
    if rewritten:
        untraced_files.discard(path)
    else:
        untraced_files.add(path)
    return rewritten, imports


def fetch_variant(path: str, name: str, variant: bytes) -> tuple[Rewritten | None, CodeType | None]:
    """What `rewriter/variants.py` makes of it: code with probes, and the same without."""
    return unpacked(ask(b"module", path, variant), path, name)
