"""Results that differ only in a part that is easy to miss, and results whose text is whole."""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import io
import itertools
import pathlib
import re
import socket
import types
import uuid

import numpy


class Invoice:
    def __init__(self, number, total):
        self.number, self.__total = number, total

    def __str__(self):
        return f"Invoice {self.number}"


class Money:
    def __init__(self, amount, currency):
        self.amount, self.currency = amount, currency

    def __str__(self):
        return f"{self.amount} {self.currency}"

    @functools.cached_property
    def cents(self):
        return self.amount * 100


class Rounded:
    __slots__ = "__value"

    def __init__(self, value):
        self.__value = value

    def __repr__(self):
        return f"Rounded({self.__value:.1f})"


@dataclasses.dataclass
class Ok:
    value: int


@dataclasses.dataclass
class Err:
    value: int


@dataclasses.dataclass
class Point:
    x: int
    y: int = dataclasses.field(repr=False)


class Tags:
    def __init__(self, last):
        self.tags = {*"abcdefgh", last}

    def __repr__(self):
        return f"Tags({self.tags}, {id(self)})"


class Rate:
    def __str__(self):
        return f"{self.percent}%"


class Token:
    def __init__(self, text):
        self._text = text

    def get_secret_value(self):
        return self._text


class Page(list):
    def __init__(self, total):
        self.total = total


class Row(dict):
    def __init__(self, line):
        self.line = line


class Permission(enum.Flag):
    READ, WRITE, RUN = 1, 2, 4


class Refused(Exception):
    def __str__(self):
        return "refused"


def with_one(length, value):
    array = numpy.zeros(length)
    array[length // 2] = value
    return array


DIFFERING = {
    "short text": lambda n: Invoice(7, n),
    "split words": lambda n: Money(*[("a b", "c"), ("a", "b c")][n]),
    "private slot": lambda n: Rounded(1 + n / 1000),
    "class": lambda n: (Ok, Err)[n](1),
    "hidden field": lambda n: Point(1, n),
    "set in text": lambda n: Tags(str(n)),
    "state of the class": lambda n: type("Rate", (Rate,), {"percent": n})(),
    "secret": lambda n: Token(f"hunter{n}"),
    "list with state": Page,
    "dict with state": Row,
    "colliding keys": lambda n: {1: n, "1": 5},
    "flags": lambda n: Permission.READ | (Permission.WRITE, Permission.RUN)[n],
    "exception": lambda n: [(KeyError, IndexError)[n](1)],
    "bytes": lambda n: bytes(5000) + bytes([n]),
    "buffer": lambda n: io.StringIO(str(n)),
    "generator": lambda n: {"rows": (n * at for at in range(3))},
    "deque": lambda n: collections.deque([Invoice(7, n)]),
    "namespace": lambda n: types.SimpleNamespace(values=with_one(5000, n)),
    "pattern": lambda n: re.compile("x" * 300 + str(n)),
    "match": lambda n: re.match(".*", "x" * 300 + str(n)),
    "partial": lambda n: functools.partial(max, Invoice(7, n)),
    "units": lambda n: numpy.array([5], dtype=("m8[ns]", "m8[ps]")[n]),
    "empty shape": lambda n: numpy.zeros((0, n)),
}


def differing(n):
    return {name: make(n) for name, make in DIFFERING.items()}


def whole(is_used):
    path, money = pathlib.Path("a/b"), Money(decimal.Decimal("1.50"), "EUR")
    if is_used:
        hash(path), path.parts, money.cents
    values = [path, money, datetime.date(2024, 1, 31), uuid.UUID(int=1), fractions.Fraction(1, 3)]
    return [*values, b"a", Point(1, 2), collections.deque([1]), numpy.ones(1), numpy.int8(2)]


def unreadable():
    nested = []
    for _ in range(60):
        nested = [nested]
    with socket.socket() as connection:
        return [connection, lambda: 1, itertools.count(), {connection: 1}, nested]


def long_and_unreadable():
    return ["x" * 2_000_000, lambda: 1]


def refuse():
    error = Refused(7)
    error.code = 404
    raise error


def look_up():
    return {}["key"]
