def everything(a, /, b=2, *rest, c, **named):
    #? function: (1, 2, tuple[], 3, dict[]) = null, (1, 5, tuple[6], 7, dict["d"=8]) = null
    #? callers: main, main
    pass


def factorial(n):  #? function: (1) = 1, (2) = 2, (3) = 6; callers: factorial, factorial, main
    return n * factorial(n - 1) if n > 1 else 1


def key(word):  #? callers: main, main
    """Called by way of code that is not traced."""
    return -len(word)


def helper():  #? callers: main
    return 1


def main():  #? callers: <module>
    everything(1, c=3)
    everything(1, 5, 6, c=7, d=8)
    factorial(3)
    sorted(["a", "bb"], key=key)
    plus_one = lambda n: n + helper()  #? expression: 5
    plus_one(4)


main()
