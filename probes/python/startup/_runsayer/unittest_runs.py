"""One run for each unittest test. Every runner reports to a TestResult, so that is hooked."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Callable

from _runsayer import describing
from _runsayer.session import FAILED, PASSED, SKIPPED, TESTS

if TYPE_CHECKING:
    from unittest import TestCase, TestResult


class Report:
    """What has been said of the running test. Until something is, it has no verdict."""

    def __init__(self, earlier_errors: int = 0, earlier_failures: int = 0) -> None:
        self.outcome = SKIPPED
        self.earlier_errors = earlier_errors
        self.earlier_failures = earlier_failures

    def tracebacks(self, result: TestResult) -> str:
        new = result.errors[self.earlier_errors :] + result.failures[self.earlier_failures :]
        return "".join(str(text) for _, text in new)


report = Report()


def start(result: TestResult, test: TestCase) -> None:
    global report
    if TESTS.running is None:
        describing.pause_describers()
        report = Report(len(result.errors), len(result.failures))
        TESTS.begin(test, test.id())


def stop(result: TestResult, test: TestCase) -> None:
    if test is not TESTS.running:
        return
    # With --buffer, the runner has what the test printed.
    buffers = (getattr(result, name, None) for name in ("_stdout_buffer", "_stderr_buffer"))
    stdout, stderr = (buffer.getvalue() if buffer else "" for buffer in buffers)
    TESTS.end(test, report.outcome, stdout, stderr + report.tracebacks(result))


def succeed(_: TestResult, test: TestCase) -> None:
    if test is TESTS.running and report.outcome != FAILED:
        report.outcome = PASSED


def fail(_: TestResult, test: TestCase, __: object = None) -> None:
    if test is TESTS.running:
        report.outcome = FAILED


def err(result: TestResult, test: TestCase, error: tuple[type, object, object]) -> None:
    """The fixture of a class or module fails outside any test, and counts as one."""
    if TESTS.running is None and type(test).__name__ == "_ErrorHolder":
        TESTS.begin(test, test.id())
        TESTS.end(test, FAILED, "", error[0].__name__)
    fail(result, test)


def end_subtest(result: TestResult, test: TestCase, _: TestCase, error: object) -> None:
    (fail if error else succeed)(result, test)


def skip(_: TestResult, test: TestCase, __: object) -> None:
    if test is TESTS.running and report.outcome != FAILED:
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
        "addSuccess": succeed,
        "addError": err,
        "addFailure": fail,
        "addUnexpectedSuccess": fail,
        "addSubTest": end_subtest,
        "addSkip": skip,
        "addExpectedFailure": skip,
    }
    for name, listener in listeners.items():
        setattr(result, name, preceded_by(listener, getattr(result, name)))
