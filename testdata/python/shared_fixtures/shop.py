def total(quantity):
    if quantity > 10:
        return quantity * 9
    return quantity * 10


def grand_total(orders):
    return sum([total(quantity) for quantity in range(orders)])
