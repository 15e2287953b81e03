"""A pytest plugin that makes one run of each attempt at a test. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from _runsayer import describing, hypothesis_runs, native, pytest_fixtures
from _runsayer.session import FAILED, PASSED, SKIPPED, TESTS

FAILURES = (Exception, pytest.fail.Exception)

pytest_fixture_setup = pytest_fixtures.pytest_fixture_setup
pytest_make_collect_report = pytest_fixtures.pytest_make_collect_report


class Attempt:
    """What has been reported of the running test. A plugin may rewrite a report later."""

    def __init__(self, item: pytest.Item | None = None) -> None:
        self.is_set_up = False
        self.reports: dict[int, pytest.TestReport] = {}
        # By the id of a report.
        self.failures: dict[int, str] = {}
        self.has_passed = False
        # What the test's function raised, for a plugin that reruns it and makes no report.
        self.unreported_error = ""
        # The output of earlier attempts stays with the test.
        self.earlier_sections = len(getattr(item, "_report_sections", ()))

    def hear(self, report: pytest.TestReport) -> None:
        self.reports[id(report)] = report
        if report.passed or report.skipped:
            self.failures.pop(id(report), None)
        elif id(report) not in self.failures:
            self.failures[id(report)] = report.longreprtext
        if report.when == "call":
            self.has_passed, self.unreported_error = report.passed, ""

    def captured(self, stream: str) -> str:
        """The last report has the output of every phase. A subtest's report has its own."""
        title = f"Captured {stream}"
        reports = list(self.reports.values())
        own = [report for report in reports if not hasattr(report, "context")]
        sections = own[-1].sections[self.earlier_sections :] if own else []
        for report in reports:
            if hasattr(report, "context"):
                later = report.sections[self.earlier_sections :]
                sections += [section for section in later if section[0] == f"{title} call"]
        return "".join(text for name, text in sections if name.startswith(title))


attempt = Attempt()
# By the id of a test whose node id an earlier one has too.
names: dict[int, str] = {}


def begin(item: pytest.Item) -> None:
    global attempt
    if TESTS.is_idle():
        describing.pause_describers()
        attempt = Attempt(item)
        TESTS.begin(item, names.get(id(item), item.nodeid))
        pytest_fixtures.rest_on_collection(node.nodeid for node in item.listchain())


def end(item: pytest.Item) -> None:
    if not TESTS.is_running(item):
        return
    if not attempt.is_set_up:
        pytest_fixtures.rest_on_inherited(item)
    failures = dict.fromkeys(attempt.failures.values())
    if attempt.unreported_error:
        failures[attempt.unreported_error] = None
    outcome = FAILED if failures else PASSED if attempt.has_passed else SKIPPED
    stderr = attempt.captured("stderr") + "\n".join(failures)
    TESTS.end(item, outcome, attempt.captured("stdout"), stderr)


@contextmanager
def unpaused(item: pytest.Item) -> Iterator[None]:
    """A plugin may rerun a test while it makes the report, when recording is paused."""
    pauses = native.count_pause(0) if TESTS.is_running(item) else 0
    native.count_pause(-pauses)
    try:
        yield
    finally:
        native.count_pause(pauses)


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
    with unpaused(item):
        yield


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    with unpaused(item), hypothesis_runs.split(item):
        called = yield
    error = called.excinfo and called.excinfo[1]
    is_failure = isinstance(error, FAILURES) and not isinstance(error, pytest.exit.Exception)
    if is_failure and TESTS.is_running(item):
        attempt.unreported_error = describing.summary(error)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Item) -> Generator[None, None, None]:
    """By now a plugin has made a plain function of an asynchronous test."""
    with hypothesis_runs.split(pyfuncitem):
        yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    with unpaused(item):
        yield


class Reporting:
    """Hears the reports of tests, and pauses recording while any plugin makes or shows one."""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        with describing.paused():
            made = yield
            if made.excinfo is None and TESTS.is_running(item):
                attempt.hear(made.get_result())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        """A report may have been made in another process."""
        with describing.paused():
            if report.nodeid == getattr(TESTS.running, "nodeid", None):
                attempt.hear(report)
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_exception_interact(self) -> Generator[None, None, None]:
        with describing.paused():
            yield


class Collecting:
    """A file that cannot be collected, or that skips itself, counts as one test."""

    def __init__(self) -> None:
        self.heard: set[str] = set()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed and report.nodeid not in self.heard and TESTS.is_idle():
            self.heard.add(report.nodeid)
            TESTS.begin(report, report.nodeid or ".")
            pytest_fixtures.rest_on_collection([report.nodeid])
            TESTS.end(report, FAILED if report.failed else SKIPPED, "", report.longreprtext)


def pytest_sessionstart(session: pytest.Session) -> None:
    if TESTS.is_idle():
        TESTS.folder = getattr(session.config, "rootpath", Path()).name
        # Every worker of xdist collects, and their controller hears of all that they find.
        if not hasattr(session.config, "workerinput"):
            session.config.pluginmanager.register(Collecting())


def pytest_collection_finish(session: pytest.Session) -> None:
    """The plugin that is registered last wraps all others, those of conftest.py too."""
    plugins = session.config.pluginmanager
    if not TESTS.is_idle():
        return
    if not any(type(plugin) is Reporting for plugin in plugins.get_plugins()):
        plugins.register(Reporting())
    names.clear()
    counts: Counter[str] = Counter()
    for item in () if session.config.option.keepduplicates else dict.fromkeys(session.items):
        counts[item.nodeid] += 1
        if counts[item.nodeid] > 1:
            names[id(item)] = f"{item.nodeid} ({counts[item.nodeid]})"
