import sys


def descend(levels, payload):
    if levels == 0:
        return len(payload)
    return descend(levels - 1, [levels, str(levels)]) + 1


def endless():
    endless()


print(descend(sys.getrecursionlimit() - 10, []))
try:
    endless()
except RecursionError:
    print("done")
