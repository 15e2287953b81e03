def total(quantity):
    """
    >>> total(1)
    10
    """
    return quantity * 9 if quantity > 10 else quantity * 10
