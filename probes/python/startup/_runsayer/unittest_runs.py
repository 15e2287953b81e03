"""One run for each unittest test. Every runner reports to a TestResult, so that is what is hooked."""

from __future__ import annotations

import functools
import traceback
from typing import TYPE_CHECKING, Any, Callable

from _runsayer.session import FAILED, PASSED, SKIPPED, TESTS

if TYPE_CHECKING:
    from unittest import TestCase, TestResult


class Report:
    """What has been said of the running test."""

    def __init__(self) -> None:
        self.outcome = PASSED
        self.errors = ""


report = Report()


def start(_: TestResult, test: TestCase) -> None:
    global report
    if TESTS.running is None:
        report = Report()
        TESTS.begin(test, test.id())


def stop(result: TestResult, test: TestCase) -> None:
    # With --buffer, the runner has what the test printed.
    stdout, stderr = (getattr(result, name, None) for name in ("_stdout_buffer", "_stderr_buffer"))
    printed = [stream.getvalue() if stream else "" for stream in (stdout, stderr)]
    TESTS.end(test, report.outcome, printed[0], printed[1] + report.errors)


def fail(_: TestResult, test: TestCase, error: Any = None) -> None:
    if test is TESTS.running:
        report.outcome = FAILED
        if error:
            report.errors += "".join(traceback.format_tb(error[2])) + error[0].__name__ + "\n"


def end_subtest(result: TestResult, test: TestCase, _: TestCase, error: Any) -> None:
    if error:
        fail(result, test, error)


def skip(_: TestResult, test: TestCase, __: object) -> None:
    if test is TESTS.running and report.outcome == PASSED:
        report.outcome = SKIPPED


def preceded_by(listener: Callable[..., None], method: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(method)
    def both(*arguments: object, **named: object) -> None:
        listener(*arguments, *named.values())
        method(*arguments, **named)

    return both


def install(result: type[TestResult]) -> None:
    listeners: dict[str, Callable[..., None]] = {
        "startTest": start,
        "stopTest": stop,
        "addError": fail,
        "addFailure": fail,
        "addUnexpectedSuccess": fail,
        "addSubTest": end_subtest,
        "addSkip": skip,
        "addExpectedFailure": skip,
    }
    for name, listener in listeners.items():
        setattr(result, name, preceded_by(listener, getattr(result, name)))
