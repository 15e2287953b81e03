"""Neither reading a value nor probing a condition may call the program's methods."""

from collections import Counter

calls = Counter()


def counted(name, result):
    def method(*_):
        calls[name] += 1
        return result

    return method


class Watchful(type):
    def __getattribute__(cls, name):
        calls[f"class {name}"] += 1
        return super().__getattribute__(name)


def spy(base):
    results = dict(repr="", str="", len=1, bool=False, hash=1, index=1, float=1.0, contains=True)
    methods = {f"__{name}__": counted(name, result) for name, result in results.items()}
    methods.update(size=property(counted("get", 1), counted("set", None)))
    methods.update(__iter__=counted("iter", iter(())), __getattr__=counted("getattr", 0))
    methods.update(__class__=property(counted("class", int)))
    methods["__eq__"] = methods["__lt__"] = lambda self, _: counted("compare", self)()
    return Watchful("Spy", (base,), methods)()


def use(it):
    holder = [it, {"key": it}]
    it.size = it.size
    it.size += 1
    if it == 1 or not it and 2 in it:
        pass
    if it < 1 < 2:
        pass
    while it:
        pass
    kept = (it and 1) or (it < 2) or holder
    return it if it else kept


for base in (object, int, float, str, bytes, list, dict, set, Exception):
    use(spy(base))
    print(base.__name__, sorted(calls.items()))
print("done")
