"""Takes apart the values that `native/src/whole_values.rs` does not know, for `docs/calls.md`.

A reader is given a value and its type's name. It calls only the methods of a base class of the
standard library, NumPy, pandas or polars, which are known by name so that none is imported.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Fields = dict[str, object]
    Reader = Callable[[Any, str], object]
    # Is given the base class and the value.
    Content = Callable[[Any, Any], Fields]

POINTER_SIZE = tuple.__itemsize__
MOST_CELLS = 1_000_000
Slot = type(vars(slice)["start"])
BuiltInMethod = type(object.__str__)
# They follow from the other fields, or from where the object has been.
BOOKKEEPING = {
    *("__orig_class__", "__pydantic_fields_set__", "__fields_set__", "__weakref__", "__dict__"),
    *("_hash", "_cached_hash", "_attrs_cached_hash", "_sa_instance_state"),
}


def own(kind: type, name: str) -> Any:
    """An attribute of a class, whatever its metaclass would answer."""
    return vars(type)[name].__get__(kind)


def key_of(kind: type) -> str:
    module = own(kind, "__module__")
    package = module.partition(".")[0].lstrip("_") if type(module) is str else ""
    return f"{package}.{own(kind, '__name__')}"


def text(base: Any, value: Any) -> Fields:
    return {"$value": base.__str__(value)}


def number(base: Any, value: Any) -> Fields:
    plain = base.__pos__(value)
    if type(value) is not base:
        return {"$value": plain}
    return {"$value": hex(plain) if base is int else repr(plain).strip("()")}


def string(base: Any, value: Any) -> Fields:
    if type(value) is str:  # It has a lone surrogate.
        return {"$value": value.encode("unicode_escape").decode()}
    return text(base, value)


def octets(base: Any, value: Any) -> Fields:
    return {"$value": base.decode(value, "latin-1")}


def items(base: Any, value: Any) -> Fields:
    return {"$value": list(base.__iter__(value))}


def sorted_items(base: Any, value: Any) -> Fields:
    return {"$value": set(base.__iter__(value))}


def entries(base: Any, value: Any) -> Fields:
    if key_of(base) == "collections.OrderedDict":
        return {"$value": dict(base.items(value))}
    return {"$value": dict(dict.items(value))}


def attributes(*names: str, content: Content | None = None) -> Content:
    def read(base: Any, value: Any) -> Fields:
        fields = {name: getattr(base, name).__get__(value) for name in names}
        return {**(content(base, value) if content else {}), **fields}

    return read


def moment(base: Any, value: Any) -> Fields:
    """A zone of the program's own would be asked for its offset."""
    zone = base.tzinfo.__get__(value)
    is_named = zone is not None and key_of(type(zone)) != "datetime.timezone"
    names = ("year", "month", "day") if base.__name__ == "datetime" else ()
    parts = [getattr(base, name).__get__(value) for name in (*names, *CLOCK)]
    fields: Fields = {"$value": base(*parts, None if is_named else zone).isoformat()}
    if is_named:
        fields["tzinfo"] = zone
    return {**fields, "fold": 1} if base.fold.__get__(value) else fields


def duration(base: Any, value: Any) -> Fields:
    micros = base.__floordiv__(value, base(microseconds=1))
    seconds = "{}.{:06}".format(*divmod(abs(micros), 1_000_000)).rstrip("0").rstrip(".")
    return {"$value": "-" * (micros < 0) + seconds}


def member(_: Any, value: Any) -> Fields:
    fields = dict_of(value)
    name = fields.get("_name_")
    return {"$name": name} if name else {"$value": fields.get("_value_")}


def named(_: Any, value: Any) -> Fields:
    kind = type(value)
    if issubclass(kind, type):
        return {"$type": "type", "$name": own(value, "__qualname__")}
    if issubclass(kind, type(sys)):
        return {"$type": "module", "$name": dict_of(value).get("__name__")}
    owner = getattr(value, "__self__", None)
    if not (owner is None or type(owner) is type(sys)):
        return {"$type": "method", "$name": value.__name__, "of": owner}
    if "<" in value.__qualname__:
        return {"$uncomparable": "a lambda or an inner function"}
    return {"$type": "function", "$name": value.__qualname__}


def buffer(base: Any, value: Any) -> Fields:
    content = base.getvalue(value)
    shown = content.decode("latin-1") if isinstance(content, bytes) else content
    return {"$value": shown, "position": base.tell(value)}


def match(_: Any, value: Any) -> Fields:
    return {"$value": value.group(), "span": [*value.span()], "groups": [*value.groups()]}


def array(base: Any, value: Any) -> Fields:
    plain = base.view(value, base)
    if plain.size > MOST_CELLS:
        return {"$uncomparable": "too large"}
    shape = {"shape": [*plain.shape]} if plain.ndim > 1 and not plain.size else {}
    values = plain.astype(str) if plain.dtype.char in "gGmM" else plain
    return {"$value": values.tolist(), "dtype": str(plain.dtype), **shape}


