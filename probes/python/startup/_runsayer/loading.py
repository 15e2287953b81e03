"""Hooks the loading of modules.

Patching the loader, unlike adding a finder, also covers `-m` and `spec_from_file_location`. Code
that another loader makes gets its probes when it is run: see `substitution`.
"""

from __future__ import annotations

import _frozen_importlib_external as machinery
import os
import sys

from _runsayer import code_service, forking, native, plain_view, session, substitution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType, MethodType, ModuleType

Loader = machinery.SourceFileLoader
ExtensionLoader = machinery.ExtensionFileLoader
Method: type[MethodType] = type(session.TESTS.begin)  # type: ignore[assignment]
plain_get_code = Loader.get_code
plain_create_module = ExtensionLoader.create_module
PLAIN_STEPS = (Loader.get_data, Loader.source_to_code)
awaited_frameworks = {"pytest", "unittest"} if "tests" in session.OPTIONS else set()


def get_code(self: Loader, fullname: str) -> CodeType | None:
    # Loading it plainly first gives the usual errors, warnings and .pyc file.
    plain = plain_get_code(self, fullname)
    attach_to_frameworks(fullname)
    if fullname in ("pytest", "unittest") and may_run_tests():
        native.expect_tests()
    steps = (self.get_data, self.source_to_code)
    if not plain or tuple(getattr(step, "__func__", None) for step in steps) != PLAIN_STEPS:
        return plain
    may_fork = forking.CONTROL is not None and is_run_as_main()
    rewritten, imports = code_service.fetch(self.path, wants_imports=may_fork)
    traced = rewritten and rewritten.link(plain)
    if may_fork and imports:
        forking.serve_module(imports, fullname)
    return traced or plain


def attach_to_frameworks(name: str) -> None:
    """Both go on importing after the module that is needed here is complete.

    Nothing goes through the environment, so an interpreter that lacks the probe is not disturbed.
    """
    if "unittest" in awaited_frameworks and name == "unittest.loader":
        awaited_frameworks.discard("unittest")
        from _runsayer import unittest_runs

        unittest_runs.install()
    config = sys.modules.get("_pytest.config")
    if "pytest" in awaited_frameworks and hasattr(config, "_prepareconfig"):
        awaited_frameworks.discard("pytest")
        vars(config)["default_plugins"] += ("_runsayer.pytest_runs",)


def may_run_tests() -> bool:
    return "tests" in session.OPTIONS and session.TEST_VARIABLE not in os.environ


def create_module(self: ExtensionLoader, spec: ModuleSpec) -> ModuleType:
    """Cython and mypyc leave a compiled module beside its source."""
    if "/lib-dynload/" not in self.path:
        code_service.report_untraced(self.path, "its compiled extension module was loaded instead")
    return plain_create_module(self, spec)


def report_early_imports() -> None:
    own_files = os.path.dirname(os.path.dirname(__file__))
    installed = (sys.prefix + "/", sys.base_prefix + "/", own_files)
    for module in list(sys.modules.values()):
        path = vars(module).get("__file__") if type(module) is type(sys) else None
        if isinstance(path, str) and not path.startswith(installed):
            code_service.report_untraced(path, "a .pth file imported it before recording began")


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
    report_early_imports()
    # Tracebacks and warnings skip the frames of the import system, and know them by this name.
    for method in (get_code, create_module):
        method.__code__ = method.__code__.replace(co_filename=plain_get_code.__code__.co_filename)
    Loader.get_code = get_code  # type: ignore[method-assign, assignment]
    ExtensionLoader.create_module = create_module  # type: ignore[method-assign]
    native.set_handlers(
        substitution.code_to_run,
        substitution.function_code,
        substitution.note_compiled,
        plain_view.without_probes,
        plain_view.attribute,
    )
    if "imports" not in session.OPTIONS:
        # A module's body runs through this name. The stand-in pauses recording, and has no frame.
        machinery.exec = Method(native.call_paused, exec)  # type: ignore[attr-defined]
