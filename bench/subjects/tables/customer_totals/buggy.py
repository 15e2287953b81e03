"""Sum each customer's payments in euros, less the card fees."""

import sys

import pandas as pd

RATES = {"EUR": 1.0, "USD": 0.92, "GBP": 1.17}


def fee(payment: pd.Series) -> float:
    if payment["method"] != "card":
        return 0.0
    if payment["euros"] < 10:
        return 0.25
    return round(float(payment["euros"]) * 0.015, 2)


payments = pd.read_csv(sys.argv[1], parse_dates=["paid"])
payments = payments.dropna(subset=["amount"])
payments = payments.drop_duplicates(["customer", "amount"])
payments["euros"] = (payments["amount"] * payments["currency"].map(RATES)).round(2)
payments["fee"] = payments.apply(fee, axis=1)
totals = (
    payments.assign(net=payments["euros"] - payments["fee"])
    .groupby("customer", as_index=False)
    .agg(
        payments=("net", "size"),
        net=("net", "sum"),
        latest=("paid", "max"),
    )
    .round({"net": 2})
)
totals.to_csv(sys.argv[2], index=False)