def numpy_scalar(value: Any, name: str) -> object:
    return {"$type": name, "$value": str(value)} if value.dtype.char in "gGmM" else value.item()


def pandas_values(value: Any) -> Fields:
    if value.size > MOST_CELLS:
        return {"$uncomparable": "too large"}
    return {"$value": value.tolist(), "dtype": str(value.dtype)}


def pandas_index(index: Any) -> Fields:
    is_default = key_of(type(index)) == "pandas.RangeIndex" and (index.start, index.step) == (0, 1)
    return {} if is_default else {"index": index.tolist()}


def pandas_series(_: Any, value: Any) -> Fields:
    return {**pandas_values(value), "name": value.name, **pandas_index(value.index)}


def pandas_frame(base: Any, value: Any) -> Fields:
    if value.size > MOST_CELLS or not value.columns.is_unique:
        return {"$uncomparable": "too large, or has two columns of one name"}
    # Asking the frame for its columns would fill its cache, which later assignments can tell.
    columns = {name: column.tolist() for name, column in base(value).items()}
    dtypes = [str(dtype) for dtype in value.dtypes]
    return {"$value": columns, "dtypes": dtypes, **pandas_index(value.index)}


def polars_frame(base: Any, value: Any) -> Fields:
    if value.height * value.width > MOST_CELLS:
        return {"$uncomparable": "too large"}
    return {"$value": base.to_dict(value, as_series=False), "dtypes": [*map(str, value.dtypes)]}


def polars_series(base: Any, value: Any) -> Fields:
    if base.len(value) > MOST_CELLS:
        return {"$uncomparable": "too large"}
    return {"$value": base.to_list(value), "dtype": str(value.dtype), "name": value.name}


CLOCK = ("hour", "minute", "second", "microsecond")
ADDRESSES = [f"IPv{version}{kind}" for version in "46" for kind in ("Address", "Network")]
# These say all about the value, whose fields may be caches.
WHOLE: dict[str, Content] = {
    "enum.Enum": member,
    "fractions.Fraction": text,
    "logging.Logger": lambda _, value: {"$name": dict_of(value).get("name")},
    "numpy.dtype": lambda _, value: {"$value": str(value)},
    "pandas.DataFrame": pandas_frame,
    "pandas.Series": pandas_series,
    "pathlib.PurePath": text,
    "polars.DataFrame": polars_frame,
    "polars.LazyFrame": lambda *_: {"$uncomparable": "LazyFrame"},
    "polars.Series": polars_series,
    "uuid.UUID": text,
    "zoneinfo.ZoneInfo": text,
    **dict.fromkeys([f"ipaddress.{name}" for name in ADDRESSES], text),
    **dict.fromkeys(["ipaddress.IPv4Interface", "ipaddress.IPv6Interface"], text),
    **dict.fromkeys(["pandas.Index", "pandas.ExtensionArray"], lambda _, own: pandas_values(own)),
    **dict.fromkeys([f"pandas.{name}" for name in ("Timestamp", "Timedelta", "Period")], text),
    **dict.fromkeys([f"pandas.{name}" for name in ("Interval", "NaTType", "NAType")], text),
    **dict.fromkeys([f"builtins.{name}" for name in ("type", "module", "function")], named),
    **dict.fromkeys(["builtins.method", "builtins.builtin_function_or_method"], named),
}
# An instance of a subclass has its fields besides.
CONTENTS: dict[str, Content] = {
    "array.array": attributes("typecode", content=items),
    "builtins.BaseException": attributes("args"),
    "builtins.str": string,
    "collections.defaultdict": attributes("default_factory", content=entries),
    "collections.deque": attributes("maxlen", content=items),
    "datetime.date": lambda base, value: {"$value": base.isoformat(value)},
    "datetime.timedelta": duration,
    "datetime.timezone": lambda _, value: {"$value": value.utcoffset(None)},
    "decimal.Decimal": text,
    "functools.partial": attributes("func", "args", "keywords"),
    "numpy.ndarray": array,
    "re.Match": match,
    "re.Pattern": attributes("pattern", "flags"),
    "types.SimpleNamespace": attributes(),
    **dict.fromkeys(["builtins.int", "builtins.float", "builtins.complex"], number),
    **dict.fromkeys(["builtins.bytes", "builtins.bytearray"], octets),
    **dict.fromkeys(["builtins.list", "builtins.tuple"], items),
    **dict.fromkeys([f"builtins.dict_{view}" for view in ("keys", "values", "items")], items),
    **dict.fromkeys(["builtins.set", "builtins.frozenset"], sorted_items),
    **dict.fromkeys(["builtins.dict", "collections.OrderedDict"], entries),
    **dict.fromkeys(["builtins.range", "builtins.slice"], attributes("start", "stop", "step")),
    **dict.fromkeys(["datetime.datetime", "datetime.time"], moment),
    **dict.fromkeys(["io.StringIO", "io.BytesIO"], buffer),
    # They hold no data.
    **dict.fromkeys(["thread.lock", "thread.RLock", "builtins.ellipsis"], attributes()),
    "builtins.NotImplementedType": attributes(),
}
COMMON_NAMES = {"decimal.Decimal": "decimal", "datetime.timedelta": "duration"}


