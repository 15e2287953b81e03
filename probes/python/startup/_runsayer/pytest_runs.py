"""A pytest plugin that makes one run of each attempt at a test. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from collections.abc import Generator
from importlib.machinery import ModuleSpec
from typing import Any

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook

from _runsayer import code_service, describing, hypothesis_runs, native
from _runsayer.session import FAILED, PASSED, SKIPPED, TESTS

plain_find_spec = AssertionRewritingHook.find_spec


def find_spec(hook: AssertionRewritingHook, *arguments: object) -> ModuleSpec | None:
    """pytest would load a package that is itself a plugin with its own loader, untraced."""
    spec = plain_find_spec(hook, *arguments)  # type: ignore[arg-type]
    return None if spec and spec.origin and code_service.is_traced(spec.origin) else spec


AssertionRewritingHook.find_spec = find_spec  # type: ignore[method-assign, assignment]


class Attempt:
    """What has been reported of the running test. A plugin that reruns it rewrites its reports."""

    def __init__(self, item: pytest.Item | None = None) -> None:
        self.is_set_up = False
        self.reports: list[pytest.TestReport] = []
        self.failures: list[str] = []
        self.has_passed = False
        # The output of earlier attempts stays with the test.
        self.earlier_sections = len(getattr(item, "_report_sections", ()))

    def hear(self, report: pytest.TestReport) -> None:
        is_own = report.nodeid == getattr(TESTS.running, "nodeid", None)
        if is_own and not any(report is known for known in self.reports):
            self.reports.append(report)
            self.failures += [report.longreprtext] if report.failed else []
            self.has_passed |= report.when == "call" and report.passed

    def captured(self, stream: str) -> str:
        """The last report has the output of every phase."""
        sections = self.reports[-1].sections[self.earlier_sections :] if self.reports else []
        return "".join(text for title, text in sections if title.startswith(f"Captured {stream}"))


attempt = Attempt()


def begin(item: pytest.Item) -> None:
    global attempt
    if TESTS.running is None:
        describing.pause_describers()
        attempt = Attempt(item)
        TESTS.begin(item, item.nodeid)


def end(item: pytest.Item) -> None:
    outcome = FAILED if attempt.failures else PASSED if attempt.has_passed else SKIPPED
    stderr = attempt.captured("stderr") + "\n".join(attempt.failures)
    TESTS.end(item, outcome, attempt.captured("stdout"), stderr)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, None, None]:
    begin(item)
    yield
    end(item)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    if TESTS.is_running(item):
        if attempt.is_set_up:
            end(item)
            begin(item)
        attempt.is_set_up = True
    yield


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    with hypothesis_runs.split(item):
        yield


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Item) -> Generator[None, None, None]:
    """By now a plugin has made a plain function of an asynchronous test."""
    with hypothesis_runs.split(pyfuncitem):
        yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    made = yield
    if made.excinfo is None:
        attempt.hear(made.get_result())


class PausedReporting:
    """A plugin that pauses recording while any other makes or shows the report of a test."""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, None, None]:
        native.count_pause(1)
        try:
            yield
        finally:
            native.count_pause(-1)

    pytest_runtest_logreport = pytest_exception_interact = pytest_runtest_makereport


def pytest_collectreport(report: pytest.CollectReport) -> None:
    """A file whose tests cannot be collected counts as one failed test."""
    if report.failed and report.nodeid:
        TESTS.begin(report, report.nodeid)
        TESTS.end(report, FAILED, "", report.longreprtext)


def pytest_collection_finish(session: pytest.Session) -> None:
    """The plugin that is registered last wraps all others, those of conftest.py too."""
    if TESTS.running is None:
        session.config.pluginmanager.register(PausedReporting())


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    """A report may have been made in another process."""
    attempt.hear(report)
