"""The whole contents of arrays and data frames, whose own text is cut short and rounded.

Classes are known by name, so no library is imported that the program does not use.
"""

from __future__ import annotations

from functools import cache
from typing import Any, Callable

from _runsayer_call.objects import fields_of, package_of


def numpy_array(array: Any) -> object:
    if array.dtype.char in "gG":  # These have more digits than Python's numbers.
        return array.astype(str).tolist()
    values = array.tolist()
    details: dict[str, object] = {}
    if array.dtype.kind in "mMV":  # Their values say nothing of units or of fields' names.
        details["dtype"] = str(array.dtype)
    if array.ndim > 1 and not array.size:
        details["shape"] = array.shape
    if package_of(type(array)) != "numpy":
        details.update(fields_of(array))
    return {"$type": type(array).__name__, **details, "values": values} if details else values


def torch_tensor(tensor: Any) -> object:
    if tensor.is_quantized:
        return tensor.dequantize().tolist()
    if "sparse" in str(tensor.layout):
        entries = tensor.to_sparse().coalesce()
        positions, values = entries.indices().t().tolist(), entries.values().tolist()
        return {"$type": "Tensor", "shape": [*tensor.shape], "entries": [*zip(positions, values)]}
    if tensor.dim() > 1 and not tensor.numel():
        return {"$type": "Tensor", "shape": [*tensor.shape]}
    return tensor.tolist()


def sparse_matrix(matrix: Any) -> object:
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    axes = getattr(entries, "coords", None) or (entries.row, entries.col)
    triples = zip(*(axis.tolist() for axis in axes), entries.data.tolist())
    nonzero = sorted(entry for entry in triples if entry[-1] != 0)
    return {"$type": "sparse", "shape": matrix.shape, "entries": nonzero}


def pandas_dtype(dtype: Any) -> object:
    if str(dtype) == "category":
        return {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
    return str(dtype)


def pandas_array(array: Any) -> dict[str, object]:
    names = {"names": [*array.names]} if hasattr(array, "names") else {}
    return {**names, "dtype": pandas_dtype(array.dtype), "values": array.tolist()}


def pandas_series(series: Any) -> object:
    return {
        "$type": "Series",
        "name": series.name,
        "dtype": pandas_dtype(series.dtype),
        "values": series.tolist(),
        "index": series.index,
        **pandas_metadata(series),
    }


def pandas_frame(frame: Any) -> object:
    return {
        "$type": "DataFrame",
        "columns": frame.columns,
        "dtypes": [pandas_dtype(dtype) for dtype in frame.dtypes],
        "rows": [*zip(*(column.tolist() for _, column in frame.items()))],
        "index": frame.index,
        **pandas_metadata(frame),
    }


def pandas_metadata(table: Any) -> dict[str, object]:
    names = [name for name in table._metadata if name not in ("name", "_name")]
    attrs = {"attrs": table.attrs} if table.attrs else {}
    return {**attrs, **{name: getattr(table, name, None) for name in names}}


def polars_values(series: Any) -> Any:
    has_nanoseconds = "'ns'" in str(series.dtype) or str(series.dtype) == "Time"
    return (series.to_physical() if has_nanoseconds else series).to_list()


def polars_series(series: Any) -> object:
    values = polars_values(series)
    return {"$type": "Series", "name": series.name, "dtype": str(series.dtype), "values": values}


def polars_frame(frame: Any) -> object:
    return {
        "$type": "DataFrame",
        "columns": frame.columns,
        "dtypes": [str(dtype) for dtype in frame.dtypes],
        "rows": [*zip(*map(polars_values, frame.get_columns()))],
    }


READERS: dict[tuple[str, str], Callable[[Any], object]] = {
    ("numpy", "ndarray"): numpy_array,
    ("numpy", "generic"): numpy_array,
    ("numpy", "dtype"): str,
    ("torch", "Tensor"): torch_tensor,
    ("scipy", "spmatrix"): sparse_matrix,
    ("scipy", "sparray"): sparse_matrix,
    ("pandas", "DataFrame"): pandas_frame,
    ("pandas", "Series"): pandas_series,
    ("pandas", "Index"): pandas_array,
    ("pandas", "ExtensionArray"): pandas_array,
    ("polars", "DataFrame"): polars_frame,
    ("polars", "LazyFrame"): lambda frame: polars_frame(frame.collect()),
    ("polars", "Series"): polars_series,
}


@cache
def reader_of(kind: type) -> Callable[[Any], object] | None:
    readers = (READERS.get((package_of(base), base.__name__)) for base in kind.__mro__)
    return next(filter(None, readers), None)
