"""Work out each temporary worker's pay, with overtime for the hours above a week's contract."""

import sys

import polars as pl

GRADES = pl.DataFrame(
    {
        "grade": ["picker", "packer", "driver", "lead"],
        "hourly_cents": [1380, 1420, 1760, 2040],
        "contract_hours": [30.0, 30.0, 35.0, 38.0],
    }
)
NIGHT_CENTS = 250
OVERTIME_PREMIUM = 0.5

shifts = (
    pl.scan_csv(sys.argv[1], try_parse_dates=True)
    .filter(pl.col("status") == "approved")
    .join(GRADES.lazy(), on="grade", how="left")
    .with_columns(
        paid_hours=pl.col("hours") - pl.col("break_minutes").fill_null(0) / 60,
        year=pl.col("worked").dt.iso_year(),
        week=pl.col("worked").dt.week(),
    )
    .with_columns(
        rate=pl.when(pl.col("shift") == "night")
        .then(pl.col("hourly_cents") + NIGHT_CENTS)
        .otherwise(pl.col("hourly_cents"))
    )
)
weeks = (
    shifts.group_by("worker", "year", "week")
    .agg(
        pl.col("hourly_cents", "contract_hours").first(),
        week_hours=pl.col("paid_hours").sum(),
        base=(pl.col("paid_hours") * pl.col("rate")).sum(),
    )
    .with_columns(overtime=(pl.col("week_hours") - pl.col("contract_hours")).clip(lower_bound=0))
    .with_columns(premium=pl.col("overtime") * pl.col("hourly_cents") * OVERTIME_PREMIUM)
)
pay = (
    weeks.group_by("worker")
    .agg(
        total_hours=pl.col("week_hours").sum(),
        overtime_hours=pl.col("overtime").sum(),
        pay_cents=(pl.col("base") + pl.col("premium")).sum().round().cast(pl.Int64),
    )
    .sort("worker")
)
pay.collect().write_csv(sys.argv[2])
