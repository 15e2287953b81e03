"""Starts the program once, and forks it for each input after its leading imports.

Each message to the recorder is a list of words. The answer to "ready" or "exited" is the next job:
its folder, the file for its stdin, and its arguments. An empty answer means that there is none.
"""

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

    def tell(*words: object) -> list[str]:
        answer = native.ask(control, os.fsencode("\0".join(map(str, words))))
        return os.fsdecode(answer).split("\0") if answer else []

    if obstacle := WATCH.end():
        tell("refused", f"an import {obstacle}")
        return
    job = tell("ready", os.getpid(), *sys.argv[1:])
    if not job:
        return
    # The random module reseeds itself in a child, even if an import has given it a seed.
    generator = getattr(sys.modules.get("random"), "_inst", None)
    state = generator and generator.getstate()
    quick_exit.before_forking()
    while job:
        child = os.fork()
        if child == 0:
            if generator:
                generator.setstate(state)
            return become(*job)
        tell("started", child)
        job = tell("exited", os.waitpid(child, 0)[1])
    os._exit(0)


def become(folder: str, stdin: str, *arguments: str) -> None:
    os.setpgid(0, 0)
    for number, path in enumerate((stdin, f"{folder}/stdout", f"{folder}/stderr")):
        opened = os.open(path, os.O_WRONLY if number else os.O_RDONLY)
        os.dup2(opened, number)
        os.close(opened)
    if arguments:
        sys.argv[1:] = arguments
        getattr(sys, "orig_argv", [])[-len(arguments) :] = arguments
    session.record_into(folder)
