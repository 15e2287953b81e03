"""One run for each example that Hypothesis gives a test. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import functools
import inspect
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from itertools import islice
from typing import Any

from _runsayer import failure_messages
from _runsayer.native import FAILED, PASSED, SKIPPED
from _runsayer.session import OPTIONS, TESTS

# These end an example without a verdict.
DISCARDS = {"UnsatisfiedAssumption", "StopTest", "Skipped", "SkipTest", "KeyboardInterrupt"}
DEEPEST = 8
MOST_VALUES = 2000
LONGEST_TEXT = 4096
# The classes of these modules are written as they print themselves.
PRINTABLE = {"datetime", "decimal", "fractions", "ipaddress", "pathlib", "pathlib._local", "uuid"}

is_split = False


@contextmanager
def split(item: object) -> Iterator[None]:
    """`inner_test` is what Hypothesis lets plugins replace."""
    global is_split
    is_wanted = "examples" in OPTIONS and TESTS.is_running(item) and not is_split
    handle = getattr(getattr(item, "obj", None), "hypothesis", None) if is_wanted else None
    test = getattr(handle, "inner_test", None)
    if handle is None or test is None or inspect.iscoroutinefunction(test):
        yield
        return
    TESTS.share_with_examples()
    handle.inner_test, is_split = example_by_example(item, test), True
    try:
        yield
    finally:
        handle.inner_test, is_split = test, False


def example_by_example(item: object, test: Callable[..., object]) -> Callable[..., object]:
    signature = inspect.signature(test)
    not_generated = {"self", *getattr(item, "fixturenames", ())}

    @functools.wraps(test)
    def example(*positional: object, **named: object) -> object:
        __tracebackhide__ = True
        if not TESTS.is_running(item):
            return test(*positional, **named)
        given = signature.bind(*positional, **named).arguments
        generated = {name: given[name] for name in given if name not in not_generated}
        TESTS.begin_again(json.dumps(ArgumentReader().plain(generated, 0), ensure_ascii=False))
        outcome, message = PASSED, ""
        try:
            return test(*positional, **named)
        except BaseException as error:
            outcome = SKIPPED if type(error).__name__ in DISCARDS else FAILED
            message = failure_messages.summary(error)
            raise
        finally:
            if TESTS.is_running(item):
                TESTS.end_example(outcome, message)

    return example


class ArgumentReader:
    """Makes JSON values of a test's arguments, without running any of the user's code."""

    def __init__(self) -> None:
        self.room = MOST_VALUES

    def plain(self, value: Any, depth: int) -> object:
        kind = type(value)
        self.room -= 1
        if value is None or kind is bool or (kind is int and value.bit_length() < 4096):
            return value
        if kind is float:
            return value if math.isfinite(value) else str(value)
        if kind is str:
            return value[:LONGEST_TEXT]
        if kind in (bytes, bytearray):
            return value[:LONGEST_TEXT].decode("latin-1")
        if kind is complex or kind.__module__ in PRINTABLE:
            return str(value)
        if issubclass(kind, Enum):
            return fields_of(value).get("_name_")
        if depth < DEEPEST and self.room > 0:
            parts = self.parts(value, depth + 1)
            if parts is not None:
                return parts
        return f"<{kind.__name__}>"

    def parts(self, value: Any, depth: int) -> object:
        kind = type(value)
        for sequence in (list, tuple, set, frozenset):
            if issubclass(kind, sequence):
                firsts = islice(sequence.__iter__(value), self.room)
                items = [self.plain(item, depth) for item in firsts]
                return items if sequence in (list, tuple) else sorted(items, key=json.dumps)
        if kind.__module__ == "numpy" and hasattr(kind, "tolist"):
            return self.plain(value.tolist(), depth)
        if kind.__module__.startswith("hypothesis."):
            return None
        fields = value if issubclass(kind, dict) else fields_of(value) or None
        if fields is None:
            return None
        pairs = islice(dict.items(fields), self.room)
        return {self.key(key, depth): self.plain(item, depth) for key, item in pairs}

    def key(self, key: object, depth: int) -> str:
        plain = self.plain(key, depth)
        return plain if isinstance(plain, str) else json.dumps(plain)


def fields_of(value: object) -> dict[str, object]:
    try:
        fields = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return fields if type(fields) is dict else {}
