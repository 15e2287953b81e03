"""Reads pandas' frames and series. It makes no series of a column, which pandas 2 would cache."""

from __future__ import annotations

import json
import sys
from collections import deque
from typing import Any

from _runsayer import row_log
from _runsayer.row_log import Column, log

np: Any = sys.modules["numpy"]
pd: Any = sys.modules["pandas"]

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
# The indexes of the latest frames that had the key. Whatever shares one has the same rows.
keyed_indexes: deque[tuple[Any, Column, Any]] = deque(maxlen=8)


class Table:
    def __init__(self, frame: Any) -> None:
        self.frame, self.height = frame, len(frame)
        labels = enumerate(frame.columns.tolist())
        self.positions = {name_of(label): position for position, label in labels}
        self.names = list(self.positions)
        key = row_log.key_among(self.names)
        self.keys = keys_of(frame.index) if key is None else encoded_keys(self.values(key))
        if key is not None and self.keys:
            others = [entry for entry in keyed_indexes if not entry[0].is_(frame.index)]
            keyed_indexes.clear()
            keyed_indexes.extend([*others, (frame.index, self.keys, self.values(key))])

    def values(self, name: str) -> Any:
        return self.frame._get_column_array(self.positions[name])

    def column(self, name: str) -> Column | None:
        return encoded(self.values(name))

    def has_same(self, name: str, other: Any) -> bool:
        ours, theirs = self.values(name), other.values(name)
        if ours is theirs:
            return True
        if ours.dtype != theirs.dtype:
            return False
        arrays = [getattr(values, "_ndarray", values) for values in (ours, theirs)]
        if all(type(array) is np.ndarray for array in arrays):
            is_shared = arrays[0].__array_interface__ == arrays[1].__array_interface__
            return bool(is_shared or arrays[0].tobytes() == arrays[1].tobytes())
        return encoded(ours) == encoded(theirs)

    def frozen(self) -> Table:
        """It keeps its values when the frame is changed in place."""
        copy: Table = object.__new__(FrozenTable)
        vars(copy).update(
            vars(self), copies={name: self.values(name).copy() for name in self.names}
        )
        return copy


class FrozenTable(Table):
    copies: dict[str, Any]

    def values(self, name: str) -> Any:
        return self.copies[name]


def table(value: object) -> Table | None:
    return Table(value) if isinstance(value, pd.DataFrame) else None


def name_of(label: object) -> str:
    parts = label if type(label) is tuple else (label,)
    return ".".join(str(row_log.plain(part)) for part in parts if part != "")


def keys_of(index: Any) -> Column | None:
    level = row_log.key_among(list(index.names))
    if level is not None:
        return encoded_keys(index.get_level_values(level)._values)
    return next((keys for known, keys, _ in reversed(keyed_indexes) if known.is_(index)), None)


def key_values(index: Any) -> Any:
    level = row_log.key_among(list(index.names))
    if level is not None:
        return index.get_level_values(level)
    return next((keys for known, _, keys in reversed(keyed_indexes) if known.is_(index)), None)


def is_series(value: object) -> bool:
    return isinstance(value, pd.Series)


def is_truth(series: Any) -> bool:
    return bool(series.dtype.kind == "b")


def column_of(series: Any) -> Column | None:
    return encoded(series._values)


def encoded_keys(values: Any) -> Column | None:
    """A key is a moment, whatever its zone, while a value is the time on the local clock."""
    has_zone = isinstance(values.dtype, pd.DatetimeTZDtype)
    return encoded(values.tz_convert(None) if has_zone else values)


def encoded(values: Any) -> Column | None:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        labels = [json.dumps(row_log.plain(label)) for label in dtype.categories.tolist()]
        return numbers("integer", values.codes, labels=labels)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return encoded(values.tz_localize(None))
    if not isinstance(dtype, np.dtype) or dtype.kind not in "bifMm":
        return of_objects(values)
    array = np.asarray(values)
    if dtype.kind == "b":
        return numbers("integer", array, labels=["false", "true"])
    if dtype.kind == "f":
        return numbers("float", array.astype(np.float64, copy=False), nan_is_null=True)
    if dtype.kind == "i":
        return numbers("integer", array)
    time = "datetime" if dtype.kind == "M" else "duration"
    return numbers("integer", array, time=[time, NANOSECONDS[np.datetime_data(dtype)[0]]])


def numbers(form: str, array: Any, **more: object) -> Column:
    array = array.astype(array.dtype.newbyteorder("<"), copy=False)
    return log().column(form, array.tobytes(), width=array.itemsize, **more)


def of_objects(values: Any) -> Column:
    """The same objects, or the same immutable Arrow array, are encoded once."""
    arrow = getattr(values, "_pa_array", None)
    array = np.asarray(values, dtype=object) if arrow is None else None
    fingerprint = id(arrow) if array is None else (len(array), hash(array.tobytes()))
    if known := log().recent.get(fingerprint):
        return log().remember(fingerprint, *known)
    items = (np.asarray(values, dtype=object) if array is None else array).tolist()
    is_plain = row_log.SCALARS.issuperset(map(type, items))
    data = row_log.lines(items if is_plain else list(map(row_log.plain, items)))
    column = log().column("lines", data, nan_is_null=True)
    # Other objects may have finalizers, which must not wait for us.
    return log().remember(fingerprint, (arrow, items), column) if is_plain else column
