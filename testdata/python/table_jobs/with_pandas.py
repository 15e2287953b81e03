import sys

import pandas as pd


def fee(qty):
    if qty < 10:
        return 1
    return 0


df = pd.read_csv(sys.argv[1])
df = df[df["qty"] > 0].copy()
df["gross"] = df["qty"] * 2
df["tier"] = pd.cut(df["qty"], [0, 9, 100, 999], labels=["one", "box", "pallet"])
df.loc[df["land"] == "FR", "gross"] += 1
df["fee"] = df["qty"].apply(fee)
df = (
    df.merge(pd.DataFrame({"land": ["DE", "FR"], "vat": [19, 20]}), on="land", how="left")
    .set_index("id")
    .assign(
        total=lambda d: d["gross"] + d["fee"],
    )
)
df.fillna({"vat": 0}, inplace=True)
df[["tier", "total", "vat"]].to_csv(sys.argv[2])
