def discount(quantity):
    if quantity >= 10:
        return 1  # The bug: it should be 10.
    return 0


def postage(country):
    if country == "UK":
        return 3
    return 8


def total(quantity, unit, country):
    goods = quantity * unit
    return goods - goods * discount(quantity) // 100 + postage(country)
