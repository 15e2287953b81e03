import numba
from numba.extending import register_jitable

compiled = numba.njit(cache=True)


@register_jitable
def third(n):
    return n // 3


@compiled
def thirds(n):
    return sum([third(each) for each in range(n) if each > 2])


def successor(n):
    return n + 1


print(thirds(7), numba.njit(successor)(1), successor(2), len(thirds.stats.cache_hits))
