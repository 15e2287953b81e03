def total(prices):
    amount = sum(prices)
    if amount > 100:
        amount -= 5
    return amount


def lane(ticket):
    if ticket % 3 == 0:
        return "closed"
    return "open"
