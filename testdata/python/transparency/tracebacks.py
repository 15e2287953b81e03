import traceback
import warnings


def divide(a, b):
    return (
        a
        / b
    )


def compare(a):
    if a is not None and a < "text":
        pass


def loop(items):
    for first, second in items:
        assert first == second, "unequal"


def chained():
    try:
        divide(1, 0)
    except ZeroDivisionError as error:
        raise KeyError("outer") from error


def deprecated():
    warnings.warn("from the caller's line", stacklevel=2)


for failing in (lambda: compare(1), lambda: loop(3), lambda: loop([1]), lambda: loop(["ab"])):
    try:
        failing()
    except Exception:
        traceback.print_exc()
deprecated()
print(1 is 1, "done")  # noqa: F632 (the compiler must warn of it, once)
chained()
