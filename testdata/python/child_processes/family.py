"""Squares 1 and 3 itself, and has 2 squared in the kind of process that stdin names."""

import multiprocessing
import os
import subprocess
import sys
import time

from work import square

if __name__ == "__main__":
    way, *method = sys.stdin.read().split()
    square(1)
    if way == "subprocess":
        subprocess.run([sys.executable, "-c", "import work; work.square(2)"], check=True)
    elif way == "pool":
        with multiprocessing.get_context(*method).Pool(1) as pool:
            pool.map(square, [2])
    elif os.fork() == 0:
        time.sleep(0.2 if way == "orphan" else 0)
        square(2)
        os._exit(0)
    elif way == "fork":
        os.wait()
    square(3)
