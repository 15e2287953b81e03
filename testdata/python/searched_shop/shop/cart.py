import os
import re
import time

CODE = re.compile(r"[A-Z]{2}\d+$")


def _rate(qty):
    return 90 if qty > 10 else 100


def price(qty, unit=5):
    if qty < 0:
        raise ValueError("negative")
    return qty * unit * _rate(qty) // 100


def words(texts, key=len):
    for text in texts:
        if key(text) > 0 and CODE.match(text):
            yield text


def receipt(qty):
    return Receipt(os.urandom(8).hex(), int(time.time()), qty + 1)


class Receipt:
    def __init__(self, number, issued, lines):
        self.number, self.issued, self.lines = number, issued, lines


class Cart:
    def __init__(self, name):
        self.name = name
        self._items = []

    def add(self, sku, qty=1):
        self._items.append((sku.strip(), qty))

    def total(self):
        return sum(price(qty) for _, qty in self._items)

    def skus(self):
        return [sku for sku, _ in self._items]
