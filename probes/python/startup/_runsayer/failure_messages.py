"""Pauses recording while a test framework describes a failure. PYTEST_DONT_REWRITE

That runs the program's `__repr__`, `__eq__` and `__iter__` in failing tests alone, so they would
become the rule. Functions that another version of a framework lacks are passed over.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from _runsayer import native

# unittest and pytest leave the frames of a module that has these out of tracebacks.
__unittest = __tracebackhide__ = True

# By module. A module leaves this table once its functions are paused.
FORMATTERS = {
    "_pytest.assertion.rewrite": [
        "_saferepr",
        "_call_reprcompare",
        "_call_assertion_pass",
        "_format_assertmsg",
        "_should_repr_global_name",
    ],
    "_pytest.recwarn": ["pformat"],
    "unittest.case": [
        "safe_repr",
        "_common_shorten_repr",
        "_count_diff_hashable",
        "TestCase._formatMessage",
        "_SubTest._subDescription",
    ],
    "unittest.result": ["TestResult._exc_info_to_string"],
    "unittest.mock": [
        "safe_repr",
        "_CallList.__repr__",
        "NonCallableMock._calls_repr",
        "NonCallableMock._format_mock_call_signature",
    ],
    "hypothesis.vendor.pretty": ["RepresentationPrinter.pretty"],
}


@contextmanager
def paused() -> Iterator[None]:
    native.count_pause(1)
    try:
        yield
    finally:
        native.count_pause(-1)


def summary(error: BaseException) -> str:
    """Its type and message, without running any of the user's code."""
    return ": ".join([type(error).__name__, *(part for part in error.args if type(part) is str)])


def traceback_text(error: BaseException) -> str:
    """From the first frame that is not unittest's."""
    import traceback

    start = error.__traceback__
    while start and "__unittest" in start.tb_frame.f_globals:
        start = start.tb_next
    with paused():
        return "".join(traceback.format_exception(type(error), error, start))


def pause_formatters() -> None:
    """Call it as a test begins, when the frameworks that it uses have been imported."""
    for module_name in [name for name in FORMATTERS if name in sys.modules]:
        module = sys.modules[module_name]
        for path in FORMATTERS.pop(module_name):
            class_name, _, name = path.rpartition(".")
            owner = getattr(module, class_name, None) if class_name else module
            if owner and hasattr(owner, name):
                setattr(owner, name, native.paused(getattr(owner, name)))
        if module_name == "unittest.case":
            pause_inside_assertions(module)


class Shown(str):
    """Stands for an object whose `repr` has been taken."""

    __repr__ = str.__str__


def pause_inside_assertions(case: Any) -> None:
    """unittest's assertions about containers compare and describe in one function."""
    case.repr = paused_repr = native.paused(repr)
    case.pprint = SimpleNamespace(pformat=native.paused(case.pprint.pformat))

    def with_items_shown(count: Callable[..., Any]) -> Callable[..., object]:
        return lambda *both: [(*row[:2], Shown(paused_repr(row[2]))) for row in count(*both)]

    case._count_diff_hashable = with_items_shown(case._count_diff_hashable)
    case._count_diff_all_purpose = with_items_shown(case._count_diff_all_purpose)
    plain_assertion, plain_shorten = case.TestCase.assertSequenceEqual, case._common_shorten_repr

    def assert_sequence_equal(*arguments: object, **named: object) -> None:
        pauses = native.count_pause(0)
        try:
            plain_assertion(*arguments, **named)
        finally:
            native.count_pause(pauses - native.count_pause(0))

    def shorten(first: object, second: object) -> object:
        """Sequences of one type have failed by now, and are searched only for the message."""
        outer = sys._getframe(1).f_back
        if outer and outer.f_code is assert_sequence_equal.__code__ and type(first) is type(second):
            native.count_pause(1)
        return plain_shorten(first, second)

    case.TestCase.assertSequenceEqual = functools.wraps(plain_assertion)(assert_sequence_equal)
    case._common_shorten_repr = shorten
