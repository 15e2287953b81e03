"""Saves code in every usual way, and has a worker call a function that it gets by value."""

import compileall
import marshal
import pickle

import cloudpickle
import dill
import joblib


def scaled(n):
    return [item * 3 for item in range(n) if item > 0]


class Box:
    def size(self):
        return scaled(3)


def main():
    for library in (cloudpickle, dill):
        with open(library.__name__ + ".saved", "wb") as file:
            # The running function is saved too.
            library.dump((scaled, Box(), main), file, **({"recurse": True} if library is dill else {}))
    with open("marshal.saved", "wb") as file:
        marshal.dump(scaled.__code__, file)
    compileall.compile_file(__file__, quiet=2, legacy=True)
    print(joblib.Parallel(2)([joblib.delayed(scaled)(2)]))
    print(pickle.loads(cloudpickle.dumps(scaled))(4))


if __name__ == "__main__":
    main()
