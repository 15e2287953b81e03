"""The columns of a table with a row for each subject, and one that sums up each language."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from statistics import mean
from typing import Any, NamedTuple

from support.markdown import times

Figures = Mapping[str, Any]


class Column(NamedTuple):
    title: str
    key: str
    show: Callable[[Any], str]
    sum_up: Callable[[list[Any]], str]

    def one(self, figures: Figures) -> str:
        return self.show(figures[self.key])

    def all(self, rows: Sequence[Figures]) -> str:
        return self.sum_up([figures[self.key] for figures in rows])


def percent(title: str, key: str) -> Column:
    return Column(title, key, "{:.1%}".format, lambda values: f"{mean(values):.1%}")


def ratio(title: str, key: str) -> Column:
    return Column(title, key, times, lambda values: times(mean(values)))


def seconds(title: str, key: str) -> Column:
    return Column(title, key, "{:.1f} s".format, lambda values: f"{mean(values):.1f} s")


def count(title: str, key: str) -> Column:
    return Column(title, key, str, lambda values: str(sum(values)))


def fraction(title: str, key: str) -> Column:
    """For pairs of a part and a whole."""

    def total(pairs: list[tuple[int, int]]) -> str:
        return f"{sum(part for part, _ in pairs)} of {sum(whole for _, whole in pairs)}"

    return Column(title, key, lambda pair: total([pair]), total)


def tally(words: list[str]) -> str:
    return ", ".join(f"{n} {word}" for word, n in sorted(Counter(words).items()))


def text(title: str, key: str) -> Column:
    return Column(title, key, str, lambda _: "")
