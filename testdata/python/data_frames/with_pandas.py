import importlib.util
import numpy as np
import pandas as pd
from seeing import check


class Mixin:
    pass


class Orders(Mixin, pd.DataFrame):
    def __len__(self):
        raise AssertionError


def texts(*cells):
    return pd.Series(cells, dtype=object)


frame = pd.DataFrame({"qty": [3, 1], "name": texts("Ann", None), "price": [1.5, np.nan], "n": [7, 8]})
caches = lambda: repr([vars(part).get(name) for part in (frame, frame.index, frame.columns) for name in ("_cache", "_item_cache")])
before = caches()
whole = 'qty: int64 [3, 1]; name: object ["Ann", null]; price: float64 [1.5, null]; n: int64 [7, 8]'
check(frame, f"DataFrame 2×4 ({whole})")
assert caches() == before
check(Orders(frame), f"Orders 2×4 ({whole})")
check(frame.iloc[::-1, ::-3], "DataFrame 2×2 (n: int64 [8, 7]; qty: int64 [1, 3]; index: int64 [1, 0])")
check(frame[["n", "qty"]].T, 'DataFrame 2×2 (0: int64 [7, 3]; 1: int64 [8, 1]; index: TEXT ["n", "qty"])'.replace("TEXT", str(frame.columns.dtype)))
check(frame.groupby("n").agg({"qty": ["sum"]}), "DataFrame 2×1 (qty, sum: int64 [3, 1]; index n: int64 [7, 8])")
check(frame.iloc[0], '{"qty": 3, "name": "Ann", "price": 1.5, "n": 7}')
check(frame.set_index(["qty", "n"]).index, "MultiIndex 2×2 (qty: category [3, 1]; n: category [7, 8])")
check(pd.DataFrame(), "DataFrame 0×0" if isinstance(pd.DataFrame().index, pd.RangeIndex) else "DataFrame 0×0 (index: object)")
check([[frame]], "[[DataFrame 2×4]]")
check(pd.Index([4, 2], name="id"), "Index of 2 (id: int64 [4, 2])".replace("Index", type(pd.Index([1])).__name__))
check(pd.RangeIndex(5, 50, 2), "RangeIndex of 23 (int64 5 to 49)")

numbers = pd.Series([5, None, -2] * 4, name="x")
check(numbers, "Series of 12 (x: float64 -2.0 to 5.0, 4 nulls)")
check(numbers.astype("float32"), "Series of 12 (x: float32 -2.0 to 5.0, 4 nulls)")
check(numbers.astype("Int16"), "Series of 12 (x: Int16 -2 to 5, 4 nulls)")
check(numbers > 0, "Series of 12 (x: bool false to true)")
check(pd.Series([2**64 - 1], dtype="uint64"), "Series of 1 (uint64 [18446744073709551615])")
check(pd.cut(numbers, [-5, 0, 5]).head(3), 'Series of 3 (x: category ["(0, 5]", null, "(-5, 0]"])')
check(pd.Series(["a", None], dtype="string[python]"), 'Series of 2 (string ["a", null])')
check(texts(pd.NA, pd.NaT, np.nan, 1), "Series of 4 (object [null, null, null, 1])")
days = pd.Series(np.array(["1969-12-31T10:00", "NaT"], "datetime64[ns]"))
check(days, "Series of 2 (datetime64[ns] [1969-12-31T10:00:00, null])")
check(days.dt.tz_localize("UTC"), "Series of 2 (datetime64[ns, tz] [1969-12-31T10:00:00, null])")
check(days - days, "Series of 2 (timedelta64[ns] [0 s, null])")
check(pd.Series(pd.arrays.SparseArray([0, 1])), "Series of 2 (SparseArray)")
check(pd.DataFrame({"z": [1j]}), "DataFrame 1×1 (z: ndarray)")

if importlib.util.find_spec("pyarrow"):
    chunked = pd.concat([numbers.astype("int64[pyarrow]")[1:]] * 2, ignore_index=True)
    check(chunked, "Series of 22 (x: int64[pyarrow] -2 to 5, 8 nulls)")
    check(pd.Series(["é", None], dtype="string[pyarrow]"), 'Series of 2 (string ["é", null])')

wide = pd.DataFrame(np.broadcast_to(np.int8(1), (1, 1000)))
each = lambda start: "".join(f"{label}: int8 [1]; " for label in range(start, start + 6))
check([wide], f"[DataFrame 1×1000 ({each(0)}…988 more; {each(994)[:-2]})]")
check(pd.Series(np.arange(1_000_000)), "Series of 1000000 (int64 0 to 999999)")
endless = pd.Series(np.broadcast_to(np.nan, 100_000_000), copy=False)
check(endless, "Series of 100000000 (float64 [" + "null, " * 8 + "…] with 1024 nulls in the first 1024 rows)")
