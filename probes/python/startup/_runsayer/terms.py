"""Turns values into the calls that would make them, as `crates/trace/src/term.rs` has those."""

from __future__ import annotations

import collections
import datetime
import decimal
import enum
import inspect
import io
import os
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from _runsayer import local_code
from _runsayer.public_names import Member, Name, PublicNames, place_of

Term = Any
LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
CONTAINERS = (list, tuple, set, frozenset)
LITERALS = (type(None), bool, int, float, str, bytes, dict, *CONTAINERS)
MOST_PARTS = 1500
MOST_ITEMS = 200
LONGEST_TEXT = 8000
DEEPEST = 12
MOST_STEPS = 12
DAY, CLOCK = ("year", "month", "day"), ("hour", "minute", "second", "microsecond", "tzinfo")
# The required ones, and the optional ones.
TIME_PARAMETERS: dict[type, tuple[tuple[str, ...], tuple[str, ...]]] = {
    datetime.date: (DAY, ()),
    datetime.time: ((), CLOCK),
    datetime.datetime: (DAY, CLOCK),
    datetime.timedelta: ((), ("days", "seconds", "microseconds")),
}
VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class NoTerm(Exception):
    """Nothing is known that would make the value."""


def argument(name: str, value: Term, by_name: bool = False) -> dict[str, object]:
    return {"name": name, "by_name": by_name, "value": value}


def call(on: Term, step: dict[str, object]) -> dict[str, object]:
    return {"on": on, "step": step}


def step(form: str, name: str, arguments: list[Any], function: str = "") -> dict[str, object]:
    return {"form": form, "name": name, "arguments": arguments, "function": function}


def made(by: object, classes: Iterable[str] = ()) -> Term:
    return {"made": {"call": by, "then": [], "classes": list(classes)}}


def named(name: Name) -> Term:
    return {"name": name._asdict()}


def on_a_subclass(by: dict[str, Any]) -> dict[str, Any] | None:
    """The same call, if its receiver had been made of an empty subclass."""
    receiver = by["on"].get("made") if isinstance(by["on"], dict) else None
    kind = receiver["call"]["on"] if receiver and receiver["classes"] else None
    path = kind["name"]["path"] if isinstance(kind, dict) and "name" in kind else ""
    if not receiver or not receiver["classes"] or not receiver["classes"][0].endswith(f".{path}"):
        return None
    text = f"class Derived{path}({path}):\n    pass"
    code = {"code": {"text": text, "name": f"Derived{path}", "needs": [[path, kind]]}}
    derived = {"made": {**receiver, "call": {**receiver["call"], "on": code}}}
    return {**by, "on": derived} if path.isidentifier() else None


