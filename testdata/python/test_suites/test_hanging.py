import time
import unittest

import stack


class Slow(unittest.TestCase):
    def test_a(self):
        stack.double(1)

    def test_b(self):
        stack.double(2)
        time.sleep(60)
