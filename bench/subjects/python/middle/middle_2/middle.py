"""The textbook median of three, which returns as soon as it knows."""


def middle(x: int, y: int, z: int) -> int:
    if y < z:
        if x < y:
            return y
        elif x < z:
            return y  # the bug: this should be x
    elif x > y:
        return y
    elif x > z:
        return x
    return z