def dict_of(value: object) -> Fields:
    getters = (own(base, "__dict__").get("__dict__") for base in own(type(value), "__mro__"))
    is_built_in = (type(vars(type)["__dict__"]), Slot)
    getter = next((getter for getter in getters if type(getter) in is_built_in), None)
    return getter.__get__(value) if getter else {}


def slots_of(kind: type) -> dict[str, Any]:
    """Those that classes written in Python declare."""
    classes = [own(base, "__dict__") for base in reversed(own(kind, "__mro__"))]
    declared = [names for names in classes if "__slots__" in names]
    return {name: slot for names in declared for name, slot in names.items() if type(slot) is Slot}


def caches_of(kind: type) -> set[str]:
    named_parts = (part for base in own(kind, "__mro__") for part in own(base, "__dict__").items())
    return {name for name, part in named_parts if "cached_property" in own(type(part), "__name__")}


def has_native_state(kind: type, slots: int) -> bool:
    """Whether an instance is larger than its attributes need."""
    pointers = slots + (own(kind, "__dictoffset__") > 0) + (own(kind, "__weakrefoffset__") > 0)
    plain_size = object.__basicsize__ + pointers * POINTER_SIZE
    return bool(own(kind, "__itemsize__") or own(kind, "__basicsize__") > plain_size)


def reader_of(kind: type) -> Reader | None:
    """None if the instance's dict is all that it has."""
    bases = {key_of(base): base for base in own(kind, "__mro__")}
    if "numpy.generic" in bases:
        return numpy_scalar
    for key in filter(WHOLE.__contains__, bases):
        return lambda value, name: {"$type": name, **WHOLE[key](bases[key], value)}
    base = next(filter(CONTENTS.__contains__, bases), None)
    slots, skipped = slots_of(kind), caches_of(kind)
    if base is None and has_native_state(kind, len(slots)):
        return lambda _, name: {"$uncomparable": name}
    if not (base or slots or skipped or has_bookkeeping(kind)):
        return None
    skipped |= BOOKKEEPING
    positions = own(kind, "__dict__").get("_fields") if base == "builtins.tuple" else None

    def read(value: Any, name: str) -> Fields:
        fields = dict(dict_of(value))
        for slot_name, slot in slots.items():
            try:
                fields[slot_name] = slot.__get__(value)
            except AttributeError:  # It is not set.
                continue
        if type(positions) is tuple:
            content: Fields = dict(zip(positions, tuple.__iter__(value)))
        else:
            content = CONTENTS[base](bases[base], value) if base else {}
        kept = {field: fields[field] for field in fields if field not in skipped}
        return {"$type": name, **content, **kept}

    return read


def has_bookkeeping(kind: type) -> bool:
    """A generic class, a mapped one, or one that may remember its hash."""
    marks = ("__orig_bases__", "_sa_class_manager")
    classes = [own(base, "__dict__") for base in own(kind, "__mro__")]
    return is_value(kind) or any(mark in names for names in classes for mark in marks)


def is_value(kind: type) -> bool:
    """Whether it has a hash of its own, so that which instance one has makes no difference."""
    classes = (own(base, "__dict__") for base in own(kind, "__mro__"))
    hashing = next(names["__hash__"] for names in classes if "__hash__" in names)
    return hashing is not None and hashing is not vars(object)["__hash__"]


def describe_type(kind: type, _: None) -> tuple[str, Reader | None, bool]:
    """Its name has no module, since a class may move, or be in a script that is also imported."""
    name = COMMON_NAMES.get(key_of(kind), own(kind, "__qualname__"))
    is_named = issubclass(kind, (type, type(sys), type(own), type(len)))
    return name, reader_of(kind), is_named or is_value(kind)


def describe_error(error: BaseException, _: None) -> Fields:
    """A class's own `__str__` is not asked, so its arguments and fields stand for that."""
    kind = type(error)
    arguments = vars(BaseException)["args"].__get__(error)
    classes = (own(base, "__dict__") for base in own(kind, "__mro__"))
    to_text = next(names["__str__"] for names in classes if "__str__" in names)
    is_plain = all(type(part) in (str, int, float, bool, bytes, type(None)) for part in arguments)
    raised: Fields = {"raised": own(kind, "__name__")}
    if type(to_text) is BuiltInMethod and is_plain:
        raised["message"] = to_text(error)
    elif len(arguments) == 1 and type(arguments[0]) is str:
        raised["message"] = arguments[0]
    else:
        raised.update(message="", args=list(arguments))
    fields = dict(dict_of(error))
    return {**raised, "fields": fields} if fields else raised
