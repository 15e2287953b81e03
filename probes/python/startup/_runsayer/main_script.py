"""Takes over the main script, which is never imported.

Before Python runs a script, it asks the path hooks whether that is a zip file or the like. Ours is
asked last, and does not return if there is something to trace or to fork.
"""

from __future__ import annotations

import _frozen_importlib_external as machinery
import os
import sys

from _runsayer import code_service, forking, loading, native, quick_exit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType


def install() -> None:
    script = getattr(sys, "argv", [""])[0]
    if script in ("", "-", "-c", "-m"):
        return
    if sys.flags.inspect:
        code_service.report_untraced(script, "it is the script of `python -i`")
    else:
        sys.path_hooks.append(HOOK)


def prepare(path: str) -> object:
    if sys._getframe().f_back or not os.path.isfile(path):
        raise ImportError
    sys.path_hooks.remove(HOOK)
    rewritten, imports = code_service.fetch(path, wants_imports=forking.CONTROL is not None)
    if not (rewritten or imports):
        raise ImportError
    with open(path, "rb") as script:
        # This also gives the warnings that Python gives each time it compiles a script.
        plain = compile(script.read(), path, "exec", dont_inherit=True)

    if not getattr(sys.flags, "safe_path", False):
        sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    names = vars(sys.modules["__main__"])
    names["__file__"] = path
    if sys.version_info < (3, 15):
        names["__cached__"] = None
    names["__loader__"] = machinery.SourceFileLoader("__main__", path)
    return steps(imports, rewritten.link(plain) if rewritten else plain), names, ended


def steps(imports: CodeType | None, script: CodeType) -> Iterator[CodeType]:
    if imports and forking.CONTROL is not None:
        forking.WATCH.begin()
        yield imports
        forking.serve()
    yield script


def ended(error: BaseException | None) -> None:
    quick_exit.script_ended(error)
    for stream in (sys.stderr, sys.stdout):
        stream.flush()


HOOK = loading.Method(native.run_main, prepare)
