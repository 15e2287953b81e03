"""A result as JSON that holds all of it, and is the same for equal results in any process."""

from __future__ import annotations

import copyreg
import io
import json
import math
import re
import types
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, Mapping, MappingView
from enum import Enum
from itertools import islice
from typing import Any

from _runsayer_call import arrays, type_names
from _runsayer_call.objects import (
    fields_of,
    has_native_state,
    has_whole_repr,
    package_of,
    shares_fields_with_another,
    shows_all,
    textual_base,
)

UNCOMPARABLE = "$uncomparable"
DEEPEST = 50
MOST_BITS = 14_000  # Python refuses to write much longer integers in decimal.
MOST_ITEMS = 1_000_000  # An iterator may be endless.
MOST_REVISITS = 200_000  # The paths through a graph of objects can be countless.
LONGEST_KEPT = 1 << 18  # The recorder keeps at least so many characters of a result.
ADDRESS = r"0x[0-9a-fA-F]{8}|\b[0-9]{14,15}\b"
BUILT_IN = (str, int, float, dict, list, tuple, set, frozenset)
PRIMITIVES: list[type] = [type(None), bool, int, float, str]
PARTLESS = {kind: type_names.name_of(kind) for kind in PRIMITIVES}
NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.MethodDescriptorType)


class Uncomparable(Exception):
    pass


