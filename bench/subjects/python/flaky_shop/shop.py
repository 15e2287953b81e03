"""Each function works most of the time. The lines marked "cause" are where chance comes in."""

import random
import threading
import time

RATES = {"standard": 5, "express": 12}
ZONES = {"fragile": "shelf", "cold": "fridge", "gift": "shelf", "small": "shelf"}


def zone_for(tags: list[str]) -> str:
    known = {tag.strip().lower() for tag in tags}
    for tag in known:  # cause: hash order
        if tag in ZONES:  # cause: hash order
            return ZONES[tag]
    return "floor"


def retry_delays(attempts: int, base: float) -> list[float]:
    delays = []
    for attempt in range(attempts):
        jitter = random.uniform(0.5, 1.5)  # cause: a random seed
        delays.append(base * 2**attempt * jitter)  # cause: a random seed
    return delays


def receipt_number(till: int) -> str:
    now = time.time()  # cause: the clock
    hundredths = int(now * 100) % 100  # cause: the clock
    stamp = f"{till:02d}-{hundredths}"
    return stamp.upper()


def set_rate(kind: str, price: int) -> None:
    RATES[kind] = price


def postage(weights: list[int], kind: str) -> int:
    total = 0
    rate = RATES[kind]  # cause: shared state
    for weight in weights:
        total += rate * (1 + weight // 1000)
    return total


class Stock:
    def __init__(self, count: int) -> None:
        self.count = count
        self.sold = 0

    def sell(self, think: float) -> None:
        time.sleep(think)
        available = self.count  # cause: a thread race
        if available > 0:  # cause: a thread race
            time.sleep(0.001)
            self.count = available - 1  # cause: a thread race
            self.sold += 1


def sell_to_all(stock: Stock, thinking_times: list[float]) -> int:
    buyers = [threading.Thread(target=stock.sell, args=[think]) for think in thinking_times]
    for buyer in buyers:
        buyer.start()
    for buyer in buyers:
        buyer.join()
    return stock.sold
