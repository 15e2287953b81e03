"""Price each finished hire of a scooter or bike, and rank it among its rider's hires of the day."""

import sys

import numpy as np
import pandas as pd

TARIFFS = pd.DataFrame(
    {
        "vehicle": ["scooter", "bike", "ebike", "cargo"],
        "unlock": [1.0, 0.0, 1.0, 2.5],
        "per_minute": [0.22, 0.08, 0.18, 0.3],
        "day_cap": [39.0, 15.0, 29.0, 49.0],
    }
)
FREE_MINUTES = {"casual": 0, "monthly": 10, "annual": 20}
VAT = {"Berlin": 0.19, "Vienna": 0.2, "Lyon": 0.2, "Ghent": 0.21}
OFF_DOCK_FEE = 4.0

hires = pd.read_csv(sys.argv[1], parse_dates=["started", "ended"])
hires = hires[hires["status"] == "finished"]
hires = hires.merge(TARIFFS, on="vehicle", how="left", validate="many_to_one")

hires["duration"] = hires["ended"] - hires["started"]
hires["minutes"] = np.ceil(hires["duration"].dt.seconds / 60)
hires["billable"] = (hires["minutes"] - hires["plan"].map(FREE_MINUTES)).clip(lower=0)

days, rest = hires["billable"] // 1440, hires["billable"] % 1440
last_day = (rest * hires["per_minute"]).clip(upper=hires["day_cap"])
hires["time_charge"] = days * hires["day_cap"] + last_day
hires["fees"] = hires["unlock"].where(hires["plan"] == "casual", 0.0)
hires.loc[hires["end_dock"].isna(), "fees"] += OFF_DOCK_FEE

hires["gross"] = (hires["time_charge"] + hires["fees"]).round(2)
hires["net"] = (hires["gross"] / (1 + hires["city"].map(VAT))).round(2)
hires["day"] = hires["started"].dt.date
hires = hires.sort_values(["started", "hire_id"])
hires["hire_of_day"] = hires.groupby(["rider", "day"]).cumcount() + 1

report = hires[["hire_id", "rider", "city", "day", "hire_of_day", "gross", "net"]]
report.to_csv(sys.argv[2], index=False)
