"""The program for `--call`: passes the JSON object on stdin to a function, as keyword arguments.

The recorder puts the import of the function's module first, so that it is done before forking.
Arguments: MODULE FUNCTION ID_FIELD typed|untyped RESULT_FILE.
"""

import inspect
import json
import math
import re
import sys
from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from functools import partial
from typing import Any, Callable

DEEPEST = 50
MOST_BITS = 14_000  # Python refuses to write much longer integers in decimal.
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def as_annotated(cell: str, guess: object, annotation: object) -> object:
    """A table's cell as the type that its parameter declares, or else as `guess`."""
    written = annotation.__name__ if type(annotation) is type else str(annotation)
    names = set(re.findall(r"\w+", written)) - {"typing", "Union", "decimal"}
    optional = {"Optional", "None", "NoneType"}
    if names & optional and not cell.strip():
        return None
    readers: dict[str, Callable[[str], object]] = {
        "str": str,
        "int": lambda text: int(re.sub(r"\.0+$", "", text)),
        "float": float,
        "Decimal": Decimal,
        "bool": lambda text: TRUTHS[text.strip().lower()],
    }
    reader = readers.get("|".join(names - optional))
    try:
        return reader(cell) if reader else guess
    except (ValueError, KeyError, ArithmeticError):
        return guess


def as_named(row: dict[str, Any], parameters: Mapping[str, inspect.Parameter]) -> dict[str, Any]:
    """A table's column "Unit Price ($)" is the parameter `unit_price`, if nothing else could be."""

    def plain(name: str) -> str:
        return re.sub(r"\(.*\)|[\W_]", "", name).lower()

    def parameter(column: str) -> str:
        if column in parameters:
            return column
        alike = [name for name in (*parameters, *row) if plain(name) == plain(column)]
        return alike[0] if len(alike) == 2 and alike[0] in parameters else column

    return {parameter(column): cell for column, cell in row.items()}


def arguments_for(function: Callable[..., object], id_field: str, typing: str) -> dict[str, Any]:
    text = sys.stdin.buffer.read()
    row: dict[str, Any] = json.loads(text)
    parameters = inspect.signature(function).parameters
    if typing == "untyped":
        row = as_named(row, parameters)
        cells = as_named(json.loads(text, parse_int=str, parse_float=str), parameters)
        for name in row.keys() & parameters.keys():
            parameter = parameters[name]
            row[name] = as_annotated(cells[name], row[name], parameter.annotation)
            if row[name] == "" and isinstance(parameter.default, (int, float, Decimal)):
                row[name] = parameter.default
    if id_field not in parameters:
        row.pop(id_field, None)
    return row


def as_json(value: object, outer: tuple[int, ...] = ()) -> object:
    """The same for equal results in any process: no addresses, and no order of hashes."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, float) and not math.isfinite(value):
        return float.__repr__(value)  # JSON has no such numbers.
    if isinstance(value, int) and value.bit_length() > MOST_BITS:
        return hex(value)
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if id(value) in outer or len(outer) > DEEPEST:
        return "..."

    def inner(item: object) -> object:
        return as_json(item, (*outer, id(value)))

    if isinstance(value, dict):
        keys = (key if isinstance(key, str) else json.dumps(inner(key)) for key in value)
        return dict(zip(keys, map(inner, value.values())))
    if isinstance(value, (set, frozenset)):
        return sorted(map(inner, value), key=json.dumps)
    if isinstance(value, (list, tuple)):
        return list(map(inner, value))
    if hasattr(type(value), "tolist"):  # An array's text would be cut short and rounded.
        return inner(value.tolist())  # type: ignore[attr-defined]
    if type(value).__str__ is not object.__str__:
        return str(value)
    is_plain = type(value).__repr__ is object.__repr__ or hasattr(value, "__dataclass_fields__")
    if not is_plain:
        return re.sub(r" at 0x[0-9a-f]+", "", repr(value))
    slots = (name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()))
    names = [*getattr(value, "__dict__", ()), *slots]
    return {name: inner(getattr(value, name, None)) for name in names if name[:2] != "__"}


def completed(result: Any) -> object:
    """Runs a coroutine or a generator to its end."""

    async def collected() -> list[object]:
        return [item async for item in result]

    if inspect.isasyncgen(result):
        return completed(collected())
    if inspect.iscoroutine(result):
        import asyncio  # It takes longer to import than most runs take.

        return completed(asyncio.run(result))
    return list(result) if hasattr(type(result), "__next__") else result


def keep(result: object, path: str) -> None:
    with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
        json.dump(as_json(result), file, ensure_ascii=False)


def keep_error(function: Callable[..., object], error: Exception, path: str) -> None:
    keep({"raised": type(error).__name__, "message": str(error)}, path)
    if isinstance(error, TypeError) and error.__traceback__ and not error.__traceback__.tb_next:
        # No frame but this program's: the function was never entered.
        names = ", ".join(inspect.signature(function).parameters)
        advice = f"The inputs' fields must be its parameters ({names}), and at most an --id."
        print(error, advice, sep="\n", file=sys.stderr)
    else:
        sys.excepthook(type(error), error, error.__traceback__)


def unrecorded(write: Callable[[Any, str], None], outcome: object, path: str) -> None:
    """Turning an outcome into text may run the program's code, but is not the function's work."""
    if probe := sys.modules.get("_runsayer.native"):
        probe.call_paused(write, outcome, path)
    else:
        write(outcome, path)


def main(module: str, name: str, id_field: str, typing: str, result_file: str) -> None:
    function: Any = sys.modules[module]
    for part in name.split("."):
        function = getattr(function, part)
    arguments = arguments_for(function, id_field, typing)
    try:
        result = completed(function(**arguments))
    except Exception as error:
        unrecorded(partial(keep_error, function), error, result_file)
        sys.exit(1)
    unrecorded(keep, result, result_file)


main(*sys.argv[1:])
