"""List the parcels that go abroad or have no country yet, with their postage."""

import sys

import polars as pl

ZONES = pl.LazyFrame({"country": ["AT", "CH", "GB", "US"], "per_kg": [1.5, 2.5, 3.0, 7.5]})

parcels = (
    pl.scan_csv(sys.argv[1], try_parse_dates=True)
    .with_columns(kg=pl.col("grams") / 1000)
    .filter(pl.col("status") != "cancelled")
    .filter(pl.col("country").ne_missing("DE"))
    .join(ZONES, on="country", how="left", maintain_order="left")
    .with_columns(
        postage=(pl.col("kg").ceil() * pl.col("per_kg").fill_null(9.0)).round(2),
        is_bulky=pl.col("kg") > 20,
        days=pl.when(pl.col("sent").dt.weekday() >= 6).then(5).otherwise(3),
    )
    .select("parcel", "postage", "is_bulky", "days")
)
parcels.collect().write_csv(sys.argv[2])
