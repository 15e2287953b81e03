"""Only `same` and `shown` are called by the tests. The rest is there for frameworks to call."""


def same(a, b):
    return a == b


def shown(box):
    return repr(box)


class Box:
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return same(self.n, other.n)

    def __ne__(self, other):
        return self.n != other.n

    def __hash__(self):
        return self.n

    def __iter__(self):
        return iter([self.n])

    def __repr__(self):
        return f"Box({self.n})"


class BoxError(Exception):
    def __str__(self):
        return "a bad box"
