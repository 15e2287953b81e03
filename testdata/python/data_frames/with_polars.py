import datetime as dt
from decimal import Decimal
import polars as pl
from seeing import check


class Orders(pl.DataFrame):
    def __len__(self):
        raise AssertionError


def collected(frame):
    raise AssertionError


columns = {"qty": [3, None], "name": ["Ann", None], "paid": [True, False]}
whole = '(qty: Int64 [3, null]; name: String ["Ann", null]; paid: Boolean [true, false])'
check(pl.DataFrame(columns), f"DataFrame 2×3 {whole}")
check(Orders(columns), f"Orders 2×3 {whole}")
check(pl.DataFrame(columns).lazy().map_batches(collected), "<LazyFrame>")
check(pl.DataFrame(), "DataFrame 0×0")

numbers = pl.Series("x", [5, None, -2] * 4)
check(pl.concat([numbers[1:], numbers], rechunk=False), "Series of 23 (x: Int64 -2 to 5, 8 nulls)")
check((numbers > 0)[2:5], "Series of 3 (x: Boolean [false, true, null])")
check(pl.Series([0.5, float("nan"), None] * 3), "Series of 9 (Float64 0.5 to 0.5 with 3 NaNs, 3 nulls)")
check(pl.Series([Decimal("-0.05")]), "Series of 1 (Decimal [-0.05])")
check(pl.Series([dt.date(1969, 12, 31)]), "Series of 1 (Date [1969-12-31])")
check(pl.Series([dt.datetime(2024, 2, 29, 1)]), "Series of 1 (Datetime [2024-02-29T01:00:00])")
check(pl.Series([dt.timedelta(seconds=-1.5)]), "Series of 1 (Duration [-1.5 s])")
check(pl.Series([dt.time(1, 2)]), "Series of 1 (Time [01:02:00])")
check(pl.Series(["a", None], dtype=pl.Categorical), 'Series of 2 (Categorical ["a", null])')
check(pl.Series(["b"], dtype=pl.Enum(["a", "b"])), 'Series of 1 (Enum ["b"])')
check(pl.Series([[1], None]), "Series of 2 (List, 1 null)")
check(pl.Series([{"a": 1}]), "Series of 1 (Struct)")
check(pl.Series([object()], dtype=pl.Object), "Series of 1 (Object)")
check(pl.int_range(1_000_000, eager=True).alias("i"), "Series of 1000000 (i: Int64 0 to 999999)")
