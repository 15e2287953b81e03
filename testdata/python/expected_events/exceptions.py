import contextlib


def check(n):  #? function: (2) = 2, (0) = 0, (-1) raised ValueError{args=tuple["negative"]}
    if n < 0:
        raise ValueError("negative")  #? hits: 1
    return n


def share(n):
    try:
        part = 6 // check(n)  #? hits: 3; right: 2, 0; division: 3; local: 3
        part += 1  #? hits: 1
    except ValueError as error:  #? hits: 2; local: ValueError{args=tuple["negative"]}
        part = -1  #? hits: 1
    except ZeroDivisionError:  #? hits: 1
        return None  #? hits: 1
    else:
        part *= 2  #? hits: 1
    finally:
        n = None  #? hits: 3
    return part  #? hits: 2; return: 8, -1


def swallowed():
    with contextlib.suppress(KeyError), contextlib.nullcontext(3) as three:  #? local: 3
        {}[three]  #? hits: 1
        three = 4  #? hits: 0
    return three  #? hits: 1


share(2), share(0), share(-1)
swallowed()
