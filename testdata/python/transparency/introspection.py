"""The module's docstring."""

from __future__ import annotations

import asyncio
import inspect
import pickle
import sys


def documented(a: Later, *, b=2) -> None:
    """The function's docstring."""
    for c in [1]:
        if c and (d := a):
            print(locals(), documented.__code__.co_varnames)
    print([frame.function for frame in inspect.stack()])


class Later:
    """The class's docstring."""

    field: int = 1
    if field:
        other = [n for n in range(2)]


async def stops_early():
    yield 1
    return


async def collect():
    return [item async for item in stops_early()]


documented(1)
print(__doc__, documented.__doc__, Later.__doc__, documented.__annotations__)
print(sorted(globals()), sorted(vars(Later)), __file__, __name__, __spec__, __package__)
print(inspect.getsource(documented), inspect.signature(documented))
print(asyncio.run(collect()), pickle.loads(pickle.dumps(documented)) is documented)
print(sys.argv, sys.path, len(sys.path_hooks), len(sys.meta_path), sys.gettrace(), sys.getprofile())
assert print("asserts are on") is None
print("done")
