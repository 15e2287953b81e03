"""The Python half of the probe, inside the recorded process.

It imports next to nothing that a bare interpreter has not loaded, so that the program finds the
same modules as without it.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

NEWEST_TESTED = (3, 15)


def hide_own_files() -> None:
    """Under a made-up file name, the probe's code stays out of the program's coverage report."""
    import _frozen_importlib_external as machinery
    import _imp

    rename = vars(_imp)["_fix_co_filename"]

    class Loader(machinery.SourceFileLoader):
        def get_code(self, fullname: str) -> "CodeType | None":
            code = machinery.SourceLoader.get_code(self, fullname)
            rename(code, "<runsayer>")
            return code

    rename(Loader.get_code.__code__, "<runsayer>")
    loaders = (machinery.ExtensionFileLoader, [".so"]), (Loader, [".py"])
    sys.path_importer_cache[__path__[0]] = machinery.FileFinder(__path__[0], *loaders)


def start() -> None:
    if "RUNSAYER_PYTHONPATH" not in os.environ:
        from _runsayer import python_path

        python_path.restore()
    if "RUNSAYER_CHECKOUT" in os.environ and sys.version_info >= (3, 8):
        from _runsayer import checkout

        checkout.install()
    if "RUNSAYER_SEGMENTS" not in os.environ:
        return
    if sys.implementation.name != "cpython" or sys.version_info[:2] < (3, 9):
        return
    hide_own_files()
    if sys.version_info[:2] > NEWEST_TESTED:
        from _runsayer import self_check

        if not self_check.has_passed():
            return
    try:
        from _runsayer import build_tools, forking, loading, main_script, native, session
    except ImportError:  # An isolated subinterpreter cannot load the native half.
        return
    if build_tools.take_over():
        return
    session.record_into(os.environ["RUNSAYER_SEGMENTS"])
    if "tests" in session.OPTIONS:
        native.follow_tests()
    if "calls" in session.OPTIONS or "requests" in session.OPTIONS:
        from _runsayer import calls

        calls.install()
    if "requests" in session.OPTIONS:
        from _runsayer import web_hooks

        web_hooks.install()
    loading.install()
    main_script.install()
    forking.install()
    if "RUNSAYER_CARVE" in os.environ:
        from _runsayer import carving

        carving.install()