class Encoder:
    def __init__(self) -> None:
        self.path: list[int] = []
        self.seen: dict[int, object] = {}
        self.revisits = self.sets = 0
        self.first_problem: str | None = None
        self.types: list[str] = []  # Those of the parts of the value that is being encoded.

    def text(self, encoded: object) -> str:
        text = json.dumps(encoded, ensure_ascii=False)
        if self.first_problem and len(text) > LONGEST_KEPT:  # The mark must not be cut off.
            return json.dumps({UNCOMPARABLE: self.first_problem})
        return text

    def uncomparable(self, reason: str) -> object:
        self.first_problem = self.first_problem or reason
        return {UNCOMPARABLE: reason}

    def encode(self, value: Any) -> object:
        if name := PARTLESS.get(type(value)):
            self.types.append(name)
            return self.as_json(value)
        siblings, self.types = self.types, []
        try:
            return self.as_json(value)
        finally:
            siblings.append(type_names.with_parts(type(value), self.types))
            self.types = siblings

    def as_json(self, value: Any) -> object:
        kind = type(value)
        if value is None or kind is str or kind is bool:
            return value
        if kind is float:
            return value if math.isfinite(value) else repr(value)  # JSON has no such numbers.
        if kind is int:
            return value if value.bit_length() <= MOST_BITS else hex(value)
        if id(value) in self.path:
            depth = self.path.index(id(value))
            return {"$cycle": depth} if depth else "..."
        if len(self.path) > DEEPEST:
            return self.uncomparable(f"nested more than {DEEPEST} deep")
        self.path.append(id(value))
        try:
            return self.contents(value)
        except Uncomparable as error:
            return self.uncomparable(str(error))
        except Exception as error:  # The object's own code, or a library's.
            return self.uncomparable(f"{kind.__name__} ({type(error).__name__})")
        finally:
            self.path.pop()

    def contents(self, value: Any) -> object:
        kind: Any = type(value)
        if kind in BUILT_IN:
            return self.built_in(value)
        if isinstance(value, Enum):
            return f"{kind.__name__}.{value.name or value.value}"
        if reader := arrays.reader_of(kind):
            return self.encode(reader(value))
        if base := textual_base(kind):
            if package_of(kind) == package_of(base):
                return str(value)
            is_inherited = kind.__str__ is base.__str__ or base.__str__ is object.__str__
            return self.with_fields(value, str(value) if is_inherited else base.__str__(value))
        if isinstance(value, BUILT_IN):
            return self.with_fields(value, self.built_in(value))
        if isinstance(value, (*NAMED, types.ModuleType)):
            return self.named(value)
        if hasattr(kind, "get_secret_value"):  # Its text hides it on purpose.
            secret = json.dumps(self.encode(value.get_secret_value())).encode()
            return {"$type": kind.__name__, "sha256": sha256(secret)}
        if isinstance(value, BaseException):
            return {"$type": kind.__name__, "args": self.each(value.args), **self.fields(value)}
        return self.native(value) if has_native_state(kind) else self.instance(value)

    def each(self, items: Iterable[object]) -> list[object]:
        return [self.encode(item) for item in items]

    def fields(self, value: object) -> dict[str, object]:
        return {name: self.encode(field) for name, field in fields_of(value).items()}

    def with_fields(self, value: object, encoded: object) -> object:
        fields = self.fields(value)
        return {"$type": type(value).__name__, "$value": encoded, **fields} if fields else encoded

    def count_visit(self, value: object) -> None:
        self.revisits += id(value) in self.seen
        self.seen[id(value)] = value
        if self.revisits > MOST_REVISITS:
            raise Uncomparable("too many references to the same objects")

    def built_in(self, value: Any) -> object:
        """Reads a subclass as its base does, since its own methods may hide items."""
        if isinstance(value, dict):
            base: Any = OrderedDict if isinstance(value, OrderedDict) else dict
            return self.mapping(base.items(value))
        if isinstance(value, (list, tuple)):
            base = list if isinstance(value, list) else tuple
            return self.each(base.__iter__(value))
        if isinstance(value, (set, frozenset)):
            self.sets += 1
            items = self.each(value)
            self.types.sort()
            return sorted(items, key=json.dumps)
        if isinstance(value, str):
            return str.__str__(value)
        return self.encode(int.__int__(value) if isinstance(value, int) else float.__float__(value))

    def mapping(self, items: Iterable[tuple[object, object]]) -> object:
        pairs = [(key, self.encode(key), self.encode(item)) for key, item in items]
        by_text = {
            (key if isinstance(key, str) else json.dumps(encoded)): item
            for key, encoded, item in pairs
        }
        if len(by_text) == len(pairs) and not self.is_problem_in_keys(pairs):
            return by_text
        return {"$items": [[type(key).__name__, encoded, item] for key, encoded, item in pairs]}

    def is_problem_in_keys(self, pairs: list[tuple[object, object, object]]) -> bool:
        """Inside a key's text, the mark would not be seen."""
        keys = (json.dumps(encoded) for _, encoded, _ in pairs)
        return self.first_problem is not None and any(UNCOMPARABLE in key for key in keys)

    def named(self, value: Any) -> object:
        if isinstance(value, types.ModuleType):
            return f"<module {value.__name__!r}>"
        owner = getattr(value, "__self__", None)
        if not (owner is None or isinstance(owner, types.ModuleType)):
            return {"$method": value.__name__, "of": self.encode(owner)}
        if isinstance(value, types.FunctionType) and "<" in value.__qualname__:
            raise Uncomparable("a lambda or an inner function")
        return without_addresses(repr(value))

    def instance(self, value: Any) -> object:
        """An object whose whole state is in its attributes."""
        self.count_visit(value)
        kind: Any = type(value)
        fields = fields_of(value)
        has_repr = kind.__repr__ is not object.__repr__ and not hasattr(
            kind, "__dataclass_fields__"
        )
        has_text = has_repr or kind.__str__ is not object.__str__
        text = own_text(value) if has_text else None
        is_whole = text is not None and shows_all(text, kind, fields)
        if is_whole and (kind.__name__ in str(text) or not shares_fields_with_another(kind)):
            return text
        if has_text and kind.__reduce__ is not object.__reduce__:  # As a logger, which is its name.
            return self.pickled(value, {})
        sets_before = self.sets
        encoded = {name: self.encode(field) for name, field in fields.items()}
        # The text may show more than the fields, but a set in it has the order of its hashes.
        if text is not None and self.sets == sets_before and not re.search(ADDRESS, text):
            encoded = {"$text": text, **encoded}
        is_named = has_text or not fields or shares_fields_with_another(kind)
        return {"$type": kind.__name__, **encoded} if is_named else encoded

    def native(self, value: Any) -> object:
        """An object with state that is not in its attributes."""
        kind = type(value)
        if isinstance(value, (io.StringIO, io.BytesIO)):
            return {"$type": kind.__name__, "$value": self.encode(value.getvalue())}
        if isinstance(value, io.IOBase):
            raise Uncomparable(kind.__name__)
        if isinstance(value, types.MethodType):
            return self.named(value)
        if kind.__module__ == "_thread" and "lock" in kind.__name__.lower():
            return re.sub(r" owner=\d+", "", without_addresses(repr(value)))
        if isinstance(value, re.Pattern) and len(repr(value)) < 200:  # A longer one is cut.
            return repr(value)
        if isinstance(value, re.Match):
            groups = [value.group(), *value.groups()]
            return {"$type": "Match", "span": [*value.span()], "groups": self.each(groups)}
        if kind is deque or (kind.__module__ == "builtins" and isinstance(value, MappingView)):
            items = list(value)
            return repr(value) if has_whole_repr(items) else self.each(items)
        if isinstance(value, types.MappingProxyType):
            return str(value) if has_whole_repr(dict(value)) else self.mapping(value.items())
        if isinstance(value, slice) and has_whole_repr([value.start, value.stop, value.step]):
            return repr(value)
        if hasattr(kind, "tolist"):
            return self.encode(value.tolist())
        if isinstance(value, Iterator):
            return self.remaining_items(value)
        self.count_visit(value)
        return self.pickled(value, self.fields(value))

    def remaining_items(self, iterator: Iterator[object]) -> object:
        items: list[object] = []
        try:
            items.extend(islice(iterator, MOST_ITEMS + 1))
        except Exception as error:
            return {"$items": self.each(items), "$raised": self.encode(error)}
        if len(items) > MOST_ITEMS:
            raise Uncomparable(f"an iterator of more than {MOST_ITEMS} items")
        is_unordered = type(iterator).__name__ == "set_iterator"
        return self.built_in(set(items) if is_unordered else items)

    def pickled(self, value: Any, fields: Mapping[str, object]) -> object:
        """The state from which `pickle` would make the object again."""
        kind = type(value)
        reduce: Any = copyreg.dispatch_table.get(kind)
        try:
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:
            raise Uncomparable(kind.__name__) from None
        state = recipe if isinstance(recipe, str) else self.each(recipe[1:5])
        return {"$type": kind.__name__, "$state": state, **fields}


