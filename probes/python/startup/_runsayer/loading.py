"""Hooks the loading of modules.

Patching the loader, unlike adding a finder, also covers `-m` and `spec_from_file_location`.
"""

from __future__ import annotations

import _frozen_importlib_external as machinery
import sys

from _runsayer import code_service, forking, frameworks, native, session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, MethodType

Loader = machinery.SourceFileLoader
Method: type[MethodType] = type(session.TESTS.begin)  # type: ignore[assignment]
plain_get_code = Loader.get_code


def get_code(self: Loader, fullname: str) -> CodeType | None:
    # Loading it plainly first gives the usual errors, warnings and .pyc file.
    plain = plain_get_code(self, fullname)
    if type(self).source_to_code is not Loader.source_to_code:
        return plain
    frameworks.before_import(fullname)
    may_fork = forking.CONTROL is not None and is_run_as_main()
    traced, imports = code_service.fetch(self.path, wants_imports=may_fork)
    if may_fork and imports:
        forking.serve_module(imports, fullname)
    return traced or plain


def is_run_as_main() -> bool:
    """Whether `get_code` was called for `python -m`, or for a folder that is run."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_name.endswith("_module_details"):
        frame = frame.f_back
    return frame.f_code.co_name == "_run_module_as_main"


def mark_listings() -> None:
    """The recorder then knows that only the modules in these folders matter to a run."""
    system = type(sys)("posix")
    vars(system).update(vars(machinery._os))  # type: ignore[attr-defined]
    listdir = system.listdir
    vars(system)["listdir"] = lambda folder: listdir(f"{folder}/./.")
    fill = machinery.FileFinder._fill_cache  # type: ignore[attr-defined]
    marked = type(fill)(fill.__code__, {**vars(machinery), "_os": system})
    machinery.FileFinder._fill_cache = marked  # type: ignore[attr-defined]


def install() -> None:
    mark_listings()
    # Tracebacks and warnings skip the frames of the import system, and know them by this name.
    get_code.__code__ = get_code.__code__.replace(co_filename=plain_get_code.__code__.co_filename)
    Loader.get_code = get_code  # type: ignore[method-assign, assignment]
    if "imports" not in session.OPTIONS:
        # A module's body runs through this name. The stand-in pauses recording, and has no frame.
        machinery.exec = Method(native.call_paused, exec)  # type: ignore[attr-defined]
