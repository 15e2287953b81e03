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
    # Handlers run last to first, after the program's threads. Exiting would skip any that a .pth
    # file or sitecustomize has registered.
    atexit.register(gc.unfreeze if atexit._ncallbacks() else exit_if_possible)


def before_forking() -> None:
    global is_forked, imports_left_finalizers
    is_forked, imports_left_finalizers = True, has_finalizers()
    # A collection in the child would write to every object, too.
    gc.freeze()


def script_ended(error: BaseException | None) -> None:
    global status
    status = status_after(error)


def status_after(error: BaseException | None) -> int | None:
    """None when only Python knows, as when an exception goes to a hook that may exit."""
    if error is None:
        return 0
    if isinstance(error, SystemExit):
        code = 0 if error.code is None else error.code
        return code if isinstance(code, int) and 0 <= code <= 255 else None
    return 1 if isinstance(error, Exception) and sys.excepthook is sys.__excepthook__ else None


def has_finalizers() -> bool:
    """Looks at the objects made since the freeze, or at all of them before it."""
    objects = native.with_finalizers(gc.get_objects())
    if not objects:
        return False
    streams = (sys.stdin, sys.stdout, sys.stderr)
    standard = {id(layer) for stream in streams for layer in layers(stream)}
    return not all(is_finished(candidate) for candidate in objects if id(candidate) not in standard)


def layers(stream: object) -> tuple[object, ...]:
    if stream not in (sys.__stdin__, sys.__stdout__, sys.__stderr__):
        return ()
    buffer = getattr(stream, "buffer", None)
    return stream, buffer, getattr(buffer, "raw", None)


def is_finished(candidate: object) -> bool:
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
    native.exit(status)
