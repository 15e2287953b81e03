"""Makes values from the typed JSON of `docs/calls.md`, as `_runsayer/whole_values.py` wrote them.

An object is made by its built-in base and given its fields, so no constructor of the program runs.
"""

from __future__ import annotations

import importlib
import json
import sys
from collections.abc import Callable
from typing import Any

from _runsayer_call.objects import package_of
from _runsayer_call.project_code import ProjectCode

Fields = dict[str, Any]
# Is given the class, its base of this table, and the fields. It takes out those that it uses.
Maker = Callable[[Any, Any, Fields], Any]

# By address, since hashing a class may run its metaclass.
makers_by_class: dict[int, tuple[Any, Maker | None]] = {}
# By the name of a type: its module, and its name there if that is another.
STANDARD_TYPES = {
    name: module
    for module, names in {
        "array": "array",
        "builtins": "int float complex str bytes bytearray tuple set frozenset range slice",
        "collections": "Counter OrderedDict defaultdict deque",
        "datetime": "date datetime time timezone",
        "fractions": "Fraction",
        "functools": "partial",
        "io": "StringIO BytesIO",
        "ipaddress": "IPv4Address IPv6Address IPv4Network IPv6Network IPv4Interface IPv6Interface",
        "logging": "Logger RootLogger",
        "numpy": "ndarray",
        "pathlib": "PosixPath PurePosixPath PureWindowsPath",
        "re": "Pattern",
        "types": "SimpleNamespace",
        "uuid": "UUID",
        "zoneinfo": "ZoneInfo",
    }.items()
    for name in names.split()
} | {"decimal": "decimal.Decimal", "duration": "datetime.timedelta"}


def rebuilt(line: bytes, project: ProjectCode) -> Fields:
    arguments: Fields = json.loads(line)
    return Rebuilder(project).fields(arguments, "") if b'"$' in line else arguments


class Rebuilder:
    """Makes the values of one call, some of which may refer to others."""

    def __init__(self, project: ProjectCode) -> None:
        self.project = project
        self.by_pointer: dict[str, object] = {}

    def value(self, json: Any, pointer: str) -> Any:
        if isinstance(json, list):
            items: list[object] = []
            self.by_pointer[pointer] = items
            items += (self.value(item, f"{pointer}/{at}") for at, item in enumerate(json))
            return items
        if not isinstance(json, dict):
            return json
        if "$ref" in json:
            return self.by_pointer[json["$ref"]]
        if "$uncomparable" in json:
            raise ValueError(json["$uncomparable"])
        if "$type" in json:
            return self.typed(json.pop("$type"), json, pointer)
        plain: Fields = {}
        self.by_pointer[pointer] = plain
        plain.update(self.fields(json, pointer))
        return plain

    def fields(self, json: Fields, pointer: str) -> Fields:
        def below(name: str) -> str:
            return f"{pointer}/{name.replace('~', '~0').replace('/', '~1')}"

        return {name: self.value(field, below(name)) for name, field in json.items()}

    def typed(self, name: str, json: Fields, pointer: str) -> Any:
        if name in WITHOUT_CLASS:
            made: Any = {}
            self.by_pointer[pointer] = made
            made = WITHOUT_CLASS[name](self.project, made, self.fields(json, pointer))
            self.by_pointer[pointer] = made
            return made
        kind = self.project.class_named(name, STANDARD_TYPES.get(name), json)
        base, make = maker_of(kind)
        if make:
            fields = self.fields(json, pointer)
            made = self.by_pointer[pointer] = make(kind, base, fields)
        else:
            # Its fields may lead back to it.
            made = self.by_pointer[pointer] = blank(kind)
            fields = self.fields(json, pointer)
        set_fields(made, fields)
        return made


def blank(kind: Any) -> Any:
    manager = getattr(kind, "_sa_class_manager", None)  # SQLAlchemy keeps a state beside each.
    return manager.new_instance() if manager else object.__new__(kind)


