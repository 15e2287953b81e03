from shop import Cart, price, receipt, words


def test_price():
    assert [price(3), price(20)] == [15, 90]


def test_cart():
    cart = Cart("x")
    cart.add("a", 2)
    cart.add("b")
    assert (cart.total(), cart.skus()) == (15, ["a", "b"])


def test_words():
    least = 1
    assert list(words(["AB1", "x"], key=lambda text: len(text) - least)) == ["AB1"]


def test_receipt():
    assert receipt(2).lines == 3
