"""Sets the probe up for calls or requests that become runs, and follows those into threads."""

from __future__ import annotations

import _io
import os
import sys

from _runsayer import after_import, native, whole_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


class Delegate:
    """Stands before the iterator of a `yield from`, since the call pauses at each of its values."""

    def __init__(self, inner: Iterator[object], call: int) -> None:
        self.inner, self.call = inner, call

    def __iter__(self) -> Delegate:
        return self

    def __next__(self) -> object:
        native.resume_call(self.call)
        return native.pause_call(self.call, next(self.inner))

    def __getattr__(self, name: str) -> Callable[..., object]:
        """`send`, `throw` and `close`, if the iterator has them."""
        method = getattr(self.inner, name)

        def step(*arguments: object) -> object:
            native.resume_call(self.call)
            value = method(*arguments)
            return value if name == "close" else native.pause_call(self.call, value)

        return step


def hand_over(kind: type, giver: str, taker: str) -> None:
    """What the method `taker` runs belongs to the call in which the object's `giver` ran."""
    give, take = getattr(kind, giver), getattr(kind, taker)
    calls: dict[int, int] = {}

    def giving(self: object, /, *positional: object, **named: object) -> object:
        calls[id(self)] = native.current_call()
        return give(self, *positional, **named)

    def taking(self: object, /, *positional: object) -> object:
        native.lend_thread(calls.pop(id(self), 0))
        return take(self, *positional)

    setattr(kind, giver, giving)
    setattr(kind, taker, taking)


def follow_threads(threading: Any) -> None:
    hand_over(threading.Thread, "start", "_bootstrap_inner")


def follow_pools(futures: Any) -> None:
    hand_over(futures._WorkItem, "__init__", "run")


def install() -> None:
    limit = int(os.environ["RUNSAYER_MOST_PARTS"])
    describers = (whole_values.describe_type, whole_values.describe_error)
    native.split_calls(limit, *describers, Delegate, vars(sys), ("stdout", "stderr"))
    kinds = (_io.TextIOWrapper, _io.StringIO, _io.BufferedWriter, _io.FileIO)
    methods = (*(kind.write for kind in kinds), _io.TextIOWrapper.flush)
    stdout, stderr = ((text, getattr(text, "buffer", None)) for text in (sys.stdout, sys.stderr))
    native.copy_printing(methods, stdout, stderr)
    after_import.register("greenlet", native.expect_greenlets)
    after_import.register("threading", follow_threads)
    after_import.register("concurrent.futures.thread", follow_pools)
