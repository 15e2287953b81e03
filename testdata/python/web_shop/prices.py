def total(quantity):
    rate = 90 if quantity > 10 else 100  # Ten should get the discount too.
    return quantity * rate
