"""Puts the work of `setUpModule` and `setUpClass` into the run of each test that it was for."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.case import SkipTest
from unittest.suite import TestSuite

from _runsayer import describing
from _runsayer.session import FAILED, SKIPPED, TESTS

# unittest and pytest leave the frames of a module that has these out of tracebacks.
__unittest = __tracebackhide__ = True

# By kind of fixture: the class, or the name of the module, for which it ran last.
owners: dict[str, object] = {}
# What the fixtures of a class or module have raised, by the name that unittest gives that.
fixture_errors: dict[str, list[BaseException]] = {}


def rest_on_those_of(case: type) -> None:
    wanted = {"setUpModule": case.__module__, "setUpClass": case}
    TESTS.rest_on([kind for kind, owner in wanted.items() if owners.get(kind) == owner])


def as_shared_work(kind: str, method: Callable[..., None]) -> Callable[..., None]:
    """For the methods of a suite that see, before each test, whether a fixture is due."""

    @functools.wraps(method)
    def handle(suite: TestSuite, *arguments: Any) -> None:
        result, is_outermost = arguments[-1], TESTS.is_idle()
        owner = due_owner(kind, arguments[0].__class__, result)
        if owner is None or not (is_outermost or TESTS.is_running(result)):
            return method(suite, *arguments)
        name = owner if isinstance(owner, str) else f"{owner.__module__}.{owner.__qualname__}"
        describing.pause_describers()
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
        return (
            None if previous and previous.__module__ == current.__module__ else current.__module__
        )
    return None if previous is current else current if kind == "setUpClass" else previous


def report_fixture_errors() -> None:
    """A fixture that fails or skips counts as one test, as it does for unittest."""
    for name in list(fixture_errors):
        errors, kind = fixture_errors.pop(name), name.partition(" ")[0]
        is_skip = all(isinstance(error, SkipTest) for error in errors)
        TESTS.begin(errors, name)
        TESTS.rest_on(["setUpModule", kind] if kind == "setUpClass" else [kind])
        text = "" if is_skip else "".join(map(describing.traceback_text, errors))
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


def install() -> None:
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
