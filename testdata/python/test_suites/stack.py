items = []


def double(number):
    if number is None:
        return None
    return 2 * number


def push(item):
    items.append(item)


def pop():
    return items.pop()
