"""Has a worker call a function of the main script or module."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor


def cube(x):
    return x**3


START = cube(1)

if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    with context.Pool(1) as pool:  # Leaving it terminates the worker.
        pool.map(cube, [2])
    with ProcessPoolExecutor(1, context) as executor:
        executor.submit(cube, 3).result()
