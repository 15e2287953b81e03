def unit_price():
    return 4


UNIT_PRICE = unit_price()


def total(quantity):
    return quantity * UNIT_PRICE
