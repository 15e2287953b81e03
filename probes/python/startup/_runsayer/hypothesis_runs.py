"""One run for each example that Hypothesis gives a test. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from _runsayer import arguments, describing
from _runsayer.session import FAILED, OPTIONS, PASSED, SKIPPED, TESTS

# These end an example without a verdict.
DISCARDS = {"UnsatisfiedAssumption", "StopTest", "Skipped", "SkipTest", "KeyboardInterrupt"}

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
        TESTS.begin_again(arguments.as_json({k: given[k] for k in given if k not in not_generated}))
        outcome, complaint = PASSED, ""
        try:
            return test(*positional, **named)
        except BaseException as error:
            outcome = SKIPPED if type(error).__name__ in DISCARDS else FAILED
            complaint = describing.summary(error)
            raise
        finally:
            if TESTS.is_running(item):
                TESTS.end_example(outcome, complaint)

    return example
