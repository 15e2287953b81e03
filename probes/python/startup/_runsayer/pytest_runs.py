"""A pytest plugin that makes one run of each attempt at a test. PYTEST_DONT_REWRITE

The work of a fixture that tests share goes into the run of each.
"""

from __future__ import annotations

import functools
import itertools
import os
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
from _pytest.fixtures import FixtureDef

from _runsayer import failure_messages, hypothesis_runs, native
from _runsayer.native import FAILED, PASSED, SKIPPED
from _runsayer.session import OPTIONS, TESTS

__tracebackhide__ = True

FAILURES = (Exception, pytest.fail.Exception)

# By each shared fixture that is set up: the shared work that its users depend on, its own last.
active_fixtures: dict[FixtureDef[Any], list[str]] = {}
# The same by the id of each module or class that was collected.
collected: dict[str, list[str]] = {}
plain_execute, plain_finish = FixtureDef.execute, FixtureDef.finish


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_fixture_setup(fixturedef: FixtureDef[Any], request: Any) -> Generator[None, None, None]:
    if request.scope == "function" or not TESTS.is_running(getattr(request, "_pyfuncitem", None)):
        yield
        return
    # The recorder keeps work until its name is used again.
    taken = {name for names in active_fixtures.values() for name in names}
    taken.update(work.name for work in TESTS.stack)
    names = (f"fixture {number}" for number in itertools.count())
    TESTS.begin_shared_work(next(name for name in names if name not in taken))
    try:
        yield
    finally:
        active_fixtures[fixturedef] = TESTS.end_shared_work()


@functools.wraps(plain_execute)
def execute(fixture: FixtureDef[Any], request: Any) -> object:
    """Each use of a fixture comes here, even if its value is cached."""
    try:
        return plain_execute(fixture, request)
    finally:
        if fixture in active_fixtures and TESTS.is_running(getattr(request, "_pyfuncitem", None)):
            TESTS.depend_on(active_fixtures[fixture])


@functools.wraps(plain_finish)
def finish(fixture: FixtureDef[Any], request: Any) -> None:
    """A teardown is in no test's run, unless it fails: pytest then blames the running test."""
    if active_fixtures.pop(fixture, None) is None or not TESTS.is_running(TESTS.running):
        return plain_finish(fixture, request)
    has_failed = True
    TESTS.begin_shared_work(f"teardown of {fixture.argname}")
    try:
        plain_finish(fixture, request)
        has_failed = False
    finally:
        names = TESTS.end_shared_work()
        TESTS.depend_on(names if has_failed else [])


FixtureDef.execute = execute  # type: ignore[method-assign, assignment]
FixtureDef.finish = finish  # type: ignore[method-assign, assignment]


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, None, None]:
    """Collecting a module is importing it, so that too is recorded only on request."""
    is_code = isinstance(collector, (pytest.Module, pytest.Class))
    if "imports" not in OPTIONS or not is_code or not TESTS.is_idle():
        yield
        return
    TESTS.begin(collector, collector.nodeid)
    TESTS.begin_shared_work(f"collection {id(collector)}")
    try:
        yield
    finally:
        collected[collector.nodeid] = TESTS.end_shared_work()
        TESTS.drop(collector)


def depend_on_collection(node_ids: Iterable[str]) -> None:
    for node_id in node_ids if collected else ():
        TESTS.depend_on(collected.get(node_id, []))


def depend_on_inherited(item: pytest.Item) -> None:
    """For a test that ran in a forked process, with the fixtures that this one had set up."""
    for fixture, names in active_fixtures.items():
        if fixture.argname in getattr(item, "fixturenames", ()):
            TESTS.depend_on(names)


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

    def add_report(self, report: pytest.TestReport) -> None:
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
distinct_names: dict[int, str] = {}


def begin(item: pytest.Item) -> None:
    global attempt
    if TESTS.is_idle():
        failure_messages.pause_formatters()
        attempt = Attempt(item)
        TESTS.begin(item, distinct_names.get(id(item), item.nodeid))
        depend_on_collection(node.nodeid for node in item.listchain())


def end(item: pytest.Item) -> None:
    if not TESTS.is_running(item):
        return
    if not attempt.is_set_up:
        depend_on_inherited(item)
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
        attempt.unreported_error = failure_messages.summary(error)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Item) -> Generator[None, None, None]:
    """By now a plugin has made a plain function of an asynchronous test."""
    with hypothesis_runs.split(pyfuncitem):
        yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    with unpaused(item):
        yield


class ReportPlugin:
    """Takes the reports of tests, and pauses recording while any plugin makes or shows one."""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        with failure_messages.paused():
            made = yield
            if made.excinfo is None and TESTS.is_running(item):
                attempt.add_report(made.get_result())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        """A report may have been made in another process."""
        with failure_messages.paused():
            if report.nodeid == getattr(TESTS.running, "nodeid", None):
                attempt.add_report(report)
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_exception_interact(self) -> Generator[None, None, None]:
        with failure_messages.paused():
            yield


class CollectionPlugin:
    """A file that cannot be collected, or that skips itself, counts as one test."""

    def __init__(self) -> None:
        self.reported: set[str] = set()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed and report.nodeid not in self.reported and TESTS.is_idle():
            self.reported.add(report.nodeid)
            TESTS.begin(report, report.nodeid or ".")
            depend_on_collection([report.nodeid])
            TESTS.end(report, FAILED if report.failed else SKIPPED, "", report.longreprtext)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A diff runs some tests once more, and has no use for the others."""
    if TESTS.is_idle() and (path := os.environ.get("RUNSAYER_ONLY_TESTS")):
        wanted = set(Path(path).read_text(encoding="utf-8").split("\0"))
        items[:] = [item for item in items if item.nodeid in wanted]


def pytest_sessionstart(session: pytest.Session) -> None:
    if TESTS.is_idle():
        if "RUNSAYER_ONLY_TESTS" in os.environ:
            vars(session.config.option).update(continue_on_collection_errors=True, maxfail=0)
        TESTS.folder = getattr(session.config, "rootpath", Path()).name
        # Every worker of xdist collects, and their controller is told of all that they find.
        if not hasattr(session.config, "workerinput"):
            session.config.pluginmanager.register(CollectionPlugin())


def pytest_collection_finish(session: pytest.Session) -> None:
    """The plugin that is registered last wraps all others, those of conftest.py too."""
    plugins = session.config.pluginmanager
    if not TESTS.is_idle():
        return
    if not any(type(plugin) is ReportPlugin for plugin in plugins.get_plugins()):
        plugins.register(ReportPlugin())
    distinct_names.clear()
    counts: Counter[str] = Counter()
    for item in () if session.config.option.keepduplicates else dict.fromkeys(session.items):
        counts[item.nodeid] += 1
        if counts[item.nodeid] > 1:
            distinct_names[id(item)] = f"{item.nodeid} ({counts[item.nodeid]})"
