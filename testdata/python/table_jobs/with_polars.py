import sys

import polars as pl


def logged(qty):
    with open("log", "a") as log:
        log.write(".")
    return qty


is_large = pl.col("qty") > 100
(
    pl.scan_csv(sys.argv[1])
    .filter(pl.col("qty") != 0)
    .with_columns(
        tier=pl.when(is_large).then(pl.lit("pallet")).otherwise(pl.lit("box")),
        share=pl.col("qty").cum_sum().over("land"),
    )
    .group_by("id")
    .agg(pl.col("tier").first(), total=pl.col("qty").sum())
    .with_columns(pl.col("total").map_elements(logged, return_dtype=pl.Int64))
    .collect()
    .write_ndjson(sys.argv[2])
)
