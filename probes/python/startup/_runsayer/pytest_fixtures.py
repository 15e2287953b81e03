"""Puts the work of a fixture that tests share into the run of each. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Generator, Iterable
from typing import Any

import pytest
from _pytest.fixtures import FixtureDef

from _runsayer.session import OPTIONS, TESTS

__tracebackhide__ = True

# By each shared fixture that is set up: the shared work that its users rest on, its own last.
live: dict[FixtureDef[Any], list[str]] = {}
# The same by the id of each module or class that was collected.
collected: dict[str, list[str]] = {}
plain_execute, plain_finish = FixtureDef.execute, FixtureDef.finish


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_fixture_setup(fixturedef: FixtureDef[Any], request: Any) -> Generator[None, None, None]:
    if request.scope == "function" or not TESTS.is_running(getattr(request, "_pyfuncitem", None)):
        yield
        return
    # The recorder keeps work until its name is used again.
    taken = {name for names in live.values() for name in names}
    taken.update(work.name for work in TESTS.stack)
    names = (f"fixture {number}" for number in itertools.count())
    TESTS.begin_shared_work(next(name for name in names if name not in taken))
    try:
        yield
    finally:
        live[fixturedef] = TESTS.end_shared_work()


@functools.wraps(plain_execute)
def execute(fixture: FixtureDef[Any], request: Any) -> object:
    """Each use of a fixture comes here, even if its value is cached."""
    try:
        return plain_execute(fixture, request)
    finally:
        if fixture in live and TESTS.is_running(getattr(request, "_pyfuncitem", None)):
            TESTS.rest_on(live[fixture])


@functools.wraps(plain_finish)
def finish(fixture: FixtureDef[Any], request: Any) -> None:
    """A teardown is in no test's run, unless it fails: pytest then blames the running test."""
    if live.pop(fixture, None) is None or not TESTS.is_running(TESTS.running):
        return plain_finish(fixture, request)
    has_failed = True
    TESTS.begin_shared_work(f"teardown of {fixture.argname}")
    try:
        plain_finish(fixture, request)
        has_failed = False
    finally:
        names = TESTS.end_shared_work()
        TESTS.rest_on(names if has_failed else [])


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


def rest_on_collection(node_ids: Iterable[str]) -> None:
    for node_id in node_ids if collected else ():
        TESTS.rest_on(collected.get(node_id, []))


def rest_on_inherited(item: pytest.Item) -> None:
    """For a test that ran in a forked process, with the fixtures that this one had set up."""
    for fixture, names in live.items():
        if fixture.argname in getattr(item, "fixturenames", ()):
            TESTS.rest_on(names)