def set_fields(made: Any, fields: Fields) -> None:
    """Past any property or `__setattr__`."""
    kind = type(made)
    if hasattr(kind, "__pydantic_fields_set__"):
        fields["__pydantic_fields_set__"] = {name for name in fields if name[:2] != "__"}
    for name, field in fields.items():
        if name.startswith("$"):
            raise ValueError(f"{kind} has no {name}")
        slot: Any = getattr(kind, name, None)
        if type(slot).__name__ == "member_descriptor":
            slot.__set__(made, field)
        else:
            object.__getattribute__(made, "__dict__")[name] = field


def key_of(kind: type) -> str:
    return f"{package_of(kind).lstrip('_')}.{kind.__name__}"


def maker_of(kind: type) -> tuple[Any, Maker | None]:
    if id(kind) not in makers_by_class:
        bases = {key_of(base): base for base in kind.__mro__}
        key = "enum.Enum" if "enum.Enum" in bases else next(filter(MAKERS.__contains__, bases), "")
        makers_by_class[id(kind)] = bases.get(key), MAKERS.get(key)
    return makers_by_class[id(kind)]


def taken(fields: Fields, *names: str) -> list[Any]:
    return [fields.pop(name) for name in names]


def called_with(*names: str) -> Maker:
    return lambda kind, _, fields: kind(*taken(fields, *names))


def immutable(kind: Any, base: Any, fields: Fields) -> Any:
    """A named tuple has its items by name."""
    items: Any = fields.pop("$value") if "$value" in fields else taken(fields, *kind._fields)
    if kind is int:
        return int(items, 16)
    if kind is str:
        return items.encode().decode("unicode_escape")
    return base.__new__(kind, items.encode("latin-1") if base is bytes else items)


def container(*names: str) -> Maker:
    def make(kind: Any, base: Any, fields: Fields) -> Any:
        made, parts = base.__new__(kind), taken(fields, *names)
        base.__init__(made, *([parts[0].encode("latin-1")] if base is bytearray else parts))
        return made

    return make


def moment(kind: Any, base: Any, fields: Fields) -> Any:
    made = base.fromisoformat(fields.pop("$value"))
    zone = {name: fields.pop(name) for name in ("tzinfo", "fold") if name in fields}
    made = made.replace(**zone) if zone else made
    return made if kind is base else kind.fromisoformat(made.isoformat()).replace(**zone)


def duration(kind: Any, _: Any, fields: Fields) -> Any:
    whole, _, part = fields.pop("$value").partition(".")
    return kind(microseconds=int(whole + part.ljust(6, "0")))


def member(kind: Any, _: Any, fields: Fields) -> Any:
    if "$value" in fields:
        return kind(fields.pop("$value"))
    first, *others = (kind[name] for name in fields.pop("$name").split("|"))
    for flag in others:
        first |= flag
    return first


def buffer(kind: Any, base: Any, fields: Fields) -> Any:
    content = fields.pop("$value")
    made = kind(content.encode("latin-1") if base.__name__ == "BytesIO" else content)
    made.seek(fields.pop("position"))
    return made


def array(_: Any, __: Any, fields: Fields) -> Any:
    made = sys.modules["numpy"].array(*taken(fields, "$value", "dtype"))
    return made.reshape(fields.pop("shape", made.shape))


def pandas_series(kind: Any, _: Any, fields: Fields) -> Any:
    values, dtype, name = taken(fields, "$value", "dtype", "name")
    return kind(values, index=fields.pop("index", None), dtype=dtype, name=name)


def pandas_frame(kind: Any, _: Any, fields: Fields) -> Any:
    columns, dtypes = taken(fields, "$value", "dtypes")
    series = sys.modules["pandas"].Series
    made = kind({name: series(columns[name], dtype=own) for name, own in zip(columns, dtypes)})
    return made.set_axis(fields.pop("index")) if "index" in fields else made


