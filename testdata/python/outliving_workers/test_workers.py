"""The fork server and the pools outlive the test that starts them."""

import functools
import multiprocessing
import unittest

from work import square

EARLY = multiprocessing.get_context("fork").Pool(1)


@functools.cache
def lasting_pool():
    return multiprocessing.get_context("spawn").Pool(1)


class Workers(unittest.TestCase):
    def square_in_each(self, x):
        with multiprocessing.get_context("forkserver").Pool(1) as pool:
            pool.apply(square, [x])
        lasting_pool().apply(square, [x + 1])
        EARLY.apply(square, [x + 2])

    def test_a(self):
        self.square_in_each(1)

    def test_b(self):
        self.square_in_each(4)
