"""Calls a function on each line of stdin, which has the arguments of a recorded call as typed JSON.

Nothing is written, since the probe sees the calls. A line that cannot be rebuilt is passed over.
"""

from __future__ import annotations

import gc
import inspect
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from _runsayer_call.program import unrecorded
from _runsayer_call.project_code import ProjectCode
from _runsayer_call.rebuilding import rebuilt

Parameter = inspect.Parameter
Call = tuple[Any, list[object], dict[str, object]]


class Target:
    """The function, which is loaded before the process forks."""

    def __init__(self, module: str, name: str, sources: list[str]) -> None:
        self.project = ProjectCode(sources)
        loaded = unrecorded(self.project.load_function, module, name)
        functions = functions_named(loaded, name)
        self.overloads = [(function, parameters_of(function)) for function in functions]

    def call_each(self) -> None:
        for line in sys.stdin.buffer.read().splitlines():
            # What a call raises is its result, and any error before that skips it.
            with suppress(BaseException):
                function, positional, named = unrecorded(self.bound, line)
                finish(function, function(*positional, **named))

    def bound(self, line: bytes) -> Call:
        """By name, or else by position, since a reference has names of its own."""
        given = rebuilt(line, self.project)
        overloads = sorted(self.overloads, key=lambda own: given.keys() != own[1].keys())
        function, parameters = overloads[0]
        if not given.keys() <= parameters.keys():
            if len(given) > len(parameters) or given.keys() & parameters.keys() != {
                name for name, own in zip(given, parameters) if name == own
            }:
                raise TypeError("it takes other arguments")
            given = dict(zip(parameters, given.values()))
        positional: list[object] = []
        named: dict[str, object] = {}
        for name, parameter in parameters.items():
            value = given.get(name, parameter.default)
            if parameter.kind == Parameter.VAR_POSITIONAL:
                positional += given.get(name, ())
            elif parameter.kind == Parameter.VAR_KEYWORD:
                named.update(given.get(name, {}))
            elif value is Parameter.empty:
                raise TypeError("an argument is missing")
            elif parameter.kind == Parameter.KEYWORD_ONLY:
                named[name] = value
            else:
                positional.append(value)
        return function, positional, named


def parameters_of(function: FunctionType) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(function, follow_wrapped=False).parameters)


def functions_named(module: ModuleType, name: str) -> list[FunctionType]:
    """Without their decorators, as the probe saw them. A property may have several."""
    own_name = name.rpartition(".")[2]

    def is_meant(function: FunctionType) -> bool:
        qualified = function.__qualname__.replace("<locals>.", "")
        return qualified == name.replace("<locals>.", "") and function.__code__.co_name == own_name

    functions: Iterator[Any] = (kept for kept in gc.get_objects() if type(kept) is FunctionType)
    own = [kept for kept in functions if kept.__globals__ is vars(module) and is_meant(kept)]
    if own:
        return own
    # The module only exports it.
    exported: Any = module
    for part in name.split("."):
        exported = getattr(exported, part)
    return [inspect.unwrap(getattr(exported, "__func__", exported))]


def finish(function: FunctionType, result: Any) -> None:
    """Runs a generator or a coroutine to its end. One that a function only returns is left."""

    async def drain(items: AsyncIterator[object]) -> None:
        async for _ in items:
            pass

    is_stream = inspect.isasyncgenfunction(function)
    if is_stream or inspect.iscoroutinefunction(function):
        import asyncio  # It takes longer to import than most calls take.

        asyncio.run(drain(result) if is_stream else result)
    elif inspect.isgeneratorfunction(function):
        for _ in result:
            pass
