"""The child process of `runsayer relations`: lists and calls the functions of Python code.

Its one argument is the absolute path of a .py file or a package's folder.
"""

import os
import sys


def main() -> None:
    sys.dont_write_bytecode = True
    folder = os.path.dirname(os.path.realpath(__file__))
    others = [entry for entry in sys.path if entry != folder]
    sys.path[:] = [folder, *others]
    from server import serve

    # Our modules hold on to each other by now, so their names are free for the user's.
    sys.path[:] = others
    for file in os.listdir(folder):
        if file.endswith(".py"):
            sys.modules.pop(file.removesuffix(".py"), None)
    del sys.argv[0]
    serve(sys.argv[0])


if __name__ == "__main__":
    main()
