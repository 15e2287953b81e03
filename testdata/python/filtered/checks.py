"""Checks of every form. The lines that are marked must have no site once assertions are ignored."""


class Broken(AssertionError):
    pass


def is_small(number):
    return number < 10


def assert_even(number):
    if number % 2:  # ignored
        raise Broken(number)  # ignored


def checked(number):
    assert is_small(number), "too large"  # ignored
    if number == 4:  # ignored
        message = f"not {number}"  # ignored
        raise AssertionError(message)  # ignored
    elif number < 0:
        raise ValueError
    assert_even(number)
    return number


def unreachable():
    raise AssertionError  # ignored


def guarded(number):
    try:
        return checked(number) or unreachable()
    finally:
        print("checked", number)


for each in (12, 4, 3, -2, 0, 2):
    try:
        guarded(each)
    except (AssertionError, ValueError):
        print("refused")
checked(12)
