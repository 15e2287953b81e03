SETTINGS = {"tax": 0}


def total(qty, price):
    if qty < 0:
        raise ValueError("a negative quantity")
    amount = qty * price
    if qty > 10:
        amount -= amount // 10
    return amount + SETTINGS["tax"]
