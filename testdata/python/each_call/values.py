"""Calls `keep` on each value, and prints how that should be kept. No method here may be run."""

import array, collections, dataclasses, datetime, decimal, enum, fractions, functools, io, json
import logging, pathlib, re, socket, typing, uuid


def keep(name, value):
    pass


def forbidden(*arguments):
    raise SystemExit("the program's code was run")


class Watchful(type):
    __eq__ = __hash__ = __repr__ = forbidden


class Hostile(metaclass=Watchful):
    __repr__ = __str__ = __getattr__ = __iter__ = __len__ = __reduce_ex__ = forbidden
    total = property(forbidden)

    def __init__(self):
        self.size = 1


class Hiding(list):
    __iter__ = __len__ = __getitem__ = forbidden


class Slotted:
    __slots__ = ("a", "unset")

    def __init__(self):
        self.a = 1


class Cached:
    @functools.cached_property
    def total(self):
        return 5


@dataclasses.dataclass(frozen=True)
class Money:
    cents: int


class Point(typing.NamedTuple):
    x: int
    y: int


class Tier(enum.IntEnum):
    GOLD = 2


def typed(name, value, **fields):
    return {"$type": name, "$value": value, **fields}


shared, cycle, cached, money, deep = [1], {}, Cached(), Money(5), []
cycle["a/b"] = [cycle]
cached.total
for _ in range(150):
    deep = [deep]
numbers = iter([1, 2])
CASES = {
    "scalars": ([None, True, -7, 2**70, 1.0, 1e-9, 'é"\n\0😀'],) * 2,
    "nan": (float("nan"), typed("float", "nan")),
    "surrogate": ("a\udc80", typed("str", "a\\udc80")),
    "bytes": (b"a\xff", typed("bytes", "aÿ")),
    "tuple": ((1, "a"), typed("tuple", [1, "a"])),
    "set": ({10, 9, 100}, typed("set", [9, 10, 100])),
    "frozenset": (frozenset("cab"), typed("frozenset", ["a", "b", "c"])),
    "keys": ({1: 2, "1": 3}, typed("map", [[1, 2], ["1", 3]])),
    "dollar": ({"$ref": ""}, typed("map", [["$ref", ""]])),
    "decimal": (decimal.Decimal("1.50"), typed("decimal", "1.50")),
    "fraction": (fractions.Fraction(1, 3), typed("Fraction", "1/3")),
    "date": (datetime.date(2024, 2, 29), typed("date", "2024-02-29")),
    "utc": (
        datetime.datetime(2024, 1, 2, 3, tzinfo=datetime.timezone.utc),
        typed("datetime", "2024-01-02T03:00:00+00:00"),
    ),
    "time": (datetime.time(1, 2), typed("time", "01:02:00")),
    "duration": (datetime.timedelta(seconds=-10.5), typed("duration", "-10.5")),
    "path": (pathlib.PurePosixPath("a/b"), typed("PurePosixPath", "a/b")),
    "uuid": (uuid.UUID(int=1), typed("UUID", "00000000-0000-0000-0000-000000000001")),
    "enum": (Tier.GOLD, {"$type": "Tier", "$name": "GOLD"}),
    "class": (Money, {"$type": "type", "$name": "Money"}),
    "function": (len, {"$type": "function", "$name": "len"}),
    "logger": (logging.getLogger("shop"), {"$type": "Logger", "$name": "shop"}),
    "pattern": (re.compile("a+"), {"$type": "Pattern", "pattern": "a+", "flags": 32}),
    "counter": (collections.Counter("aa"), typed("Counter", {"a": 2})),
    "deque": (collections.deque([1], 3), typed("deque", [1], maxlen=3)),
    "array": (array.array("b", [1]), typed("array", [1], typecode="b")),
    "range": (range(3), {"$type": "range", "start": 0, "stop": 3, "step": 1}),
    "buffer": (io.StringIO("ab"), typed("StringIO", "ab", position=0)),
    "named": (Point(1, 2), {"$type": "Point", "x": 1, "y": 2}),
    "hostile": (Hostile(), {"$type": "Hostile", "size": 1}),
    "hiding": (Hiding([1]), typed("Hiding", [1])),
    "slots": (Slotted(), {"$type": "Slotted", "a": 1}),
    "cache": (cached, {"$type": "Cached"}),
    "shared": ([shared, shared], [[1], {"$ref": "/value/0"}]),
    "values": ([money, money], [{"$type": "Money", "cents": 5}] * 2),
    "cycle": (cycle["a/b"], [{"a/b": {"$ref": "/value"}}]),
    "escaped": ([cycle, cycle["a/b"]], [{"a/b": [{"$ref": "/value/0"}]}, {"$ref": "/value/0/a~1b"}]),
    "iterator": (numbers, {"$uncomparable": "list_iterator"}),
    "socket": (socket.socket.__new__(socket.socket), {"$uncomparable": "socket"}),
    "large": (["x" * 2**20] * 17, {"$uncomparable": "too large"}),
    "deep": (deep, json.loads("[" * 99 + '{"$uncomparable": "too deep"}' + "]" * 99)),
}
for name, (value, _) in CASES.items():
    keep(name, value)
assert list(numbers) == [1, 2]
with open("expected.json", "w") as file:
    json.dump({name: expected for name, (_, expected) in CASES.items()}, file)