def polars_frame(kind: Any, _: Any, fields: Fields) -> Any:
    """A type with parameters is left for polars to infer."""
    columns, dtypes = taken(fields, "$value", "dtypes")
    types = vars(sys.modules["polars"])
    return kind(columns, schema={name: types.get(own) for name, own in zip(columns, dtypes)})


def polars_series(kind: Any, _: Any, fields: Fields) -> Any:
    name, values, dtype = taken(fields, "name", "$value", "dtype")
    return kind(name, values, vars(sys.modules["polars"]).get(dtype))


def partial(kind: Any, _: Any, fields: Fields) -> Any:
    function, positional, named = taken(fields, "func", "args", "keywords")
    return kind(function, *positional, **named)


def error(kind: Any, _: Any, fields: Fields) -> Any:
    return kind.__new__(kind, *fields.pop("args"))


TEXTUAL = (
    "fractions.Fraction pathlib.PurePath uuid.UUID zoneinfo.ZoneInfo pandas.Timestamp "
    "pandas.Timedelta pandas.Period datetime.timezone "
) + " ".join(f"ipaddress.{name}" for name in STANDARD_TYPES if name.startswith("IPv"))
IMMUTABLE = ("int", "float", "complex", "str", "bytes", "tuple", "frozenset")
MAKERS: dict[str, Maker] = {
    **dict.fromkeys(TEXTUAL.split(), called_with("$value")),
    **dict.fromkeys([*(f"builtins.{name}" for name in IMMUTABLE), "decimal.Decimal"], immutable),
    **dict.fromkeys(["builtins.list", "builtins.set", "builtins.bytearray"], container("$value")),
    **dict.fromkeys(["builtins.dict", "collections.OrderedDict"], container("$value")),
    **dict.fromkeys(["builtins.range", "builtins.slice"], called_with("start", "stop", "step")),
    **dict.fromkeys(["datetime.date", "datetime.datetime", "datetime.time"], moment),
    **dict.fromkeys(["io.StringIO", "io.BytesIO"], buffer),
    "array.array": called_with("typecode", "$value"),
    "builtins.BaseException": error,
    "collections.defaultdict": container("default_factory", "$value"),
    "collections.deque": container("$value", "maxlen"),
    "datetime.timedelta": duration,
    "enum.Enum": member,
    "functools.partial": partial,
    "logging.Logger": lambda _, __, own: sys.modules["logging"].getLogger(own.pop("$name")),
    "numpy.ndarray": array,
    "pandas.DataFrame": pandas_frame,
    "pandas.NAType": lambda *own: own[2].clear() or sys.modules["pandas"].NA,
    "pandas.NaTType": lambda *own: own[2].clear() or sys.modules["pandas"].NaT,
    "pandas.Series": pandas_series,
    "polars.DataFrame": polars_frame,
    "polars.Series": polars_series,
    "re.Pattern": lambda _, __, own: sys.modules["re"].compile(*taken(own, "pattern", "flags")),
    "types.SimpleNamespace": container(),
}
# Is given the project, an empty map that may be filled, and the fields.
WITHOUT_CLASS: dict[str, Callable[[ProjectCode, Any, Fields], Any]] = {
    "map": lambda _, made, fields: made.update(fields["$value"]) or made,
    "type": lambda project, _, own: project.class_named(own["$name"], None, {}),
    "function": lambda project, _, fields: project.function_named(fields["$name"]),
    "method": lambda _, __, fields: getattr(fields["of"], fields["$name"]),
    "module": lambda _, __, fields: sys.modules[fields["$name"]],
    "dict_keys": lambda _, __, fields: dict.fromkeys(fields["$value"]).keys(),
    "dict_values": lambda _, __, fields: dict(enumerate(fields["$value"])).values(),
    "dict_items": lambda _, __, fields: dict(fields["$value"]).items(),
    "ellipsis": lambda *_: ...,
    "lock": lambda *_: importlib.import_module("threading").Lock(),
    "RLock": lambda *_: importlib.import_module("threading").RLock(),
}
