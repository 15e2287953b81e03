"""What emitted tests do with plain values: numbers, texts and lists of them.

Emitted tests hold a copy of this file.
"""

import math
from typing import Any


def total(value: Any) -> float:
    result = 0.0
    for number in _numbers(value):
        result += number  # `sum` rounds differently from one Python to the next.
    return result


def smallest(value: Any) -> float:
    return min(_numbers(value), key=lambda number: (not math.isnan(number), number))


def largest(value: Any) -> float:
    return max(_numbers(value), key=lambda number: (math.isnan(number), number))


def magnitude(value: Any) -> Any:
    return [magnitude(item) for item in value] if isinstance(value, list) else abs(value)


def reverse(value: Any) -> Any:
    return value[::-1]


def ordered(value: Any) -> Any:
    return sorted(value)


def transpose(value: Any) -> Any:
    return [list(column) for column in zip(*value)]


def combine(left: Any, operator: str, right: Any) -> Any:
    if isinstance(left, list) or isinstance(right, list):
        pairs = _pairs(left, right)
        if pairs is None:
            raise AssertionError(f"the lengths differ: {left!r} {operator} {right!r}")
        return [combine(x, operator, y) for x, y in pairs]
    x, y = float(left), float(right)
    if operator == "/":
        return x / y if y else x * math.copysign(math.inf, y)
    return {"+": x + y, "-": x - y, "*": x * y}[operator]


def check(left: Any, comparison: str, right: Any, tolerance: float) -> None:
    __tracebackhide__ = True  # pytest then shows the test's line.
    if not _holds(left, comparison, right, tolerance):
        raise AssertionError(f"expected {left!r} {comparison} {right!r}, within {tolerance}")


def _holds(x: Any, comparison: str, y: Any, tolerance: float) -> bool:
    if isinstance(x, str) or isinstance(y, str):
        return bool(x == y)
    if isinstance(x, list) or isinstance(y, list):
        pairs = _pairs(x, y)
        return pairs is not None and all(_holds(a, comparison, b, tolerance) for a, b in pairs)
    if comparison in ("<", ">"):
        return bool(x < y if comparison == "<" else x > y)
    if x == y or (comparison == "<=" and x < y) or (comparison == ">=" and x > y):
        return True
    finite = math.isfinite(x) and math.isfinite(y)
    return finite and bool(abs(x - y) <= tolerance * max(1, abs(x), abs(y)))


def _pairs(left: Any, right: Any) -> "list[tuple[Any, Any]] | None":
    """A number is paired with each item of a list. Lists of other lengths have no pairs."""
    if not isinstance(left, list):
        left = [left] * len(right)
    if not isinstance(right, list):
        right = [right] * len(left)
    return list(zip(left, right)) if len(left) == len(right) else None


def _numbers(value: Any) -> list[float]:
    if isinstance(value, list):
        return [number for item in value for number in _numbers(item)]
    return [] if isinstance(value, str) else [float(value)]
