"""Makes the calls of a search, and says how each went, as `crates/record/src/search.rs` reads it.

Stdin has a limit in seconds, and then on each line a number and a JSON list of statements. The last
of those is the call itself.
"""

from __future__ import annotations

import dis
import functools
import gc
import importlib
import inspect
import io
import itertools
import json
import os
import re
import resource
import signal
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, TracebackType
from typing import Any

from _runsayer_call.determinism import Determinism
from _runsayer_call.observing import MOST_ITEMS, Observer, is_code, type_name, without_addresses

FILE = "<call>"
MOST_MEMORY = 1 << 30
# A batch may take so many times as long as one call, and the rest of it is skipped.
LIMITS_IN_A_BATCH = 5
# The limits are of CPU time, so that a busy machine changes nothing. These seconds are for waiting.
LONGEST_WAIT = 1
LONGEST_BATCH = 3
ASSIGNMENT = re.compile(r"(\w+) = ")
UNFIT_ARGUMENTS = re.compile(
    r"unexpected keyword argument|positional argument|missing \d+ required"
)


class OutOfTime(BaseException):
    pass


@functools.cache
def compiled(source: str, mode: str) -> CodeType:
    """The calls of a batch share most of their statements."""
    return compile(source, FILE, mode)


def interrupt(*_: object) -> None:
    raise OutOfTime


class Searcher:
    """It is made before the process forks."""

    def __init__(
        self, path: list[str], modules: list[str], libraries: list[str], moment: float
    ) -> None:
        sys.path[:0] = [entry for entry in [os.getcwd(), *path] if entry not in sys.path]
        self.determinism = Determinism(moment)
        self.packages = {module.partition(".")[0] for module in modules}
        warnings.simplefilter("ignore")
        for module in modules + libraries:
            with suppress(Exception):
                importlib.import_module(module)
        self.is_own = functools.cache(self.is_own_type)
        self.has_listed_checkout = False
        sys.addaudithook(self.note_listing)
        # A collection would otherwise look at all that was imported, in each copy of the process.
        gc.freeze()

    def note_listing(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The folders of two versions differ in much besides their code, such as `.git`."""
        if event in ("os.listdir", "os.scandir") and not isinstance(arguments[0], int):
            folder = os.fsdecode(arguments[0] or ".")
            is_above = (os.getcwd() + "/").startswith(folder.rstrip("/") + "/")
            is_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            self.has_listed_checkout |= not is_import and (is_above or not os.path.isabs(folder))

    def is_own_type(self, kind: type) -> bool:
        return any(own.__module__.partition(".")[0] in self.packages for own in kind.__mro__)

    def call_each(self) -> None:
        probe: Any = sys.modules["_runsayer.native"]
        limit, *lines = sys.stdin.buffer.read().splitlines()
        signal.signal(signal.SIGALRM, interrupt)
        signal.signal(signal.SIGPROF, interrupt)
        with open("/proc/self/statm", encoding="ascii") as sizes:
            used = int(sizes.read().split()[0]) * resource.getpagesize()
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (used + MOST_MEMORY,) * 2)
        most_work = time.process_time() + LIMITS_IN_A_BATCH * float(limit)
        deadline = time.monotonic() + LONGEST_BATCH
        for line in lines:
            number, _, source = line.partition(b" ")
            call = probe.begin_call(number)
            outcome: dict[str, object] = {"ending": "skipped"}
            if time.process_time() < most_work and time.monotonic() < deadline:
                outcome = self.within(float(limit), json.loads(source))
            probe.end_call(call, probe.RETURNED, json.dumps(outcome).encode(), b"")

    def within(self, limit: float, source: list[str]) -> dict[str, object]:
        sys.stdout = sys.stderr = printed = io.StringIO()
        self.determinism.begin()
        self.has_listed_checkout = False
        try:
            try:
                # It fires again, for code that catches everything.
                signal.setitimer(signal.ITIMER_PROF, limit, 0.01)
                signal.setitimer(signal.ITIMER_REAL, limit + LONGEST_WAIT, 0.01)
                outcome = self.outcome(source)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_REAL, 0)
        except OutOfTime:
            return {"ending": "endless"}
        except Exception:
            return {"ending": "skipped"}
        finally:
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        if self.has_listed_checkout:
            return {"ending": "skipped"}
        if outcome["ending"] == "returned":
            outcome["seen"]["printed"] = repr(without_addresses(printed.getvalue()))
        outcome["seen"] = [
            (path, text.encode(errors="backslashreplace").decode())
            for path, text in outcome["seen"].items()
        ]
        clock, chance = self.determinism.has_read_clock, self.determinism.has_drawn()
        return {**outcome, "reads_clock": clock, "uses_chance": chance}

    def outcome(self, source: list[str]) -> dict[str, Any]:
        *setup, last = source
        names: dict[str, Any] = {"__name__": "__main__"}
        wrapper = ""
        try:
            for statement in setup:
                exec(compiled(statement, "exec"), names)
            result = eval(compiled(last, "eval"), names)
            if inspect.iscoroutine(result):
                wrapper = "asyncio.run({})"
                result = importlib.import_module("asyncio").run(result)
            elif isinstance(result, Iterator) and not hasattr(result, "read"):
                wrapper = f"list(itertools.islice({{}}, {MOST_ITEMS}))"
                result = list(itertools.islice(result, MOST_ITEMS))
        except (MemoryError, SyntaxError) as error:
            if isinstance(error, MemoryError) or getattr(error, "filename", "") == FILE:
                raise
            return {**self.of_error(error), "wrapper": wrapper}
        except (Exception, SystemExit) as error:
            return {**self.of_error(error), "wrapper": wrapper}
        # The source names only what the call may have changed.
        variables = {own[1]: names[own[1]] for own in map(ASSIGNMENT.match, setup) if own}
        variables = {name: value for name, value in variables.items() if not is_code(value)}
        # How far an iterator has been read is the function's own affair.
        state = {name: own for name, own in variables.items() if not isinstance(own, Iterator)}
        seen = Observer(self.is_own).observe({"result": result, **state})
        for name, value in variables.items():
            if type(value) in (list, dict, set):
                seen[f"result is {name}"] = repr(result is value)
        return {"ending": "returned", "seen": seen, "wrapper": wrapper}

    def of_error(self, error: BaseException) -> dict[str, Any]:
        last = innermost(error.__traceback__)
        code, message = last.tb_frame.f_code, without_addresses(str(error))
        is_own = last.tb_frame.f_globals.get("__name__", "").partition(".")[0] in self.packages
        is_raise = code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]
        ending = "raised" if is_own and is_raise and type(error) is not AssertionError else "failed"
        is_unknown = code.co_filename == FILE and isinstance(error, (ImportError, AttributeError))
        is_unfit = type(error) is TypeError and UNFIT_ARGUMENTS.search(message)
        # A decorator's wrapper may lie between the call and its function.
        is_near = code.co_filename == FILE or code.co_flags & inspect.CO_VARKEYWORDS
        if is_unknown or (is_unfit and is_near):
            ending = "absent"
        kind = type(error)
        seen = {"raises": type_name(kind), "message": repr(message)}
        module = next(own for own in kind.__mro__ if own.__name__ == seen["raises"]).__module__
        return {"ending": ending, "seen": seen, "error_module": module}


def innermost(trace: Any) -> TracebackType:
    while trace.tb_next:
        trace = trace.tb_next
    last: TracebackType = trace
    return last
