def postage(weight):
    if weight > 20:
        return weight * 2  # The bug: it should be 3.
    return weight + 5
