def total(values):
    result = 0
    for value in values:
        result += value
    return result


def mean(values):
    return total(values) / len(values)


def first(values):
    return values[0]


def trace(matrix):
    return sum(matrix[i][i] for i in range(len(matrix)))


def root(n: int):
    if n < 0:
        raise ValueError("negative")
    return n


def greet(name: str):
    return "hello " + name
