"""What type each parameter declares, and a table's cells as values of those types.

The recorder has already put a cell's number or date in a standard notation, and checked it against
what `describe` said. The kinds here are those of its `ParameterKind`.
"""

from __future__ import annotations

import builtins
import inspect
import json
import numbers
import re
import sys
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from enum import Enum
from types import CodeType
from typing import Any

TRUTHS = {
    **dict.fromkeys(("true", "yes", "t", "y", "1", "1.0", "wahr", "ja", "vrai", "oui"), True),
    **dict.fromkeys(("false", "no", "f", "n", "0", "0.0", "falsch", "nein", "faux", "non"), False),
}
NUMERIC = {"integer", "float", "number"}
# A subclass comes before its base. Only modules that the program has loaded are looked at.
STANDARD_CLASSES = [
    ("datetime", "datetime", "datetime"),
    ("datetime", "date", "date"),
    ("datetime", "time", "time"),
    ("pathlib", "PurePath", "text"),
    ("uuid", "UUID", "uuid"),
]
NO_DEFAULT = inspect.Parameter.empty


class UnfitCell(Exception):
    pass


class DeclaredType:
    """Without `read`, a cell is passed as its column's type."""

    def __init__(
        self,
        kind: str,
        name: str = "",
        read: Callable[[str], object] | None = None,
        choices: Iterable[str] = (),
    ) -> None:
        self.kind, self.name, self.read, self.choices = kind, name, read, list(choices)
        self.allows_none = False


class AnnotationNames(dict):  # type: ignore[type-arg]
    """Also finds the usual names that a module imports only for a type checker."""

    def __missing__(self, name: str) -> object:
        if hasattr(builtins, name):
            return getattr(builtins, name)
        for module in ("typing", "decimal", "datetime", "pathlib"):
            if hasattr(__import__(module), name):
                return getattr(sys.modules[module], name)
        return __import__(name) if name in ("typing", "decimal", "pathlib") else Any


def whole_number(cell: str) -> int:
    number = Decimal(cell)
    if number != number.to_integral_value():
        raise ValueError(cell)
    return int(number)


def truth(cell: str) -> bool:
    return TRUTHS[cell.strip().lower()]


def from_iso(kind: Any) -> Callable[[str], object]:
    return lambda cell: kind.fromisoformat(cell.replace("Z", "+00:00"))


def one_of(name: str, choices: Mapping[str, object]) -> DeclaredType:
    def read(cell: str) -> object:
        return choices[cell if cell in choices else cell.strip()]

    return DeclaredType("choice", name, read, choices)


def of_class(kind: Any) -> DeclaredType:
    name = kind.__name__
    if issubclass(kind, Enum):
        values = {str(member.value): member for member in kind}
        return one_of(name, {**kind.__members__, **values})
    if kind is bool:
        return DeclaredType("truth", name, truth)
    if issubclass(kind, str):
        return DeclaredType("text", name, kind)
    if kind is bytes:
        return DeclaredType("text", name, str.encode)
    if kind.__module__ == "numbers":
        return DeclaredType("number", name)
    if issubclass(kind, numbers.Integral):
        return DeclaredType("integer", name, lambda cell: kind(whole_number(cell)))
    if issubclass(kind, numbers.Number):
        return DeclaredType("float" if issubclass(kind, float) else "number", name, kind)
    for module, base, cells in STANDARD_CLASSES:
        if issubclass(kind, getattr(sys.modules.get(module), base, ())):
            return DeclaredType(cells, name, from_iso(kind) if module == "datetime" else kind)
    if kind in (list, tuple, set, frozenset):
        return DeclaredType("array", name, lambda cell: kind(json.loads(cell)))
    if kind is dict or kind is Mapping:
        return DeclaredType("object", name, json.loads)
    if kind is object or kind.__module__ in ("typing", "collections.abc", "os"):
        return DeclaredType("undeclared")
    is_protocol = getattr(kind, "_is_protocol", False)
    return DeclaredType("undeclared" if is_protocol else "unsupported", name)


def alternatives(annotation: Any, names: Mapping[str, object]) -> Iterator[Any]:
    """The members of a union, with strings, aliases and `Annotated` seen through."""
    annotation = getattr(annotation, "__forward_arg__", annotation)
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, str):
        try:
            members = (eval(annotation, {}, AnnotationNames(names)),)
        except Exception:  # Python 3.9 cannot evaluate `int | None`.
            parts = re.split(r"\|(?![^\[]*\])", annotation)
            members = tuple(part.strip() for part in parts) if len(parts) > 1 else (Any,)
    elif origin is typing.Annotated:
        members = members[:1]
    elif hasattr(annotation, "__supertype__"):
        members = (annotation.__supertype__,)
    elif type(annotation).__name__ == "TypeAliasType":
        members = (annotation.__value__,)
    elif origin is not typing.Union and getattr(origin, "__name__", "") != "UnionType":
        yield annotation
        return
    for member in members:
        yield from alternatives(member, names)


def of_annotation(annotation: Any) -> DeclaredType:
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        choices = {str(getattr(member, "value", member)): member for member in members}
        return one_of("Literal", choices)
    if getattr(origin, "__name__", "") in ("Sequence", "Iterable", "Collection"):
        return of_class(list)
    kind = origin or annotation
    return of_class(kind) if isinstance(kind, type) else DeclaredType("undeclared")


