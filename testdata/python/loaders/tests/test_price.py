from shop.price import total


def test_many():
    assert total(11) == 99


def test_unlucky():
    total(13)