class TermWriter:
    def __init__(self, names: PublicNames) -> None:
        self.names = names
        # By id, each with its object: how a test made it, and what it has done to it since.
        self.recipes: dict[int, tuple[object, Term]] = {}
        # Likewise: the constructor and its arguments, of those that the project made for itself.
        self.constructed: dict[int, tuple[object, Member, dict[str, object]]] = {}
        self.used: dict[str, Member] = {}
        # The names of the fields that the current test assigns to.
        self.set_fields: set[str] = set()
        self.parts = self.depth = 0

    def remember(self, value: object, by: dict[str, object]) -> None:
        if type(value) in (list, tuple):
            items: Any = value
            for at, item in enumerate(items[:8]):
                if self.names.owns(type(item)):
                    index = [argument("", {"integer": str(at)})]
                    self.remember(item, call(made(by), step("call", "__getitem__", index)))
        elif type(value) not in LITERALS and id(value) not in self.recipes:
            self.recipes[id(value)] = (value, made(by, self.names.classes_of(type(value))))

    def remember_step(self, receiver: object, by: dict[str, Any]) -> None:
        """Terms are shared, so none is changed."""
        own = by["on"].get("made") if isinstance(by["on"], dict) else None
        if own and by["step"]["form"] != "get":
            then = [*own["then"], by["step"]]
            then = then[: MOST_STEPS // 2] + then[MOST_STEPS // 2 :][-MOST_STEPS // 2 :]
            self.recipes[id(receiver)] = (receiver, {"made": {**own, "then": then}})

    def whole(self, member: Member, values: dict[str, Any]) -> dict[str, Any] | None:
        self.parts = self.depth = 0
        try:
            return self.call(member, values)
        except Exception:
            return None

    def default(self, value: object) -> Term | None:
        self.parts = self.depth = 0
        try:
            return self.term(value)
        except Exception:
            return None

    def call(self, member: Member, values: dict[str, Any]) -> dict[str, Any]:
        """`values` are the function's variables on entry."""
        self.used[member.qualified] = member
        parameters = parameters_of(member)
        first = None if member.form in ("function", "static") else values[parameters.pop(0).name]
        arguments = self.arguments(parameters, values)
        if member.form == "function":
            return call(self.term(member.holder), step("call", "", arguments, member.qualified))
        if member.form == "constructor":
            kind = first if member.attribute == "__new__" else type(first)
            return call(self.term(kind), step("call", "", arguments, member.qualified))
        on = self.term(member.holder if member.form == "static" else first)
        form = member.form if member.form in ("get", "set") else "call"
        return call(on, step(form, member.attribute, arguments, member.qualified))

    def arguments(self, parameters: list[inspect.Parameter], values: dict[str, Any]) -> list[Any]:
        """An optional one goes by name, so that an edit can drop it."""
        has_more = any(own.kind is own.VAR_POSITIONAL and values[own.name] for own in parameters)
        arguments = []
        for own in parameters:
            value = values[own.name]
            if own.kind is own.VAR_POSITIONAL:
                arguments += [argument(f"*{own.name}", self.term(item)) for item in value]
            elif own.kind is own.VAR_KEYWORD:
                arguments += [argument(key, self.term(item), True) for key, item in value.items()]
            elif own.kind is own.POSITIONAL_OR_KEYWORD and has_more:
                arguments.append(argument(own.name, self.term(value)))
            elif value is not own.default:
                is_optional = own.default is not own.empty and own.kind is not own.POSITIONAL_ONLY
                by_name = is_optional or own.kind is own.KEYWORD_ONLY
                arguments.append(argument(own.name, self.term(value), by_name))
        return arguments

    def term(self, value: Any) -> Term:
        self.parts, self.depth = self.parts + 1, self.depth + 1
        try:
            if self.parts > MOST_PARTS or self.depth > DEEPEST:
                raise NoTerm
            if type(value) in LITERALS:
                return self.literal(value)
            return self.with_set_fields(self.other(value), value)
        finally:
            self.depth -= 1

    def with_set_fields(self, term: Term, value: object) -> Term:
        """No call shows that a test has assigned to a plain field."""
        fields = getattr(value, "__dict__", {}) if self.set_fields and "made" in term else {}
        for name in sorted(self.set_fields.intersection(fields)):
            with suppress(NoTerm):
                setting = step("set", name, [argument(name, self.term(fields[name]))])
                if setting not in term["made"]["then"]:
                    term = {"made": {**term["made"], "then": [*term["made"]["then"], setting]}}
        return term

    def literal(self, value: Any) -> Term:
        kind = type(value)
        if value is None:
            return "null"
        if kind is bool:
            return {"truth": value}
        if kind in (int, float):
            return {"integer" if kind is int else "float": repr(value)}
        if kind in (str, bytes):
            text = value if kind is str else value.decode("latin-1")
            if len(text.encode()) > LONGEST_TEXT:
                raise NoTerm
            return {"text" if kind is str else "bytes": text}
        if kind is dict:
            pairs = list(value.items())[:MOST_ITEMS]
            return {"map": [[self.term(key), self.term(item)] for key, item in pairs]}
        items = [self.term(item) for item in list(value)[:MOST_ITEMS]]
        return {
            "items": [kind.__name__, items if kind in (list, tuple) else sorted(items, key=str)]
        }

    def other(self, value: Any) -> Term:
        kind = type(value)
        name = self.names.name_of(value)
        if name and (callable(value) or id(value) not in self.recipes):
            return named(name)
        if id(value) in self.recipes:
            self.parts += len(str(self.recipes[id(value)][1])) // 50
            return self.recipes[id(value)][1]
        if kind is ModuleType:
            return named(Name(value.__name__, ""))
        if isinstance(value, enum.Enum) and value.name in kind.__members__:
            return made(call(self.term(kind), step("get", value.name, [])))
        if kind in (MethodType, BuiltinFunctionType) and not inspect.ismodule(value.__self__):
            return made(call(self.term(value.__self__), step("get", value.__name__, [])))
        if isinstance(value, type) or inspect.isroutine(value):
            return self.code(value)
        if id(value) in self.constructed:
            _, member, values = self.constructed[id(value)]
            return made(self.call(member, values), self.names.classes_of(kind))
        return self.standard(value) or self.by_constructor(value)

    def code(self, value: Any) -> Term:
        title = getattr(value, "__module__", None) or getattr(value, "__objclass__", int).__module__
        # `operator` and `io` take most of their functions from `_operator` and `_io`.
        for module in (title.lstrip("_"), title):
            found: Any = sys.modules.get(module)
            is_library = getattr(found, "__file__", LIBRARIES[0]).startswith(LIBRARIES)
            for part in value.__qualname__.split("."):
                found = getattr(found, part, None)
            if found is value and is_library and module != "__main__":
                return named(Name(module, value.__qualname__))
        is_written = type(value) is FunctionType or isinstance(value, type)
        if not is_written or self.names.qualifier_of(sys.modules.get(title)) is not None:
            raise NoTerm
        text, needs = local_code.source_of(value) or ("", {})
        if not text:
            raise NoTerm
        name = "" if text.startswith("lambda") else value.__name__
        terms = [[own, self.term(needed)] for own, needed in needs.items()]
        return {"code": {"text": text, "name": name, "needs": terms}}

    def new(self, maker: object, *positional: object, **by_name: object) -> Term:
        arguments = [argument("", self.term(value)) for value in positional]
        arguments += [argument(key, self.term(value), True) for key, value in by_name.items()]
        return made(call(self.term(maker), step("call", "", arguments)))

    def standard(self, value: Any) -> Term | None:
        """The types whose pickled form is not what a person would write."""
        kind = type(value)
        if value is datetime.timezone.utc:
            return named(Name("datetime", "timezone.utc"))
        if kind in TIME_PARAMETERS:
            return self.of_time(value)
        if kind is decimal.Decimal or kind.__module__.startswith(("pathlib", "zoneinfo", "uuid")):
            return self.new(kind, str(value))
        if kind in (io.StringIO, io.BytesIO):
            return self.new(kind, value.getvalue())
        if kind in (io.TextIOWrapper, io.BufferedReader) and os.path.isfile(str(value.name)):
            # A call may not open a file, and one in memory serves as well.
            with open(value.name, "rb") as file:
                content = file.read(LONGEST_TEXT // 4)
            is_text = kind is io.TextIOWrapper
            return (
                self.new(io.StringIO, content.decode())
                if is_text
                else self.new(io.BytesIO, content)
            )
        if kind is re.Pattern:
            return self.new(re.compile, value.pattern, int(value.flags))
        if kind in (collections.OrderedDict, collections.Counter):
            return self.new(kind, dict(value))
        if kind is collections.defaultdict:
            return self.new(kind, value.default_factory, dict(value))
        if kind is collections.deque:
            return self.new(kind, list(value), value.maxlen)
        if kind is bytearray:
            return self.new(kind, bytes(value))
        if kind is complex:
            return self.new(kind, value.real, value.imag)
        if kind is object:
            return self.new(object)
        if kind.__name__ in ("dict_keys", "dict_values", "dict_items"):
            return self.new(list, list(value))
        if inspect.isgenerator(value):
            # Its items cannot be read, and any iterator is a fair one in its place.
            return self.new(iter, [1, 2, 3])
        return (
            self.new(kind, *value)
            if isinstance(value, tuple) and hasattr(kind, "_fields")
            else None
        )

    def of_time(self, value: object) -> Term:
        required, optional = TIME_PARAMETERS[type(value)]
        arguments = [argument(name, self.term(getattr(value, name))) for name in required]
        given = [name for name in optional if getattr(value, name)]
        arguments += [argument(name, self.term(getattr(value, name)), True) for name in given]
        function = f"datetime.{type(value).__name__}"
        return made(call(self.term(type(value)), step("call", "", arguments, function)))

    def library_signatures(self) -> Iterator[dict[str, object]]:
        """So that an edit can give a time a zone, or a part of a second."""
        zone = self.default(datetime.timezone(datetime.timedelta(hours=12)))
        for kind, (required, optional) in TIME_PARAMETERS.items():
            parameters: list[dict[str, object]] = [
                {
                    "name": name,
                    "by_name": name in optional,
                    "is_optional": name in optional,
                    "default": zone if name == "tzinfo" else {"integer": "1"},
                    "types": [],
                }
                for name in (*required, *optional)
            ]
            own = step("call", "", [], f"datetime.{kind.__name__}")
            on = self.default(kind)
            yield {"step": own, "on": on, "access": "public", "parameters": parameters}

    def by_constructor(self, value: Any) -> Term:
        """The object need not come out equal: any that a caller can make is worth trying."""
        kind = type(value)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            maker, given, *rest = value.__reduce_ex__(2)
        if getattr(maker, "__module__", "") != "copyreg" and not any(rest[1:]):
            term = self.new(maker, *given)
        else:
            member = self.constructor_of(kind)
            parameters = parameters_of(member)[1:] if member else signature_of(kind)
            values = {own.name: field_for(value, own) for own in parameters}
            if member:
                self.used[member.qualified] = member
            arguments = self.arguments(parameters, values)
            if isinstance(value, LITERALS) and not arguments:
                arguments = [argument("", self.term(plain_copy(value)))]
            function = member.qualified if member else ""
            term = made(call(self.term(kind), step("call", "", arguments, function)))
        term["made"]["classes"] = self.names.classes_of(kind)
        return term

    def constructor_of(self, kind: Any) -> Member | None:
        functions = self.names.functions_in(kind.__init__)
        members = (self.names.members.get(place_of(own.__code__)) for own in functions)
        return next(filter(None, members), None)


def parameters_of(member: Member) -> list[inspect.Parameter]:
    if member.function not in SIGNATURES:
        SIGNATURES[member.function] = inspect.signature(member.function, follow_wrapped=False)
    return list(SIGNATURES[member.function].parameters.values())


SIGNATURES: dict[FunctionType, inspect.Signature] = {}


def signature_of(kind: type) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(kind).parameters.values())
    except ValueError:  # It takes what its built-in base does.
        return []


def plain_copy(value: Any) -> object:
    kind: Any = next(base for base in type(value).__mro__ if base in LITERALS)
    return kind(value)


def field_for(value: object, parameter: inspect.Parameter) -> object:
    def candidates() -> Iterator[object]:
        for name in (parameter.name, f"_{parameter.name}"):
            found = inspect.getattr_static(value, name, parameter.empty)
            if inspect.ismemberdescriptor(found):
                yield getattr(value, name)
            elif found is not parameter.empty and not hasattr(type(found), "__get__"):
                yield found

    if parameter.kind in VARIADIC:
        return () if parameter.kind is parameter.VAR_POSITIONAL else {}
    found = next(candidates(), parameter.default)
    if found is parameter.empty:
        raise NoTerm
    is_usual = type(found) in LITERALS and type(found) is type(parameter.default)
    return parameter.default if is_usual and found == parameter.default else found
