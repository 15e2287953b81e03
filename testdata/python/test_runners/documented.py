import shop


def right():
    """
    >>> shop.total(1)
    10
    """


def wrong():
    """
    >>> shop.total(11)
    110
    """


def undocumented():
    pass