def of_union(members: list[DeclaredType]) -> DeclaredType:
    kinds, name = {member.kind for member in members}, " | ".join(each.name for each in members)
    if len(members) == 1:
        return members[0]
    if not members or "undeclared" in kinds:
        return DeclaredType("undeclared")
    if kinds <= NUMERIC:
        return DeclaredType("number", name)
    if kinds == {"date", "datetime"}:
        return next(member for member in members if member.kind == "datetime")
    if "text" in kinds and not kinds & NUMERIC:
        return DeclaredType("text", name, str)
    return DeclaredType("mixed", name)


def of_default(default: object) -> DeclaredType:
    if type(default) is int:  # `discount=0` does not rule out 0.5.
        return DeclaredType("number", "number")
    declared = of_class(type(default))
    is_scalar = declared.kind not in ("array", "object", "unsupported")
    return declared if is_scalar else DeclaredType("undeclared")


def declared_type(parameter: inspect.Parameter, function: Any) -> DeclaredType:
    members = []
    if parameter.annotation is not inspect.Parameter.empty:
        module = sys.modules.get(getattr(function, "__module__", ""))
        names = getattr(inspect.unwrap(function), "__globals__", getattr(module, "__dict__", {}))
        members = list(alternatives(parameter.annotation, names))
    types = [member for member in members if member is not None and member is not type(None)]
    declared = of_union([of_annotation(member) for member in types])
    if declared.kind == "undeclared" and parameter.default is not NO_DEFAULT:
        declared = of_default(parameter.default)
    declared.allows_none = len(types) < len(members)
    return declared


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except NameError:  # From 3.14, annotations are evaluated only now.
        as_strings: Any = {"annotation_format": __import__("annotationlib").Format.STRING}
        return inspect.signature(function, **as_strings).parameters


def parameter_names(columns: Iterable[str], parameters: Iterable[str]) -> list[str]:
    """A table's column "Unit Price ($)" is the parameter `unit_price`, if nothing else could be."""

    def plain(name: str) -> str:
        return re.sub(r"\(.*\)|[\W_]", "", name).lower()

    def parameter(column: str) -> str:
        if column in parameters:
            return column
        alike = [name for name in (*parameters, *columns) if plain(name) == plain(column)]
        return alike[0] if len(alike) == 2 and alike[0] in parameters else column

    return [parameter(column) for column in columns]


def strings_in(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, (tuple, frozenset, CodeType)):
        for inner in constant.co_consts if isinstance(constant, CodeType) else constant:
            yield from strings_in(inner)


def describe(function: Any, columns: list[str]) -> list[object]:
    """For each column, the recorder's `Parameter`, or None."""
    parameters = parameters_of(function)
    strings = strings_in(getattr(inspect.unwrap(function), "__code__", None))
    truth_words = sorted({text.lower() for text in strings} & TRUTHS.keys())

    def described(parameter: inspect.Parameter) -> object:
        declared = declared_type(parameter, function)
        return {
            "name": parameter.name,
            "kind": declared.kind,
            "type_name": declared.name,
            "choices": declared.choices,
            "is_optional": declared.allows_none or parameter.default is not NO_DEFAULT,
            "truth_words_in_code": truth_words,
        }

    names = parameter_names(columns, parameters)
    return [described(parameters[name]) if name in parameters else None for name in names]


def as_column_type(cell: str, as_json: object, column_type: str | None) -> object:
    if column_type is None:
        return as_json
    if column_type == "text":
        return cell
    if not cell.strip():
        return None
    if column_type == "truth":
        return truth(cell)
    if column_type == "integer":
        return whole_number(cell) if isinstance(as_json, str) else as_json
    if column_type == "float":
        is_too_long = isinstance(as_json, int) and abs(as_json) > 2**53
        return as_json if is_too_long else float(cell)
    return from_iso(getattr(__import__("datetime"), column_type))(cell)


def argument(
    cell: str, as_json: object, declared: DeclaredType, default: object, column_type: str | None
) -> object:
    if not cell.strip() and cell not in declared.choices:
        if declared.allows_none:
            return None
        if default is not NO_DEFAULT and (declared.read is not str or default is None):
            return default
    if declared.read:
        return declared.read(cell)
    if declared.kind == "mixed":
        return as_json
    if declared.kind == "number" and column_type not in ("integer", "float"):
        return float(cell) if isinstance(as_json, str) else as_json
    if declared.kind == "unsupported":
        raise ValueError(cell)
    return as_column_type(cell, as_json, column_type)


def arguments(
    function: Any, text: bytes, id_field: str | None, column_types: dict[str, str] | None
) -> dict[str, object]:
    """`column_types` is None unless the row is a table's."""
    row: dict[str, object] = json.loads(text)
    parameters = parameters_of(function)
    if column_types is None:
        return {name: row[name] for name in row if name != id_field or name in parameters}
    cells, converted = json.loads(text, parse_int=str, parse_float=str), {}
    for column, name in zip(row, parameter_names(row, parameters)):
        parameter, cell = parameters.get(name), cells[column]
        if column == id_field and parameter is None:
            continue
        if not isinstance(cell, str):  # A generator's row, which is JSON already.
            converted[name] = row[column]
            continue
        declared = declared_type(parameter, function) if parameter else DeclaredType("undeclared")
        default, column_type = getattr(parameter, "default", NO_DEFAULT), column_types.get(column)
        try:
            converted[name] = argument(cell, row[column], declared, default, column_type)
        except (ValueError, TypeError, KeyError, ArithmeticError):
            wanted = declared.name or column_type
            raise UnfitCell(f"the cell of `{name}` does not fit its type, {wanted}") from None
    return converted
