import math

RATE = 3
math.floor(1)


class Line:
    def cost(self, qty):
        return math.floor(qty * RATE)


def rebate(qty, price):
    return min(qty, 50) - price // 100


def total(qty):
    price = Line().cost(qty)
    if qty > 10:
        price -= rebate(qty=qty, price=price)
    return price
