import enum
from decimal import Decimal
from typing import Optional


class NoParts(Exception):
    def __str__(self):
        return f"nobody to share {self.args[0]}"


def share(whole, parts):
    if not parts:
        raise NoParts(whole)
    return whole / parts


def typed(id: str, price: Decimal, rate: "float", gift: bool, note: Optional[int], other):
    pass


class Size(enum.Enum):
    BIG = 1


class Till:
    @classmethod
    def receipt(cls):
        till = cls()
        till.total, till.tags, till.size, till.again = Decimal("1.50"), {"b", "a"}, Size.BIG, till
        return till


def lazily():
    yield from (1, 2)


async def eventually():
    return {(1, 2): "é"}


async def streamed():
    yield 1
    yield 2


def not_finite():
    return float("nan"), float("-inf")


def huge():
    return 16**5000
