"""Knows the processes that only build the project or start its tests. They are not recorded."""

from __future__ import annotations

import os
import sys

from _runsayer import session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TASK_RUNNERS = ("tox", "nox")
# These are task runners only with one of the commands that follow.
PROJECT_MANAGERS, THEIR_COMMANDS = ("hatch", "poetry", "pdm"), ("run", "test")
# The scripts through which tox, and pip or `build`, call a build backend.
BACKEND_SCRIPTS = ("/pyproject_api/_backend.py", "/_in_process.py")
# uv does it with `-c`.
BACKEND_CALLS = ("backend.build_", '(backend, "get_requires_for_', '(backend, "prepare_metadata_')


def program() -> str:
    """The path of the script, the name of the module, or the code that was given to `-c`."""
    given: list[str] = getattr(sys, "argv", [""])
    if given[0] not in ("-m", "-c"):
        return given[0]
    words: list[str] | None = getattr(sys, "orig_argv", None)
    if words is None:
        try:
            with open("/proc/self/cmdline", "rb") as file:
                words = os.fsdecode(file.read()).split("\0")[:-1]
        except OSError:
            return ""
    return words[-len(given)] if len(words) >= len(given) else ""


def take_over() -> bool:
    """Whether this process is such a tool. Under a test, it may be what is being tested."""
    started = program()
    name = os.path.basename(started)
    if name == "tox":
        pass_on_variables()
    if "tests" not in session.OPTIONS or session.TESTS.is_inside_another:
        return False
    return (
        name in TASK_RUNNERS
        or (name in PROJECT_MANAGERS and any(word in THEIR_COMMANDS for word in sys.argv))
        or started.endswith(BACKEND_SCRIPTS)
        or any(call in started for call in BACKEND_CALLS)
    )


def pass_on_variables() -> None:
    """tox gives its commands only the variables that its configuration lists."""
    import functools
    import subprocess

    ours = {name: value for name, value in os.environ.items() if name.startswith("RUNSAYER_")}
    ours.pop("RUNSAYER_FORK", None)
    folder = os.path.dirname(os.path.dirname(__file__))
    plain_init = subprocess.Popen.__init__

    @functools.wraps(plain_init)
    def init(*arguments: Any, **named: Any) -> None:
        if (given := named.get("env")) is not None:
            path = given.get("PYTHONPATH", "")
            if folder not in path.split(":")[:1]:
                path = f"{folder}:{path}" if path else folder
            named["env"] = {**ours, **given, "PYTHONPATH": path}
        plain_init(*arguments, **named)

    subprocess.Popen.__init__ = init  # type: ignore[method-assign]
