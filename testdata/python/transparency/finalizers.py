"""A probe that kept a value would put off its finalizer."""


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("finalized", self.name)


def take(argument):
    del argument
    print("after del")
    local = Noisy("local")
    local = None
    print("after rebinding", local)
    if Noisy("condition") and Noisy("left") != 1 and 1 != Noisy("right"):
        print("in the branch")
    for _ in [Noisy("item").name]:
        pass
    return Noisy("result")


def fail():
    raise ValueError(Noisy("in an exception"))


take(Noisy("argument"))
print("after the call")
try:
    fail()
except ValueError:
    print("handling")
survivor = Noisy("at exit")
print("done")
