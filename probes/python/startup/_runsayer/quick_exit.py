"""Lets a forked child skip tearing down the interpreter, when nothing could tell.

Freeing every module writes to every page that the child shares with its parent, which takes longer
than most runs. It matters only to objects with a finalizer, so with any of those it still happens.
"""

from __future__ import annotations

import atexit
import gc
import sys

from _runsayer import native

is_forked = False
imports_left_finalizers = False
status: int | None = None


def install() -> None:
    # Registered before the program's handlers, so it runs after them and after its threads.
    atexit.register(exit_if_possible)


def before_forking() -> None:
    global is_forked, imports_left_finalizers
    is_forked, imports_left_finalizers = True, has_finalizers()
    # A collection in the child would write to every object, too.
    gc.freeze()


def script_ended(error: BaseException | None) -> None:
    global status
    if isinstance(error, SystemExit):
        code = error.code
        status = 0 if code is None else code if isinstance(code, int) else 1
    elif not isinstance(error, KeyboardInterrupt):
        status = int(error is not None)


def has_finalizers() -> bool:
    """Looks at the objects made since the freeze, or at all of them before it."""
    objects = gc.get_objects()
    kinds = {id(kind): kind for kind in map(type, objects)}
    mortal = {key for key, kind in kinds.items() if any("__del__" in vars(it) for it in kind.__mro__)}
    if not mortal:
        return False
    standard = {id(layer) for stream in (sys.stdin, sys.stdout, sys.stderr) for layer in layers(stream)}
    return any(id(type(it)) in mortal and id(it) not in standard and not is_spent(it) for it in objects)


def layers(stream: object) -> tuple[object, ...]:
    if stream not in (sys.__stdin__, sys.__stdout__, sys.__stderr__):
        return ()
    buffer = getattr(stream, "buffer", None)
    return stream, buffer, getattr(buffer, "raw", None)


def is_spent(candidate: object) -> bool:
    """Whether it is a closed file or a finished generator, whose finalizer does nothing."""
    kind = type(candidate)
    if kind.__module__ == "_io":
        return getattr(candidate, "closed", False)
    if (kind.__module__, kind.__name__) == ("builtins", "generator"):
        frame = getattr(candidate, "gi_frame", None)
        return frame is None or frame.f_globals.get("__package__") == __package__
    return False


def exit_if_possible() -> None:
    if not is_forked:
        return
    if status is None or imports_left_finalizers or has_finalizers():
        gc.unfreeze()
        return
    try:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            if stream is not None:
                stream.flush()
    except (OSError, ValueError):  # Python has its own way of reporting that.
        return
    native.exit(status & 0xFF)
