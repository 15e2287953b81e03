"""Prints the total for the quantity on stdin."""

from shop.pricing import Cart


def log_line(text):
    print(text)


log_line(Cart(int(input())).total())
