"""A class, a function and a nested function to choose from."""


class Cart:
    def __init__(self, quantity):
        self.quantity = quantity

    def total(self):
        amount = self.quantity * 2
        if amount > 20:
            amount -= discount(amount)
        return amount


def discount(amount):
    def tenth(number):
        return number // 10

    return tenth(amount)
