"""A pytest plugin that makes one run of each test. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from collections.abc import Generator
from importlib.machinery import ModuleSpec

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook

from _runsayer import code_service
from _runsayer.session import FAILED, PASSED, SKIPPED, TESTS

reports: list[pytest.TestReport] = []
plain_find_spec = AssertionRewritingHook.find_spec


def find_spec(hook: AssertionRewritingHook, *arguments: object) -> ModuleSpec | None:
    """pytest would load a package that is itself a plugin with its own loader, untraced."""
    spec = plain_find_spec(hook, *arguments)  # type: ignore[arg-type]
    return None if spec and spec.origin and code_service.is_traced(spec.origin) else spec


AssertionRewritingHook.find_spec = find_spec  # type: ignore[method-assign, assignment]


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, None, None]:
    TESTS.begin(item, item.nodeid)
    yield
    if TESTS.running is not item:
        return
    failures = [report.longreprtext for report in reports if report.failed]
    has_passed = any(report.when == "call" and report.passed for report in reports)
    # The last report has the output of every phase.
    stdout, stderr = (reports[-1].capstdout, reports[-1].capstderr) if reports else ("", "")
    reports.clear()
    outcome = FAILED if failures else PASSED if has_passed else SKIPPED
    TESTS.end(item, outcome, stdout, stderr + "\n".join(failures))


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.nodeid == getattr(TESTS.running, "nodeid", None):
        reports.append(report)
