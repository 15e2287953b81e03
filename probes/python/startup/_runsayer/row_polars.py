"""Reads polars' frames, and works out those of its lazy frames and expressions that are pure."""

from __future__ import annotations

import io
import re
import sys
from typing import Any

from _runsayer import row_log
from _runsayer.row_log import Column, log

pl: Any = sys.modules["polars"]

NANOSECONDS = {"ms": 10**6, "us": 10**3, "ns": 1}
MOST_LAZY_ROWS = 250_000
# In a plan: the job's own code, chance, and data that is no local file.
IMPURE = re.compile(
    r"\.\w*(udf|map|apply|fold|reduce|function|shuffle|sample|random|rank)\w*\("
    r"|OPAQUE|PYTHON|MAP_GROUPS|SINK|://|/dev/(stdin|fd)|/proc/"
)


class Table:
    def __init__(self, frame: Any) -> None:
        self.frame, self.height = frame, frame.height
        self.names: list[str] = frame.columns
        key = row_log.key_among(self.names)
        self.keys = None if key is None else self.column(key)

    def column(self, name: str) -> Column | None:
        return column_of(self.frame.get_column(name))

    def has_same(self, name: str, other: Any) -> bool:
        return are_equal(self.frame.get_column(name), other.frame.get_column(name))

    def frozen(self) -> Table:
        return Table(self.frame.clone())

    def evaluate(self, expression: Any) -> Any:
        """Its series, or its one value; None if it is neither."""
        try:
            result = self.frame.select(expression)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        if result.width != 1:
            return None
        is_literal = not expression.meta.root_names() and result.height == 1
        return result.item() if is_literal else result.to_series()


class LazyFrames:
    """Collects a copy of each lazy frame, until one is too large."""

    def __init__(self) -> None:
        self.is_on = True
        self.latest: list[tuple[Any, Any]] = []

    def collected(self, lazy: Any) -> Any:
        for known, frame in self.latest:
            if known is lazy:
                return frame
        if not self.is_on:
            return None
        try:
            if IMPURE.search(lazy.explain(optimized=False)):
                log().append({"skipped": "a lazy frame calls Python, uses chance or is remote"})
                return None
            frame = lazy.head(MOST_LAZY_ROWS + 1).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        if frame.height > MOST_LAZY_ROWS:
            log().append({"skipped": f"a lazy frame has more than {MOST_LAZY_ROWS:,} rows"})
            self.is_on, self.latest = False, []
            return None
        self.latest = [*self.latest[-3:], (lazy, frame)]
        return frame


lazy_frames = LazyFrames()


def table(value: object) -> Table | None:
    frame = lazy_frames.collected(value) if isinstance(value, pl.LazyFrame) else value
    return Table(frame) if isinstance(frame, pl.DataFrame) else None


def is_series(value: object) -> bool:
    return isinstance(value, pl.Series)


def is_truth(series: Any) -> bool:
    return bool(series.dtype == pl.Boolean)


def are_equal(first: Any, second: Any) -> bool:
    is_alike = first.dtype == second.dtype != pl.Object and len(first) == len(second)
    return bool(is_alike and first.equals(second))


def column_of(series: Any) -> Column | None:
    """None for a column of lists, structs, bytes or objects."""
    fingerprint = (series.name, len(series))
    known = log().recent.get(fingerprint)
    if known and are_equal(known[0], series):
        return log().remember(fingerprint, *known)
    column = encoded(series)
    return column and log().remember(fingerprint, series.clone(), column)


def encoded(series: Any) -> Column | None:
    dtype, text = series.dtype, io.BytesIO()
    more: dict[str, object] = {}
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        series.cast(pl.String).to_frame("").write_ndjson(text)
        return log().column("lines", text.getvalue())
    if dtype == pl.Date:
        more["time"] = ["date", 86_400 * 10**9]
    elif dtype == pl.Time:
        more["time"] = ["time", 1]
    elif dtype == pl.Duration:
        more["time"] = ["duration", NANOSECONDS[dtype.time_unit]]
    elif dtype == pl.Datetime:
        more["time"] = ["datetime", NANOSECONDS[dtype.time_unit]]
        series = series.dt.replace_time_zone(None)
    elif not dtype.is_numeric() and dtype not in (pl.Boolean, pl.Null):
        return None
    (series.to_physical() if more else series).to_frame("v").write_csv(text, include_header=False)
    return log().column("lines", text.getvalue(), **more)
