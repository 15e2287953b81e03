"""One run for each unittest test, under any runner.

A run lasts while its test's `run` does. So a result that is replayed elsewhere makes none. The
work of `setUpModule` and `setUpClass` goes into the run of each test that it was for.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any
from unittest.case import SkipTest, TestCase
from unittest.result import TestResult
from unittest.suite import TestSuite

from _runsayer import failure_messages
from _runsayer.native import FAILED, PASSED, SKIPPED
from _runsayer.session import TESTS

# unittest and pytest leave the frames of a module that has these out of tracebacks.
__unittest = __tracebackhide__ = True

# By kind of fixture: the class, or the name of the module, for which it ran last.
owners: dict[str, object] = {}
# What the fixtures of a class or module have raised, by the name that unittest gives that.
fixture_errors: dict[str, list[BaseException]] = {}


def depend_on_fixtures(case: type) -> None:
    wanted = {"setUpModule": case.__module__, "setUpClass": case}
    TESTS.depend_on([kind for kind, owner in wanted.items() if owners.get(kind) == owner])


def as_shared_work(kind: str, method: Callable[..., None]) -> Callable[..., None]:
    """For the methods of a suite that see, before each test, whether a fixture is due."""

    @functools.wraps(method)
    def handle(suite: TestSuite, *arguments: Any) -> None:
        result, is_outermost = arguments[-1], TESTS.is_idle()
        owner = due_owner(kind, arguments[0].__class__, result)
        if owner is None or not (is_outermost or TESTS.is_running(result)):
            return method(suite, *arguments)
        name = owner if isinstance(owner, str) else f"{owner.__module__}.{owner.__qualname__}"
        failure_messages.pause_formatters()
        TESTS.begin(result, f"{kind} ({name})")
        TESTS.begin_shared_work(kind)
        try:
            with dropped_at_termination(result):
                method(suite, *arguments)
        finally:
            owners[kind] = owner
            TESTS.end_shared_work()
            if is_outermost:
                TESTS.drop(result)
                report_fixture_errors()

    return handle


def due_owner(kind: str, current: type, result: object) -> type | str | None:
    """The class, or the name of the module, whose fixture of this kind may run now."""
    previous: type | None = getattr(result, "_previousTestClass", None)
    if kind == "tearDownModule":
        return previous and previous.__module__
    if kind == "setUpModule":
        is_set_up = previous and previous.__module__ == current.__module__
        return None if is_set_up else current.__module__
    return None if previous is current else current if kind == "setUpClass" else previous


def report_fixture_errors() -> None:
    """A fixture that fails or skips counts as one test, as it does for unittest."""
    for name in list(fixture_errors):
        errors, kind = fixture_errors.pop(name), name.partition(" ")[0]
        is_skip = all(isinstance(error, SkipTest) for error in errors)
        TESTS.begin(errors, name)
        TESTS.depend_on(["setUpModule", kind] if kind == "setUpClass" else [kind])
        text = "" if is_skip else "".join(map(failure_messages.traceback_text, errors))
        TESTS.end(errors, SKIPPED if is_skip else FAILED, "", text)


@contextmanager
def dropped_at_termination(result: object) -> Iterator[None]:
    """With --failfast, a runner terminates its workers at the first failure. That is no crash."""

    def terminate(number: int, _: object) -> None:
        TESTS.drop(TESTS.running)
        _signal.signal(number, _signal.SIG_DFL)
        os.kill(os.getpid(), number)

    processes = sys.modules.get("multiprocessing.process")
    is_worker = processes and processes.parent_process() and getattr(result, "failfast", False)
    if is_worker and _signal.getsignal(_signal.SIGTERM) == _signal.SIG_DFL:
        with suppress(ValueError):  # This is not the main thread.
            _signal.signal(_signal.SIGTERM, terminate)
    try:
        yield
    finally:
        if _signal.getsignal(_signal.SIGTERM) is terminate:
            _signal.signal(_signal.SIGTERM, _signal.SIG_DFL)


def wrap_fixtures() -> None:
    plain_add_error = TestSuite._addClassOrModuleLevelException  # type: ignore[attr-defined]

    def add_error(
        suite: TestSuite, result: object, error: BaseException, name: str, *more: object
    ) -> None:
        if TESTS.is_running(result):
            fixture_errors.setdefault(name, []).append(error)
        plain_add_error(suite, result, error, name, *more)

    TestSuite._addClassOrModuleLevelException = add_error  # type: ignore[attr-defined]
    for kind, name in (
        ("setUpModule", "_handleModuleFixture"),
        ("setUpClass", "_handleClassSetUp"),
        ("tearDownClass", "_tearDownPreviousClass"),
        ("tearDownModule", "_handleModuleTearDown"),
    ):
        setattr(TestSuite, name, as_shared_work(kind, getattr(TestSuite, name)))


class Report:
    """What has been said of the running test. Until something is, it has no verdict."""

    def __init__(self) -> None:
        self.outcome = SKIPPED
        self.has_started = self.has_stopped = False
        self.stdout = self.stderr = ""
        # As the result has kept them, and as they are written here for a result that keeps none.
        self.kept_errors: dict[str, None] = {}
        self.own_errors: dict[str, None] = {}


report = Report()
# The id of the test that began last, and its identity among tests of its name.
latest: tuple[int, object] = 0, None


def identity_of(test: object) -> object:
    """A test that was loaded twice is one test. Instances with data of their own are not."""
    attributes = getattr(test, "__dict__", {})
    if doctest := attributes.get("_dt_test"):
        return doctest.filename, doctest.lineno
    has_data = any(not name.startswith("_") for name in attributes)
    return id(test if has_data else attributes.get("_testFunc", type(test)))


def begin(test: Any) -> None:
    global report, latest
    failure_messages.pause_formatters()
    report = Report()
    if id(test) != latest[0]:  # An attempt leaves attributes behind.
        latest = id(test), identity_of(test)
    TESTS.begin(test, TESTS.distinct(str(test.id()), latest[1]))
    depend_on_fixtures(type(test))


def end(test: object) -> None:
    if TESTS.is_running(test):
        errors = "".join(report.kept_errors or report.own_errors)
        TESTS.end(test, report.outcome, report.stdout, report.stderr + errors)


def as_a_run(method: Callable[..., object]) -> Callable[..., object]:
    """For `run` and `__call__`. A subclass may do more around its base's, as Django's does."""

    @functools.wraps(method)
    def run(test: object, *arguments: object, **named: object) -> object:
        result = arguments[0] if arguments else named.get("result")
        outer = TESTS.running
        # What cannot fail is a placeholder that reports what happened elsewhere.
        is_real = isinstance(test, TestCase) and test.failureException is not None
        if TESTS.is_running(test):
            listen_to(type(result))
            if report.has_stopped:  # It tries itself again.
                end(test)
                begin(test)
        elif is_real and isinstance(outer, TestCase) and not report.has_started:
            TESTS.drop(outer)  # It runs copies of itself.
        if not (is_real and TESTS.is_idle()):
            return method(test, *arguments, **named)
        listen_to(type(result))
        begin(test)
        try:
            with dropped_at_termination(result):
                return method(test, *arguments, **named)
        finally:
            end(test)

    return run


def start(_: object, test: Any, *__: object) -> None:
    """A test that is no `TestCase` has no `run` that is known here."""
    may_be_replayed = isinstance(test, TestCase) or type(test).__name__ == "PlaceHolder"
    if TESTS.is_idle() and not may_be_replayed and hasattr(test, "id"):
        begin(test)
    report.has_started |= test is TESTS.running


def stop(result: object, test: object, *_: object) -> None:
    if test is not TESTS.running:
        return
    report.has_stopped = True
    # With --buffer, the runner has what the test printed.
    buffers = (getattr(result, name, None) for name in ("_stdout_buffer", "_stderr_buffer"))
    stdout, stderr = (buffer.getvalue() if buffer else "" for buffer in buffers)
    report.stdout, report.stderr = report.stdout or stdout, report.stderr or stderr
    if not isinstance(test, TestCase):
        end(test)


def succeed(_: object, test: object, *__: object) -> None:
    if test is TESTS.running and report.outcome != FAILED:
        report.outcome = PASSED


def skip(_: object, test: object, *__: object) -> None:
    if test is TESTS.running and report.outcome != FAILED:
        report.outcome = SKIPPED


def fail(result: object, test: object, *errors: object) -> None:
    if test is not TESTS.running:
        return
    report.outcome = FAILED
    for entries in (getattr(result, name, None) for name in ("errors", "failures")):
        if isinstance(entries, list) and entries and isinstance(entries[-1], tuple):
            failed, text, *_ = *entries[-1], None, None
            if getattr(failed, "test_case", failed) is test and text and isinstance(text, str):
                report.kept_errors[text] = None
    if not report.kept_errors:
        report.own_errors.update(dict.fromkeys(map(text_of, errors)))


def text_of(error: Any) -> str:
    """unittest passes `exc_info`, Twisted a `Failure`, and testtools its details."""
    if isinstance(error, dict):
        texts = (part for part in error.values() if part.content_type.type == "text")
        return "".join(part.as_text() for part in texts)
    value = error[1] if isinstance(error, tuple) else getattr(error, "value", None)
    return failure_messages.traceback_text(value) if isinstance(value, BaseException) else ""


def end_subtest(result: object, test: object, _: object = None, *errors: object) -> None:
    (fail if any(errors) else succeed)(result, test, *errors)


LISTENERS: dict[str, Callable[..., None]] = {
    "startTest": start,
    "stopTest": stop,
    "addSuccess": succeed,
    "addError": fail,
    "addFailure": fail,
    "addUnexpectedSuccess": fail,
    "addSubTest": end_subtest,
    "addSkip": skip,
    "addExpectedFailure": skip,
}
# The classes whose methods have been wrapped.
results: set[type] = set()


def notifying(listener: Callable[..., None], method: FunctionType) -> Callable[..., object]:
    """A failure is noted once the result has its text, and the end before the buffers are gone."""

    @functools.wraps(method)
    def both(*arguments: object, **named: object) -> object:
        told = (*arguments, *named.values())
        if listener in (start, stop):
            listener(*told)
            return method(*arguments, **named)
        try:
            return method(*arguments, **named)
        finally:
            listener(*told)

    return both


def listen_to(result: type) -> None:
    """The class is changed, not the result, which may be pickled or compared."""
    for owner in () if result in results else set(result.__mro__) - results:
        results.add(owner)
        for name, listener in LISTENERS.items():
            if isinstance(method := vars(owner).get(name), FunctionType):
                setattr(owner, name, notifying(listener, method))


def wrap_runs(case: type) -> None:
    for name in ("run", "__call__"):
        owner = next(base for base in case.__mro__ if name in vars(base))
        method = vars(owner)[name]
        if isinstance(method, FunctionType) and method.__code__ is not WRAPPER_CODE:
            setattr(owner, name, as_a_run(method))


WRAPPER_CODE = as_a_run(len).__code__


def install() -> None:
    plain_init_subclass = vars(TestCase).get("__init_subclass__")

    def init_subclass(case: type[TestCase], /, **named: object) -> None:
        if plain_init_subclass:
            plain_init_subclass.__func__(case, **named)
        else:
            super(TestCase, case).__init_subclass__(**named)
        wrap_runs(case)
        # No import shows that doctest is complete if it is the main module. This class does.
        module = sys.modules.get(case.__module__)
        if case.__name__ == "DocTestCase" and hasattr(module, "DocTestRunner"):
            from _runsayer import doctest_runs

            doctest_runs.install(vars(module)["DocTestRunner"])

    with suppress(OSError):  # The folder is gone.
        TESTS.folder = os.path.basename(os.getcwd())
    listen_to(TestResult)
    wrap_runs(TestCase)
    TestCase.__init_subclass__ = classmethod(init_subclass)  # type: ignore[method-assign, assignment]
    wrap_fixtures()
