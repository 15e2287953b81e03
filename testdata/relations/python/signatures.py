"""Each function's comment says what its parameters are first taken for."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from os.path import join  # Not defined here, so not listed.
from typing import Callable, Iterable, List, Optional, Sequence

Rows = List[List[float]]


def double(x):  # takes: number
    return x * 2


def total(xs):  # takes: sequence
    return sum(xs)


def constant(xs):  # takes: sequence
    return 42


def trace(m):  # takes: matrix
    return sum(m[i][i] for i in range(len(m)))


def transpose(m):  # takes: matrix
    return list(zip(*m))


def scale(xs, k):  # takes: sequence, number
    return [x * k for x in xs]


def moving_average(xs, n):  # takes: sequence, integer
    return [sum(xs[i : i + n]) / n for i in range(len(xs) - n + 1)]


def row_sums(a):  # takes: matrix
    return [total(row) for row in a]


def distance(p, q):  # takes: sequence, sequence
    return math.sqrt(sum((a - b) ** 2 for a, b in zip(p, q)))


def gcd(a, b):  # takes: integer, integer
    while b:
        a, b = b, a % b
    return a


def shout(s):  # takes: text
    return s.upper()


def sort_in_place(a):  # takes: sequence
    print("sorting")
    a.sort()


def running_total(a):  # takes: sequence
    so_far = 0
    for x in a:
        so_far += x
        yield so_far


def largest(*args):  # takes: sequence
    return max(args)


def shifted(a, *, by, times=1):  # takes: sequence, number
    return [x + by * times for x in a]


def annotated(a: Optional[Sequence[float]], b: int, c: bool, d: str):  # takes: sequence, integer, boolean, text
    return 0


def aliased(a: Rows, b: tuple[float, ...], c: Iterable[int] | None):  # takes: matrix, sequence, sequence
    return 0


def _logged(function):
    def logging(*args, **kwargs):
        return function(*args, **kwargs)

    return logging


@_logged
def spread(a):  # takes: sequence
    return max(a) - min(a)


@functools.lru_cache(maxsize=None)
def factorial(n):  # takes: integer
    return 1 if n < 2 else n * factorial(n - 1)


def apply(f, xs):  # skipped
    return [f(x) for x in xs]


def integrate(f: Callable[[float], float], a: float):  # skipped
    return f(a)


def heaviest(weights):  # skipped
    return max(weights.values())


async def later(xs):  # skipped
    return sum(xs)


class Grid:
    def __init__(self, cells):
        self.cells = cells

    def corner(self):  # takes: matrix
        return self.cells[0][0]

    def plus(self, other):  # takes: matrix, matrix
        return Grid([[a + b for a, b in zip(r, s)] for r, s in zip(self.cells, other.cells)])

    @staticmethod
    def area(width, height):  # takes: integer, number
        return width * height

    @classmethod
    def diagonal(cls, xs):  # takes: sequence
        return cls([[x * (i == j) for j in range(len(xs))] for i, x in enumerate(xs)])


@dataclass
class Sample:
    observations: list[float]

    def mean(self):  # takes: sequence
        return total(self.observations) / len(self.observations)


def size(sample: Sample):  # takes: sequence
    return len(sample.observations)


class Calculator:
    def product(self, xs):  # takes: sequence
        return math.prod(xs)


class Account:
    def __init__(self, owner, balance):
        self.balance = balance

    def interest(self, rate):  # skipped
        return self.balance * rate


if __name__ == "__main__":
    raise SystemExit(join("never", "run"))
