"""Bill each electricity meter from its monthly readings. A tariff holds until the next is named."""

import sys

import pandas as pd

TARIFFS = pd.DataFrame(
    {
        "tariff": ["standard", "saver", "green", "heat_pump"],
        "per_kwh": [0.31, 0.27, 0.34, 0.24],
        "per_day": [0.42, 0.55, 0.42, 0.61],
    }
)
GRID_FEES = {"north": 0.094, "east": 0.088, "south": 0.071, "west": 0.079}
DEFAULT_TARIFF = "standard"
DIAL = 100_000
VAT = 0.19

readings = pd.read_csv(sys.argv[1], parse_dates=["read_on"])
readings = readings.sort_values(["meter", "read_on"])
readings["tariff"] = readings["new_tariff"].ffill()
readings["tariff"] = readings["tariff"].fillna(DEFAULT_TARIFF)
readings = readings[readings["quality"] != "rejected"]
readings = readings.merge(TARIFFS, on="tariff", how="left", validate="many_to_one")

by_meter = readings.groupby("meter")
readings["kwh"] = by_meter["register"].diff() % DIAL
readings["days"] = by_meter["read_on"].diff().dt.days
periods = readings.dropna(subset=["kwh"]).copy()

periods["energy"] = periods["kwh"] * (periods["per_kwh"] + periods["region"].map(GRID_FEES))
periods["standing"] = periods["days"] * periods["per_day"]
periods["is_estimate"] = periods["quality"] == "estimated"
bills = periods.groupby("meter", as_index=False).agg(
    until=("read_on", "max"),
    kwh=("kwh", "sum"),
    energy=("energy", "sum"),
    standing=("standing", "sum"),
    estimates=("is_estimate", "sum"),
)
bills["due"] = (bills["energy"] + bills["standing"]) * (1 + VAT)
bills = bills.round({"energy": 2, "standing": 2, "due": 2})
bills.to_csv(sys.argv[2], index=False)
