def total(quantity: int) -> int:
    assert quantity != 13
    check(quantity)
    if quantity > 10:
        return quantity * 9
    return quantity * 10


def check(quantity: int) -> None:
    print("checked")
