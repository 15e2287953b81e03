import pandas as pd


def total(order):
    prices = pd.DataFrame({"item": [1, 2, 3], "price": [2.0, 3.0, 5.0]})
    lines = pd.DataFrame({"item": order}).merge(prices, how="left")
    return lines["price"].sum()
