"""Passes the JSON object on stdin to a function, as keyword arguments.

The recorder's script imports the function's module first, so that this is done before forking.
"""

from __future__ import annotations

import inspect
import io
import json
import sys
from typing import Any, Callable

from _runsayer_call import parameters, results


def function_named(module: str, name: str) -> Any:
    function = sys.modules[module]
    for part in name.split("."):
        function = getattr(function, part)
    return function


def completed(result: Any) -> object:
    """Runs a coroutine or a generator to its end."""

    async def collected() -> list[object]:
        return [item async for item in result]

    if inspect.isasyncgen(result):
        return completed(collected())
    if inspect.iscoroutine(result):
        import asyncio  # It takes longer to import than most runs take.

        return completed(asyncio.run(result))
    is_buffer = isinstance(result, (io.StringIO, io.BytesIO))
    return list(result) if hasattr(type(result), "__next__") and not is_buffer else result


def write(text: str, path: str) -> None:
    with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)


def keep_error(function: Callable[..., object], error: Exception, path: str) -> None:
    write(results.text_of_raised(error), path)
    if isinstance(error, TypeError) and error.__traceback__ and not error.__traceback__.tb_next:
        # No frame but this program's: the function was never entered.
        names = ", ".join(inspect.signature(function).parameters)
        advice = f"The inputs' fields must be its parameters ({names}), and at most an --id."
        print(error, advice, sep="\n", file=sys.stderr)
    else:
        sys.excepthook(type(error), error, error.__traceback__)


def unrecorded(work: Callable[..., Any], *arguments: object) -> Any:
    """Converting arguments and results may run the program's code, but is not the call's work."""
    if probe := sys.modules.get("_runsayer.native"):
        return probe.call_paused(lambda *_: work(*arguments), None, None)
    return work(*arguments)


def call(module: str, name: str, settings: str, result_file: str) -> None:
    function = function_named(module, name)
    id_field, column_types = json.loads(settings)
    row = sys.stdin.buffer.read()
    try:
        arguments = unrecorded(parameters.arguments, function, row, id_field, column_types)
    except parameters.UnfitCell as error:
        # The row was checked against another function, or another version of this one.
        write(json.dumps({results.UNCOMPARABLE: str(error)}), result_file)
        sys.exit(f"{name} was not called: {error}")
    try:
        result = completed(function(**arguments))
    except Exception as error:
        unrecorded(keep_error, function, error, result_file)
        sys.exit(1)
    write(unrecorded(results.text_of, result), result_file)


def describe(module: str, name: str, result_file: str) -> None:
    """Says which parameter each of the columns named on stdin goes to."""
    columns = json.loads(sys.stdin.buffer.read())
    write(json.dumps(parameters.describe(function_named(module, name), columns)), result_file)
