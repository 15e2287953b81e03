"""Price each order, with a discount for bulk."""

import sys

import pandas as pd

DISCOUNTS = {"single": 0.0, "box": 0.05, "pallet": 0.12}
VAT = pd.DataFrame({"country": ["DE", "FR", "NL", "PL"], "vat": [0.19, 0.2, 0.21, 0.23]})


def price(orders: pd.DataFrame) -> pd.DataFrame:
    orders = orders[orders["qty"] > 0].copy()
    orders["gross"] = orders["qty"] * orders["unit_price"]
    orders["tier"] = pd.cut(orders["qty"], [0, 9, 100, 10_000], labels=list(DISCOUNTS))
    orders["discount"] = orders["tier"].map(DISCOUNTS).astype(float)
    orders.loc[orders["channel"] == "staff", "discount"] += 0.1
    orders = orders.merge(VAT, on="country", how="left")
    orders["net"] = (orders["gross"] * (1 - orders["discount"])).round(2)
    orders["total"] = (orders["net"] * (1 + orders["vat"])).round(2)
    return orders[["order_id", "tier", "net", "total"]]


price(pd.read_csv(sys.argv[1])).to_csv(sys.argv[2], index=False)
