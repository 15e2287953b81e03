"""Starts the program once, and forks it for each input after its leading imports."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import os
import sys

from _runsayer import native, quick_exit, session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

# Taken out of the environment, so that only the first interpreter serves.
CONTROL = os.environ.pop("RUNSAYER_FORK", None) or None


class ImportWatch:
    """Notices when imports do something that forked copies could not each have for themselves."""

    def __init__(self) -> None:
        self.files: dict[str, int] = {}
        self.argv: list[str] = []

    def begin(self) -> None:
        if self.argv:  # It has begun already.
            return
        quick_exit.install()
        self.files = open_files()
        self.argv = vars(sys).pop("argv")
        vars(sys)["__getattr__"] = self.attribute_of_sys

    def attribute_of_sys(self, name: str) -> list[str]:
        if name != "argv":
            raise AttributeError(f"module 'sys' has no attribute {name!r}")
        sys.argv = self.argv
        return self.argv

    def end(self) -> str | None:
        """What stands in the way of forking, if anything."""
        del vars(sys)["__getattr__"]
        if "argv" in vars(sys):
            return "reads sys.argv"
        sys.argv = self.argv
        if _thread._count():
            return "starts a thread"
        if has_children():
            return "starts a process"
        if _signal.getsignal(_signal.SIGCHLD) != _signal.SIG_DFL:
            return "handles SIGCHLD"
        if open_files() != self.files:
            return "leaves a file open"
        if os.lseek(0, 0, os.SEEK_CUR):
            return "reads stdin"
        return None


WATCH = ImportWatch()


def install() -> None:
    # For `python -m a.b`, the package is imported before its module is even looked for.
    if CONTROL is not None and sys.argv[0] == "-m":
        WATCH.begin()


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def open_files() -> dict[str, int]:
    files = {}
    for number in os.listdir("/dev/fd"):
        try:
            files[number] = os.fstat(int(number)).st_ino
        except OSError:  # The listing's own.
            continue
    return files


def serve_module(imports: CodeType, name: str) -> None:
    WATCH.begin()
    native.set_plain_code(imports, imports.replace())  # It is to run as it is.
    try:
        exec(imports, {"__name__": "__main__", "__package__": name.rpartition(".")[0]})
    except BaseException:  # The module will raise it again, and the recorder starts afresh.
        WATCH.end()
    else:
        serve()


def serve() -> None:
    """Returns in each child; or at once, for a plain run, if this process cannot serve."""
    global CONTROL
    control, CONTROL = os.fsencode(CONTROL or ""), None
    obstacle = WATCH.end()
    greeting = (
        ("refused", f"an import {obstacle}")
        if obstacle
        else ("ready", str(os.getpid()), *sys.argv[1:])
    )
    # The random module reseeds itself in a child, even if an import has given it a seed.
    generator = getattr(sys.modules.get("random"), "_inst", None)
    state = generator and generator.getstate()
    job = native.serve(control, os.fsencode("\0".join(greeting)), quick_exit.before_forking)
    if not job:
        return
    if generator:
        generator.setstate(state)
    folder, _, *arguments = os.fsdecode(job).split("\0")
    if arguments:
        sys.argv[1:] = arguments
        getattr(sys, "orig_argv", [])[-len(arguments) :] = arguments
    session.record_into(folder)
