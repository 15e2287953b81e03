"""pytest-random-order shuffles these."""

import shop


def test_hash_order() -> None:
    assert shop.zone_for(["Gift", "cold", "small", "blue"]) == "shelf"


def test_a_random_seed() -> None:
    assert sum(shop.retry_delays(2, 1.0)) < 3.5


def test_the_clock() -> None:
    assert len(shop.receipt_number(7)) == 5


def test_a_sale_lowers_the_rate() -> None:
    shop.set_rate("standard", 3)
    assert shop.RATES["standard"] == 3


def test_shared_state() -> None:
    assert shop.postage([200, 1500], "standard") == 15


def test_a_thread_race() -> None:
    assert shop.sell_to_all(shop.Stock(1), [0.001, 0.00195]) == 1
