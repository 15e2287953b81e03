"""One run for each docstring or file that doctest runs outside any other test."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from _runsayer import failure_messages
from _runsayer.native import FAILED, PASSED, SKIPPED
from _runsayer.session import TESTS, send_without_runner

# unittest and pytest leave the frames of a module that has these out of tracebacks.
__unittest = __tracebackhide__ = True

# What the runner has said of the failures of the running doctest.
messages: list[str] = []


def as_a_run(method: Callable[..., Any]) -> Callable[..., object]:
    @functools.wraps(method)
    def run(runner: object, test: Any, *arguments: object, **named: object) -> object:
        if not TESTS.is_idle() or not test.examples:
            return method(runner, test, *arguments, **named)
        messages.clear()
        outcome = FAILED
        TESTS.begin(test, TESTS.distinct(test.name, (test.filename, test.lineno)))
        send_without_runner()
        try:
            counts = method(runner, test, *arguments, **named)
            has_run = counts.attempted > getattr(counts, "skipped", 0)
            outcome = FAILED if counts.failed else PASSED if has_run else SKIPPED
            return counts
        except BaseException as error:  # This is how `raise_on_error` reports.
            outcome = FAILED if isinstance(error, Exception) else SKIPPED
            messages.append(failure_messages.summary(error))
            raise
        finally:
            TESTS.end(test, outcome, "", "".join(messages))

    return run


def with_messages_kept(method: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(method)
    def report(runner: object, out: Any, test: object, *arguments: object, **named: object) -> None:
        def write(text: str) -> None:
            messages.append(text)
            out(text)

        with failure_messages.paused():
            method(runner, write if TESTS.is_running(test) else out, test, *arguments, **named)

    return report


def install(runner: Any) -> None:
    runner.run = as_a_run(runner.run)
    runner.report_failure = with_messages_kept(runner.report_failure)
    runner.report_unexpected_exception = with_messages_kept(runner.report_unexpected_exception)
