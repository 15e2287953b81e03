def total(quantity):
    if quantity > 10:
        return quantity * 9
    return quantity * 10