def without_addresses(text: str) -> str:
    return re.sub(r" at 0x[0-9a-f]+", "", text)


def own_text(value: object) -> str | None:
    try:
        return without_addresses(str(value))
    except Exception:  # Its fields can still be read.
        return None


def sha256(content: bytes) -> str:
    import hashlib  # Few results need it.

    return hashlib.sha256(content).hexdigest()


def text_of(result: object) -> str:
    """Two lines: the JSON, and the types that it does not show."""
    encoder = Encoder()
    return f"{encoder.text(encoder.encode(result))}\n{encoder.types[0]}"


def text_of_raised(error: Exception) -> str:
    """Its arguments and attributes are added unless its message shows them."""
    encoder, kind, fields = Encoder(), type(error), fields_of(error)
    message = own_text(error) or ""
    raised: dict[str, object] = {"raised": kind.__name__, "message": message}
    is_standard = isinstance(kind.__str__, types.WrapperDescriptorType)
    arguments = {f"args[{at}]": argument for at, argument in enumerate(error.args)}
    is_shown = has_whole_repr(error.args) and (
        is_standard or error.args == (message,) or shows_all(message, kind, arguments)
    )
    if not is_shown:
        raised["args"] = encoder.each(error.args)
    if fields and not shows_all(message, kind, fields):
        raised["fields"] = encoder.fields(error)
    return encoder.text(raised)
