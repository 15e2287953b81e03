"""The textbook median of three, which keeps its answer in a variable."""


def middle(x: int, y: int, z: int) -> int:
    median = z
    if y < z:
        if x < y:
            median = y
        elif x < z:
            median = y  # the bug: this should be x
    elif x > y:
        median = y
    elif x > z:
        median = x
    return median
